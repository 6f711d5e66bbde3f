package typed

import (
	"fmt"
	"maps"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
)

// The ways in which tables cannot be joined.
var (
	CodeNoLink        = engine.NotFound.Code("LINK_NOT_FOUND")
	CodeAmbiguousLink = engine.Invalid.Code("LINK_AMBIGUOUS")
)

// A hop is a link in the direction that it is followed.
type hop struct{ from, to access.LinkEnd }

func endOf(end access.LinkEnd) string {
	return sql.QuoteName(end.Table) + "." + sql.QuoteName(end.Column)
}

func (h hop) on() string { return endOf(h.from) + " = " + endOf(h.to) }

// A way is a chain of links from one table to another.
type way struct {
	hops []hop
	// hasRival says that another chain is as short.
	hasRival bool
}

// shortestWay reports false when no links lead from one table to the other.
func shortestWay(links []access.Link, from, to *access.Table) (way, bool) {
	var hops []hop
	for _, link := range links {
		for _, h := range []hop{{link.From, link.To}, {link.To, link.From}} {
			if !slices.Contains(hops, h) {
				hops = append(hops, h)
			}
		}
	}
	known := map[string]way{from.Name: {}}
	for edge := maps.Clone(known); len(edge) > 0; {
		if found, reached := edge[to.Name]; reached {
			return found, true
		}
		next := map[string]way{}
		for _, h := range hops {
			before, onEdge := edge[h.from.Table]
			if _, seen := known[h.to.Table]; onEdge && !seen {
				_, again := next[h.to.Table]
				next[h.to.Table] = way{hops: append(slices.Clone(before.hops), h), hasRival: again || before.hasRival}
			}
		}
		maps.Copy(known, next)
		edge = next
	}
	return way{}, false
}

// route finds the one shortest way along the links that the user can follow.
func (c *compiler) route(from, to *access.Table) ([]hop, error) {
	found, exists := shortestWay(c.links, from, to)
	switch {
	case exists && found.hasRival:
		return nil, message.Error(CodeAmbiguousLink, "typed/ambiguous_link", from.Name, to.Name)
	case !exists || c.isDetour(found, from, to):
		return nil, message.Error(CodeNoLink, "typed/no_link", from.Name, to.Name)
	}
	return found.hops, nil
}

// isDetour reports a way that is only taken because a shorter one is hidden from the user.
// It would answer another question than the one that others get for the same words.
func (c *compiler) isDetour(taken way, from, to *access.Table) bool {
	if len(taken.hops) < 2 {
		return false
	}
	direct, _ := shortestWay(slices.Concat(c.links, c.view.HiddenLinks()), from, to)
	return len(direct.hops) < len(taken.hops)
}

// A neighbour is all that a branch needs from beyond one link of its table.
type neighbour struct {
	// hops starts with that link.
	hops          []hop
	values, where []string
	// needsMatch says that one of the conditions fails for a row that is linked to nothing.
	needsMatch bool
}

// branch joins to home what the dimensions and filters need. Whatever lies beyond a link is first
// cut down to distinct rows of the link's key and the dimensions, so no row of home repeats within a group.
func (c *compiler) branch(home *access.Table, filters []catalog.Filter, shift *catalog.Shift) (Branch, error) {
	b := Branch{From: sql.QuoteName(home.Name), Aggregates: map[int]Aggregate{}}
	var neighbours []*neighbour
	reach := func(table *access.Table) (int, error) {
		hops, err := c.route(home, table)
		if err != nil || len(hops) == 0 {
			return -1, err
		}
		at := slices.IndexFunc(neighbours, func(n *neighbour) bool { return n.hops[0] == hops[0] })
		if at < 0 {
			at, neighbours = len(neighbours), append(neighbours, &neighbour{})
		}
		for _, h := range hops {
			if !slices.Contains(neighbours[at].hops, h) {
				neighbours[at].hops = append(neighbours[at].hops, h)
			}
		}
		return at, nil
	}
	alias := func(at int) string { return sql.QuoteName(fmt.Sprint(" n", at)) }

	for i, found := range c.dimensions {
		value := Grained(found.SQL(), c.Dimensions[i].Grain)
		at, err := reach(found.table)
		if err != nil {
			return b, err
		}
		if at >= 0 {
			neighbours[at].values = append(neighbours[at].values, value+" AS "+dimensionName(i))
			value = alias(at) + "." + dimensionName(i)
		}
		b.Dimensions = append(b.Dimensions, value)
	}
	for _, filter := range filters {
		table, holds, err := c.condition(filter, shift)
		if err != nil {
			return b, err
		}
		if at, err := reach(table); err != nil {
			return b, err
		} else if at >= 0 {
			neighbours[at].where = append(neighbours[at].where, holds)
			neighbours[at].needsMatch = neighbours[at].needsMatch || !passesNull(filter)
		} else {
			b.Where = append(b.Where, holds)
		}
	}
	for at, n := range neighbours {
		b.From += n.join(alias(at))
	}
	return b, nil
}

// join writes the neighbour's join.
// A row that is linked to nothing has NULL for all that lies beyond, in filters as in groups.
func (n *neighbour) join(alias string) string {
	first := n.hops[0]
	kind, equals, start, hops := "INNER", "=", first.to, n.hops[1:]
	if n.where == nil {
		kind = "LEFT"
	} else if !n.needsMatch {
		equals, start, hops = "<=>", first.from, n.hops
	}
	from := sql.QuoteName(start.Table)
	for _, h := range hops {
		from += " LEFT JOIN " + sql.QuoteName(h.to.Table) + " ON " + h.on()
	}
	return fmt.Sprintf(" %s JOIN (SELECT DISTINCT %s FROM %s%s) AS %s ON %[5]s.k %s %s",
		kind, list([]string{endOf(start) + " AS k"}, n.values), from, clause("WHERE", n.where, " AND "),
		alias, equals, endOf(first.from))
}
