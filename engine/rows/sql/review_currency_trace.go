package sql

import (
	"slices"
	"strconv"
	"strings"

	"github.com/otflash/flash/engine"
)

// This file says which values keep the currency of their inputs, and which are converted.

// carriers lists the inputs whose currency a value keeps.
func (c *currencyCheck) carriers(n *node) []*node {
	inputs, known := c.carried[n]
	if !known {
		inputs = c.findCarriers(n)
		c.carried[n] = inputs
	}
	return inputs
}

func (c *currencyCheck) findCarriers(n *node) []*node {
	switch {
	case n.is("*") || n.is("/"):
		return c.carryingFactors(n)
	case n.calls("SUM"), n.averages(), n.picks(), n.calls("FLOOR", "CEIL", "TRUNCATE"):
		return n.args[:1]
	case n.calls("GREATEST", "LEAST"):
		return n.args
	case convertsByCase(n):
		return unconvertedCases(n.parts())
	}
	return slices.Concat(n.parts(), n.origins())
}

func (c *currencyCheck) carryingFactors(n *node) []*node {
	switch {
	case convertsByCase(n.args[1].uncast()):
		return n.args[:1]
	case n.is("*") && convertsByCase(n.args[0].uncast()):
		return n.args[1:]
	case c.converts(n):
		return nil
	case n.is("*"):
		return n.args
	case c.labelOf(n.args[1]) != nil:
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
		if on.reads&(left|right) == 0 || !readsCurrency(on.test) {
			return false
		}
		readsLeft := on.reads&left != 0 || c.isOnHeader(n.args[0])
		readsRight := on.reads&right != 0 || c.isOnHeader(n.args[1])
		return readsLeft && readsRight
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

// unconvertedCases leaves out the results that are scaled, or that are computed from another one.
func unconvertedCases(results []*node) []*node {
	return slices.DeleteFunc(slices.Clone(results), func(result *node) bool {
		isFactor := func(other *node) bool {
			other = other.uncast()
			return !other.isConstant() && !other.equal(result.uncast()) && result.has(other.equal)
		}
		return result.has(isScaled) || slices.ContainsFunc(results, isFactor)
	})
}

// isScaled matches a product or quotient with a constant other than 1, or with a subquery. That may be a rate.
func isScaled(n *node) bool {
	return (n.is("*") || n.is("/")) && slices.ContainsFunc(n.args, func(factor *node) bool {
		factor = factor.uncast()
		value, _ := strconv.ParseFloat(factor.text, 64) // zero for what is no constant
		return factor.subquery != nil || value != 0 && value != 1
	})
}

// ownCurrency labels a stored amount, and one that is converted by cases in the rows that no case converts.
func (c *currencyCheck) ownCurrency(n *node) *node {
	if n.isStored() {
		return c.storedCurrency(n.field)
	}
	isCases := func(factor *node) bool { return convertsByCase(factor.uncast()) }
	if !convertsByCase(n) && (!n.is("*") && !n.is("/") || !slices.ContainsFunc(n.args, isCases)) {
		return nil
	}
	kept := slices.DeleteFunc(slices.Clone(c.carriers(n)), func(in *node) bool { return c.labelOf(in) == nil })
	if len(kept) == 0 {
		return nil
	}
	return textCall("COALESCE", engine.Map(kept, func(in *node) *node {
		return onlyWhere(holds("=", n, convert(in, n.typ)), c.labelOf(in))
	})...)
}

func (c *currencyCheck) storedCurrency(stored *field) *node {
	currency := c.currencyColumn(c.stmt.columnOf(stored))
	if currency.link != nil {
		return c.lookUpCurrency(stored.source, currency)
	}
	if own := stored.source.read(currency.name); own != nil {
		return asText(own)
	}
	return nil
}

// read returns the value of one of a table's readable columns, or nil.
func (s *source) read(column string) *node {
	for _, f := range s.fields {
		if strings.EqualFold(f.name, column) {
			f.used = true
			return &node{typ: f.typ, field: f}
		}
	}
	return nil
}
