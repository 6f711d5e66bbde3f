package question

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine/ask/values"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// makeEquality makes a condition of a value, a period, a flag or a number that no bound has taken.
func (d *draft) makeEquality(i int) {
	switch it := d.items[i]; it.kind {
	case kindValue:
		d.testValue(i)
	case kindPeriod:
		c := &condition{op: catalog.OpIn, periods: it.periods, isAll: it.isAll}
		if it.isRange {
			c.op = catalog.OpBetween
		}
		if it.lead.has(glueTo) && !it.lead.has(glueJoin) && !it.isRange {
			d.fail(it) // it is an end, and no stretch
		}
		before := d.at(i - 1)
		isItsGrain := before.isGrain() && before.thing.grain == it.periods[0].grain()
		if isItsGrain && before.lead.has(glueIn) && it.isNear(glueOf|glueBoth) {
			d.remove(i - 1) // "in the month of May 2021"
			i--
		}
		d.setPeriod(i, i, d.isTime(d.at(i-1)) && d.items[i].isNear(glueTest|glueIn|glueFrom|glueBoth), c)
	case kindFilter:
		if it.lead.has(glueBy) && !it.lead.has(glueAction) && !d.at(i+1).isNoun() {
			d.refuse(it, phrase.Of("question/by_filter", it.text))
		}
		d.setCondition(i, i, &condition{filter: it.filter, op: catalog.OpIn, values: []string{"true"}})
	case kindNumber:
		if it.isChinese && it.lead.has(glueTo) && !it.isRange {
			d.fail(it) // 不到30 is a bound
		}
		d.testNumber(i)
	case kindQuoted:
		d.testQuoted(i)
	case kindColumn:
		isAsked := it.lead.has(glueGroup) || d.at(i-1).kind == kindColumn && it.lead.has(glueJoin)
		next := d.at(i + 1)
		hasValue := next.kind == kindValue && next.column == it.column || next.kind == kindNumber
		if isFlag(it.column) && !isAsked && !hasValue {
			d.setCondition(i, i, d.flagIsSet(it))
		}
	}
}

func (d *draft) flagIsSet(flag item) *condition {
	c := &condition{column: flag.column, op: catalog.OpIn, values: []string{"true"}}
	switch flag.column.Type.Kind {
	case sql.Boolean:
	case sql.Varchar:
		c.values = slices.DeleteFunc(d.known[flag.column].All(), func(value string) bool {
			return !slices.Contains(d.names.yes, strings.TrimSpace(values.Fold(value)))
		})
		if len(c.values) == 0 {
			c.values, c.isAbsent = []string{d.names.yes[0]}, true
		}
	default:
		c.values = []string{"1"}
	}
	return c
}

// testValue joins a value with the name of its column, or with the part that its thing plays, if that stands by it.
func (d *draft) testValue(i int) {
	it, before, after := d.items[i], d.at(i-1), d.at(i+1)
	c := &condition{column: it.column, op: catalog.OpIn, values: it.values, isAll: it.isAll}
	d.cost += d.directionCost(it.column, it.lead)
	namesIt := func(other item) bool { return other.kind == kindColumn && other.column == it.column }
	isAsked := before.lead.has(glueGroup|glueWhich) || i == 1 && it.lead.has(glueIn|glueOf) && !before.lead.has(glueIn)
	playsPart := before.kind == kindThing && before.thing.via != "" && before.thing.table == it.column.Table
	// "The manager Ivo" is no row that has that name and also a manager.
	namesOther := before.isNoun() && before.thing.isEntity && !before.isPlural && !before.isChinese &&
		it.lead == 0 && d.namedBy(i) != nil
	first, last := i, i
	switch {
	case namesIt(before) && it.isNear(glueTest|glueIn|glueBoth) && !isAsked:
		first--
	case namesIt(after) && after.isNear(glueIn|glueTheir|glueBe) && !after.lead.has(glueWhich):
		last++
	case playsPart && it.isNear(glueTest|glueIn|glueTo|glueFrom):
		c.via, first = before.thing.via, first-1
	case after.isNoun() && after.thing.via != "" && after.thing.table == it.column.Table && after.isNear(glueBe|glueIn):
		c.via, last = after.thing.via, last+1
	case isFlag(it.column), namesOther:

		d.fail(it)
	case before.isCategory() && it.isNear(glueBe|glueNot) && !isAsked && i > 1,
		after.isCategory() && after.isNear(0) && !it.isChinese:
		d.cost += costElsewhere
	default:
		d.cost += d.valueElsewhere(i)
	}
	d.setCondition(first, last, c)
}

