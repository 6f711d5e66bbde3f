package sql

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine/trust/access"
)

// This file answers one question for the access review: does a join narrow a source to what belongs with the rows
// of a limited table?
//
//  1. List the equalities of ON, WHERE, IN and EXISTS. Those of an outer join narrow only its optional side,
//     unless another condition drops the rows without a match.
//  2. An equality along a link carries the limit from one side to the other, until nothing changes.
//  3. Going to children, as from orders to their lines, the rows are the caller's own. Going to a parent, they are
//     only looked up: the parent's other children, such as all of a product's lines, stay everyone's.

// A narrowing says how a source is tied to limited tables.
type narrowing struct {
	limited tableSet
	// tables are those within the source that it narrows: all of them where the rows are the caller's own.
	tables tableSet
}

const everyTable = ^tableSet(0)

func (a narrowing) and(b narrowing) narrowing {
	return narrowing{a.limited | b.limited, a.tables | b.tables}
}

func (a narrowing) isOwn() bool { return a.tables == everyTable }

// bothWays lists each link once from each of its ends.
func bothWays(links []access.Link) (all []access.Link) {
	for _, link := range links {
		from, to, _ := strings.Cut(link.Cardinality, "_to_")
		all = append(all, link, access.Link{From: link.To, To: link.From, Cardinality: to + "_to_" + from})
	}
	return all
}

func leadsToChildren(link access.Link) bool { return link.Cardinality != "many_to_one" }

// A tie carries a limit from one field to another that must equal it.
type tie struct{ from, to *field }

func (c *accessCheck) narrowingOf(src *source) narrowing {
	sel := src.owner
	if c.settled[sel] {
		return c.narrowed[src]
	}
	c.settled[sel] = true
	ties := tiesOf(sel)
	for changed := true; changed; {
		changed = false
		for _, t := range ties {
			before := c.narrowed[t.to.source]
			after := before.and(c.carried(t))
			c.narrowed[t.to.source], changed = after, changed || after != before
		}
	}
	return c.narrowed[src]
}

// narrowingAt says how the rows that a field comes from are limited, here or inside its subquery.
func (c *accessCheck) narrowingAt(f *field) (found narrowing) {
	for ; f != nil; f = f.value.uncast().field {
		if scan := f.source.scan; scan != nil && scan.filter != nil {
			return narrowing{c.setOf(scan.table), everyTable}
		}
		found = found.and(c.narrowingOf(f.source))
		if f.value == nil || f.source.union != nil {
			break
		}
	}
	return found
}

func (c *accessCheck) carried(t tie) narrowing {
	by := c.narrowingAt(t.from)
	from, to := (&node{field: t.from}).storedField(), (&node{field: t.to}).storedField()
	if by.limited == 0 {
		return narrowing{}
	}
	if from == nil || to == nil {
		return byOtherKey(t, by, everyTable)
	}
	link, lookedUp := c.linkBetween(from, to), c.setOf(to.source.scan.table)
	switch {
	case link == nil && by.isOwn() && (c.stmt.isTheKey(from) || c.shareOwnParent(from, to, by)):
		return by
	case link == nil:
		return byOtherKey(t, by, lookedUp)
	case by.isOwn() && leadsToChildren(*link):
		return by
	case strings.HasSuffix(link.Cardinality, "_to_one"):
		return narrowing{by.limited, lookedUp}
	}
	return narrowing{}
}

// byOtherKey judges an equality that follows no link. It picks rows, but takes none out of a group's total.
func byOtherKey(t tie, by narrowing, tables tableSet) narrowing {
	for f := t.to; f != nil && f.value != nil; f = f.value.uncast().field {
		if slices.ContainsFunc(f.source.bodies(), func(body *selection) bool { return body.grouped }) {
			return narrowing{}
		}
	}
	return narrowing{by.limited, tables}
}

func isAt(end access.LinkEnd, stored *field) bool {
	return end.TableID == stored.source.scan.table.ID && strings.EqualFold(end.Column, stored.name)
}

