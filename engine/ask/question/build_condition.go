package question

import (
	"slices"

	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// A selection picks rows.
type selection struct {
	filters []catalog.Filter
	has     []catalog.Has
}

func (s selection) and(other selection) selection {
	return selection{slices.Concat(s.filters, other.filters), slices.Concat(s.has, other.has)}
}

func selectionBy(filter catalog.Filter) selection {
	return selection{filters: []catalog.Filter{filter}}
}

// addConditions narrows the query, and each figure by what is said of it alone.
func (b *builder) addConditions() {
	byFigure := map[int][]int{}
	shared := slices.DeleteFunc(slices.Clone(b.said), func(at int) bool {
		figureAt := b.figureOwning(at)
		if figureAt >= 0 {
			byFigure[figureAt] = append(byFigure[figureAt], at)
		}
		return figureAt >= 0
	})
	all := b.selectionOf(shared, true)
	b.Filters, b.Has = all.filters, all.has
	for _, figureAt := range slices.Concat(b.figures, []int{b.rankAt}) {
		if places := byFigure[figureAt]; places != nil {
			b.own[figureAt] = b.selectionOf(places, false)
		}
	}
}

// figureOwning returns the place of the one figure that a condition holds for, or -1 if it holds for all.
func (b *builder) figureOwning(at int) int {
	it := b.items[at]
	if it.isPart {
		return b.find(0, func(other item) bool {
			return slices.ContainsFunc(other.figures(), func(f *figure) bool { return f.show == cueShare })
		})
	}
	isFigure := func(other item) bool { return other.kind == kindFigure }
	if len(b.figures) < 2 || it.condition == nil {
		return -1
	}
	// "Online sales and store sales", and "sales in 2023 and profit in 2024".
	hasRival := b.find(0, func(other item) bool {
		return it.testsSameColumn(other) && other.condition != it.condition
	}) >= 0
	next, before := b.at(at+1), b.findBefore(at, isFigure)
	switch {
	case it.isModifier && (hasRival || before != b.figures[0] || b.repeatsFigure()):
		return before
	case isFigure(next) && next.isNear(glueOwn) && (hasRival || at > b.figures[0]):
		return at + 1
	case hasRival && before >= 0 && b.find(b.figures[0], item.isCondition) < b.figures[len(b.figures)-1]:
		return before
	}
	return -1
}

func (b *builder) repeatsFigure() bool {
	first := b.items[b.figures[0]].figure
	return slices.ContainsFunc(b.figures[1:], func(at int) bool {
		return sameFigure(first, b.items[at].figure) && first.aggregate == b.items[at].figure.aggregate
	})
}

// selectionOf turns what was said at some places into filters. isShared says that they are the whole query's.
func (b *builder) selectionOf(places []int, isShared bool) (all selection) {
	var plain, thresholds []int
	for _, c := range b.clausesOf(places) {
		if c.isDenied {
			var denied selection
			denied, c.places = b.deny(c)
			all = all.and(denied)
		}
		c.places = slices.DeleteFunc(slices.Clone(c.places), func(at int) bool {
			isThreshold := b.settleThreshold(at)
			if isThreshold {
				thresholds = append(thresholds, at)
			}
			return isThreshold
		})
		if linked, rest := b.linkedRows(c, plain); linked != nil {
			all.has, c.places = append(all.has, linked...), rest
		}
		plain = append(plain, c.places...)
	}
	for _, at := range thresholds {
		var bounded selection
		bounded, plain = b.addThreshold(at, plain, isShared)
		all = all.and(bounded)
	}
	return b.plainSelection(plain, b.home, len(thresholds) > 0).and(all)
}

// plainSelection makes a filter of each condition. A thing that is only mentioned must be there.
func (b *builder) plainSelection(places []int, from *meaning.Table, isLinked bool) (all selection) {
	var tested []*condition
	for i, at := range places {
		if c := b.items[at].condition; c != nil {
			conflicts := func(other *condition) bool {
				isSameField := other.column == c.column && other.via == c.via && other.filter == c.filter
				return isSameField && other.op == catalog.OpIn && c.op == catalog.OpIn
			}
			mayDiffer := len(b.viasBetween(from, c.table())) > 0 || b.items[at].lead.has(glueOr)
			if slices.ContainsFunc(tested, conflicts) && !mayDiffer {
				b.failBecause(b.items[at], phrase.Of("question/two_values", b.items[at].text))
			}
			b.take(at, glueBoth)
			filter := b.filterOf(b.items[at], from, true)
			filter.Or = i > 0 && b.isAlternative(at, places[i-1])
			tested, all.filters = append(tested, c), append(all.filters, filter)
		}
	}
	for _, at := range places {
		if b.items[at].condition == nil {
			all = all.and(b.mention(at, from, tested, isLinked))
		}
	}
	return all
}

// isAlternative uses the "or" between two conditions that stand together. Beside an "and", it could join more.
func (b *builder) isAlternative(at, before int) bool {
	isJoined := func(it item) bool { return it.kind == kindCondition && it.lead.has(glueAnd|glueNegation) }
	isPair := before == at-1 && b.items[before].condition != nil && !isJoined(b.items[before]) && !isJoined(b.at(at+1))
	return isPair && !b.wasDenied[before] && b.take(at, glueOr)
}

// filterOf writes a condition on rows, as it is seen from a table.
func (b *builder) filterOf(it item, from *meaning.Table, mayBeOwnTime bool) catalog.Filter {
	c := it.condition
	if c.table() == nil || c.figure != nil {
		b.fail(it)
		return catalog.Filter{}
	}
	filter := catalog.Filter{
		Table: c.table().Name, Via: b.viaFor(from, c.table(), c.via, it), Op: c.op, Empty: c.isEmptyToo,
	}
	texts := c.values
	if c.filter != nil {
		filter.Field = c.filter.ID
	} else {
		filter.Field = c.column.Name
	}
	if c.periods != nil {
		filter.Op, texts = b.periodValues(c, it)
	}
	if c.isDefaultDate && mayBeOwnTime && b.usesOwnTimes() {
		filter.Table, filter.Field, filter.Via = "", catalog.OwnTime, ""
	}
	if c.than != nil {
		filter.Than = b.addComparedFigure(it, nil, selection{})
	}
	if c.isAbsent {
		b.absent = append(b.absent, c.values...)
	}
	if len(texts) > 0 {
		filter.Values = scalars(texts)
	}
	return filter
}