// valueElsewhere is the cost of a value that is not of the things that it stands by: "customers in Canada".
func (d *draft) valueElsewhere(i int) float64 {
	it := d.items[i]
	near := d.at(i + 1)
	if !near.isNoun() || !near.isNear(glueOwn) {
		near = d.at(i - 1)
	}
	things := near.thing
	if near.kind == kindFigure {
		things = near.figure.counted
	}
	switch {
	case things == nil || things.table == nil || it.lead.has(glueDeal):
		return 0
	case things.table != it.column.Table:
		return costElsewhere
	case near.isNoun() && it.isNear(glueNamed) && !things.isNamedBy(it.column) && it.lead.has(glueNamed):
		return costElsewhere
	}
	return 0
}

// testNumber reads "grade 10", "order 1001", "5 stars" and "with 2 children". Another number is left for a ranking.
func (d *draft) testNumber(i int) {
	it, before := d.items[i], d.at(i-1)
	isSaid := it.lead.has(glueBe) || it.isRange
	unitAt := d.unitAfter(i)
	isOneOf := before.isThings() && !before.isPlural && it.isNear(0) && unitAt == 0
	switch {
	case it.isOrdinal, before.isRankCue() || d.at(i+1).isRankCue() && d.at(i+1).isNear(0):
	case d.isNumberOfColumn(i) && (unitAt == 0 || d.at(unitAt).column == before.column),
		before.kind == kindFigure && isSaid && unitAt == 0 && !d.isAskedCount(i-1):
		c := d.withNumber(conditionOn(before, catalog.OpIn), it)
		c.isAll = it.isAll
		d.setCondition(i-1, max(i, unitAt), c)
	case isOneOf && before.thing.identifier() != nil:
		d.setCondition(i, i, d.withNumber(&condition{column: before.thing.identifier(), op: catalog.OpIn}, it))
	case unitAt > 0 && (d.at(unitAt).isMeasure() && i > 0 || it.lead.has(glueHave|glueAction) || it.isRange):
		d.compareCounted(i, i, catalog.OpIn)
	case it.isRange && (before.isNoun() || before.kind == kindFigure):
		if subject, isFound := d.sizeOf(before, i); isFound {
			d.setCondition(i, i, d.withNumber(conditionOn(subject, catalog.OpIn), it))
		}
	case d.isNumeric(d.at(i+1)) && d.at(i+1).isNear(0) && d.findRankCue() < 0:
		d.setCondition(i, i+1, d.withNumber(conditionOn(d.items[i+1], catalog.OpIn), it))
	}
}

// isNumberOfColumn reports a number that is a value of the column before it: "grade 10", but not "sales 2024".
func (d *draft) isNumberOfColumn(i int) bool {
	it, before := d.items[i], d.at(i-1)
	if before.kind != kindColumn || isDate(before.column) || !it.isNear(glueTest|glueIn|glueFrom|glueBoth) {
		return false
	}
	if it.lead.has(glueBe) {
		return true
	}
	isAfterGroup := it.lead.has(glueIn) && before.lead.has(glueGroup|glueWhich)
	isNoText := d.known[before.column] != nil && d.spellingsOf(before.column, it.values[0]) == nil
	return !isAfterGroup && !isNoText && (it.isRange || !addsUp(before.column) || it.lead.has(glueOf))
}

// testQuoted reads a quoted text that no row is known to have.
func (d *draft) testQuoted(i int) {
	it, before, after := d.items[i], d.at(i-1), d.at(i+1)
	if after.lead.has(glueIn) && (after.is(cueName) || after.kind == kindColumn && after.lead.has(glueTheir)) {
		d.testText(i, i, &condition{op: catalog.OpContains, values: it.values})
		return
	}
	var column *meaning.Column
	first := i
	switch things := before.asThing(); {
	case !it.isNear(glueTest | glueIn):
	case before.kind == kindColumn:
		column, first = before.column, i-1
	case things != nil && things.grain == "" && len(d.titles(things)) == 1:
		column = d.titles(things)[0]
	}
	if column != nil {
		isAbsent := d.known[column] != nil && d.spellingsOf(column, it.values[0]) == nil
		if isAbsent {
			d.cost += margin
		}
		d.setCondition(first, i, &condition{column: column, op: catalog.OpIn, values: it.values, isAbsent: isAbsent})
	}
}

// joinAlternatives makes one condition of "grade 9 or grade 10".
func (d *draft) joinAlternatives() {
	for i := len(d.items) - 2; i >= 0; i-- {
		a, b := d.items[i].condition, d.items[i+1].condition
		if a == nil || b == nil || a.column != b.column || a.column == nil || a.op != catalog.OpIn || b.op != a.op {
			continue
		}
		if next := d.items[i+1]; next.lead.has(glueOr|glueCompare) && !next.lead.has(glueNegation) {
			either := *a
			either.values, either.periods = slices.Concat(a.values, b.values), slices.Concat(a.periods, b.periods)
			d.take(i+1, glueOr)
			d.setCondition(i, i+1, &either)
		}
	}
}
