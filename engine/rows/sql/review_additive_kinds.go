package sql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// This file has the figures that add up among their like, and their labels (review_labels.go):
//
//	a stored level, such as a balance     the date of its row
//	a level that is read for each period  the period
//	a subtotal                            its grouping set

// addsOneKind reports whether it is sure that each of an aggregate's groups takes values of one label.
func (r *reviewer) addsOneKind(used use, kinds *tracer) bool {
	label := kinds.labelOf(used.call.args[0])
	if label == nil {
		return false
	}
	if used.isSplitBy(label) {
		return true
	}
	rows, answered := r.askSelection(used.mixedGroup(label))
	return answered && len(rows) == 0
}

// addedInputs lists the inputs that are, scaled or not, a part of a value.
func addedInputs(n *node) []*node {
	switch {
	case n.is("*"):
		return n.args
	case n.is("/"), n.calls("SUM"), n.picks():
		return n.args[:1]
	}
	return slices.Concat(n.parts(), n.origins())
}

// judgeAggregate judges a sum or a count as the argument of another.
func (c *additiveCheck) judgeAggregate(n *node) misfit {
	switch {
	case c.groupingSetOf(n) != nil:
		return misfit{figure: subtotal, what: phrase.Of("review/subtotals"), kinds: c.groupingSets}
	case c.periodOf(n) != nil:
		return misfit{figure: level, what: phrase.Of("review/levels_of_periods"), kinds: c.periods}
	case n.calls("SUM") && c.judge(n.args[0]).figure == level:
		return c.judge(n.args[0])
	}
	return misfit{}
}

func (c *additiveCheck) groupingSetOf(n *node) *node {
	sel := c.owners[n]
	if !n.isAggregate() || sel == nil || len(sel.sets) < 2 || len(sel.keys) == 0 {
		return nil
	}
	return labelFrom(engine.Map(sel.keys, func(key *node) *node {
		return &node{typ: Type{Kind: BigInt}, fn: functionsByName["GROUPING"], args: []*node{key}}
	}))
}

// periodOf labels an aggregate that reads one moment of each period by those of its keys that speak of time.
func (c *additiveCheck) periodOf(n *node) *node {
	sel := c.owners[n]
	if !n.isAggregate() || sel == nil || len(n.args) == 0 {
		return nil
	}
	if n.args[0].search((*node).sameFigure, (*node).isAtAMoment) == nil {
		return nil
	}
	isTime := func(at *node) bool { return at.typ.IsTemporal() || at.isStored() && isPeriodName(at.field.name) }
	return labelFrom(slices.DeleteFunc(slices.Clone(sel.keys), func(key *node) bool {
		return key.search((*node).inputs, isTime) == nil
	}))
}

// isAtAMoment matches IF(day = MAX(day), x, NULL), wherever the MAX or MIN is computed.
func (n *node) isAtAMoment() bool {
	return n.calls("IF") && slices.ContainsFunc(conjuncts(n.args[0]), (*node).picksAMoment)
}

// picksAMoment reports whether n tests that a date is the first or the last of some rows.
func (n *node) picksAMoment() bool {
	return n.is("=") && slices.ContainsFunc(n.args, func(side *node) bool {
		isEnd := func(value *node) bool { return value.calls("MIN", "MAX") }
		return side.typ.IsTemporal() && side.uncast().search((*node).origins, isEnd) != nil
	})
}

// momentOf labels a stored level by its table's default date, or else by all that dates its row.
func (c *additiveCheck) momentOf(n *node) *node {
	// A rollup has added the moments of a period together already.
	if !n.isStored() || n.field.source.scan.table.Rollup || c.judge(n).figure != level {
		return nil
	}
	src, table := n.field.source, n.field.source.scan.table
	date := cmp.Or(sourceOf(c.stmt.view, table).Time, table.Guess.Time)
	if date == "" || catalog.IsNone(date) {
		return labelFrom(engine.Map(datingColumns(table), src.read))
	}
	if own := src.read(date); own != nil {
		return asText(own)
	}
	return nil
}

// datingColumns names the readable dates of a table, and its years, months and the like.
func datingColumns(table *access.Table) (names []string) {
	for _, column := range table.Columns {
		typ, _ := ParseType(column.Type) // a stored type always parses
		isMeasure := table.Guess.Columns[strings.ToLower(column.Name)].Role == catalog.RoleMeasure
		if typ.IsTemporal() || isPeriodName(column.Name) && !isMeasure {
			names = append(names, column.Name)
		}
	}
	return names
}

// labelFrom makes one text of some values, and nil of none.
func labelFrom(values []*node) *node {
	if len(values) == 0 {
		return nil
	}
	return textCall("CONCAT_WS", append([]*node{text(0, "/")}, engine.Map(values, asText)...)...)
}
