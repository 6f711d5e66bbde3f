package sql

import (
	"cmp"
	"math/big"
	"slices"
	"strings"
	"time"
)

// An outcome is that of a claim, for the cases that the search has chosen so far.
type outcome int8

const (
	refuted outcome = iota - 1
	undecided
	upheld
)

// A claim is a test of one subject if it has holds. Otherwise it says that all of its parts hold, or denies that.
type claim struct {
	holds   func(valueCase) bool
	outcome outcome

	parts  []*claim
	denies bool
}

func allOf(parts ...*claim) *claim { return &claim{parts: parts} }

func negation(c *claim) *claim { return &claim{parts: []*claim{c}, denies: true} }

func settled(holds bool) *claim { return &claim{denies: !holds} }

func anyOf(parts ...*claim) *claim {
	notNone := &claim{denies: true}
	for _, part := range parts {
		notNone.parts = append(notNone.parts, negation(part))
	}
	return notNone
}

func (p *proof) outcomeOf(c *claim) outcome {
	p.steps++
	if c.holds != nil {
		return c.outcome
	}
	all := upheld
	for i := 0; i < len(c.parts) && all != refuted; i++ {
		all = min(all, p.outcomeOf(c.parts[i]))
	}
	if c.denies {
		return -all
	}
	return all
}

// mayHold reports whether some cases of the open subjects uphold a claim, or the proof has run out of steps.
func (p *proof) mayHold(c *claim, open []*subject) bool {
	if known := p.outcomeOf(c); known != undecided {
		return known == upheld
	}
	next := open[0]
	if next.outcomes == nil {
		cases := next.cases()
		if !p.spend(len(cases) * len(next.tests)) {
			return true
		}
		next.outcomes = next.distinctOutcomes(cases)
	}
	for _, outcomes := range next.outcomes {
		for i, test := range next.tests {
			test.outcome = outcomes[i]
		}
		if !p.spend(len(outcomes)) || p.mayHold(c, open[1:]) {
			return true
		}
	}
	for _, test := range next.tests {
		test.outcome = undecided
	}
	return false
}

// A subject is an expression that conditions test.
type subject struct {
	expr      *node
	constants []constant
	tests     []*claim
	// outcomes lists each way in which the tests can come out together.
	outcomes [][]outcome
}

// A valueCase is NULL, a constant, or the values on one side of a constant as far as the next.
type valueCase struct {
	isNull bool
	at     constant
	// side is -1 below the constant, 0 at it and 1 above.
	side int
}

func (c valueCase) compare(to constant) int { return cmp.Or(c.at.compare(to), c.side) }

// cases covers every value that the subject can have.
func (s *subject) cases() []valueCase {
	cases := []valueCase{{isNull: true}}
	switch {
	case s.expr.typ.Kind == Boolean:
		return append(cases, valueCase{at: truthValue(false)}, valueCase{at: truthValue(true)})
	case len(s.constants) == 0:
		return append(cases, valueCase{})
	}
	slices.SortFunc(s.constants, constant.compare)
	cuts := slices.CompactFunc(s.constants, func(a, b constant) bool { return a.compare(b) == 0 })
	isWhole := s.expr.typ.IsInteger() || s.expr.typ.Kind == Date
	cases = append(cases, valueCase{at: cuts[0], side: -1})
	for i, cut := range cuts {
		cases = append(cases, valueCase{at: cut})
		if nothingBetween := isWhole && i+1 < len(cuts) && cut.isJustBelow(cuts[i+1]); !nothingBetween {
			cases = append(cases, valueCase{at: cut, side: 1})
		}
	}
	return cases
}

func (s *subject) distinctOutcomes(cases []valueCase) (all [][]outcome) {
	for _, c := range cases {
		outcomes := slices.Repeat([]outcome{refuted}, len(s.tests))
		for i, test := range s.tests {
			if test.holds(c) {
				outcomes[i] = upheld
			}
		}
		all = append(all, outcomes)
	}
	slices.SortFunc(all, slices.Compare)
	return slices.CompactFunc(all, slices.Equal)
}

// A constant is text, which is ordered by its bytes, or else a number. A time counts days, and TRUE is 1.
type constant struct {
	text   string
	number *big.Rat
}

func truthValue(holds bool) constant {
	if holds {
		return constant{number: big.NewRat(1, 1)}
	}
	return constant{number: new(big.Rat)}
}

func (c constant) compare(other constant) int {
	if c.number == nil {
		return strings.Compare(c.text, other.text)
	}
	return c.number.Cmp(other.number)
}

// isJustBelow reports whether the two are whole numbers in a row.
func (c constant) isJustBelow(next constant) bool {
	return c.number.IsInt() && new(big.Rat).Sub(next.number, c.number).Cmp(big.NewRat(1, 1)) == 0
}

// exactDoubleDigits is how long a number may be, for a DOUBLE to tell it from every other of that length.
const exactDoubleDigits = 15

// provedConstant returns the value of a constant other than NULL, if it compares as it is written.
func provedConstant(n *node) (value constant, isKnown bool) {
	isRounded := n.typ.isFloating()
	if n.fn == convertFunction && n.typ.Kind == Double && n.args[0].typ.IsNumeric() {
		n = n.args[0]
	}
	n = unwidened(n)
	switch {
	case !n.isConstant() || n.isNull || isRounded && len(n.text) > exactDoubleDigits:
		return value, false
	case n.typ.Kind == Boolean:
		return truthValue(n.text == "true"), true
	case n.typ.IsNumeric():
		value.number, isKnown = new(big.Rat).SetString(n.text)
		return value, isKnown
	case n.typ.IsTemporal():
		layout := time.DateTime
		if n.typ.Kind == Date {
			layout = time.DateOnly
		}
		at, err := time.Parse(layout, n.text)
		return constant{number: big.NewRat(at.UnixMicro(), (24 * time.Hour).Microseconds())}, err == nil
	}
	return constant{text: n.text}, n.typ.Kind == Varchar
}

// unwidened takes off the conversions that change no value.
func unwidened(n *node) *node {
	isExact := func(t Type) bool { return t.IsNumeric() && !t.isFloating() }
	for n.fn == convertFunction {
		from := n.args[0].typ
		isOneFamily := isExact(from) && isExact(n.typ) || from.IsTemporal() && n.typ.IsTemporal()
		if wider, _ := Wider(from, n.typ); !isOneFamily || wider != n.typ {
			break
		}
		n = n.args[0]
	}
	return n
}
