package guess

import (
	"slices"
	"strings"

	"github.com/otflash/flash/store"
)

// maxRivals is the most tables that a name may fit equally well. With more, it is not sure of any.
const maxRivals = 3

// link returns the column's guessed link, or nil.
func (c *column) link() *store.GuessedLink {
	links := c.table.Guess.Links
	for i := range links {
		if strings.EqualFold(links[i].Column, c.Name) {
			return &links[i]
		}
	}
	return nil
}

func linkBetween(from, to *column) store.GuessedLink {
	link := store.GuessedLink{Column: from.Name, ToTable: to.table.ID, ToColumn: to.Name, Cardinality: "many_to_one"}
	if from.isKey() {
		link.Cardinality = "one_to_one"
	}
	return link
}

// keepLinks drops the standing links of a table that no longer hold. Only one with a changed end is proved again.
func (r *revision) keepLinks(t *table) {
	var kept []store.GuessedLink
	for _, link := range t.Guess.Links {
		target := r.byID[link.ToTable]
		if target != nil && !t.isReproved && !target.isReproved {
			kept = append(kept, link)
			continue
		}
		var from, to *column
		if target != nil {
			from, to = t.column(link.Column), target.column(link.ToColumn)
		}
		if from == nil || to == nil || !r.stillLeadsTo(from, to) {
			t.Guess.Sought = ""
			continue
		}
		if !from.isKey() {
			link = linkBetween(from, to)
		}
		kept = append(kept, link)
	}
	t.Guess.Links = kept
}

func (r *revision) stillLeadsTo(from, to *column) bool {
	if !areAlike(from, to) || !r.isTarget(to) {
		return false
	}
	_, isContained := r.overlap(from, to)
	return isContained
}

func areAlike(from, to *column) bool {
	return from.canIdentify() && to.canIdentify() && from.isText() == to.isText()
}

// isTarget proves that a column is unique, unless it is a key and so has been proved already.
func (r *revision) isTarget(c *column) bool { return c.isKey() || r.isUnique(c) }

// seekLinks tries the links that have not been tried: those from the new tables, and those to them.
func (r *revision) seekLinks(newTables []*table) {
	for _, t := range r.tables {
		isNew := slices.Contains(newTables, t)
		// An id goes first, so that the name beside it does not become a second link to the same row.
		for _, takesReferences := range []bool{true, false} {
			for _, c := range t.columns {
				if c.isReference() != takesReferences || c.link() != nil || !t.hasFile() {
					continue
				}
				subject := c.subject()
				if len(subject) > 0 && (isNew || len(c.bestMatches(subject, newTables)) > 0) {
					r.seekLink(c, subject)
				}
			}
		}
	}
}

// bestMatches returns the tables that a column's name fits best.
func (c *column) bestMatches(subject name, tables []*table) (best []match) {
	for _, t := range tables {
		m, found := c.matchTo(subject, t)
		switch {
		case !found:
		case len(best) == 0 || m.compare(best[0]) < 0:
			best = []match{m}
		case m.compare(best[0]) == 0:
			best = append(best, m)
		}
	}
	return best
}

// seekLink links a column if, of the tables that its name fits best, exactly one holds all of its values.
// A table that fits less well is not tried, since the name would then have misled.
func (r *revision) seekLink(c *column, subject name) {
	matches := c.bestMatches(subject, r.tables)
	namesOwnRows := func(m match) bool { return m.table == c.table && m.agreement < byRole }
	if len(matches) > maxRivals || slices.ContainsFunc(matches, namesOwnRows) {
		return
	}
	if len(matches) > 0 && r.isUnsure(c, subject, matches[0]) {
		return
	}
	if len(matches) == 1 && r.crossesModules(subject, matches[0]) {
		matches[0].needsTellingValues = false
	}
	var proved []*column
	for _, m := range matches {
		if target := r.proveMatch(c, m); target != nil {
			proved = append(proved, target)
		}
	}
	if len(proved) == 1 && !c.repeatsLink(subject, proved[0].table) {
		c.table.Guess.Links = append(c.table.Guess.Links, linkBetween(c, proved[0]))
	}
}

// proveMatch returns the column of a matched table in which each of a column's values stands once, or nil.
func (r *revision) proveMatch(c *column, m match) *column {
	// Of two tables with the same key, only the larger can be the one that the other refers to.
	if m.agreement == byKeyName && c.isKey() && c.table.Current.Rows >= m.table.Current.Rows {
		return nil
	}
	for _, target := range c.targetsIn(m) {
		isLoose := m.needsTellingValues || c.agreesLoosely(target)
		if !r.isTarget(target) || isLoose && !r.hasTellingValues(c) {
			continue
		}
		values, isContained := r.overlap(c, target)
		if isContained && values > 0 {
			return target
		}
	}
	return nil
}

// repeatsLink reports whether another column with the same subject leads to that table already.
func (c *column) repeatsLink(subject name, target *table) bool {
	return c.table.first(func(other *column) bool {
		link := other.link()
		isTwin := other.words.equals(c.words) // as team1_id is of team2_id
		return link != nil && link.ToTable == target.ID && other.subject().equals(subject) && !isTwin
	}) != nil
}
