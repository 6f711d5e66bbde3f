package sql

import (
	"math/bits"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// The access review finds figures that set some people's rows against everyone's. A user who is limited to their own
// orders, but not in the order lines, would divide all revenue by their own count of orders. It reads no rows.
//
//  1. In each selection, find the unlimited tables that a join narrows to what belongs with the rows of a limited
//     one (review_access_joins.go). They count as limited.
//  2. For each output, collect the limited tables that it reads, and the unlimited ones that it aggregates.
//     An aggregate also reads what its rows are grouped and filtered by: after an outer join to a limited table,
//     everyone else's rows fall into a NULL group.
//  3. An output that has both, of two tables that links connect, is unverified.
//  4. So is one that aggregates the rows that belong to a limited table, beside an aggregate of that table.
//  5. A link may be hidden, or not known. So without one, both hold for a table that is aggregated by itself.
//  6. A list of the rows that have nothing in a limited table is unverified too (review_access_absence.go).

// A tableSet has a bit for each table of a statement, by the place of the first one with its id.
type tableSet uint64

// A reach is the tables behind a value.
type reach struct {
	// limited are those whose row rules it depends on, and counted those of them that it aggregates.
	limited, counted tableSet
	// rows are the unlimited ones whose rows it shows, and whole those that it aggregates.
	rows, whole tableSet
	// apart are those of whole that it aggregates with no value of a limited table.
	apart tableSet
}

func (a reach) and(b reach) reach {
	return reach{a.limited | b.limited, a.counted | b.counted, a.rows | b.rows, a.whole | b.whole, a.apart | b.apart}
}

type accessCheck struct {
	*reviewer
	links    []access.Link
	reached  map[*node]reach
	rowsOf   map[*selection]reach
	narrowed map[*source]narrowing
	settled  map[*selection]bool
}

// MixesAccess reports whether the statement reads both a row-limited table and an unlimited one.
func (s *Statement) MixesAccess() bool {
	isLimited := s.LimitsRows
	isWhole := func(t *access.Table) bool { return !isLimited(t) }
	return slices.ContainsFunc(s.Tables, isLimited) && slices.ContainsFunc(s.Tables, isWhole)
}

// ReviewAccess judges the figures that combine limited and unlimited tables, given the links that the caller sees.
func (s *Statement) ReviewAccess(links []access.Link) Review {
	c := &accessCheck{
		reviewer: s.newReviewer(nil), links: bothWays(links), reached: map[*node]reach{},
		rowsOf: map[*selection]reach{}, narrowed: map[*source]narrowing{}, settled: map[*selection]bool{},
	}
	var counted tableSet
	for _, out := range s.root.outputs {
		counted |= c.reach(out.value, s.root).counted
	}
	linked, owns := c.linkedBy(anyLink), c.linkedBy(leadsToChildren)
	unlinked := func(from, to store.ID) bool { return !linked(from, to) }
	for _, value := range s.root.afterGrouping() {
		found := c.reach(value, s.root)
		if c.warnOfPair(found.limited, found.whole, linked) || c.warnOfPair(counted, found.whole, owns) ||
			c.warnOfPair(found.limited|counted, found.apart, unlinked) {
			c.found[value] |= DoubtMeaning
		}
	}
	s.eachSelection(c.checkAbsence)
	return c.review()
}

// warnOfPair warns if one of the limited tables and one of the whole ones are related.
func (c *accessCheck) warnOfPair(limited, whole tableSet, related relation) (warned bool) {
	for _, from := range c.tablesIn(limited) {
		for _, to := range c.tablesIn(whole) {
			if related(from.ID, to.ID) {
				c.warn(WarnMixedRowAccess, "review/mixed_row_access", from.Name, to.Name)
				return true
			}
		}
	}
	return false
}

type relation func(from, to store.ID) bool

// linkedBy is the relation of a table to those that links of a kind lead to.
func (c *accessCheck) linkedBy(follows func(access.Link) bool) relation {
	reached := map[store.ID]map[store.ID]bool{}
	return func(from, to store.ID) bool {
		if reached[from] == nil {
			reached[from] = c.linkedTo(from, follows)
		}
		return reached[from][to]
	}
}

func anyLink(access.Link) bool { return true }

func (c *accessCheck) linkedTo(start store.ID, follows func(access.Link) bool) map[store.ID]bool {
	linked := map[store.ID]bool{start: true}
	for pending := []store.ID{start}; len(pending) > 0; pending = pending[1:] {
		for _, link := range c.links {
			if link.From.TableID == pending[0] && !linked[link.To.TableID] && follows(link) {
				linked[link.To.TableID] = true
				pending = append(pending, link.To.TableID)
			}
		}
	}
	return linked
}

func (c *accessCheck) setOf(table *access.Table) tableSet {
	return 1 << slices.IndexFunc(c.stmt.Tables, func(t *access.Table) bool { return t.ID == table.ID })
}

func (c *accessCheck) tablesIn(set tableSet) (tables []*access.Table) {
	for ; set != 0; set &= set - 1 {
		tables = append(tables, baseOf(c.stmt.view, c.stmt.Tables[bits.TrailingZeros64(uint64(set))]))
	}
	return tables
}

// reach finds the tables behind a value of sel.
func (c *accessCheck) reach(n *node, sel *selection) reach {
	found, known := c.reached[n]
	if known || n == nil {
		return found
	}
	found = c.reachOfAll(n.children(), sel)
	switch {
	case n.field != nil:
		found = c.through(n.field.source, func(body *selection) reach { return c.reachIn(body, n.field.valueIn(body)) })
	case n.subquery != nil:
		found = found.and(c.reach(n.subquery.outputs[0].value, n.subquery))
		found.limited |= c.rows(n.subquery).limited
	case n.fn != nil && n.fn.kind == aggregate:
		found = c.aggregated(n, found, sel)
	case c.isOnlyOnOwnRows(n):
		found.rows = 0
	}
	c.reached[n] = found
	return found
}

func (c *accessCheck) reachOfAll(values []*node, sel *selection) (found reach) {
	for _, value := range values {
		found = found.and(c.reach(value, sel))
	}
	return found
}

// aggregated turns the reach of an aggregate's arguments into its own.
func (c *accessCheck) aggregated(call *node, found reach, sel *selection) reach {
	if call.fn.countsRows && c.reachOfAll(call.args, sel) == (reach{}) {
		found = found.and(c.rows(sel))
	}
	if found.limited == 0 {
		found.apart |= found.rows
	}
	found.counted |= found.limited
	if found.rows != 0 {
		found.limited |= c.reachOfAll(sel.keys, sel).limited | c.filteredBy(sel)
		found.rows, found.whole = 0, found.whole|found.rows
	}
	return found
}

// reachIn finds the tables behind a subquery's output. A constant, such as the 1 of a count, stands for its row.
func (c *accessCheck) reachIn(body *selection, value *node) reach {
	found := c.reach(value, body)
	if found == (reach{}) && value.uncast().isConstant() && !value.isNothing() {
		found = c.rowsOutOf(body)
	}
	if found.rows != 0 {
		found.limited |= c.filteredBy(body)
	}
	return found
}

// through gives the reach of a value of a source, once the source is joined. inside finds it in a subquery.
func (c *accessCheck) through(src *source, inside func(body *selection) reach) (found reach) {
	switch {
	case src.scan == nil:
		for _, body := range src.bodies() {
			found = found.and(inside(body))
		}
	case src.scan.filter != nil:
		return reach{limited: c.setOf(src.scan.table)}
	default:
		found.rows = c.setOf(src.scan.table)
	}
	by := c.narrowingOf(src)
	if (found.rows|found.whole)&by.tables != 0 {
		found.limited |= by.limited
		found.rows, found.whole = found.rows&^by.tables, found.whole&^by.tables
		found.apart &^= by.tables
	}
	return found
}

// rows finds the tables whose rows a selection counts.
func (c *accessCheck) rows(sel *selection) reach {
	found, known := c.rowsOf[sel]
	if known {
		return found
	}
	found = c.rowsInto(sel)
	found.limited |= c.filteredBy(sel)
	c.rowsOf[sel] = found
	return found
}

// rowsInto is rows before any filter.
func (c *accessCheck) rowsInto(sel *selection) (found reach) {
	for _, leaf := range keptLeaves(sel.from) {
		found = found.and(c.through(leaf, c.rowsOutOf))
	}
	return found
}

// rowsOutOf is rows for what comes out of a subquery. The one row of a total is no table's.
func (c *accessCheck) rowsOutOf(body *selection) reach {
	if body.grouped && len(body.keys) == 0 {
		return reach{}
	}
	return c.rows(body)
}

// keptLeaves lists the sources of a FROM clause, less those that it only looks things up in.
func keptLeaves(src *source) []*source {
	switch {
	case src == nil:
		return nil
	case src.join == nil:
		return []*source{src}
	case src.join.kind == "RIGHT":
		return keptLeaves(src.join.right)
	case slices.Contains([]string{"LEFT", "LEFT SEMI", "LEFT ANTI"}, src.join.kind):
		return keptLeaves(src.join.left)
	}
	return slices.Concat(engine.Map([]*source{src.join.left, src.join.right}, keptLeaves)...)
}

// filteredBy finds the limited tables that decide which rows a selection keeps.
func (c *accessCheck) filteredBy(sel *selection) tableSet {
	limited := c.reach(sel.where, sel).limited
	sel.from.each(func(src *source) {
		if src.join != nil && src.join.kind == "LEFT ANTI" {
			limited |= c.reach(src.join.on, sel).limited
		}
	})
	return limited
}

// isOnlyOnOwnRows matches IF(orders.status = 'done', lines.amount, NULL), which has no value for others' orders.
func (c *accessCheck) isOnlyOnOwnRows(n *node) bool {
	isSimpleCase := n.calls("IF") || n.is("CASE") && len(n.args) <= 3
	if !isSimpleCase || len(n.args) == 3 && !n.args[2].isNothing() {
		return false
	}
	return slices.ContainsFunc(neededBy(n.args[0]), func(f *field) bool { return c.narrowingAt(f).limited != 0 })
}
