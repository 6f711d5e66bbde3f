package metric

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store/catalog"
)

// The ways in which tables cannot be joined.
const (
	CodeNoLink        engine.Code = "LINK_NOT_FOUND"
	CodeAmbiguousLink engine.Code = "LINK_AMBIGUOUS"
)

// A hop is a link in the direction that it is followed.
type hop struct{ from, to engine.LinkEnd }

func endOf(end engine.LinkEnd) string { return quote(end.Table) + "." + quote(end.Column) }

func (h hop) on() string { return endOf(h.from) + " = " + endOf(h.to) }

// route finds the one shortest way along the links.
func route(links []engine.Link, from, to *engine.Table) ([]hop, error) {
	var hops []hop
	for _, link := range links {
		for _, h := range []hop{{link.From, link.To}, {link.To, link.From}} {
			if !slices.Contains(hops, h) {
				hops = append(hops, h)
			}
		}
	}
	type way struct {
		hops  []hop
		other bool
	}
	known := map[string]way{from.Name: {}}
	for edge := maps.Clone(known); len(edge) > 0; {
		if found, reached := edge[to.Name]; reached && found.other {
			return nil, engine.Errorf(CodeAmbiguousLink, "More than one chain of links leads from %q to %q.", from.Name, to.Name).Remedy("Ask in SQL, where the join says which is meant.")
		} else if reached {
			return found.hops, nil
		}
		next := map[string]way{}
		for _, h := range hops {
			before, onEdge := edge[h.from.Table]
			if _, seen := known[h.to.Table]; onEdge && !seen {
				_, again := next[h.to.Table]
				next[h.to.Table] = way{hops: append(slices.Clone(before.hops), h), other: again || before.other}
			}
		}
		maps.Copy(known, next)
		edge = next
	}
	return nil, noLink(from, to)
}

func noLink(from, to *engine.Table) error {
	return engine.Errorf(CodeNoLink, "No declared link leads from %q to %q.", from.Name, to.Name).Remedy("Ask in SQL with a join, or have the link declared in catalog/ontologies.yaml.")
}

// avoidsHiddenLink reports a route that is only taken because the user cannot follow a declared link between
// two of its tables. It would answer another question than the one that others get for the same words.
func (c *compiler) avoidsHiddenLink(hops []hop) bool {
	isOf := func(end, table string) bool {
		return len(end) > len(table) && strings.EqualFold(end[:len(table)+1], table+".")
	}
	isHidden := func(end, table string) bool {
		return isOf(end, table) && c.view.TableNamed(table).Column(end[len(table)+1:]) == nil
	}
	for _, link := range c.view.Ontology.Links {
		for i, first := range hops {
			for _, last := range hops[i+1:] {
				for _, ends := range [][2]string{{first.from.Table, last.to.Table}, {last.to.Table, first.from.Table}} {
					if isOf(link.From, ends[0]) && isOf(link.To, ends[1]) && (isHidden(link.From, ends[0]) || isHidden(link.To, ends[1])) {
						return true
					}
				}
			}
		}
	}
	return false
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
func (c *compiler) branch(home *engine.Table, filters []catalog.Filter, shift *catalog.Shift) (branch, error) {
	b := branch{from: quote(home.Name), aggregates: map[int]aggregate{}}
	var neighbours []*neighbour
	reach := func(table *engine.Table) (int, error) {
		hops, err := route(c.links, home, table)
		if err == nil && c.avoidsHiddenLink(hops) {
			err = noLink(home, table)
		}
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
	alias := func(at int) string { return quote(fmt.Sprint(" n", at)) }

	for i, found := range c.dimensions {
		value := grained(found.sql(), c.Dimensions[i].Grain)
		at, err := reach(found.table)
		if err != nil {
			return b, err
		}
		if at >= 0 {
			neighbours[at].values, value = append(neighbours[at].values, value+" AS "+dimensionName(i)), alias(at)+"."+dimensionName(i)
		}
		b.dimensions = append(b.dimensions, value)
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
			b.where = append(b.where, holds)
		}
	}
	for at, n := range neighbours {
		b.from += n.join(alias(at))
	}
	return b, nil
}

// join writes the neighbour's join. A row that is linked to nothing has NULL for all that lies beyond, in filters as in groups.
func (n *neighbour) join(alias string) string {
	first := n.hops[0]
	kind, equals, start, hops := "INNER", "=", first.to, n.hops[1:]
	if n.where == nil {
		kind = "LEFT"
	} else if !n.needsMatch {
		equals, start, hops = "<=>", first.from, n.hops
	}
	from := quote(start.Table)
	for _, h := range hops {
		from += " LEFT JOIN " + quote(h.to.Table) + " ON " + h.on()
	}
	return fmt.Sprintf(" %s JOIN (SELECT DISTINCT %s FROM %s%s) AS %s ON %[5]s.k %s %s",
		kind, list([]string{endOf(start) + " AS k"}, n.values), from, clause("WHERE", n.where, " AND "), alias, equals, endOf(first.from))
}