func (c *accessCheck) linkBetween(from, to *field) *access.Link {
	joins := func(link access.Link) bool { return isAt(link.From, from) && isAt(link.To, to) }
	if i := slices.IndexFunc(c.links, joins); i >= 0 {
		return &c.links[i]
	}
	return nil
}

// shareOwnParent matches lines.order_id = payments.order_id, where the orders are what limits the lines.
func (c *accessCheck) shareOwnParent(from, to *field, by narrowing) bool {
	return slices.ContainsFunc(c.links, func(up access.Link) bool {
		isParent := func(t *access.Table) bool { return t.ID == up.To.TableID }
		leadsDown := func(down access.Link) bool { return down.From == up.To && isAt(down.To, to) }
		return isAt(up.From, from) && slices.ContainsFunc(c.tablesIn(by.limited), isParent) &&
			slices.ContainsFunc(c.links, leadsDown)
	})
}

// tiesOf lists the ties that lead to the selection's own sources.
func tiesOf(sel *selection) (ties []tie) {
	required := conjuncts(sel.where)
	// each visits a join before those inside it, whose optional sides its conditions may require.
	sel.from.each(func(src *source) {
		if src.join == nil || src.join.kind == "LEFT ANTI" {
			return
		}
		optional, on := src.join.optionalSide(), conjuncts(src.join.on)
		isOptional := func(f *field) bool { return optional.contains(f.source) }
		needsMatch := func(test *node) bool { return slices.ContainsFunc(neededBy(test), isOptional) }
		switch {
		case src.join.kind == "FULL":
		case optional == nil, slices.ContainsFunc(required, needsMatch):
			required = append(required, on...)
		default:
			ties = append(ties, slices.DeleteFunc(tiesIn(on), func(t tie) bool { return !isOptional(t.to) })...)
		}
	})
	return slices.DeleteFunc(append(ties, tiesIn(required)...), func(t tie) bool { return t.to.source.owner != sel })
}

func (j *join) optionalSide() *source {
	return map[string]*source{"LEFT": j.right, "RIGHT": j.left}[j.kind]
}

func (s *source) contains(leaf *source) (found bool) {
	s.each(func(within *source) { found = found || within == leaf })
	return found
}

func tiesIn(tests []*node) (ties []tie) {
	add := func(a, b *node) {
		isField := func(n *node) bool { return n.field != nil }
		a, b = a.find(isField), b.find(isField)
		if a != nil && b != nil {
			ties = append(ties, tie{a.field, b.field}, tie{b.field, a.field})
		}
	}
	for _, test := range tests {
		switch {
		case test.is("="), test.is("<=>"):
			add(test.args[0], test.args[1])
		case test.subqueryOp == "IN", test.subqueryOp == "= ANY":
			add(test.args[0], test.subquery.outputs[0].value)
		case test.subqueryOp == "EXISTS":
			ties = append(ties, tiesIn(conjuncts(test.subquery.where))...)
		}
	}
	return ties
}

// neededBy lists the fields that a condition cannot hold without: it fails where one of them is NULL.
func neededBy(n *node) (fields []*field) {
	switch {
	case n.field != nil:
		return []*field{n.field}
	case n.is("NOT") && n.args[0].is("IS NULL"):
		return neededBy(n.args[0].args[0])
	case n.is("OR"):
		fields = neededBy(n.args[0])
		for _, branch := range n.args[1:] {
			needed := neededBy(branch)
			fields = slices.DeleteFunc(fields, func(f *field) bool {
				return !slices.ContainsFunc(needed, func(other *field) bool { return other.source == f.source })
			})
		}
		return fields
	case n.is("IS NULL"), n.is("<=>"), n.is("CASE"), n.is("CASE OF"), n.is("NOT") && n.args[0].is("IS TRUE"):
		return nil
	case n.fn != nil && n.fn.Group == "Conditional":
		return nil
	}
	for _, arg := range n.args {
		fields = append(fields, neededBy(arg)...)
	}
	return fields
}
