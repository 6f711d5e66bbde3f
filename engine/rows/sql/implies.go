package sql

import (
	"fmt"
	"slices"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// KeepsRows proves that a changed rule takes no row away, by failing to find a row that it would take:
//
//  1. Each condition becomes a claim, which is true or false and never NULL: "this is TRUE", or under NOT "this is
//     FALSE". A claim joins tests with AND, OR and NOT.
//  2. A test compares a subject with constants. Whatever else a condition says is itself a subject, which may be
//     TRUE, FALSE or NULL. Equal expressions are one subject.
//  3. The constants cut a subject's values into a few cases, in each of which its tests come out alike.
//  4. The search tries the cases, subject by subject, for a row that meets the old claim and not the new one.
//
// Subjects are taken to be independent, so the search meets every row that can exist, and some that cannot.
// It may therefore miss a proof, but cannot give a false one.

// maxProofSteps bounds the work of one proof.
const maxProofSteps = 500_000

// KeepsRows reports whether each row of a table that the old permit gave is provably given by one of the new ones.
func KeepsRows(table *access.Table, old store.Permit, now []store.Permit) bool {
	// Any time will do, since no value of the clock gets into a test.
	p := &proof{resolver: &resolver{now: time.Unix(0, 0).UTC()}}
	rows := []provedRow{{scope: p.alone(table.Name, table.Version.Columns)}}
	var had []*claim
	for _, filter := range old.Filters {
		row := rows[0]
		if len(filter.Path) > 0 {
			parent := table.Parent(filter.Path[len(filter.Path)-1].Table)
			if parent == nil {
				continue // no new filter leads there
			}
			// A key may repeat, so two filters on one path need not have met the same row.
			row = provedRow{filter.Path, p.alone(parent.Name, parent.Version.Columns)}
			rows = append(rows, row)
		}
		if met, err := p.filterClaim(filter, row.scope); err == nil {
			had = append(had, met)
		}
	}
	has := engine.Map(now, func(permit store.Permit) *claim {
		return allOf(engine.Map(permit.Filters, func(f store.RowFilter) *claim { return p.metByAny(f, rows) })...)
	})
	lost := allOf(allOf(had...), negation(anyOf(has...)))
	return !p.mayHold(lost, p.subjects)
}

// A provedRow is the row in question, or one that it is known to link to.
type provedRow struct {
	path  []store.LinkStep
	scope *scope
}

type proof struct {
	*resolver
	subjects []*subject
	steps    int
}

// spend counts work, and reports whether the proof may go on.
func (p *proof) spend(steps int) bool {
	p.steps += steps
	return p.steps <= maxProofSteps
}

func (p *proof) metByAny(filter store.RowFilter, rows []provedRow) *claim {
	var ways []*claim
	for _, row := range rows {
		if !slices.Equal(row.path, filter.Path) {
			continue
		}
		if met, err := p.filterClaim(filter, row.scope); err == nil {
			ways = append(ways, met)
		}
	}
	return anyOf(ways...)
}

func (p *proof) filterClaim(filter store.RowFilter, row *scope) (met *claim, err error) {
	expr, err := ParseExpr(filter.Rows)
	if err != nil {
		return nil, err
	}
	defer catch("", &err)
	p.depth = 0
	return p.exprIs(true, expr, access.Identity{Name: filter.User, Attributes: filter.Attributes}, row), nil
}

// exprIs claims that a condition is TRUE, or that it is FALSE. It resolves the parts one by one, to learn which of
// them read the clock. Those resolve to a constant that holds for one moment only, and so are known by their text.
func (p *proof) exprIs(want bool, expr Expr, who access.Identity, row *scope) *claim {
	if e, isOperation := expr.(*Operation); isOperation {
		switch e.Op {
		case "NOT":
			return p.exprIs(!want, e.Args[0], who, row)
		case "AND", "OR":
			parts := engine.Map(e.Args, func(arg Expr) *claim { return p.exprIs(want, arg, who, row) })
			return joined(e.Op == "AND", want, parts)
		}
	}
	bound, err := BindUser(expr, who)
	if err != nil {
		panic(refuse(0, access.CodeRuleBroken, "sql/rule_broken", row.sources[0].name))
	}
	p.readsClock = false
	n := p.condition(bound, row)
	if p.readsClock {
		written := FormatExpr(expr)
		if read := identityRead(expr); read.Name || len(read.Attributes) > 0 {
			written += fmt.Sprintf(" as %q", who)
		}
		n = &node{typ: n.typ, field: row.sources[0].fields[0], unit: written}
	}
	return p.nodeIs(want, n)
}

// joined claims that an AND or an OR is as wanted, from the same claim about each of its parts.
func joined(isAnd, want bool, parts []*claim) *claim {
	if isAnd == want {
		return allOf(parts...)
	}
	return anyOf(parts...)
}

// nodeIs claims that a resolved condition is TRUE, or that it is FALSE.
func (p *proof) nodeIs(want bool, n *node) *claim {
	if n.isConstant() {
		return settled(!n.isNull && (n.text == "true") == want)
	}
	twoValued := func(holds *claim) *claim {
		if want {
			return holds
		}
		return negation(holds)
	}
	switch n.fn {
	case operators["NOT"]:
		return p.nodeIs(!want, n.args[0])
	case operators["AND"], operators["OR"]:
		parts := engine.Map(n.args, func(arg *node) *claim { return p.nodeIs(want, arg) })
		return joined(n.fn == operators["AND"], want, parts)
	case operators["BETWEEN"]:
		from := &node{typ: n.typ, fn: operators[">="], args: []*node{n.args[0], n.args[1]}}
		to := &node{typ: n.typ, fn: operators["<="], args: []*node{n.args[0], n.args[2]}}
		return joined(true, want, []*claim{p.nodeIs(want, from), p.nodeIs(want, to)})
	case operators["IS TRUE"], operators["IS FALSE"]:
		return twoValued(p.nodeIs(n.fn == operators["IS TRUE"], n.args[0]))
	case operators["IS NULL"]:
		return twoValued(p.test(n.args[0], nil, func(c valueCase) bool { return c.isNull }))
	case operators["="]:
		if truth := n.args[1]; truth.isConstant() && !truth.isNull && truth.typ.Kind == Boolean {
			return p.nodeIs(want == (truth.text == "true"), n.args[0])
		}
	}
	if compared := p.comparisonIs(want, n); compared != nil {
		return compared
	}
	return p.test(n, nil, func(c valueCase) bool { return !c.isNull && (c.compare(truthValue(true)) == 0) == want })
}

// orderings says, for each comparison, whether it holds when its left side is lower, equal and higher.
var orderings = map[string][3]bool{
	"<": {true, false, false}, "<=": {true, true, false}, "=": {false, true, false},
	"<>": {true, false, true}, ">=": {false, true, true}, ">": {false, false, true},
}

// comparisonIs is nodeIs for a comparison with constants. For anything else it returns nil.
func (p *proof) comparisonIs(want bool, n *node) *claim {
	if n.fn == operators["IN"] {
		return p.membershipIs(want, n.args[0], n.args[1:])
	}
	for op, holds := range orderings {
		if n.fn != operators[op] {
			continue
		}
		left, right := n.args[0], n.args[1]
		if _, isKnown := provedConstant(right); !isKnown {
			left, right = right, left
			slices.Reverse(holds[:])
		}
		if bound, isKnown := provedConstant(right); isKnown {
			return p.test(left, []constant{bound}, func(c valueCase) bool {
				return !c.isNull && holds[c.compare(bound)+1] == want
			})
		}
	}
	return nil
}

func (p *proof) membershipIs(want bool, of *node, among []*node) *claim {
	var members []constant
	hasNull := false
	for _, item := range among {
		member, isKnown := provedConstant(item)
		switch {
		case item.isNull:
			hasNull = true
		case !isKnown:
			return nil
		default:
			members = append(members, member)
		}
	}
	if hasNull && !want {
		return settled(false) // what is not among the others gives NULL
	}
	slices.SortFunc(members, constant.compare)
	return p.test(of, members, func(c valueCase) bool {
		if c.isNull {
			return false
		}
		_, isMember := slices.BinarySearchFunc(members, c.at, constant.compare)
		return (isMember && c.side == 0) == want
	})
}

// test claims something of an expression's value. holds must tell apart only what the constants do.
func (p *proof) test(of *node, constants []constant, holds func(valueCase) bool) *claim {
	of = unwidened(of)
	at := -1
	if p.spend(len(p.subjects)) {
		at = slices.IndexFunc(p.subjects, func(s *subject) bool { return s.expr.equal(of) })
	}
	if at < 0 {
		at, p.subjects = len(p.subjects), append(p.subjects, &subject{expr: of})
	}
	s, test := p.subjects[at], &claim{holds: holds}
	s.constants, s.tests = append(s.constants, constants...), append(s.tests, test)
	return test
}
