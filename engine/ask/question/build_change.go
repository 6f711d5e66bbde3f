package question

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

// lookBack gives the grain that a cue looks back by.
var lookBack = map[cue]string{cueYearOverYear: "year", cueMonthOverMonth: "month"}

// growthAt is the place of the item whose figure is compared with itself, or -1.
func (b *builder) growthAt() int {
	return b.find(0, func(it item) bool {
		return slices.ContainsFunc(it.figures(), func(f *figure) bool { return f.show != "" && f.show != cueShare })
	})
}

// addComparedValues keeps apart what "compare A and B" lists, and sets aside the two that a change is between.
func (b *builder) addComparedValues() {
	if at := b.growthAt(); at >= 0 {
		b.findChange(b.items[at])
	}
	for _, at := range b.said {
		it := b.items[at]
		c := it.condition
		isList := c != nil && c.op == catalog.OpIn && len(c.values)+len(c.periods) > 1
		if !isList || !b.says(glueCompare) || it.lead.has(glueNegation) {
			continue
		}
		it.isGroup = true
		isUnlike := func(p period) bool { return p.grain() != c.periods[0].grain() || p.grain() == "" }
		switch {
		case c.periods == nil:
			b.addOutput(it, &thing{table: c.column.Table, key: c.column, via: c.via}, false)
		case slices.ContainsFunc(c.periods, isUnlike):
			b.fail(it)
		case b.find(0, item.isGrain) < 0:
			b.addOutput(it, &thing{grain: c.periods[0].grain()}, false)
		}
	}
}

// findChange finds the two periods or values that a figure is compared at. A growth without two is by periods.
func (b *builder) findChange(it item) {
	isGrowth := slices.Contains(growthCues, it.figures()[0].show)
	hasGrain := slices.ContainsFunc(b.outputs, func(o output) bool { return o.thing.grain != "" })
	var periods []int
	for _, at := range b.said {
		if c := b.items[at].condition; c != nil && c.periods != nil {
			periods = append(periods, at)
		}
	}
	isPair := func(at int) bool {
		c := b.items[at].condition
		isListed := c != nil && (c.op == catalog.OpIn || c.op == catalog.OpBetween)
		return isListed && (len(c.periods) == 2 && !hasGrain || len(c.values) == 2 && !isGrowth && c.op == catalog.OpIn)
	}
	switch pairAt := slices.IndexFunc(b.said, isPair); {
	case pairAt >= 0:
		at := b.said[pairAt]
		b.setPair(b.items[at], b.items[at].condition.only(0), b.items[at].condition.only(1))
		b.said = slices.Delete(b.said, pairAt, pairAt+1)
	case len(periods) == 2 && !hasGrain:
		b.take(periods[1], glueThan)
		b.setPair(b.items[periods[0]], b.items[periods[0]].condition, b.items[periods[1]].condition)
		b.said = slices.DeleteFunc(b.said, func(at int) bool { return slices.Contains(periods, at) })
	case !isGrowth:
		b.fail(it)
	case len(periods) == 0 && !hasGrain:
		b.addOutput(item{isGroup: true, text: it.text}, &thing{grain: cmp.Or(b.lookBackGrain(), "year")}, false)
	}
}

func (b *builder) lookBackGrain() string { return lookBack[b.at(b.findCue(lookBackCues...)).cue] }

// setPair notes the two sides of a comparison. A growth is from the earlier to the later, however they were said.
func (b *builder) setPair(it item, first, second *condition) {
	if first.periods != nil && second.periods != nil {
		if second.op == catalog.OpBetween && len(second.periods) == 1 {
			first.op, second.op = catalog.OpIn, catalog.OpIn
		}
		a, _ := first.periods[0].times(b.now)
		other, _ := second.periods[0].times(b.now)
		isInOrder := slices.Contains([]cue{cueRatio, cueExcess}, b.items[b.growthAt()].figures()[0].show)
		if a.Start.Before(other.Start) && !isInOrder {
			first, second = second, first
		}
		b.warnIfRunning(first)
	}
	for _, c := range []*condition{first, second} {
		it.condition = c
		b.pair = append(b.pair, it)
	}
}

