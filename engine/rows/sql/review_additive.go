package sql

import (
	"slices"

	"github.com/otflash/flash/store/phrase"
)

// The additive review finds sums of what does not add up. It goes by the query, the catalog and the guesses.
//
//  1. Follow the argument of each SUM and AVG back, through subqueries, conversions and constant factors.
//  2. Stop at the first figure that does not add up. A product of two columns is a new figure, and is taken to add
//     up: that is how an average is weighted, and how a price becomes an amount.
//  3. A SUM of any such figure is unverified. So is an AVG of a key, or of the averages or ratios of groups.
//  4. But levels and subtotals add up among their like, so the rows are asked whether a group mixes them
//     (review_additive_kinds.go).

// A figure is a kind of number that does not add up.
type figure uint8

const (
	addsUp figure = iota
	// average is one of a group, or a ratio of two of its aggregates.
	average
	// rate is one row's own ratio, or a column that is declared to be averaged or grouped by.
	rate
	// level is a figure such as a balance, or a column that is declared to have no aggregate. It adds up at one moment.
	level
	identifier
	distinctCount
	// position is a place on a scale: a running total, a rank or a part of a date. Differences of them do add up.
	position
	// windowTotal stands in each row of its window.
	windowTotal
	// subtotal is an aggregate of ROLLUP, CUBE or GROUPING SETS.
	subtotal
)

// A misfit is a figure with the words for it.
type misfit struct {
	figure figure
	what   phrase.Phrase
	// guessed names the column, if it is only a guess that it does not add up. A weak guess gives no warning.
	guessed string
	isWeak  bool
	// kinds, if set, labels the values of which any that have the same label do add up.
	kinds *tracer
}

var dateParts = []string{
	"YEAR", "QUARTER", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND", "DAYOFYEAR", "DAYOFWEEK", "WEEKDAY",
	"WEEK", "YEARWEEK", "WEEKOFYEAR", "YEAR_OF_WEEK", "TO_DAYS", "UNIX_TIMESTAMP", "DATE_FORMAT",
}

type additiveCheck struct {
	stmt *Statement
	// owners holds the selection of each aggregate.
	owners map[*node]*selection
	judged map[*node]misfit
	// moments, periods and groupingSets label the figures that add up among their like.
	moments, periods, groupingSets *tracer
}

func (r *reviewer) checkAdditive(uses []use) {
	check := &additiveCheck{stmt: r.stmt, owners: map[*node]*selection{}, judged: map[*node]misfit{}}
	check.moments = newTracer(check.momentOf, addedInputs)
	check.periods = newTracer(check.periodOf, addedInputs)
	check.groupingSets = newTracer(check.groupingSetOf, addedInputs)
	for _, used := range uses {
		check.owners[used.call] = used.sel
	}
	for _, used := range uses {
		if !used.call.calls("SUM", "AVG") {
			continue
		}
		found := check.judge(used.call.args[0])
		isMean := used.inMean || used.call.calls("AVG")
		switch {
		case found.figure == addsUp, isMean && !slices.Contains([]figure{average, identifier, subtotal}, found.figure):
			continue
		case found.kinds != nil && r.addsOneKind(used, found.kinds):
			continue
		case found.isWeak:
		case found.guessed != "":
			r.warn(WarnNotAdditive, "review/guessed_not_to_add", found.guessed, found.what)
		case isMean:
			r.warn(WarnNotAdditive, "review/mean_of", found.what)
		default:
			r.warn(WarnNotAdditive, "review/sum_of", found.what)
		}
		r.found[used.call] |= DoubtMeaning
	}
}

func (c *additiveCheck) judge(n *node) misfit {
	found, known := c.judged[n]
	if !known {
		found = c.judgeAnew(n)
		c.judged[n] = found
	}
	return found
}

// first returns the first misfit among values, other than the figures that are excused.
func (c *additiveCheck) first(values []*node, excused ...figure) misfit {
	for _, value := range values {
		if found := c.judge(value); found.figure != addsUp && !slices.Contains(excused, found.figure) {
			return found
		}
	}
	return misfit{}
}

func (c *additiveCheck) judgeAnew(n *node) misfit {
	switch {
	case n.isStored():
		return c.judgeColumn(c.stmt.columnOf(n.field))
	case n.isRunningTotal():
		return misfit{figure: position, what: phrase.Of("review/running_totals")}
	case n.field != nil:
		return c.judgeField(n.field)
	case n.averages(), n.calls("CORR", "COVAR", "COVAR_SAMP", "REGR_SLOPE", "REGR_INTERCEPT"):
		return misfit{figure: average, what: phrase.Of("review/results_of", n.fn.Name)}
	case n.isAggregate() && n.picks():
		// One value for each group undoes a window's repeats.
		return c.first(n.args[:1], windowTotal)
	case n.picks():
		return c.judge(n.args[0])
	case n.isWindow():
		return judgeWindow(n)
	case n.isAggregate():
		return c.judgeAggregate(n)
	case n.calls("LEFT", "RIGHT", "SUBSTRING") && n.args[0].uncast().typ.IsTemporal(), n.calls(dateParts...):
		return misfit{figure: position, what: phrase.Of("review/results_of", n.fn.Name)}
	case n.isAtAMoment():
		return c.first(n.parts(), level)
	case n.is("-") && c.judge(n.args[0]).figure == level && c.judge(n.args[1]).figure == level:
		return misfit{} // the change of a level
	case n.is("-"):
		return c.first(n.args, position, identifier)
	case n.is("*") && n.args[0].uncast().isConstant():
		return c.judge(n.args[1])
	case n.is("*") && n.args[1].uncast().isConstant():
		return c.judge(n.args[0])
	case n.is("/"):
		return c.judgeQuotient(n.args[0], n.args[1])
	}
	return c.first(slices.Concat(n.parts(), n.origins()))
}

