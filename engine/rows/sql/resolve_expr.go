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
	count = asNumber(count)
	isDecimal := count.isConstant() && !count.isNull && count.typ.Kind == Decimal
	if isDecimal && !strings.HasSuffix(strings.TrimRight(count.text, "0"), ".") {
		panic(refuse(count.pos, CodeType, "sql/interval_not_whole", count.text))
	}
	return &node{pos: count.pos, typ: Type{Kind: Int}, fn: intervalFunction, args: []*node{asInteger(count)}, unit: unit}
}

func (n *node) refuseInterval() {
	if n.fn == intervalFunction {
		panic(refuse(n.pos, CodeType, "sql/misplaced_interval"))
	}
}

func (r *resolver) expr(expr Expr, sc *scope) *node {
	r.depth.enter(expr.position())
	defer r.depth.leave()
	r.countExpressions(1, expr.position())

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
		if e.Op == hasValue {
			return r.hasValue(e, sc)
		}
		fn := operators[e.Op]
		if fn == nil {
			panic(misplacedRow(e.Pos))
		}
		args := engine.Map(e.Args, func(arg Expr) *node { return r.expr(arg, sc) })
		return r.bind(&node{pos: e.Pos, fn: fn, args: args})
	case *Star:
		if e.Expands {
			panic(refuse(e.Pos, CodeWildcard, "sql/misplaced_star"))
		}
	}
	panic(sc.wildcard(expr.position()))
}

func (r *resolver) countExpressions(count int, pos Pos) {
	r.expressions += count
	if r.expressions > maxExpressions {
		panic(refuse(pos, CodeTooComplex, "sql/too_many_expressions", maxExpressions))
	}
}

func (s *scope) wildcard(pos Pos) refusal {
	var names []string
	for _, src := range s.sources {
		names = append(names, engine.Map(src.fields, func(f *field) string { return f.name })...)
	}
	return refuse(pos, CodeWildcard, "sql/wildcard", message.Suggest("", names))
}

func (r *resolver) subquery(e *Subquery, sc *scope) *node {
	if sc.clause == rowFilterClause {
		panic(refuse(e.Pos, CodeUnsupported, "sql/subquery_in_row_filter"))
	}
	if rowValues(e.Left) != nil {
		panic(misplacedRow(e.Pos))
	}
	body := r.query(e.Query, sc, e.Op == "EXISTS")
	n := &node{pos: e.Pos, typ: Type{Kind: Boolean}, subqueryOp: e.Op, subquery: body}
	if e.Op == "EXISTS" {
		return n
	}
	if outputs := len(n.subquery.outputs); outputs != 1 {
		panic(refuse(e.Pos, CodeType, "sql/subquery_columns", outputs))
	}
	inner := n.subquery.outputs[0].value.typ
	if e.Left == nil {
		n.typ = inner
		return n
	}
	// A stand-in for the subquery's column lets the comparison pick its type as any other does.
	pair := []*node{r.value(e.Left, sc), {pos: e.Pos, typ: inner, field: &field{}}}
	makeComparable(pair)
	n.args = pair[:1]
	n.subquery = r.convertOutputs(n.subquery, []Type{pair[1].typ})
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
		n.over = &window{
			partition: r.values(e.Over.PartitionBy, sc),
			order:     r.sortKeys(e.Over.OrderBy, sc),
			frame:     e.Over.Frame,
		}
	}
	checkCall(n)
	if fn.kind != scalar {
		checkCombined(n, sc.sel)
		sc.admit(n, e.Pos)
	}
	return r.bind(n)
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

// checkCall refuses a DISTINCT, ORDER BY or OVER that the function does not take, or lacks.
func checkCall(n *node) {
	fn := n.fn
	// DISTINCT changes nothing for an aggregate such as MAX, so each of those may have it.
	takesDistinct := fn.kind == aggregate && (!fn.countsRows || strings.Contains(fn.Signature, "DISTINCT"))
	switch {
	case fn.kind == windowOnly && n.over == nil:
		panic(refuse(n.pos, CodeSyntax, "sql/needs_over", fn.Name))
	case fn.kind == scalar && n.over != nil:
		panic(refuse(n.pos, CodeSyntax, "sql/takes_no_over", fn.Name))
	case n.distinct && !takesDistinct, n.order != nil && !fn.ordered:
		panic(refuse(n.pos, CodeSyntax, "sql/takes_no_distinct", fn.Name, fn.Signature))
	case n.over != nil && n.over.frame != nil && n.over.frame.Unit == "RANGE" && n.over.frame.counts():
		panic(refuse(n.pos, CodeUnsupported, "sql/range_with_count"))
	}
}

// checkCombined refuses what an aggregate or window function of sel cannot be given.
func checkCombined(n *node, sel *selection) {
	cannotNest := func(inner *node) bool { return inner.isWindow() || inner.isAggregate() && n.isAggregate() }
	for _, child := range n.children() {
		if nested := child.find(cannotNest); nested != nil {
			panic(refuse(n.pos, CodeGrouping, "sql/nested_aggregate", nested.fn.Name, n.fn.Name))
		}
	}
	isColumn := func(inner *node) bool { return inner.field != nil }
	isOwnColumn := func(inner *node) bool { return isColumn(inner) && inner.field.source.owner == sel }
	if n.isAggregate() && n.has(isColumn) && !n.has(isOwnColumn) {
		panic(refuse(n.pos, CodeGrouping, "sql/aggregate_of_outer_query", n.fn.Name))
	}
}

// counts reports whether a bound of the frame is a number of rows.
func (f *Frame) counts() bool {
	return slices.ContainsFunc([]Bound{f.Start, f.End}, func(b Bound) bool {
		return b != UnboundedPreceding && b != CurrentRow && b != UnboundedFollowing
	})
}

// bind checks a call's arguments and gives it a type. It may return another node in its place.
func (r *resolver) bind(n *node) *node {
	if !n.fn.takesInterval {
		for _, arg := range n.args {
			arg.refuseInterval()
		}
	}
	return n.fn.bind(binding{node: n, now: r.readClock})
}
