package question

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine/meaning"
)

// rankByTime reads "the last order" as the order with the highest date, and "when was the last order" as that date.
func (d *draft) rankByTime(i int) {
	it, at := d.items[i], d.operandAfter(i)
	if d.at(at).kind == kindNumber {
		at = d.operandAfter(at)
	}
	d.items[i].cue = map[cue]cue{cueLatest: cueHighest, cueEarliest: cueLowest}[it.cue]
	if d.isTime(d.at(at)) && d.at(at).isNear(glueOwn|glueVerb) || d.isTime(d.at(i-1)) && !d.at(at).isNoun() {
		return
	}
	things := d.at(at).thing
	if things == nil || !d.at(at).isNear(glueOwn|glueVerb) {
		things, at = d.at(i-1).thing, -1
	}
	date := d.dateOf(things)
	if date == nil {
		d.fail(it)
		return
	}
	column := item{sense: sense{kind: kindColumn, column: date}, text: it.text}
	if d.findCue(cueWhen) >= 0 && at >= 0 {
		d.items[at].sense = column.sense
		return
	}
	d.items[i].isAdjective, column.isAdjective = at >= 0, at >= 0
	d.items = slices.Insert(d.items, i+1, column)
}

// dateOf finds the date or the year of things, or of the only table where none are named.
func (d *draft) dateOf(things *thing) *meaning.Column {
	if things == nil && len(d.tables) == 1 {
		return d.tables[0].Time
	}
	if things == nil || things.table == nil {
		return nil
	}
	if dates := d.datesOf(things.table); len(dates) == 1 {
		return dates[0]
	}
	return nil
}

// datesOf lists what a period could mean for a table's rows: its default date, or else its dates or its years.
func (r *Reader) datesOf(table *meaning.Table) []*meaning.Column {
	if table.Time != nil {
		return []*meaning.Column{table.Time}
	}
	if table.Source().Time != "" {
		return nil // it is declared to have none, or its date is hidden
	}
	return where(table.Columns, func(c *meaning.Column) bool { return isDate(c) || r.isYear(c) })
}

// resolveWhen drops "when" where a date is asked for, and else asks for the date of the things.
func (d *draft) resolveWhen() {
	i := d.findCue(cueWhen)
	if i < 0 {
		return
	}
	isDated := func(it item) bool {
		return it.kind == kindFigure && (isDate(it.figure.column) || d.isYear(it.figure.column))
	}
	if d.find(0, isDated) >= 0 {
		d.remove(i)
		return
	}
	if at := d.find(0, d.isTime); at >= 0 {
		d.items[at].isVerb, d.items[at].lead = false, glueAnd
		d.remove(i)
		return
	}
	at := d.find(0, func(it item) bool { return it.kind == kindThing })
	if date := d.dateOf(d.at(at).thing); date != nil && at >= 0 {
		d.items[i].sense, d.items[i].owner = sense{kind: kindColumn, column: date}, d.items[at].thing
	}
}

func (d *draft) isTime(it item) bool {
	return it.kind == kindColumn && (isDate(it.column) || d.isYear(it.column))
}

// makeTimeBound reads "since 2020" and "delivered before May 2021".
func (d *draft) makeTimeBound(i int) {
	it, next := d.items[i], d.at(i+1)
	hasSubject := d.isTime(d.at(i-1)) && it.isNear(glueTest|glueIn)
	last := i + 1
	if next.isGrain() && next.thing.grain == "year" || d.isTime(next) && d.isYear(next.column) {
		last++ // "after the year 2020"
	}
	bound := d.at(last)
	switch before := d.at(i - 1); {
	case hasSubject && bound.kind == kindValue:
		d.compareWithFigure(i-1, last, before, operators[it.cue])
		return
	case it.isTimeBound() && bound.kind == kindPeriod && before.isVerb && before.isMeasure() &&
		!isAmount(before.column):
		hasSubject = true
	}

	// "Sales over 2000" are an amount.
	isOfTime := !it.isComparison() || hasSubject || strings.ContainsAny(it.text, "<>≤≥")
	if len(bound.periods) != 1 || !bound.isNear(glueThan|glueOf) || !isOfTime {
		return
	}
	d.setPeriod(i, last, hasSubject, &condition{op: operators[it.cue], periods: bound.periods})
}

// setPeriod joins a test of time with the date that stands before or after it, if one does.
func (d *draft) setPeriod(first, last int, hasSubject bool, c *condition) {
	before, after := d.at(first-1), d.at(last+1)
	isAsked := first == 1 && !before.isVerb && d.items[first].lead.has(glueIn) || before.lead.has(glueGroup)
	switch {
	case hasSubject && isAsked:
		c.column = before.column // the date is asked for too
	case hasSubject:
		c.column, first = before.column, first-1
	case before.isCondition() && before.condition.periods != nil && d.items[first].lead.has(glueOr|glueAnd|glueBut):
		c.column = before.condition.column // "hired after 2020 or before 2010"
	case d.isTime(after) && after.isNear(glueVerb) && (after.isChinese || !after.isVerb) && !d.at(last+2).isPlural:
		c.column, last = after.column, last+1
	}
	d.setCondition(first, last, c)
}