// isRunningTotal matches (SELECT SUM(x) FROM t b WHERE b.day <= a.day).
func (n *node) isRunningTotal() bool {
	if n.subquery == nil || n.subqueryOp != "" || !n.subquery.grouped {
		return false
	}
	body := n.subquery
	return slices.ContainsFunc(conjuncts(body.where), func(test *node) bool {
		if !test.isOrdering() {
			return false
		}
		a, b := test.args[0].uncast(), test.args[1].uncast()
		isOneColumn := a.field != nil && b.field != nil && a.field.name == b.field.name
		return isOneColumn && body.readsOuter(a) != body.readsOuter(b)
	})
}

// judgeField follows a field into its subqueries, whose grouping says whether their figures overlap.
func (c *additiveCheck) judgeField(f *field) misfit {
	for _, body := range f.source.bodies() {
		value := f.valueIn(body)
		found := c.judge(value)
		if found.figure == windowTotal && (body.distinct || body.mayPickRows()) {
			continue
		}
		if count := value.findTerm((*node).countsDistinct); count != nil && c.groupsMayShare(body, count) {
			found = misfit{figure: distinctCount, what: phrase.Of("review/distinct_counts")}
		}
		if found.figure != addsUp {
			return found
		}
	}
	return misfit{}
}

// findTerm returns the first of n's terms that matches, or nil.
func (n *node) findTerm(match func(*node) bool) *node { return n.search((*node).parts, match) }

func (n *node) countsDistinct() bool {
	return n.isAggregate() && (n.calls("COUNT") && n.distinct || n.calls("APPROX_COUNT_DISTINCT"))
}

// groupsMayShare reports whether one value can be counted in several groups.
// It cannot if it is what they are grouped by, or if it is the key of the one table that they read.
func (c *additiveCheck) groupsMayShare(body *selection, count *node) bool {
	isCounted := func(key *node) bool { return slices.ContainsFunc(count.args, key.equal) }
	if !slices.ContainsFunc(body.keys, func(key *node) bool { return !isCounted(key) }) {
		return false
	}
	counted := count.args[0]
	return !counted.isStored() || body.from.scan == nil || !c.stmt.isTheKey(counted.field)
}

func judgeWindow(n *node) misfit {
	frame := n.over.frame
	isWhole := frame == nil && n.over.order == nil ||
		frame != nil && frame.Start == UnboundedPreceding && frame.End == UnboundedFollowing
	switch {
	case n.fn.kind == windowOnly:
		return misfit{figure: position, what: phrase.Of("review/results_of", n.fn.Name)}
	case isWhole:
		return misfit{figure: windowTotal, what: phrase.Of("review/window_totals")}
	}
	return misfit{figure: position, what: phrase.Of("review/running_totals")}
}

// judgeQuotient finds ratios. A share of a total adds up, and so does an amount that is converted or spread over rows.
func (c *additiveCheck) judgeQuotient(dividend, divisor *node) misfit {
	ratio := phrase.Of("review/ratios")
	if divisor.uncast().isConstant() {
		return c.judge(dividend)
	}
	if keys := c.groupKeysOf(divisor); keys > 0 && keys == c.groupKeysOf(dividend) {
		return misfit{figure: average, what: ratio}
	}
	over := divisor.search((*node).sameFigure, (*node).isStored)
	if over == nil || isFactorName(over.field.name) || c.judge(over).figure != addsUp {
		return misfit{}
	}
	isOfSameRow := func(n *node) bool { return n.isStored() && n.field.source == over.field.source }
	if dividend.search((*node).inputs, isOfSameRow) != nil {
		return misfit{figure: rate, what: ratio}
	}
	return misfit{}
}

// groupKeysOf says by how many keys the aggregate behind a value is grouped. It is 0 for any other value.
func (c *additiveCheck) groupKeysOf(value *node) int {
	next := func(n *node) []*node {
		if n.fn != nil && (n.fn.kind == scalar || n.picks()) {
			return n.args
		}
		return n.origins()
	}
	found := value.search(next, func(n *node) bool { return n.isAggregate() && c.owners[n] != nil })
	if found == nil {
		return 0
	}
	return len(c.owners[found].keys)
}
