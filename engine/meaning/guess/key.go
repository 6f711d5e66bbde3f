package guess

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store/catalog"
)

// guessKey keeps the standing key while it is unique, and else takes the first likely one that is.
func (r *revision) guessKey(t *table, standing []string) []string {
	candidates := t.likelyKeys()
	if t.Current.Rows == 0 {
		candidates = nil // no rows are no evidence
	}
	if was := engine.Map(standing, t.column); len(was) > 0 && !slices.Contains(was, nil) {
		if r.staysUnique(was) {
			return engine.Map(was, func(c *column) string { return c.Name })
		}
		candidates = slices.Insert(candidates, 0, was)
	}
	for _, key := range candidates {
		if len(key) == 1 && r.isUnique(key[0]) || len(key) > 1 && r.areUnique(key...) {
			return engine.Map(key, func(c *column) string { return c.Name })
		}
	}
	return nil
}

// likelyKeys lists the columns and pairs that are named or placed as keys are, the likeliest first.
func (t *table) likelyKeys() (keys [][]*column) {
	add := func(key ...*column) {
		isUnfit := func(c *column) bool { return c == nil || !c.canIdentify() && !c.typ.IsTemporal() }
		if !slices.ContainsFunc(key, isUnfit) && countDistinct(key) == len(key) {
			keys = append(keys, key)
		}
	}
	refers := func(c *column) bool { return c.isReference() && !c.words.has(labelWord) }
	parent := t.first(func(c *column) bool { return refers(c) && !c.isSerial() })
	line := t.first(func(c *column) bool {
		return parent != nil && c.index > parent.index && c.isSerial() && !c.words.has(idWord)
	})
	for _, c := range t.columns {
		if c.isOwnReference() && c.words.has(idWord) {
			add(c)
		}
	}
	for _, c := range t.columns {
		if c.isOwnReference() && !c.words.has(idWord) && c != line {
			add(c)
		}
	}
	add(parent, line)
	if len(t.columns) == 0 || t.Current.Rows < 2 {
		return keys
	}
	lead := t.columns[0]
	if refers(lead) || lead.isSerial() || lead.isText() && t.isNamedBy(lead.words.trim(nameWord)) {
		add(lead)
	}
	if len(t.columns) > 1 {
		isPart := func(c *column) bool { return refers(c) || c.isSerial() || c.words.only(periodWord) }
		if second := t.columns[1]; isPart(lead) && isPart(second) {
			add(lead, second)
		}
	}
	return keys
}

// guessTitle finds the column that names a row. Two rows may share a name, but most do not.
func (r *revision) guessTitle(t *table, standing string) string {
	var candidates []*column
	for _, c := range t.columns {
		if c.isText() && c.titleRank() > 0 {
			candidates = append(candidates, c)
		}
	}
	slices.SortStableFunc(candidates, func(a, b *column) int { return cmp.Compare(b.titleRank(), a.titleRank()) })
	if was := t.column(standing); was != nil {
		candidates = slices.Insert(candidates, 0, was)
	}
	for _, c := range candidates {
		values := r.firstValues(c)
		varies := countDistinct(values)*2 > len(values) || len(values) == 0 && c.Name == standing
		if varies && (t.Guess.Key != nil || r.isUnique(c)) {
			return c.Name
		}
	}
	return ""
}

// titleRank is higher the more a column's name says that it names its table's rows, and zero if it does not.
func (c *column) titleRank() int {
	t := c.table
	isSurname := func(c *column) bool { return c.words.last().is(nameWord) && c.words.has(surnameWord) }
	whose := c.words.trim(nameWord | descriptionWord).without(fullWord)
	isOwn := len(whose) == 0 || t.isNamedBy(whose) || len(t.thing) > 1 && whose.equals(t.thing[:1]) && c.index <= 1
	isFirmName := c.words.last().is(nameWord) && whose.only(firmWord) && t.thing.last().is(partyWord)
	switch {
	case len(c.words) == 0:
		return 0
	case c.words.last().is(nameWord) && isOwn:
		if c.words.last().text == "title" && t.first(isSurname) != nil {
			return 0 // a person's title is their job
		}
		return 5
	case t.isNamedBy(c.words):
		return 4
	case isSurname(c) && len(whose.without(surnameWord).less(t.words)) == 0:
		return 3
	case isFirmName && t.first(isSurname) == nil:
		return 3
	case c.isOwnReference() && !c.isKey() && !c.words.has(idWord):
		return 2
	case c.words.last().is(descriptionWord) && isOwn:
		return 1
	}
	return 0
}

// guessEntities notes the things that ids stand for, such as the orders in a table of lines, and what names them.
func (r *revision) guessEntities(t *table, standing map[string]catalog.ColumnNote) {
	taken := map[string]bool{}
	for _, c := range t.columns {
		note, thing := c.note(), c.stem.String()
		isThing := c.isReference() && !c.stem.only(serialWord|labelWord) && note.Role != catalog.RoleFlag
		if !isThing || !c.canIdentify() || taken[thing] || c.isOwnReference() && r.isRowsOwn(c) {
			continue
		}
		title := t.column(standing[strings.ToLower(c.Name)].Title)
		if title == nil {
			title = t.first(func(other *column) bool {
				return other != c && other.isText() && other.words.trim(nameWord).equals(c.stem)
			})
		}
		if title != nil && r.determines(c, title) {
			note.Role, note.Title = catalog.RoleKey, title.Name
		}
		if note.Role == catalog.RoleKey {
			note.Entity, taken[thing] = thing, true
			c.setNote(note)
		}
	}
}

// isRowsOwn reports whether an id that is named after its table stands for single rows, or may do so.
func (r *revision) isRowsOwn(c *column) bool { return !c.table.hasFile() || r.isUnique(c) }
