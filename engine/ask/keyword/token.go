package keyword

import (
	"slices"
	"strings"

	"github.com/otflash/flash/store/catalog"
)

// A token is a word in one of its senses.
type token struct {
	sense
	text string
	// through is the last day of a period that has no spelling of its own, whose value is its first.
	through string
	// relative marks a period that is counted from today.
	relative bool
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
	return t.field != nil && t.kind != kindValue && strings.HasSuffix(Fold(t.text), "s") && !strings.HasSuffix(Fold(t.field.name), "s")
}

type cursor struct {
	tokens []token
	at     int
}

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

func (c *cursor) accept(ids ...string) bool {
	found := c.peek(0).is(ids...)
	if found {
		c.at++
	}
	return found
}

var (
	aggregates  = []string{"sum", "avg", "min", "max", "count", "distinct", "median", "stddev", "variance"}
	modifiers   = slices.Concat(aggregates, []string{"growth", "share"})
	textMatches = catalog.OpNames(func(operator catalog.Operator) bool { return operator.MatchesText })
	comparisons = slices.Concat(textMatches, []string{"eq", "ne", "gt", "ge", "lt", "le", "between", "from", "is_null", "not_null"})
)

// meaningful drops the words that have no effect, and returns apart those that are unknown. What a column is compared with stays, whatever it is.
func meaningful(tokens []token) (kept []token, unknown []string) {
	all := cursor{tokens: tokens}
	for all.more() {
		t, before := all.take(), (&cursor{tokens: kept, at: len(kept)})
		compared := before.peek(-1).is(slices.Concat(textMatches, []string{"eq", "ne"})...) && !before.peek(-1).follows && before.peek(-2).kind == kindField ||
			all.peek(0).is(textMatches...) && all.peek(0).follows
		switch {
		case t.kind == kindUnknown && !compared:
			unknown = append(unknown, t.text)
		case t.is("filler", "stop") && (!compared || t.text == "(" || all.peek(0).kind == kindValue):
		case t.is("from") && !t.follows && all.peek(0).kind == kindValue && before.peek(-1).is("not"):
		case t.is("eq") && all.peek(0).kind == kindValue && before.peek(-1).kind == kindField && before.peek(-1).field.measures():
		case t.is("eq") && (all.peek(0).is(comparisons...) || before.peek(-1).kind != kindField && before.peek(-1).kind != kindTable):
		default:
			kept = append(kept, t)
		}
	}
	return kept, unknown
}

// inPrefixOrder moves each keyword that follows its operand to before it, so that one grammar serves every language.
func inPrefixOrder(tokens []token) (out []token) {
	all := cursor{tokens: tokens}
	for all.more() {
		t, at := all.take(), len(out)
		before := cursor{tokens: out, at: at}
		operand, next := before.peek(-1), all.peek(0)
		// "sales average" can only mean the column before.
		dangles := t.is(modifiers...) && !t.is("count") && operand.kind == kindField && next.kind != kindField && !next.is(modifiers...)
		switch {
		case t.is("sort") || at == 0:
		case t.is("top", "bottom") && operand.kind == kindNumber && next.kind != kindNumber:
			at--
		case t.is("count") && operand.kind == kindField && before.peek(-2).is("by", "each") && !operand.field.measures():
		case t.is(modifiers...) && (t.follows || dangles) && (operand.kind == kindField || operand.kind == kindTable):
			for at--; at > 0 && out[at-1].is(modifiers...) && !t.is(aggregates...); {
				at--
			}
		case t.is("top", "bottom") && operand.kind != kindNumber:
		case t.is("from") && t.follows && next.kind >= kindNumber:
			t.value = "to"
		case t.follows && !t.is(modifiers...):
			// "A and B" before a suffix such as "except" is one list.
			for at--; t.is("not", "by", "each") && at > 1 && out[at-1].is("and", "or") && out[at-2].kind == operand.kind; {
				at -= 2
			}
		}
		out = slices.Insert(out, at, t)
	}
	return out
}
