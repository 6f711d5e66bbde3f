package cell

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/otflash/flash/engine/rows/sql"
)

const (
	maxTimeScale = sql.MaxTimeScale
	// roomyPrecision is given to every decimal that fits it, so that a column's type survives larger values.
	roomyPrecision = 18
)

// Hints are what is known of a column beyond its own values.
type Hints struct {
	// Mark and Order are the user's word, or nil.
	Mark  *Mark
	Order *Order
	// Delimiter is that of a text file.
	Delimiter string
	// Evidence is what the file's other columns prove.
	Evidence Evidence
}

// Evidence lists the marks and orders that columns could only be read with.
type Evidence struct {
	marks  []Mark
	orders []Order
}

// Gather adds what one column proves.
func (e *Evidence) Gather(p *Profile) {
	if marks := p.fittingMarks(); p.class() == Number && p.separated && p.anyNumber && len(marks) == 1 && p.code.Value == "" && !slices.Contains(e.marks, marks[0]) {
		e.marks = append(e.marks, marks[0])
	}
	if orders := p.fittingOrders(); p.class() == Date && len(orders) == 1 && !slices.Contains(e.orders, orders[0]) {
		e.orders = append(e.orders, orders[0])
	}
}

// A Shape is what a column's type must allow for one file's values.
type Shape struct {
	Kind  sql.Kind `json:"kind,omitzero"`
	Whole int      `json:"whole,omitzero"`
	Scale int      `json:"scale,omitzero"`
	Unit  string   `json:"unit,omitempty"`
}

// A Reading is how one file spells one column.
type Reading struct {
	Shape
	mark  Mark
	order Order

	// Notes complete the sentence "Column X…", and hold if the column does not end up as text.
	Notes []string
	// NotTyped is the value that keeps a column of numbers or dates as text, and Why says how.
	NotTyped Sample
	Why      string
	// Doubt is set when the values have two readings.
	Doubt *Doubt
}

// A Doubt is a value that only the user can settle.
type Doubt struct {
	Sample
	Readings, Remedy string
}

// class is the one class of all the values, or Text.
func (p *Profile) class() Class {
	values := p.counts[Number] + p.counts[Date] + p.counts[Boolean] + p.counts[Text]
	for class := Number; class < Text; class++ {
		if values > 0 && p.counts[class] == values {
			return class
		}
	}
	if values == 0 {
		return Blank
	}
	return Text
}

func (p *Profile) fittingMarks() []Mark {
	return slices.DeleteFunc([]Mark{Point, Comma}, func(m Mark) bool { return p.marks[m].misfit.Value != "" })
}

func (p *Profile) fittingOrders() []Order {
	orders := slices.DeleteFunc([]Order{DMY, MDY, YMD}, func(o Order) bool { return p.orders[o].misfit.Value != "" })
	// 15/01/24 could be a day of 2015, but is not taken so unless that brings the years closer together.
	span := func(o Order) int { return p.orders[o].latest - p.orders[o].earliest }
	if len(orders) > 1 && orders[len(orders)-1] == YMD && span(YMD) >= span(orders[0]) {
		return orders[:len(orders)-1]
	}
	return orders
}

// Reading settles how the column is spelled.
func (p *Profile) Reading(hints Hints) Reading {
	var r Reading
	if p.counts[Number] > 0 {
		p.readNumbers(&r, hints)
	}
	if p.counts[Date] > 0 {
		p.readDates(&r, hints)
	}
	switch p.class() {
	case Boolean:
		r.Kind = sql.Boolean
	case Text:
		r.Kind, r.Why = sql.Varchar, ""
		p.nameOddValue(&r)
	}
	if len(p.Markers) > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("has %q for a missing value", p.Markers))
	}
	return r
}

// nameOddValue tells why a column that is mostly numbers or dates is text.
func (p *Profile) nameOddValue(r *Reading) {
	for usual, name := range map[Class]string{Number: "number", Date: "date"} {
		if 2*p.counts[usual] > p.counts[Number]+p.counts[Date]+p.counts[Boolean]+p.counts[Text] {
			r.NotTyped, r.Why = cmp.Or(p.firsts[Text], p.firsts[Boolean], p.firsts[Number+Date-usual]), "is not a "+name
		}
	}
}

func (r *Reading) staysText(sample Sample, why string) {
	if sample.Value != "" && r.Why == "" {
		r.Kind, r.NotTyped, r.Why = sql.Varchar, sample, why
	}
}

