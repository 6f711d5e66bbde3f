package keyword

import (
	"slices"
	"strings"
)

// A token is a word in one of its senses.
type token struct {
	sense
	text string
	// through is the last day of a period that has no spelling of its own, whose value is its first.
	through string
	// relative spells a period that is counted from today, as the typed query does.
	relative string
}

// isThing reports a table that is named by what each of its rows is, as in "orders".
func (t token) isThing() bool {
	if t.kind != kindTable || t.field == nil {
		return false
	}
	thing, _ := identified(t.field.name)
	return Fold(t.text) == thing || Fold(t.text) == plural(thing)
}

// isPlural reports a name that was typed in its plural.
func (t token) isPlural() bool {
	endsInS := func(text string) bool { return strings.HasSuffix(Fold(text), "s") }
	return t.field != nil && t.kind != kindValue && endsInS(t.text) && !endsInS(t.field.name)
}

// A cursor is a place in a list of tokens. Beyond either end lies the zero token, which matches nothing.
type cursor struct {
	tokens []token
	at     int
}

// endOf is a cursor after the last of the tokens, for looking back.
func endOf(tokens []token) *cursor { return &cursor{tokens: tokens, at: len(tokens)} }

func (c *cursor) more() bool { return c.at < len(c.tokens) }

func (c *cursor) peek(n int) token {
	if at := c.at + n; at >= 0 && at < len(c.tokens) {
		return c.tokens[at]
	}
	return token{}
}

func (c *cursor) take() token {
	c.at++
	return c.peek(-1)
}

// accept takes the next token if it is one of the keywords.
func (c *cursor) accept(ids ...keywordID) bool {
	found := c.peek(0).is(ids...)
	if found {
		c.at++
	}
	return found
}

// meaningful drops the words that have no effect, and returns apart those that are unknown.
// What a column is compared with stays, whatever it is.
func meaningful(tokens []token) (kept []token, unknown []string) {
	rest := &cursor{tokens: tokens}
	for rest.more() {
		t := rest.take()
		before, next := endOf(kept), rest.peek(0)
		switch {
		case t.kind == kindUnknown && !isOperand(before, next):
			unknown = append(unknown, t.text)
		case !hasNoEffect(t, before, next):
			kept = append(kept, t)
		}
	}
	return kept, unknown
}

// isOperand reports whether a column is compared with the token between before and next, as in "product contains ea".
func isOperand(before *cursor, next token) bool {
	test := before.peek(-1)
	afterTest := test.is(valueTests...) && !test.follows && before.peek(-2).kind == kindField
	return afterTest || next.is(textMatches...) && next.follows
}

func hasNoEffect(t token, before *cursor, next token) bool {
	previous := before.peek(-1)
	switch t.keyword() {
	case kwFiller, kwStop:
		return !isOperand(before, next) || t.text == "(" || next.kind == kindValue
	case kwFrom:
		// "not from East"
		return !t.follows && next.kind == kindValue && previous.is(kwNot)
	case kwEqual:
		// In "sales is East" and "units is greater than 3", it compares nothing itself.
		measureThenValue := previous.kind == kindField && previous.field.measures() && next.kind == kindValue
		hasSubject := previous.kind == kindField || previous.kind == kindTable
		return measureThenValue || next.is(comparisons...) || !hasSubject
	}
	return false
}

// inPrefixOrder moves each keyword that follows its operand to before it, so that one grammar serves every language.
func inPrefixOrder(tokens []token) (out []token) {
	rest := &cursor{tokens: tokens}
	for rest.more() {
		t := rest.take()
		next := rest.peek(0)
		// Between two values, a "from" that follows the first joins it to the second, as in "100から300".
		if t.is(kwFrom) && t.follows && len(out) > 0 && next.isLiteral() {
			t.value = string(kwTo)
			out = append(out, t)
			continue
		}
		out = slices.Insert(out, len(out)-tokensToPass(t, endOf(out), next), t)
	}
	return out
}

// tokensToPass counts the tokens before t that it applies to, and so has to move in front of.
func tokensToPass(t token, before *cursor, next token) int {
	switch {
	case len(before.tokens) == 0 || t.is(kwSort):
		return 0
	case t.is(kwTop, kwBottom):
		return passedByRank(t, before.peek(-1), next)
	case t.is(modifiers...):
		return passedByModifier(t, before, next)
	case !t.follows:
		return 0
	}
	// "A and B" before a suffix such as "except" is one list.
	passed, operand := 1, before.peek(-1)
	takesList := t.is(kwNot, kwBy, kwEach)
	for takesList && passed+1 < len(before.tokens) {
		if !before.peek(-passed-1).is(kwAnd, kwOr) || before.peek(-passed-2).kind != operand.kind {
			break
		}
		passed += 2
	}
	return passed
}

// passedByRank moves "top" before the number in "3 best".
func passedByRank(t, operand, next token) int {
	if operand.kind == kindNumber && (next.kind != kindNumber || t.follows) {
		return 1
	}
	return 0
}

func passedByModifier(t token, before *cursor, next token) int {
	operand := before.peek(-1)
	isColumn := operand.kind == kindField
	// In "by region count", the rows are counted and not the regions.
	if t.is(kwCount) && isColumn && before.peek(-2).is(kwBy, kwEach) && !operand.field.measures() {
		return 0
	}
	// "sales average" can only mean the column before.
	dangles := !t.is(kwCount) && isColumn && next.kind != kindField && !next.is(modifiers...)
	follows := t.follows && (isColumn || operand.kind == kindTable)
	if !dangles && !follows {
		return 0
	}
	// A growth or a share is of the aggregate too.
	passed := 1
	for !t.is(aggregates...) && before.peek(-passed-1).is(modifiers...) {
		passed++
	}
	return passed
}
