package question

import "slices"

// markShares ties "share" to its figure, and marks the conditions that pick the part. The rest hold for the whole too.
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
	d.setFigure(target, shared)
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
	isGrouped := d.says(glueGroup|glueWhich) || d.find(0, item.isGrain) >= 0
	isTruePart := func(at int) bool {
		return d.items[at].kind == kindCondition || d.items[at].lead.has(glueNot|glueHave)
	}
	for _, parts := range [][]int{afterVerb, before, others} {
		if !slices.ContainsFunc(parts, isTruePart) && isGrouped {
			continue
		}
		if len(parts) > 0 {
			lead := d.items[parts[0]].lead
			return d.narrowParts(parts, isGrouped && lead.has(glueIn) && !lead.has(gluePredicate))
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
		if d.means(word, "share", "and") {
			return []int{last}
		}
		return parts
	}
	if d.means(word, "share", "and") {
		return slices.DeleteFunc(parts, func(at int) bool { return at == last })
	}
	return parts
}
