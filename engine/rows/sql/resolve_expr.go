package sql

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
)

// condition resolves a clause's condition, which may be absent.
func (r *resolver) condition(expr Expr, sc *scope) *node {
	if expr == nil {
		return nil
	}
	return asBoolean(r.value(expr, sc))
}

// value resolves an expression that must stand for a value, which an INTERVAL does not.
func (r *resolver) value(expr Expr, sc *scope) *node {
	value := r.expr(expr, sc)
	value.refuseInterval()
	return value
}

func (r *resolver) values(exprs []Expr, sc *scope) []*node {
	return engine.Map(exprs, func(e Expr) *node { return r.value(e, sc) })
}

func interval(count *node, unit string) *node {
	if count = asNumber(count); count.isConstant() && count.typ.Kind == Decimal && !strings.HasSuffix(strings.TrimRight(count.text, "0"), ".") && !count.isNull {
		panic(refuse(count.pos, CodeType, "sql/interval_counts_whole", count.text))
	}
	return &node{pos: count.pos, typ: Type{Kind: Int}, fn: intervalFunction, args: []*node{asInteger(count)}, unit: unit}
}

func (n *node) refuseInterval() {
	if n.fn == intervalFunction {
		panic(refuse(n.pos, CodeType, "sql/interval_cannot_used"))
	}
}

func (r *resolver) expr(expr Expr, sc *scope) *node {
	r.depth.enter(expr.position())
	defer r.depth.leave()
	if r.expressions++; r.expressions > maxExpressions {
		panic(refuse(expr.position(), CodeTooComplex, "sql/query_expands_more_2", maxExpressions))
	}

	switch e := expr.(type) {
	case *Literal:
		return literal(e)
	case *Name:
		return sc.lookup(e)
	case *Cast:
		return cast(e.Pos, r.value(e.Expr, sc), e.Type)
	case *Interval:
		return interval(r.value(e.Count, sc), e.Unit)
	case *Subquery:
		return r.subquery(e, sc)
	case *Call:
		return r.call(e, sc)
	case *Operation:
		if lowered := lowerRows(e); lowered != nil {
			return r.expr(lowered, sc)
		}
		fn := operators[e.Op]
		if fn == nil {
			panic(misplacedRow(e.Pos))
		}
		return r.bind(&node{pos: e.Pos, fn: fn, args: engine.Map(e.Args, func(arg Expr) *node { return r.expr(arg, sc) })}, sc)
	}
	panic(sc.wildcard(expr.position()))
}

func (s *scope) wildcard(pos Pos) refusal {
	var names []string
	for _, src := range s.sources {
		names = append(names, engine.Map(src.fields, func(f *field) string { return f.name })...)
	}
	return refuse(pos, CodeWildcard, "sql/not_allowed_query", message.Suggest("", names))
}

func (r *resolver) subquery(e *Subquery, sc *scope) *node {
	if sc.clause == rowFilterClause {
		panic(refuse(e.Pos, CodeUnsupported, "sql/row_filter_cannot"))
	}
	if rowValues(e.Left) != nil {
		panic(misplacedRow(e.Pos))
	}
	n := &node{pos: e.Pos, typ: Type{Kind: Boolean}, subqueryOp: e.Op, subquery: r.query(e.Query, sc, e.Op == "EXISTS")}
	if e.Op == "EXISTS" {
		return n
	}
	if outputs := len(n.subquery.outputs); outputs != 1 {
		panic(refuse(e.Pos, CodeType, "sql/subquery_gives_columns", outputs))
	}
	inner := n.subquery.outputs[0].value.typ
	if e.Left == nil {
		n.typ = inner
		return n
	}
	// A stand-in for the subquery's column lets the comparison pick its type as any other does.
	pair := []*node{r.value(e.Left, sc), {pos: e.Pos, typ: inner, field: &field{}}}
	makeComparable(pair)
	n.args, n.subquery = pair[:1], r.convertOutputs(n.subquery, []Type{pair[1].typ})
	return n
}

func (r *resolver) call(e *Call, sc *scope) *node {
	fn := lookupFunction(e)
	n := &node{pos: e.Pos, fn: fn, distinct: e.Distinct}
	inner := *sc
	inner.inAggregate = sc.inAggregate || fn.kind == aggregate && e.Over == nil
	if !isCountStar(e) {
		n.args = engine.Map(e.Args, func(arg Expr) *node { return r.expr(arg, &inner) })
	}
	n.order = r.sortKeys(e.OrderBy, &inner)
	if e.Over != nil {
		n.over = &window{partition: r.values(e.Over.PartitionBy, sc), order: r.sortKeys(e.Over.OrderBy, sc), frame: e.Over.Frame}
	}
	checkCall(n, sc)
	if fn.kind != scalar {
		sc.admit(n, e.Pos)
	}
	return r.bind(n, sc)
}

func isCountStar(e *Call) bool {
	if len(e.Args) != 1 || !strings.EqualFold(e.Name, "COUNT") {
		return false
	}
	_, star := e.Args[0].(*Star)
	return star && !e.Distinct
}

func (r *resolver) sortKeys(items []OrderItem, sc *scope) []sortKey {
	if len(items) == 0 {
		return nil
	}
	return engine.Map(items, func(item OrderItem) sortKey { return item.sortKey(r.value(item.Expr, sc)) })
}

func checkCall(n *node, sc *scope) {
	fn := n.fn
	switch {
	case fn.kind == windowOnly && n.over == nil:
		panic(refuse(n.pos, CodeSyntax, "sql/window_function_needs", fn.Name))
	case fn.kind == scalar && n.over != nil:
		panic(refuse(n.pos, CodeSyntax, "sql/not_aggregate_window", fn.Name))
	case n.distinct && (fn.kind != aggregate || fn.countsRows && !strings.Contains(fn.Signature, "DISTINCT")), n.order != nil && !fn.ordered:
		panic(refuse(n.pos, CodeSyntax, "sql/does_not_take_2", fn.Name, fn.Signature))
	case n.over != nil && n.over.frame != nil && n.over.frame.Unit == "RANGE" && n.over.frame.counts():
		panic(refuse(n.pos, CodeUnsupported, "sql/doris_bounds_range"))
	}
	if fn.kind == scalar {
		return
	}
	for _, child := range n.children() {
		if nested := child.find(func(c *node) bool { return c.isWindow() || c.isAggregate() && n.isAggregate() }); nested != nil {
			panic(refuse(n.pos, CodeGrouping, "sql/cannot_nested", nested.fn.Name, fn.Name))
		}
	}
	own := func(c *node) bool { return c.field != nil && c.field.source.owner == sc.sel }
	if n.isAggregate() && n.find(own) == nil && n.find(func(c *node) bool { return c.field != nil }) != nil {
		panic(refuse(n.pos, CodeGrouping, "sql/aggregates_only_columns", fn.Name))
	}
}

func (f *Frame) counts() bool {
	return slices.ContainsFunc([]Bound{f.Start, f.End}, func(b Bound) bool {
		return b != UnboundedPreceding && b != CurrentRow && b != UnboundedFollowing
	})
}

// bind checks a call's arguments and gives it a type. It may return another node in its place.
func (r *resolver) bind(n *node, sc *scope) *node {
	if !n.fn.takesInterval {
		for _, arg := range n.args {
			arg.refuseInterval()
		}
	}
	return n.fn.bind(binding{node: n, now: r.readClock, scope: sc})
}
