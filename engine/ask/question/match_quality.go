package question

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/guess"
	"github.com/otflash/flash/store/catalog"
)

// addQuality adds the columns that a word such as "revenue" or "oldest" may speak of.
func (m *matcher) addQuality(from, to int, s sense) {
	for _, table := range m.tables {
		for _, found := range m.columnsOf(s.quality, table) {
			s.column, s.times, s.cost = found.column, found.times, found.cost
			m.add(from, to, s)
		}
	}
}

// columnsOf lists the columns of a table that measure a quality, each with its cost.
func (r *Reader) columnsOf(id string, table *meaning.Table) (found []sense) {
	q, own := r.qualities[id], r.nameOf(table.Name)
	for _, column := range table.Columns {
		isFit := isMeasure(column) || id == qualityBirth && (isDate(column) || r.isYear(column))
		if !isFit || id == qualityMoney && !addsUp(column) {
			continue
		}
		cost := costColumn + costQuality
		rest, has := r.nameOf(column.Name).beforeAny(q.columns)
		if !has {
			rest, has = r.nameOf(column.Name).beforeAny(q.others)

			cost += costLessLikely
		}
		if rest != "" && rest != own.plain && !slices.Contains(r.names.generic, rest) {
			cost += costLessLikely
			has = has && (id != qualityMoney || r.mayQualifyMoney(table, rest))
		}
		if has {
			found = append(found, sense{kind: kindColumn, column: column, quality: id, cost: cost + viewCost(table)})
		}
	}
	if id == qualityMoney && found == nil {
		return r.priceTimesQuantity(table)
	}
	return found
}

// mayQualifyMoney is true of the "net" of net_amount and the "order" of order_total, and false of the "tax" of
// tax_amount, which is not what a row is worth.
func (r *Reader) mayQualifyMoney(table *meaning.Table, qualifier string) bool {
	if slices.Contains(r.names.wholes, qualifier) {
		return true
	}
	return slices.ContainsFunc(table.Columns, func(c *meaning.Column) bool {
		return c.Role == catalog.RoleKey && strings.HasPrefix(r.nameOf(c.Name).plain, qualifier)
	})
}

// priceTimesQuantity is the worth of a row that has one price, one quantity and no other figure to take off.
func (r *Reader) priceTimesQuantity(table *meaning.Table) []sense {
	prices, quantities := r.columnsOf(qualityPrice, table), r.columnsOf(qualityQuantity, table)
	figures := slices.DeleteFunc(slices.Clone(table.Columns), func(c *meaning.Column) bool { return !isMeasure(c) })
	if len(prices) != 1 || len(quantities) != 1 || len(figures) != 2 || table.Title != nil {
		return nil
	}
	return []sense{{
		kind: kindColumn, column: quantities[0].column, times: prices[0].column, quality: qualityMoney,
		cost: costColumn + costQuality + costLessLikely,
	}}
}

// addPeople reads "who" and "people" as the things that are people.
func (m *matcher) addPeople(from, to int, word sense) {
	for _, e := range m.elements() {
		s := sense{kind: e.kind, thing: e.thing, column: e.column, cost: costUnusual + e.cost, glue: glueWho}
		if word.isAverage {
			s.cue, s.glue = cueAverage, 0
		}
		if !e.isPath && m.arePeople(e) {
			m.add(from, to, s)
		}
	}
}

// addEvents reads 单 as the orders, or the like, of each table that has a date.
func (m *matcher) addEvents(from, to int) {
	for _, table := range m.tables {
		if table.Time != nil && table.Title == nil {
			m.add(from, to, sense{kind: kindThing, thing: m.eventsOf(table), cost: costGenericWord})
		}
	}
}

// arePeople goes by a name, or by rows that have a given and a family name.
func (r *Reader) arePeople(e element) bool {
	switch {
	case e.kind == kindThing:
		return guess.NamesPeople(e.name.plain) || r.hasFullNames(e.thing) ||
			e.thing.isRows() && len(r.titles(e.thing)) > 1
	case e.kind == kindColumn && isText(e.column) && e.column.Role != catalog.RoleKey && e.column.Table.Title == nil:
		return guess.NamesPeople(e.name.plain)
	}
	return false
}

func (r *Reader) hasFullNames(t *thing) bool {
	return t.title != nil && r.nameOf(t.title.Name).endsInAny(r.names.fullNames)
}

// hasQuality reports whether any table has a column for one of some senses.
func (m *matcher) hasQuality(senses []sense) bool {
	return slices.ContainsFunc(senses, func(s sense) bool {
		hasIt := func(t *meaning.Table) bool { return m.columnsOf(s.quality, t) != nil }
		return s.quality != "" && slices.ContainsFunc(m.tables, hasIt)
	})
}

// matchAdjectives reads "longer" or "shortest" beside any figure as "more" or "lowest".
func (m *matcher) matchAdjectives() {
	for from := range m.words {
		m.cues.at(m.words, from, func(to int, senses []sense) {
			isBeside := func(s span) bool {
				isFigure := s.kind == kindColumn && isMeasure(s.column) && s.quality == ""
				return isFigure && (s.from == to || s.to == from-1 || s.to == from)
			}
			for _, s := range senses {
				isDegree := slices.Contains([]cue{cueAbove, cueBelow, cueHighest, cueLowest}, s.cue)
				if isDegree && s.quality != "" && s.quality != qualityBirth && slices.ContainsFunc(m.spans, isBeside) {
					m.add(from, to, sense{kind: kindCue, cue: s.cue, cost: margin})
				}
			}
		})
	}
}
