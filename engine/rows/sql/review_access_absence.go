package sql

import (
	"slices"
	"strings"
)

// The customers "without an order" are, for someone who sees only their own orders, also everyone else's customers.
// This file finds the selections that keep an unlimited table's rows because a limited one has nothing for them.

func (c *accessCheck) checkAbsence(sel *selection) {
	limited := c.absentIn(sel.where, sel) | c.absentIn(sel.having, sel)
	sel.from.each(func(src *source) {
		switch {
		case src.join != nil && src.join.kind == "LEFT ANTI":
			limited |= c.reach(src.join.on, sel).limited
		case src.union != nil && strings.HasPrefix(src.union.keywords, "EXCEPT"):
			for _, arm := range src.union.arms[1:] {
				c.warnOfAbsence(c.rows(arm).limited, c.rows(src.union.arms[0]).rows)
			}
		}
	})
	// Where the rows are joined to the caller's own, the test may be about those.
	if kept := c.rowsInto(sel); kept.limited&limited == 0 {
		c.warnOfAbsence(limited, kept.rows)
	}
}

// warnOfAbsence doubts the outputs that show the rows which were kept.
func (c *accessCheck) warnOfAbsence(limited, kept tableSet) {
	if limited == 0 || kept == 0 {
		return
	}
	c.warn(WarnMixedRowAccess, "review/mixed_row_access", c.tablesIn(limited)[0].Name, c.tablesIn(kept)[0].Name)
	root := c.stmt.root
	for _, out := range root.outputs {
		found := c.reach(out.value, root)
		if found.rows&kept != 0 || found.whole&kept != 0 && found.limited&limited != 0 {
			c.found[out.value] |= DoubtMeaning
		}
	}
}

// absentIn finds the limited tables in which a condition, which may be nil, asks for nothing or for few rows.
func (c *accessCheck) absentIn(test *node, sel *selection) (limited tableSet) {
	isSubquery := func(n *node) bool { return n.subquery != nil }
	switch {
	case test == nil:
	case test.is("AND"), test.is("OR"):
		for _, part := range test.args {
			limited |= c.absentIn(part, sel)
		}
	case test.is("NOT") && test.args[0].is("IS NULL"):
	case test.is("NOT") && test.has(isSubquery), test.is("IS NULL"), strings.HasSuffix(test.subqueryOp, " ALL"),
		test.is("=") && slices.ContainsFunc(test.args, (*node).isNothing),
		(test.is("<") || test.is("<=")) && test.args[0].isCount(),
		(test.is(">") || test.is(">=")) && test.args[1].isCount():
		return c.reach(test, sel).limited
	}
	return limited
}
