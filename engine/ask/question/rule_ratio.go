package question

import "slices"

// makeRatios divides one figure by another: "profit as a share of sales", "the ratio of A to B", "cost per click".
func (d *draft) makeRatios() {
	for i := 0; i < len(d.items); i++ {
		it, next, after := d.items[i], d.at(i+1), d.at(i+2)
		differ := func(a, b item) bool {
			return a.isAmountLike() && b.isAmountLike() && !sameFigure(a.asFigure(), b.asFigure())
		}
		switch {
		case it.is(cueRatio) && differ(next, after) && after.lead.has(glueTo|glueAnd),
			differ(it, next) && next.lead.has(glueTo|glueAnd) && after.is(cueRatio):
			first := d.find(i, item.isAmountLike)
			d.divide(i, i+2, d.items[first], d.items[first+1])
		case differ(it, after) && next.is(cueShare, cueDivided, cueTakes) && after.isNear(glueOf):
			last := i + 2
			if d.at(last+1).is(cueShare, cueRatio) {
				last++
			}
			d.divide(i, last, it, after)
		case it.is(cueShare) && differ(next, after) && after.lead.has(glueBe):
			d.divide(i, i+2, after, next)
		case differ(it, next) && d.take(i+1, gluePer):
			d.dividePer(i)
		case it.isAmountLike() && next.is(cueMargin, cueRate) && next.isNear(0) && d.isEarning(it):
			d.divideByMoney(i)
		}
	}
}

func sameFigure(a, b *figure) bool {
	return a.column == b.column && a.metric == b.metric && a.counts() == b.counts() &&
		(a.counted == b.counted || a.counted.same(b.counted))
}

func (d *draft) divide(first, last int, dividend, divisor item) {
	ratio := dividend.asFigure().with(func(f *figure) { f.divisor = divisor.asFigure() })
	d.join(first, last, item{sense: sense{kind: kindFigure}, figure: ratio})
}

// dividePer reads "average price per unit" as it reads "price per unit": the total over the total.
func (d *draft) dividePer(i int) {
	dividend := d.items[i]
	if !addsUp(dividend.asFigure().column) && dividend.asFigure().column != nil {
		d.fail(d.items[i+1])
	}
	dividend.figure = dividend.asFigure().with(func(f *figure) {
		if f.aggregate == aggregateMean {
			f.aggregate = ""
		}
	})
	dividend.kind = kindFigure
	d.divide(i, i+1, dividend, d.items[i+1])
}

func (d *draft) isEarning(it item) bool {
	column := it.asFigure().column
	return column != nil && it.asFigure().aggregate == "" && d.nameOf(column.Name).endsInAny(d.names.earnings)
}

func (d *draft) divideByMoney(i int) {
	money := d.chooseFigure(d.items[i+1].text, d.items[i].asFigure().table(), qualityMoney)
	if money == nil || money.column == d.items[i].asFigure().column {
		d.fail(d.items[i+1])
		return
	}
	d.divide(i, i+1, d.items[i], item{sense: sense{kind: kindFigure}, figure: money})
}

var (
	growthCues   = []cue{cueGrowth, cueGrew, cueFell}
	lookBackCues = []cue{cueYearOverYear, cueMonthOverMonth, cuePeriodOverPeriod}
)

// markExcess reads "how much more did East sell than West" as the difference of the two, in that order.
func (d *draft) markExcess() {
	i := d.findCue(cueHowMuch, cueCount)
	other := d.find(0, func(it item) bool { return it.lead.has(glueThan) && (it.kind == kindValue || it.kind == kindPeriod) })
	if i < 0 || !d.at(i+1).is(cueAbove) || other < 0 {
		return
	}
	second := d.items[other]
	first := d.findBefore(other, func(it item) bool { return it.kind == second.kind && it.column == second.column })
	if first < 0 {
		return
	}
	d.items[i], d.items[i+1] = d.items[i+1], d.items[i]
	d.items[i].cue, d.items[i].lead, second.lead = cueExcess, 0, glueAnd
	d.items = slices.Insert(slices.Delete(d.items, other, other+1), first+1, second)
}

// markGrowth ties "growth", "difference" and their like to the figure that they speak of.
func (d *draft) markGrowth() {
	// A share that a bound is on is each group's.
	if at := d.findCue(cueShare); d.at(at-1).isAmountLike() && d.at(at+1).isComparison() {
		share := d.items[at-1].asFigure().with(func(f *figure) { f.show = cueShare })
		d.join(at-1, at, item{sense: sense{kind: kindFigure}, figure: share})
	}

	i := d.findCue(slices.Concat(growthCues, []cue{cueDifference, cueExcess, cueRatio})...)
	show := d.at(i).cue
	if i < 0 {
		i, show = d.findCue(lookBackCues...), cueGrowth
	}
	if i < 0 {
		return
	}
	word, target := d.items[i], d.figureFor(i)
	if target < 0 && slices.Contains(growthCues, show) {
		if money := d.chooseFigure(word.text, nil, qualityMoney); money != nil { // "which regions grew"
			d.cost, target = d.cost+margin, i+1
			d.items = slices.Insert(d.items, target, item{sense: sense{kind: kindFigure}, figure: money, text: word.text})
		}
	}
	if target < 0 {
		d.fail(word)
		return
	}
	d.items[target].figure = d.items[target].asFigure().with(func(f *figure) { f.show = show })
	d.items[target].kind = kindFigure
	if word.is(lookBackCues...) {
		return // it also says how far back to look
	}
	if target > i {
		d.remove(i)
	} else {
		d.drop(i)
	}
	// "The percentage growth" and "by what percent did it grow" ask for no share.
	if at := d.findCue(cueShare); at >= 0 && slices.Contains(growthCues, show) {
		d.drop(at)
	}
}

