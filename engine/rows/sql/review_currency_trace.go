package sql

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
)

// This file builds, for a value, the expression that says which currency it is in. Where the value comes out of a
// subquery, the currency is added to that subquery's outputs. So it must only be used on a statement's private copy.

// carriers lists the inputs whose currency a value keeps.
func (c *currencyCheck) carriers(n *node) []*node {
	switch {
	case n.is("*") || n.is("/"):
		return c.carryingFactors(n)
	case n.calls("SUM"), n.averages(), n.picks(), n.calls("FLOOR", "CEIL", "TRUNCATE"):
		return n.args[:1]
	case n.calls("GREATEST", "LEAST"):
		return n.args
	case n.subquery != nil, convertsByCase(n):
		return nil
	}
	return slices.Concat(n.parts(), n.origins())
}

func (c *currencyCheck) carryingFactors(n *node) []*node {
	switch {
	case c.converts(n):
		return nil
	case n.is("*"):
		return n.args
	case c.currencyOf(n.args[1]) != nil:
		return nil // an amount over an amount is a plain number
	}
	return n.args[:1]
}

func readsCurrency(n *node) bool {
	next := func(at *node) []*node {
		if at.subquery != nil {
			return slices.Concat(at.inputs(), at.subquery.outerFields)
		}
		return at.inputs()
	}
	return n.search(next, (*node).isCurrency) != nil
}

// converts reports whether a product or quotient applies an exchange rate: a factor that is named as one,
// is computed from the currency, or comes from a table that is joined by it.
func (c *currencyCheck) converts(n *node) bool {
	isRate := func(at *node) bool { return at.isStored() && isExchangeRateName(at.field.name) }
	for _, factor := range n.args {
		if readsCurrency(factor) || factor.search((*node).inputs, isRate) != nil {
			return true
		}
	}
	column := n.find(func(at *node) bool { return at.field != nil })
	isQuantity := func(factor *node) bool { return factor.uncast().typ.IsInteger() }
	if column == nil || isQuantity(n.args[1]) {
		return false
	}
	graph := c.graph(column.field.source.owner)
	left, right := graph.setOf(n.args[0]), graph.setOf(n.args[1])
	joinsByCurrency := func(on condition) bool {
		return on.reads&left != 0 && on.reads&right != 0 && readsCurrency(on.test)
	}
	return left&right == 0 && slices.ContainsFunc(graph.conditions, joinsByCurrency)
}

// convertsByCase matches CASE WHEN currency = 'USD' THEN amount * 7.1 ELSE amount END, and its like.
func convertsByCase(n *node) bool {
	if !n.calls("IF") && !n.is("CASE") && !n.is("CASE OF") {
		return false
	}
	results := slices.DeleteFunc(slices.Clone(n.parts()), (*node).isNothing)
	differs := func(result *node) bool { return !result.equal(results[0]) }
	testsCurrency := func(arg *node) bool { return !slices.Contains(n.parts(), arg) && readsCurrency(arg) }
	return slices.ContainsFunc(results, differs) && slices.ContainsFunc(n.args, testsCurrency)
}

// currencyOf returns a text that can stand wherever n does and names its currency, or nil if n is no amount.
func (c *currencyCheck) currencyOf(n *node) *node {
	currency, known := c.traced[n]
	if !known {
		currency = c.trace(n)
		c.traced[n] = currency
	}
	return currency
}

func (c *currencyCheck) trace(n *node) *node {
	if n.isStored() {
		return c.storedCurrency(n.field)
	}
	if n.field != nil {
		return c.passUp(n.field)
	}
	amounts := slices.DeleteFunc(slices.Clone(c.carriers(n)), func(in *node) bool { return c.currencyOf(in) == nil })
	if len(amounts) == 0 {
		return nil
	}
	first := c.currencyOf(amounts[0])
	switch {
	case n.isAggregate():
		// A group of several currencies is found by its own check.
		return extreme("MIN", unlessZero(amounts[0], first), nil)
	case !slices.ContainsFunc(amounts, func(in *node) bool { return !c.currencyOf(in).equal(first) }):
		return first
	}
	each := engine.Map(amounts, func(in *node) *node { return unlessZero(in, c.currencyOf(in)) })
	return &node{typ: first.typ, fn: functionsByName["COALESCE"], args: each}
}

func (c *currencyCheck) storedCurrency(stored *field) *node {
	name := c.stmt.currencyColumn(c.stmt.columnOf(stored))
	for _, f := range stored.source.fields {
		if strings.EqualFold(f.name, name) {
			f.used = true
			return asText(&node{typ: f.typ, field: f})
		}
	}
	return nil
}

// passUp gives a subquery's source a field for the currency of one of its others.
func (c *currencyCheck) passUp(f *field) *node {
	currency, known := c.passed[f]
	if known {
		return currency
	}
	src, bodies := f.source, f.source.bodies()
	inner := engine.Map(bodies, func(body *selection) *node { return c.currencyIn(body, f.valueIn(body)) })
	// One more column would change which rows INTERSECT and EXCEPT keep.
	canGrow := src.union == nil || strings.HasPrefix(src.union.keywords, "UNION")
	if canGrow && slices.ContainsFunc(inner, func(n *node) bool { return !n.isNull }) {
		currency = &node{typ: Type{Kind: Varchar}, field: src.fieldFor(inner)}
	}
	c.passed[f] = currency
	return currency
}

// currencyIn returns the currency of one of a selection's outputs, or else a NULL.
func (c *currencyCheck) currencyIn(body *selection, value *node) *node {
	currency := c.currencyOf(value)
	switch {
	case currency == nil:
		return &node{typ: Type{Kind: Varchar}, isNull: true}
	case body.grouped && !currency.has((*node).isAggregate) && !slices.ContainsFunc(body.keys, currency.equal):
		return extreme("MIN", currency, nil)
	}
	return currency
}

// fieldFor returns the field that has these values in the source's bodies, and adds it if there is none.
func (s *source) fieldFor(values []*node) *field {
	bodies := s.bodies()
	at := bodies[0].outputIndex(values[0])
	for i, body := range bodies {
		if at >= 0 && !body.outputs[at].value.equal(values[i]) {
			at = -1
		}
	}
	if at < 0 {
		at = len(bodies[0].outputs)
		for i, body := range bodies {
			body.outputs = append(body.outputs, output{value: values[i]})
		}
	}
	// Another source of the same CTE may have added outputs too.
	for i := len(s.fields); i <= at; i++ {
		value := bodies[0].outputs[i].value
		s.fields = append(s.fields, &field{typ: value.typ, source: s, emitted: outputName(i), value: value})
	}
	return s.fields[at]
}