// warnIfRunning says that a period which holds today is compared with a whole one.
func (b *builder) warnIfRunning(c *condition) {
	for _, p := range c.periods {
		times, _ := p.times(b.now)
		isRunning := times.Start.Before(b.now) && times.End.After(b.now.AddDate(0, 0, 1))
		if isRunning && c.op == catalog.OpIn {
			toDate := b.keywords.Locale.Spell("ytd")
			caution := message.Warning(keyword.WarnPeriodNotOver, "keyword/period_not_over", toDate)
			b.cautions = append(b.cautions[:0], caution)
		}
	}
}

// addChange shows a figure's growth, or the difference or the ratio of its two sides.
func (b *builder) addChange(f *figure, it item, rows selection) (name string) {
	if b.pair == nil {
		name = b.addGrowthOverPeriods(f, it, rows)
	} else {
		name = b.addChangeOfPair(f, it, rows)
	}
	// "Which regions grew" lists only those.
	isTest := b.says(glueWhich) && b.rankAt < 0 && it.kind == kindFigure && f.show != cueGrowth
	if op, isVerb := map[cue]catalog.Op{cueGrew: catalog.OpGreater, cueFell: catalog.OpLess}[f.show]; isVerb && isTest {
		b.Having = append(b.Having, catalog.Filter{Field: name, Op: op, Values: scalars([]string{"0"})})
	}
	return name
}

func (b *builder) addChangeOfPair(f *figure, it item, rows selection) string {
	var sides []string
	for _, side := range b.pair {
		own := rows.and(selection{filters: []catalog.Filter{b.filterOf(side, b.home, true)}})
		before := len(b.Measures)
		name := b.addMeasureOf(f, it, own, false)
		if len(b.Measures) > before && b.misfit == nil {
			name = b.unique(b.plainName(f) + " " + string(own.filters[len(own.filters)-1].Values[0]))
			b.Measures[len(b.Measures)-1].Name = name
		}
		sides = append(sides, sql.QuoteName(name))
	}
	plain, difference := b.plainName(f), sides[0]+" - "+sides[1]
	switch f.show {
	case cueRatio:
		return b.addMeasure(catalog.Measure{Name: "ratio(" + plain + ")", Formula: sides[0] + " / " + sides[1]})
	case cueDifference, cueExcess:
		return b.addMeasure(catalog.Measure{Name: "difference(" + plain + ")", Formula: difference})
	}
	change := b.addMeasure(catalog.Measure{Name: "change(" + plain + ")", Formula: difference})
	growth := b.addMeasure(catalog.Measure{
		Name: "growth(" + plain + ")", Formula: "(" + difference + ") / ABS(" + sides[1] + ")",
	})
	// What grew the most may have done so in percent or in its own units.
	if it.kind == kindRanking && !it.ranking.isRate && !b.means(it.text, "growth", "change") {
		return change
	}
	return growth
}

func (b *builder) addGrowthOverPeriods(f *figure, it item, rows selection) string {
	since := &catalog.Shift{Grain: b.lookBackGrain()}
	if !slices.ContainsFunc(b.Dimensions, func(d catalog.Dimension) bool { return d.Grain != "" }) {
		at := b.find(0, func(other item) bool { return other.condition != nil && other.condition.periods != nil })
		if at < 0 || b.items[at].condition.op != catalog.OpIn && since.Grain == "" {
			b.fail(it)
			return ""
		}
		filter := b.filterOf(b.items[at], b.home, true)
		since.Table, since.Field = filter.Table, filter.Field
		since.Grain = cmp.Or(since.Grain, b.items[at].condition.periods[0].grain())
	}
	for _, other := range b.items {
		if other.condition != nil {
			b.warnIfRunning(other.condition)
		}
	}
	own := b.addMeasureOf(f, it, rows, false)
	return b.addMeasure(catalog.Measure{Name: "growth(" + own + ")", Show: "growth", Of: own, Since: since})
}
