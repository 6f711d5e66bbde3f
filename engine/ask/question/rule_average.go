package question

import (
	"slices"
	"strings"
)

// makeAverages reads "average sales per customer" and "average monthly sales" as averages of totals,
// and leaves "average price per category" to be grouped.
func (d *draft) makeAverages() {
	for i := 0; i < len(d.items); i++ {
		isCompared := d.at(i-1).isComparison() || d.at(i-2).isComparison() || d.items[i].lead.has(glueThan)
		if d.items[i].is(cueAverage) && !isCompared {
			d.placeAverage(i)
		}
	}
	for i := 0; i < len(d.items); i++ {
		it := d.items[i]
		isAverage := it.kind == kindFigure && (it.figure.outer != "" || it.figure.aggregate == aggregateMean)
		if isAverage && it.figure.per == nil {
			d.findPer(i)
		}
	}
}

// placeAverage joins an "average" that stood by no column: "average monthly sales", 平均每个客户的销售额,
// "how much does a customer spend on average".
func (d *draft) placeAverage(i int) {
	target := d.find(i, item.isAmountLike)
	if target < 0 {
		target = d.findBefore(i, item.isAmountLike)
	}
	if next := d.at(i + 2); target < 0 && next.isNoun() && d.at(i+1).isGrain() {
		target = i + 2 // "average daily orders"
		d.setFigure(target, countOf(next.thing))
	}
	// "What does revenue mean" asks for no average.
	isVerb := i == len(d.items)-2 && d.items[0].lead.has(glueDoer) && !strings.Contains(d.items[i].text, " ")
	if target < 0 || isVerb {
		return
	}
	made := d.items[target].asFigure().with(func(f *figure) { f.outer = aggregateMean })
	// 学员人均 names its people twice.
	if d.at(i-1).asThing().same(d.at(i+1).asThing()) && d.at(i+1).isAdjective {
		d.remove(i - 1)
		i, target = i-1, target-1
	}
	per := d.at(i + 1)

	isPer := per.namesThings() && per.isNear(glueEach|gluePer) && (per.isGrain() || per.isChinese || d.items[i].follows)
	isTested := per.column != nil && d.at(i+2).kind == kindValue && d.at(i+2).column == per.column
	isPer = isPer && !isTested
	if isPer {
		made.per = per.asThing()
		d.take(i, glueEach|gluePer)
		d.take(i+1, glueEach|gluePer)
	}
	d.setFigure(target, d.plainIfSame(made))
	if isPer {
		d.remove(i + 1)
	}
	d.remove(i)
}

// plainIfSame drops the two steps where the first would change nothing: an order's amount is its total already.
func (d *draft) plainIfSame(f *figure) *figure {
	isOwn := f.per.isRows() && f.per.table == f.table() && !f.counts()
	if f.column == nil || f.aggregate != "" || f.per != nil && !isOwn && addsUp(f.column) {
		return f
	}
	return f.with(func(f *figure) { f.aggregate, f.outer, f.per = f.outer, "", nil })
}

// findPer looks for the things that an average is taken over.
func (d *draft) findPer(i int) {
	f := d.items[i].figure
	mustHaveOne := f.outer != ""
	at := d.find(0, func(it item) bool {
		isAMonth := it.isGrain() && it.lead.has(glueArticle)
		isEach := it.lead.has(glueEach|glueArticle) && !it.isPlural && (mustHaveOne || isAMonth)
		return it.namesThings() && (it.lead.has(gluePer) || isEach)
	})
	if before := d.at(i - 1); at < 0 && before.isGrain() && before.thing.isFrequency && addsUp(f.column) &&
		d.choose(before.text, option{id: "keyword:by"}, option{"keyword:avg", unlessChinese(before)}) == 1 {
		at = i - 1
	}
	// 每个客户的平均销售额 may be one figure, or one for each customer.
	before := d.at(i - 1)
	isOfEach := before.isChinese && before.isThings() && before.lead.has(glueEach)
	if at < 0 && isOfEach && addsUp(f.column) && d.isFlow(f) {
		groups := option{id: "keyword:by"}
		if !d.items[i].lead.has(glueOwn) {
			groups.cost = costUnusual
		}
		if d.choose(before.text, option{id: "keyword:avg"}, groups) == 0 {
			at = i - 1
		}
	}
	if at < 0 && mustHaveOne {
		at = d.find(i, func(it item) bool { return it.isNoun() && it.lead.has(glueOf|glueIn) })
	}
	if at < 0 || !mustHaveOne && !d.isAverageOfTotals(f, d.items[at]) {
		return
	}
	d.items[i].figure = d.plainIfSame(f.with(func(f *figure) {
		if !mustHaveOne {
			f.aggregate, f.outer = "", aggregateMean
		}
		f.per = d.items[at].asThing()
	}))
	d.take(at, glueEach|gluePer)
	d.items = slices.Delete(d.items, at, at+1)
}

// unlessChinese is the cost of a reading that is as usual as another only in Chinese.
func unlessChinese(it item) float64 {
	if it.isChinese {
		return 0
	}
	return costUnusual
}

// isAverageOfTotals decides "average X per Y". The other reading is the average of rows, for each Y.
func (d *draft) isAverageOfTotals(f *figure, per item) bool {
	things := per.asThing()
	// "The average order total per customer" is of orders already.
	hasOwner := d.at(d.find(0, func(it item) bool { return it.figure == f })).owner != nil
	switch {
	case things.isRows() && d.belongsTo(things.table, f.table()):
		return true
	case !addsUp(f.column), hasOwner && !per.isGrain() && f.column.Table != things.table:
		return false
	case per.isGrain():
		return true
	case !things.isRows() && !things.isEntity:
		return false
	case things.isEntity || d.isFlow(f):
		return true
	}
	return d.choose(per.text, option{id: "keyword:by"}, option{"keyword:avg", costUnusual}) == 1
}

// isFlow reports money or units that pass with each row, whose total for a thing means something.
func (d *draft) isFlow(f *figure) bool {
	isIt := func(s sense) bool { return s.column == f.column }
	return slices.ContainsFunc(d.columnsOf(qualityMoney, f.column.Table), isIt) ||
		slices.ContainsFunc(d.columnsOf(qualityQuantity, f.column.Table), isIt) ||
		d.nameOf(f.column.Name).hasAny(d.names.flows)
}
