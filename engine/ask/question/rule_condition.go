package question

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/store/catalog"
)

// operators gives the operator that a cue asks for.
var operators = map[cue]catalog.Op{
	cueAbove: catalog.OpGreater, cueBelow: catalog.OpLess, cueAtLeast: catalog.OpAtLeast, cueAtMost: catalog.OpAtMost,
	cueAfter: catalog.OpGreater, cueBefore: catalog.OpLess, cueSince: catalog.OpAtLeast, cueUntil: catalog.OpAtMost,
	cuePositive: catalog.OpGreater, cueNegative: catalog.OpLess,
	cueContains: catalog.OpContains, cueStartsWith: catalog.OpStartsWith, cueEndsWith: catalog.OpEndsWith,
}

// opposites gives what "not" makes of an operator.
var opposites = map[catalog.Op]catalog.Op{
	catalog.OpIn: catalog.OpExcludes, catalog.OpExcludes: catalog.OpIn, catalog.OpNotIn: catalog.OpIn,
	catalog.OpGreater: catalog.OpAtMost, catalog.OpAtMost: catalog.OpGreater,
	catalog.OpLess: catalog.OpAtLeast, catalog.OpAtLeast: catalog.OpLess,
	catalog.OpContains: catalog.OpNotContains, catalog.OpNotContains: catalog.OpContains,
	catalog.OpIsNull: catalog.OpNotNull, catalog.OpNotNull: catalog.OpIsNull,
}

func (it item) isComparison() bool { return it.is(cueAbove, cueBelow, cueAtLeast, cueAtMost) }

func (it item) isTimeBound() bool { return it.is(cueAfter, cueBefore, cueSince, cueUntil) }

// glueTest may stand between what is tested and its test.
const glueTest = glueBe | glueThat | glueNot | glueOf | glueHave | glueVerb | glueOwn | glueNamed | glueExcept

// makeConditions joins what is tested with its test.
func (d *draft) makeConditions() {
	for _, step := range []func(int){d.makeBound, d.makeEquality} {
		for i := 0; i < len(d.items) && d.misfit == nil; i++ {
			size := len(d.items)
			step(i)
			i = max(i-(size-len(d.items)), -1)
		}
	}
	d.joinAlternatives()
	d.encloseComparisons()
}

func (d *draft) makeBound(i int) {
	switch it := d.items[i]; {
	case it.isTimeBound() || it.isComparison() && d.at(i+1).kind == kindPeriod:
		d.makeTimeBound(i)
	case it.isComparison():
		d.makeComparison(i)
	case it.is(cueContains, cueStartsWith, cueEndsWith):
		d.makeTextTest(i)
	case it.is(cuePositive, cueNegative, cueMissing):
		d.makeSign(i)
	}
}

// setCondition joins items into a condition. A "not" within them turns the test itself around;
// one before them is left for the builder, which knows whether it denies a test or a whole link.
func (d *draft) setCondition(first, last int, c *condition) {
	for at := first + 1; at <= last; at++ {
		d.take(at, glueThan)
		if d.take(at, glueNegation) {
			c = d.negated(c, d.items[at])
			if c.op == catalog.OpExcludes {
				c.op = catalog.OpNotIn // "is not", as in a search, speaks of rows that have a value
			}

		}
		c.isOfRows = d.take(at, glueSingle) || c.isOfRows
	}
	joined := item{sense: sense{kind: kindCondition}, condition: c, isModifier: d.items[first].isModifier}
	for _, part := range d.items[first : last+1] {
		joined.isVerb = joined.isVerb || part.isVerb
		if part.owner != nil {
			joined.owner = part.owner
		}
	}
	d.join(first, last, joined)
}

func (d *draft) negated(c *condition, it item) *condition {
	turned := *c
	turned.op, turned.isAll = opposites[c.op], false
	// Rows without a discount include those where none is written.
	isPresence := c.op == catalog.OpGreater && slices.Equal(c.values, []string{"0"}) && c.figure == nil
	turned.isEmptyToo = c.isEmptyToo != isPresence
	if turned.op == "" {
		d.fail(it)
	}
	return &turned
}

// conditionOn starts a condition on a column or a figure.
func conditionOn(subject item, op catalog.Op) *condition {
	if subject.kind == kindFigure || subject.times != nil {
		return &condition{figure: subject.asFigure(), op: op}
	}
	c := &condition{column: subject.column, op: op}
	if subject.owner != nil {
		c.via = subject.owner.via
	}
	return c
}

func (d *draft) isNumeric(it item) bool {
	return it.kind == kindFigure || it.kind == kindColumn && it.column.Type.IsNumeric()
}

