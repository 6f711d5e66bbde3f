package guess

import (
	"slices"
	"strings"

	"github.com/otflash/flash/store"
)

// How surely a date is the one that "in 2025" means.
const (
	neverDate = iota
	// otherDate is the default only as a table's one date.
	otherDate
	startDate
	eventDate
	plainDate
	ownDate
)

// guessTime keeps the standing default date while it is a date, and else takes the one that outranks all others.
func (t *table) guessTime(standing store.Guess) (own, via string) {
	if was := t.column(standing.Time); was != nil && was.typ.IsTemporal() {
		return was.Name, ""
	}
	if was := t.column(standing.TimeVia); was != nil {
		return "", was.Name
	}
	byRank := map[int][]*column{}
	for _, c := range t.columns {
		if c.typ.IsTemporal() {
			byRank[c.dateRank()] = append(byRank[c.dateRank()], c)
		}
	}
	lowest := otherDate
	if t.holdsParts() {
		lowest = startDate // a line's ship date would stand in the way of its order's date
	}
	for rank := ownDate; rank >= lowest; rank-- {
		if found := byRank[rank]; len(found) == 1 {
			return found[0].Name, ""
		} else if len(found) > 1 {
			break
		}
	}
	return "", ""
}

func (c *column) dateRank() int {
	what := c.words.without(dateWord | periodWord)
	rest := what.less(c.table.words)
	switch {
	case len(what) == 0:
		return plainDate
	case len(rest) == 0 || what.abbreviates(c.table.thing):
		return ownDate
	case rest.has(asideWord):
		return neverDate
	case rest.only(eventWord):
		return eventDate
	case rest.only(startWord):
		return startDate
	}
	return otherDate
}

// holdsParts reports whether the table is named as the lines of something.
func (t *table) holdsParts() bool { return t.thing.last().is(partWord) }

// guessTimeVia finds the column of a table of lines that leads to what they are the lines of:
// the table that it is named after, or else its only parent that records an event.
func (r *revision) guessTimeVia(t *table) string {
	var namesakes, events []string
	for _, c := range t.columns {
		parent := r.parentAt(c)
		switch {
		case parent == nil || parent == t:
		case strings.EqualFold(c.Name, t.Guess.TimeVia):
			return c.Name
		case t.thing.trim(partWord).endsIn(parent.thing) || parent.thing.endsIn(t.thing.trim(partWord)):
			namesakes = append(namesakes, c.Name)
		case parent.thing.last().is(eventWord):
			events = append(events, c.Name)
		}
	}
	if len(namesakes) == 1 || len(namesakes)+len(events) == 1 {
		return slices.Concat(namesakes, events)[0]
	}
	return ""
}

// parentAt returns the table that a column leads to by a declared link, or else by a guessed one, or nil.
func (r *revision) parentAt(c *column) *table {
	for _, link := range r.Declared {
		from, to := link.From, link.To
		if link.Cardinality == "one_to_many" {
			from, to = to, from
		}
		if !strings.EqualFold(from, c.table.Name+"."+c.Name) {
			continue
		}
		for _, t := range r.tables {
			if t.first(func(c *column) bool { return strings.EqualFold(to, t.Name+"."+c.Name) }) != nil {
				return t
			}
		}
	}
	if link := c.link(); link != nil {
		return r.byID[link.ToTable]
	}
	return nil
}
