package sql

import (
	"slices"
	"time"

	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// A rule's condition is resolved against its table alone, so that no name in it can bind to the caller's query.
// One that follows links becomes, for each link, column IN (SELECT key FROM parent WHERE …).

// scanOf resolves the condition of each of a table's permits. The statement chooses among them once it is whole.
func (r *resolver) scanOf(table *access.Table) (s *scan, err error) {
	if !table.LimitsRows() {
		return &scan{table: table, stored: &source{id: r.nextID()}, conditions: make([]*node, len(table.Permits))}, nil
	}
	defer catch("", &err)
	// The filter's depth is its own: a deep query must not make a sound rule look broken.
	defer func(outer depth) { r.depth = outer }(r.depth)
	r.depth = 0
	alone := r.alone(table.Name, table.Version.Columns)
	s = &scan{table: table, stored: alone.sources[0]}
	for _, permit := range table.Permits {
		var all *node
		for _, filter := range permit.Filters {
			all = both(all, r.filter(filter, table, alone))
		}
		s.conditions = append(s.conditions, all)
	}
	return s, nil
}

// alone is a scope that holds all the columns of one table, hidden ones too, and nothing else.
func (r *resolver) alone(table string, columns []store.Column) *scope {
	stored := r.columnsSource(columns)
	stored.name, stored.owner = table, &selection{}
	return &scope{sel: stored.owner, sources: []*source{stored}, clause: rowFilterClause}
}

// filter resolves the rest of a filter's path, from the table that is alone in sc.
func (r *resolver) filter(filter store.RowFilter, of *access.Table, sc *scope) *node {
	if len(filter.Path) == 0 {
		expr, err := ParseExpr(filter.Rows)
		if err == nil {
			expr, err = BindUser(expr, access.Identity{Name: filter.User, Attributes: filter.Attributes})
		}
		if err != nil {
			panic(refuse(0, access.CodeRuleBroken, "sql/rule_broken", of.Name))
		}
		return r.condition(expr, sc)
	}
	step := filter.Path[0]
	filter.Path = filter.Path[1:]
	parent := of.Parent(step.Table)
	within := r.alone(parent.Name, parent.Version.Columns)
	rows, keys := within.sources[0], within.sel
	rows.scan = &scan{table: parent, stored: &source{id: r.nextID()}}
	pair := []*node{sc.lookup(&Name{Column: step.Column}), within.lookup(&Name{Column: step.Key})}
	makeComparable(pair)
	keys.from, keys.where, keys.outputs = rows, r.filter(filter, of, within), []output{{value: pair[1]}}
	return &node{typ: Type{Kind: Boolean}, subqueryOp: "IN", args: pair[:1], subquery: keys}
}

// CheckRowFilter says what a condition reads of its user, or why it cannot filter a table.
// The error is for admins only.
func CheckRowFilter(text, table string, columns []store.Column) (read access.IdentityUse, err error) {
	expr, err := ParseExpr(text)
	if err != nil {
		return read, err
	}
	bound, err := BindUser(expr, access.Identity{})
	if err != nil {
		return read, err
	}
	defer catch(text, &err)
	// No time makes a filter valid or invalid, so any will do.
	r := &resolver{now: time.Unix(0, 0).UTC()}
	whole := newMeasurer(false).node(r.condition(bound, r.alone(table, columns)))
	whole.check()
	return identityRead(expr), CheckAttributesOnlyAdd(expr)
}

// AllTables lists the tables that the statement reads, and then those that only its rules do, which may be hidden.
func (s *Statement) AllTables() []*access.Table {
	all := slices.Clip(s.Tables)
	for _, table := range s.Tables {
		all = append(all, table.Parents...)
	}
	return all
}