// figureFor finds the figure nearest to a cue. Things that stand by it are counted. It returns -1 if there is none.
func (d *draft) figureFor(i int) int {
	for _, at := range []int{i - 1, d.find(i, item.isAmountLike), d.findBefore(i, item.isAmountLike)} {
		if d.at(at).isAmountLike() {
			return at
		}
	}
	for _, at := range []int{d.operandAfter(i), i - 1} {
		if it := d.at(at); it.isNoun() && !it.isGrain() && !it.lead.has(glueWhich|glueEach|glueBy) {
			d.items[at].kind, d.items[at].figure = kindFigure, &figure{aggregate: aggregateCount, counted: it.thing}
			return at
		}
	}
	return -1
}

// markShares ties "share" to its figure, and marks the conditions that pick the part. The others hold for the whole too.
func (d *draft) markShares() {
	if i := d.findCue(cueRate); i >= 0 {
		d.markRate(i)
	}
	i := d.findCue(cueTakes)
	if i < 0 {
		i = d.findCue(cueShare)
	}
	if i < 0 || d.misfit != nil {
		return
	}
	target := d.figureFor(i)
	if target < 0 {
		d.fail(d.items[i])
		return
	}
	shared := d.items[target].asFigure().with(func(f *figure) { f.show = cueShare })
	d.items[target].kind, d.items[target].figure = kindFigure, shared
	for _, at := range d.partsOf(i, target) {
		d.items[at].isPart = true
	}
	// 家具销售额占总销售额的比例 names its figure, and asks for a share, twice.
	for at := len(d.items) - 1; at >= 0; at-- {
		it := d.items[at]
		if it.is(cueShare, cueTakes) || it.isAmountLike() && it.figure != shared && sameFigure(it.asFigure(), shared) ||
			it.isNoun() && it.thing.same(shared.counted) {
			d.remove(at)
		}
	}
}

// markRate reads "the cancellation rate" as the share of rows that a condition picks.
func (d *draft) markRate(i int) {
	at := i - 1
	if !d.at(at).picksRows() || !d.items[i].isNear(glueVerb) {
		at = i + 1
	}
	part := d.at(at)
	if part.kind == kindColumn && part.picksRows() {
		part.kind, part.condition = kindCondition, presenceOf(part.column)
	}
	if part.kind != kindCondition || part.condition.table() == nil {
		d.fail(d.items[i])
		return
	}
	counted := rowsOf(part.condition.table())
	rate := item{sense: sense{kind: kindFigure}, text: d.items[i].text}
	rate.figure = &figure{aggregate: aggregateCount, counted: counted, show: cueShare}
	first := min(i, at)
	rate.lead, part.lead, part.isPart, part.isModifier = d.items[first].lead, 0, true, true
	d.items[first], d.items[first+1] = rate, part
}

// partsOf finds the conditions that pick the part: those before 占, those after the verb in "what share of sales
// comes from Europe", or else those before the word. A period is one only where there is nothing else.
func (d *draft) partsOf(cueAt, target int) []int {
	isPicking := func(it item) bool {
		return it.picksRows() || it.lead.has(glueNot) || it.kind == kindThing && it.lead.has(gluePredicate)
	}
	verbAt := d.find(max(cueAt, target)+1, func(it item) bool { return it.lead.has(gluePredicate) })
	wholeAt := d.findBefore(cueAt, func(it item) bool { return it.lead.has(glueOf) && it.isChinese })
	var before, afterVerb, others, periods []int
	for at, it := range d.items {
		switch {
		case !isPicking(it) || at < wholeAt:
		case it.kind == kindCondition && it.condition.periods != nil && !it.lead.has(glueNot) && at != verbAt:
			periods = append(periods, at)
		case at < cueAt:
			before = append(before, at)
		case verbAt >= 0 && at >= verbAt:
			afterVerb = append(afterVerb, at)
		default:
			others = append(others, at)
		}
	}
	isGrouped := d.says(glueBy|glueEach|gluePer|glueWhich) || d.find(0, item.isGrain) >= 0
	isTruePart := func(at int) bool { return d.items[at].kind == kindCondition || d.items[at].lead.has(glueNot|glueHave) }
	for _, parts := range [][]int{afterVerb, before, others} {
		if !slices.ContainsFunc(parts, isTruePart) && isGrouped {
			continue
		}
		if len(parts) > 0 {
			return d.narrowParts(parts, isGrouped && d.items[parts[0]].lead.has(glueIn) && !d.items[parts[0]].lead.has(gluePredicate))
		}
	}
	if isGrouped || len(periods) == 0 {
		return nil
	}
	return periods[len(periods)-1:]
}

// narrowParts asks which conditions are the part, where several stand together: in "the share of sales that came
// from chairs in the West", the West may be the whole. isAside says that even the first may be.
func (d *draft) narrowParts(parts []int, isAside bool) []int {
	if isAside {
		return nil
	}
	conditions := slices.DeleteFunc(slices.Clone(parts), func(at int) bool { return d.items[at].kind != kindCondition })
	if len(conditions) < 2 {
		return parts
	}
	last := conditions[len(conditions)-1]
	if d.items[last].lead.has(glueAnd) {
		return parts
	}
	word := d.items[last].text
	if d.items[last].isChinese {
		// The whole comes first, as in 华东家具的占比.
		if d.choose(word, option{id: "keyword:share"}, option{id: "keyword:and"}) == 0 {
			return []int{last}
		}
		return parts
	}
	if d.choose(word, option{id: "keyword:share"}, option{id: "keyword:and"}) == 0 {
		return slices.DeleteFunc(parts, func(at int) bool { return at == last })
	}
	return parts
}