// withNumber gives a condition its numbers. A percentage must be of something that is one.
func (d *draft) withNumber(c *condition, number item) *condition {
	c.values = number.values
	switch {
	case number.isRange && c.op == catalog.OpIn:
		c.op = catalog.OpBetween
	case len(c.values) > 1 && c.op != catalog.OpIn:
		d.fail(number)
	}
	column := c.column
	if c.figure != nil {
		column = c.figure.column
	}
	// Minutes are not milliseconds, and digits in words are no text.
	isOtherUnit := number.unit != "" && (column == nil || d.unitOf(column) != number.unit)
	isNoText := isText(c.column) && !strings.Contains(number.text, number.values[0])
	if isOtherUnit || number.isOrdinal || isNoText {
		d.fail(number)
	}
	if column != nil && !number.isPercent {
		c.values = d.inScaleOf(column, number)
	}
	if !number.isPercent {
		return c
	}

	isFraction := column != nil && column.Format == "percent" || c.figure != nil && c.figure.isFraction()
	switch {
	case isFraction:
		c.values = slices.Clone(c.values)
		for i, digits := range c.values {
			c.values[i] = fractionOf(digits)
		}
	case column == nil || addsUp(column) && !d.nameOf(column.Name).hasAny(d.names.percents):
		d.fail(number)
	}
	return c
}

// inScaleOf reads "2 million" as 2 for a column that is kept in millions. Bare digits are in the column's own scale.
func (d *draft) inScaleOf(column *meaning.Column, number item) []string {
	zeros := d.nameOf(column.Name).zeros
	isScale := func(w word) bool { return d.numbers.scales[w.folded+" "] >= 3 }
	if zeros == 0 || !slices.ContainsFunc(d.read(number.text).words, isScale) {
		return number.values
	}
	return engine.Map(number.values, func(digits string) string { return dividedBy(digits, powerOfTen(zeros)) })
}

// makeTextTest reads "name contains 'son'", and "with the word 'blue' in its name".
func (d *draft) makeTextTest(i int) {
	next := d.at(i + 1)
	if next.is(cueContains) && next.isNear(0) {
		d.drop(i + 1) // "contains the word"
		next = d.at(i + 1)
	}
	// "Playlists that contain Jazz" have tracks of it, and "names that contain Jazz" those letters.
	isOfLetters := d.at(i-1).kind == kindColumn || !d.items[i].is(cueContains) ||
		strings.ContainsAny(next.text, "\"'“‘「")
	isKnown := next.kind == kindValue || next.kind == kindNumber
	if next.kind == kindQuoted && len(next.values) == 1 || isKnown && isOfLetters {
		part := strings.Trim(next.text, "\"'`“”‘’「」《》 ")
		d.testText(i, i+1, &condition{op: operators[d.items[i].cue], values: []string{part}})
	}
}

// testText finds the column that a text is looked for in.
func (d *draft) testText(first, last int, c *condition) {
	before, after := d.at(first-1), d.at(last+1)
	isTextAfter := after.kind == kindColumn && isText(after.column) || after.is(cueName)
	isAfter := isTextAfter && after.lead.has(glueIn) && after.isNear(glueIn|glueTheir)
	if isAfter {
		c.column, last = after.column, last+1
	}
	switch things := before.asThing(); {
	case before.kind == kindColumn && isText(before.column) && c.column != nil && c.column != before.column:
		d.fail(after)
	case before.kind == kindColumn && isText(before.column) && first > 1:
		c.column, first = before.column, first-1
	case c.column == nil && things != nil && things.grain == "" && len(d.titles(things)) == 1:
		c.column = d.titles(things)[0]
	case c.column == nil:
		d.fail(d.items[first])
	}
	d.setCondition(first, last, c)
}

// makeSign reads "negative profit" and "the email is missing".
func (d *draft) makeSign(i int) {
	at := i + 1
	isSubject := func(it item) bool { return it.kind == kindColumn || it.kind == kindFigure }
	if !isSubject(d.at(at)) || !d.at(at).isNear(0) {
		at = i - 1
	}
	subject := d.at(at)
	if !isSubject(subject) || !d.items[i].is(cueMissing) && !d.isNumeric(subject) {
		return
	}
	c := conditionOn(subject, catalog.OpIsNull)
	if !d.items[i].is(cueMissing) {
		c.op, c.values = operators[d.items[i].cue], []string{"0"}
	}
	d.setCondition(min(i, at), max(i, at), c)
}

// presenceOf tests that a column has a value, and that an amount is more than nothing.
func presenceOf(column *meaning.Column) *condition {
	if isMeasure(column) {
		return &condition{column: column, op: catalog.OpGreater, values: []string{"0"}}
	}
	return &condition{column: column, op: catalog.OpNotNull}
}

// makePresences reads "with a discount", "has no email" and "profitable products".
func (d *draft) makePresences() {
	for i, it := range d.items {
		next := d.at(i + 1)
		if it.kind != kindColumn || it.lead.has(glueTheir|glueBy|glueEach) || d.isTested(it.column) {
			continue
		}
		isHad := it.lead.has(glueHave) && (it.lead.has(glueNot) || !it.isPlural && !it.lead.has(glueThe)) ||
			it.lead.has(glueAction|glueIn) && it.lead.has(glueArticle|glueNot) && !it.isVerb
		isAttribute := next.namesThings() && next.isNear(glueVerb) || it.lead.has(glueBe)
		isAdjective := it.isDerived && it.isMeasure() && isAttribute
		if isHad && (i > 0 || next.lead.has(glueOwn)) || isAdjective {
			d.items[i].kind, d.items[i].condition = kindCondition, presenceOf(it.column)
			d.items[i].condition.isOfRows = !isAdjective
		}
	}
}

func (d *draft) isTested(column *meaning.Column) bool {
	return d.find(0, func(it item) bool { return it.kind == kindCondition && it.condition.column == column }) >= 0
}
