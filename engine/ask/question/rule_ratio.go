package question

import (
	"cmp"
	"slices"
)

// makeRatios divides one figure by another: "profit as a share of sales", "the ratio of A to B", "cost per click".
func (d *draft) makeRatios() {
	for i := 0; i < len(d.items); i++ {
		if d.at(i+1).is(cueShare, cueDivided, cueTakes) && d.at(i+2).isAmountLike() && d.isMoney(d.items[i]) {
			d.setFigure(i, cmp.Or(d.moneyOf(d.items[i]), countOf(d.items[i].thing))) // "fees as a share of sales"
		}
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
	other := d.find(0, func(it item) bool {
		return it.lead.has(glueThan) && (it.kind == kindValue || it.kind == kindPeriod)
	})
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
			d.items = slices.Insert(d.items, target, figureItem(money, word.text))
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
		if it := d.at(at); it.isThings() && !it.lead.has(glueWhich|glueEach|glueBy) {
			d.setFigure(at, countOf(it.thing))
			if worth := d.moneyOf(it); worth != nil && !d.means(it.text, "count", "sum") {
				d.setFigure(at, worth)
			}
			return at
		}
	}
	return -1
}