func (p *Profile) readNumbers(r *Reading, hints Hints) {
	marks := p.fittingMarks()
	r.mark = p.chooseMark(r, marks, hints)
	r.Kind, r.Whole, r.Scale, r.Unit = sql.BigInt, p.marks[r.mark].whole, p.marks[r.mark].scale, p.unit
	if r.Scale > 0 || r.Whole > 19 || r.Whole == 19 && (p.scientific || p.wide) {
		r.Kind = sql.Decimal
	}
	if r.Whole+r.Scale > sql.MaxPrecision {
		r.Kind = sql.Double
		if !p.scientific {
			r.staysText(p.firsts[Number], fmt.Sprintf("and others need more than %d digits", sql.MaxPrecision))
		}
	}
	r.staysText(p.code, "is a code rather than a quantity")
	r.staysText(p.tooLong, "is an id too long for BIGINT")
	r.staysText(p.otherUnit, "is not in "+p.unit+" as others are")
	if len(marks) == 0 {
		r.staysText(p.marks[r.mark].misfit, "has another decimal mark than others")
	}
	if !p.anyNumber {
		r.staysText(p.firsts[Number], "is a network address")
	}
	if p.unit == percent {
		r.staysText(p.bare, "has no percent sign, though others do")
		r.Notes = append(r.Notes, "is in percent, so 12% is 0.12")
	} else if p.unit != "" {
		r.Notes = append(r.Notes, "is in "+p.unit)
	}
	if r.mark == Comma && (p.separated || p.twoNumbers.Value != "") {
		r.Notes = append(r.Notes, "is read with a decimal comma, so 1.234,5 is 1234.5")
	} else if len(marks) == 2 && strings.Contains(p.twoNumbers.Value, ",") {
		r.Notes = append(r.Notes, "is read with commas between thousands, so 1,234 is 1234")
	}
}

func (p *Profile) chooseMark(r *Reading, marks []Mark, hints Hints) Mark {
	two, proved := p.twoNumbers, hints.Evidence.marks
	switch {
	case hints.Mark != nil && (two.Value != "" || len(marks) != 1):
		return *hints.Mark // a value that does not fit it fails with its line
	case len(marks) == 1:
		return marks[0]
	case two.Value == "":
		return Point
	}
	// A decimal comma is rare where commas separate the values, and usual where semicolons do.
	pointIsUsual := hints.Delimiter == "," || hints.Delimiter != ";" && !strings.Contains(two.Value, ",")
	switch {
	case len(proved) == 1 && (proved[0] == Point || hints.Delimiter != ","):
		return proved[0]
	case len(proved) > 0 || !pointIsUsual:
		r.Doubt = &Doubt{two, "has either a decimal mark or a thousands separator", "Name the decimal mark with --decimal . or --decimal , (decimal in the catalog)."}
	}
	return Point
}

func (p *Profile) readDates(r *Reading, hints Hints) {
	orders, proved := p.fittingOrders(), hints.Evidence.orders
	r.Kind, r.Scale = sql.Date, p.timeScale
	if p.hasTime {
		r.Kind = sql.DateTime
	}
	switch {
	case hints.Order != nil && (p.twoDates.Value != "" || len(orders) != 1):
		r.order = *hints.Order
	case len(orders) == 0:
		r.Doubt = &Doubt{p.orders[DMY].misfit, fmt.Sprintf("has another order than the date on line %d", p.orders[MDY].misfit.Line),
			"Spell the dates in one order, or keep them as text with --type COLUMN=VARCHAR."}
	case len(orders) == 1 || p.twoDates.Value == "":
		r.order = orders[0]
	case len(proved) == 1 && slices.Contains(orders, proved[0]):
		r.order = proved[0]
	case !p.undotted && !p.shortYear:
		r.order = DMY // nobody writes the month first with dots
	default:
		r.Doubt = &Doubt{p.twoDates, "has more than one reading as a date", "Name the order with --date-order dmy, mdy or ymd (date_order in the catalog)."}
	}
	if hints.Order == nil {
		r.staysText(p.prose, "is written out in words; --date-order mdy makes it a date")
	}
	r.staysText(p.tooFine, "is finer than a microsecond")
	if p.twoDates.Value != "" || len(orders) == 1 {
		r.Notes = append(r.Notes, "has its dates in the order "+OrderNames[r.order])
	}
	if p.shortYear {
		r.Notes = append(r.Notes, fmt.Sprintf("has years of two digits, read as %d to %d", 1900+CenturyPivot, 1999+CenturyPivot))
	}
	if p.hasZone {
		r.Notes = append(r.Notes, "has zoned times, converted to the timezone setting")
	}
}

// TypeOf returns the type that holds a column as each of its files spells it.
func TypeOf(shapes []Shape) sql.Type {
	var all Shape
	for _, r := range shapes {
		low, high := sql.Type{Kind: min(all.Kind, r.Kind)}, sql.Type{Kind: max(all.Kind, r.Kind)}
		related := low.Kind == sql.Null || low == high || low.IsNumeric() && high.IsNumeric() || low.IsTemporal()
		if !related || all.Unit != "" && r.Unit != "" && all.Unit != r.Unit {
			return sql.Type{Kind: sql.Varchar}
		}
		all = Shape{Kind: high.Kind, Whole: max(all.Whole, r.Whole), Scale: max(all.Scale, r.Scale), Unit: cmp.Or(all.Unit, r.Unit)}
	}
	switch {
	case all.Kind == sql.Null || all.Kind == sql.Decimal && all.Whole+all.Scale > sql.MaxPrecision:
		return sql.Type{Kind: sql.Varchar}
	case all.Kind == sql.Decimal:
		return sql.DecimalType(max(all.Whole+all.Scale, roomyPrecision), all.Scale)
	case all.Kind == sql.DateTime:
		return sql.Type{Kind: sql.DateTime, Scale: all.Scale}
	}
	return sql.Type{Kind: all.Kind}
}
