package sql

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// relation resolves a FROM clause, and lists the sources whose columns it offers.
func (r *resolver) relation(relation Relation, sc *scope) (*source, []*source) {
	var src *source
	switch relation := relation.(type) {
	case *Join:
		return r.join(relation, sc)
	case *Derived:
		body := r.query(relation.Query, sc, false)
		src = r.newSource(&source{name: relation.Alias, derived: body}, sc.sel, body, outputNames(body, relation.Columns, relation.Pos))
	case *TableRef:
		src = r.tableRef(relation, sc)
	}
	return src, []*source{src}
}

func (r *resolver) join(j *Join, sc *scope) (*source, []*source) {
	r.joined = true
	left, leftSources := r.relation(j.Left, sc)
	right, rightSources := r.relation(j.Right, sc)
	for _, added := range rightSources {
		if added.name != "" && slices.ContainsFunc(leftSources, func(s *source) bool { return strings.EqualFold(s.name, added.name) }) {
			panic(refuse(relationPos(j.Right), CodeAmbiguous, "sql/two_tables_from", added.name))
		}
	}
	on := sc.in(onClause)
	on.sources = slices.Concat(leftSources, rightSources)
	joined := &source{owner: sc.sel, join: &join{kind: j.Kind, left: left, right: right, on: r.condition(j.On, on)}}
	switch j.Kind {
	case "LEFT SEMI", "LEFT ANTI":
		return joined, leftSources
	case "RIGHT SEMI", "RIGHT ANTI":
		joined.join.kind, joined.join.left, joined.join.right = strings.Replace(j.Kind, "RIGHT", "LEFT", 1), right, left
		return joined, rightSources
	}
	return joined, on.sources
}

func relationPos(relation Relation) Pos {
	switch relation := relation.(type) {
	case *TableRef:
		return relation.Pos
	case *Derived:
		return relation.Pos
	}
	return relationPos(relation.(*Join).Left)
}

func (r *resolver) tableRef(ref *TableRef, sc *scope) *source {
	if r.scans++; r.scans > MaxTables {
		panic(refuse(ref.Pos, CodeTooComplex, "sql/query_names_more", MaxTables))
	}
	name := cmp.Or(ref.Alias, ref.Name)
	ctes := sc.visibleCTEs()
	if i := slices.IndexFunc(ctes, func(c *cte) bool { return strings.EqualFold(c.name, ref.Name) }); i >= 0 && ref.Ontology == "" {
		return r.newSource(&source{name: name, cte: ctes[i]}, sc.sel, ctes[i].body, ctes[i].columns)
	}

	if err := r.view.Unfit(ref.Name); err != nil {
		panic(refusal{at: ref.Pos, err: err})
	}
	table := r.view.TableNamed(ref.Name)
	if table == nil || ref.Ontology != "" && !strings.EqualFold(ref.Ontology, r.view.Ontology.Name) {
		known := slices.Concat(engine.Map(ctes, func(c *cte) string { return c.name }), engine.Map(r.view.Tables, func(t access.Table) string { return t.Name }))
		panic(refuse(ref.Pos, CodeUnknownTable, "sql/no_table_ontology", qualified(ref.Ontology, ref.Name), message.Suggest(ref.Name, known)))
	}
	if !slices.Contains(r.tables, table) {
		r.tables = append(r.tables, table)
	}
	src := r.columnsSource(engine.Map(table.Columns, func(c access.Column) store.Column { return c.Column }))
	src.name, src.owner, src.scan = name, sc.sel, &scan{table: table}
	var err error
	if src.scan.stored, src.scan.filter, err = r.rowFilter(table.RowFilter, table.Name, table.Version.Columns); err != nil {
		// The cause would show the filter and the hidden columns.
		panic(refuse(ref.Pos, access.CodeRuleBroken, "sql/access_rule_no", table.Name))
	}
	return src
}

func (r *resolver) columnsSource(columns []store.Column) *source {
	src := &source{id: r.nextID(), fields: make([]*field, len(columns))}
	for i, column := range columns {
		typ, err := ParseType(column.Type)
		if err != nil {
			panic(refuse(0, engine.CodeInternal, "sql/table_stored_type"))
		}
		src.fields[i] = &field{name: column.Name, typ: typ, source: src, emitted: column.Stored}
	}
	return src
}

// rowFilter resolves a filter against the table alone, so that no name in it can bind to the caller's query.
func (r *resolver) rowFilter(text, table string, columns []store.Column) (stored *source, filter *node, err error) {
	if text == "" {
		return &source{id: r.nextID()}, nil, nil
	}
	expr, err := ParseExpr(text)
	if err != nil {
		return nil, nil, err
	}
	defer catch(text, &err)
	// The filter's depth is its own: a deep query must not make a sound rule look broken.
	defer func(outer depth) { r.depth = outer }(r.depth)
	r.depth = 0
	stored = r.columnsSource(columns)
	stored.name, stored.owner = table, &selection{}
	return stored, r.condition(expr, &scope{sel: stored.owner, sources: []*source{stored}, clause: rowFilterClause}), nil
}

// CheckRowFilter says why a condition cannot filter a table, or returns nil. The error is for admins only.
func CheckRowFilter(text, table string, columns []store.Column) error {
	_, _, err := (&resolver{now: time.Now()}).rowFilter(text, table, columns)
	return err
}
