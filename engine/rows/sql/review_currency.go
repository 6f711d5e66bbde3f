package sql

import "slices"

// The currency review finds sums and means of amounts in several currencies. For each such aggregate:
//
//  1. Find the amounts that go into it: columns that have a currency column (review_currency_columns.go).
//  2. If all the caller's rows of their tables have one currency, it is sound. That answer serves every query.
//  3. Build an expression for the currency of the aggregate's argument (review_currency_trace.go). There is none
//     if the amount was converted, or divided by another.
//  4. If the aggregate is grouped by that expression, it is sound.
//  5. Otherwise ask for a group in which amounts other than zero have two currencies. That takes in every filter,
//     wherever it stands.

type currencyCheck struct {
	*reviewer
	// traced holds the currency of each value that was looked at: nil if it is no amount.
	traced map[*node]*node
	passed map[*field]*node
}

// An amount is a stored value with the name of its currency column.
type amount struct {
	tableColumn
	stored   *field
	currency string
}

func (r *reviewer) checkCurrencies(uses []use) {
	if !slices.ContainsFunc(r.stmt.Tables, r.stmt.hasCurrencies) {
		return
	}
	check := &currencyCheck{reviewer: r, traced: map[*node]*node{}, passed: map[*field]*node{}}
	for _, used := range uses {
		if used.call.calls("SUM") || used.call.averages() {
			check.checkSum(used)
		}
	}
}

func (c *currencyCheck) amountsIn(value *node) (amounts []amount) {
	value.search(c.carriers, func(n *node) bool {
		if n.isStored() {
			column := c.stmt.columnOf(n.field)
			if currency := c.stmt.currencyColumn(column); currency != "" {
				amounts = append(amounts, amount{column, n.field, currency})
			}
		}
		return false
	})
	return amounts
}

func (c *currencyCheck) checkSum(used use) {
	amounts := c.amountsIn(used.call.args[0])
	var currencies []string
	for _, a := range amounts {
		ends, answered := c.currenciesOf(a.table, a.currency)
		// A rollup may have added the currencies together already.
		isTraceable := a.stored.source.scan.table.Column(a.currency) != nil
		switch {
		case !isTraceable && c.isFilteredByCurrency(a):
			return
		case !answered:
			c.found[used.call] |= DoubtMeaning
			return
		case !isTraceable && len(ends) > 0 && ends[0] != ends[1]:
			c.warnOfMix(used, a, ends[0], ends[1])
			return
		}
		currencies = append(currencies, ends...)
	}
	if len(slices.Compact(currencies)) > 1 {
		c.checkGroups(used, amounts[0])
	}
}

// isFilteredByCurrency reports whether a rollup's state keeps the amounts of just one currency.
func (c *currencyCheck) isFilteredByCurrency(a amount) (pinned bool) {
	rollup := a.stored.source.scan.table
	if !rollup.Rollup {
		return false
	}
	value := rollupColumnOf(c.stmt.view, a.table, rollup.Column(a.stored.name).Column).value
	Rewrite(value, func(part Expr) Expr {
		test, isTest := part.(*Operation)
		if !isTest || test.Op == "AND" {
			return nil
		}
		name, isName := test.Args[0].(*Name)
		pinned = pinned || test.Op == "=" && isName && a.table.Column(name.Column) == a.table.Column(a.currency)
		return test
	})
	return pinned
}

func (c *currencyCheck) checkGroups(used use, first amount) {
	currency := c.currencyOf(used.call.args[0])
	if currency == nil || used.isSplitBy(currency) {
		return
	}
	rows, answered := c.askSelection(used.mixedGroup(unlessZero(used.call.args[0], currency)))
	switch {
	case !answered:
		c.found[used.call] |= DoubtMeaning
	case len(rows) > 0:
		c.warnOfMix(used, first, rows[0][0], rows[0][1])
	}
}

func (c *currencyCheck) warnOfMix(used use, of amount, one, other any) {
	c.found[used.call] |= DoubtMeaning
	currency := qualified(of.table.Name, of.table.Column(of.currency).Name)
	c.warn(WarnMixedCurrencies, "review/mixed_currencies", of.path(), excerpt(one), excerpt(other), currency)
}

// isSplitBy reports whether each of the aggregate's groups has one value of an expression.
func (u use) isSplitBy(value *node) bool {
	if u.call.isWindow() {
		return slices.ContainsFunc(u.call.over.partition, value.equal)
	}
	return u.sel.sets == nil && slices.ContainsFunc(u.sel.keys, value.equal)
}

// mixedGroup is the query for two currencies that meet in one of the aggregate's groups.
func (u use) mixedGroup(currency *node) *selection {
	least, greatest := extreme("MIN", currency, u.call.over), extreme("MAX", currency, u.call.over)
	probe := &selection{
		outputs: []output{{value: least}, {value: greatest}},
		from:    u.sel.from, keys: slices.Clone(u.sel.keys), sets: u.sel.sets, grouped: u.sel.grouped,
		order: []sortKey{{value: least, nullsFirst: true}, {value: greatest, nullsFirst: true}},
		limit: new(int64(1)),
	}
	if u.call.isWindow() {
		probe.having, probe.qualify = u.sel.having, holds("<>", least, greatest)
	} else {
		probe.having = holds("<>", least, greatest)
	}
	// A correlated subquery is asked for all outer rows at once, grouped by what it equates with them.
	isOuter := func(n *node) bool { return n.field != nil && n.field.source.owner != u.sel }
	for _, test := range conjuncts(u.sel.where) {
		own := slices.IndexFunc(test.args, func(n *node) bool { return !n.has(isOuter) })
		if !test.has(isOuter) {
			probe.where = both(probe.where, test)
		} else if test.is("=") && own >= 0 {
			probe.keys = append(probe.keys, test.args[own])
		}
	}
	return probe
}

func extreme(name string, value *node, over *window) *node {
	return &node{typ: value.typ, fn: functionsByName[name], args: []*node{value}, over: over}
}

// unlessZero is an amount's currency, or NULL where the amount adds nothing.
func unlessZero(value, currency *node) *node {
	adds := holds("<>", value, convert(number(0, "0"), value.typ))
	if !value.typ.IsNumeric() {
		adds = holds("NOT", holds("IS NULL", value))
	}
	return &node{typ: currency.typ, fn: operators["CASE"], args: []*node{adds, currency}}
}
