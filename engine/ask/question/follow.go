package question

import (
	"cmp"
	"slices"
)

// yearIn is the one year that a question's periods lie in, or 0.
func yearIn(items []item) (year int) {
	for _, it := range items {
		for i := 0; it.condition != nil && i < len(it.condition.periods); i++ {
			if year != 0 && year != it.condition.periods[i].year {
				return 0
			}
			year = it.condition.periods[i].year
		}
	}
	return year
}

// isFollowUp reports a text that changes the question before it: it says so, or it asks for nothing by itself.
func (d *draft) isFollowUp() bool {
	first := d.items[0]
	asks := func(it item) bool {
		isSubject := it.namesThings() && !it.isGroup && !it.lead.has(glueIn|glueOf|glueExcept)
		return it.isAmountLike() || isSubject || it.ranking != nil && it.ranking.by != nil
	}
	return first.lead.has(glueAnd|glueBut|glueOnly) || d.says(glueInstead|glueAlso) || d.find(0, asks) < 0
}

// layOver changes the items of an earlier question by the draft's own, if those are a follow-up.
// What is said again takes the place of what was said, and the rest is added.
func (d *draft) layOver(earlier []item) bool {
	if !d.isFollowUp() {
		return false
	}
	own, adds, replaces := d.items, d.says(glueAlso), d.says(glueInstead)
	if own[len(own)-1].lead.has(glueWeighty) {
		d.fail(d.at(len(own) - 2))
	}
	d.items = slices.Clone(earlier)
	d.vias = append(d.vias, earlier[len(earlier)-1].vias...)

	hasReplacedGroups, hasReplacedFigures := adds || !replaces, adds
	for _, it := range own[:len(own)-1] {
		it.lead &^= glueAnd | glueBut | glueOnly | glueInstead | glueAlso | glueStop | glueBe | glueList
		if replaces {
			it.lead &^= glueNow // "now by month"
		}
		switch {
		case it.kind == kindCondition:
			d.changeCondition(it, adds, replaces)
		case it.is(lookBackCues...) && it.cost >= costUnusual:
			d.fail(it) // "and the month before?" asks for that month, and for no growth
		case it.isGroup:
			d.replace(it, func(old item) bool {
				return old.isGroup && (!hasReplacedGroups || old.isGrain() && it.isGrain())
			})
			hasReplacedGroups = true
		case it.isAmountLike():
			d.changeFigure(it, !hasReplacedFigures)
			hasReplacedFigures = true
		case it.kind == kindRanking || it.kind == kindSort:
			d.changeOrder(it)
		case it.namesThings() && replaces:
			d.changeSubject(it)
		default:
			d.replace(it, func(item) bool { return false })
		}
	}
	return true
}

// replace puts an item in the place of the first that it outdates, and removes the others. Without any, it goes last.
func (d *draft) replace(it item, isOutdated func(item) bool) {
	at := d.find(0, isOutdated)
	if at < 0 {
		d.items = slices.Insert(d.items, len(d.items)-1, it)
		return
	}
	d.items = slices.Insert(slices.DeleteFunc(d.items, isOutdated), at, it)
}

func (d *draft) changeCondition(it item, adds, replaces bool) {
	c := it.condition
	isSame := func(old item) bool {
		other := old.condition
		if other == nil || it.lead.has(glueNegation) && !old.lead.has(glueNegation) {
			return false
		}
		isSameFigure := c.figure != nil && other.figure != nil && sameFigure(c.figure, other.figure)
		isSameTime := c.periods != nil && other.periods != nil && c.column == nil
		isOtherFilter := replaces && c.filter != nil && other.filter != nil
		return isOtherFilter || isSameFigure || isSameTime || c.column != nil && c.column == other.column
	}
	at := d.find(0, isSame)
	if at < 0 {
		it.lead |= glueStop // it is said of the whole, and not of whatever stood last
		d.replace(it, isSame)
		return
	}
	old, changed := d.items[at], *c
	if changed.column == nil {
		changed.column = old.condition.column
	}
	isDeniedToo := it.lead.has(glueNegation) && old.lead.has(glueNegation)
	if (adds || isDeniedToo) && old.condition.op == c.op && opposites[c.op] != "" {
		changed.values = slices.Concat(old.condition.values, c.values)
		changed.periods = slices.Concat(old.condition.periods, c.periods)
	}
	// "And since 2019?" after "who has not ordered since 2018" keeps the denial, but "only East" ends "except East".
	it.lead |= old.lead &^ glueExcept
	it.condition, it.isPart, it.isModifier, it.isVerb = &changed, old.isPart, old.isModifier, old.isVerb
	d.replace(it, isSame)
}

// changeFigure shows another figure, and ranks by it where the old one was ranked by.
func (d *draft) changeFigure(it item, replaces bool) {
	rankAt := d.find(0, func(old item) bool { return old.kind == kindRanking })
	if rankAt >= 0 && replaces {
		changed := *d.items[rankAt].ranking
		changed.by = it.asFigure()
		d.items[rankAt].ranking = &changed
		return
	}
	it.lead = it.lead&^(glueBy|glueIn) | glueAnd
	if at := d.find(0, item.isAmountLike); at >= 0 && replaces {
		if show := d.items[at].asFigure().show; show != "" && it.asFigure().show == "" {
			it.kind, it.figure = kindFigure, it.asFigure().with(func(f *figure) { f.show = show })
		}
		it.lead = d.items[at].lead
	}
	d.replace(it, func(old item) bool { return replaces && old.isAmountLike() })
}

func (d *draft) changeOrder(it item) {
	isSame := func(old item) bool { return old.kind == it.kind }
	if it.kind == kindRanking {
		changed := *it.ranking
		if at := d.find(0, isSame); at >= 0 {
			old := d.items[at].ranking
			changed.by, changed.of = cmp.Or(changed.by, old.by), old.of
			if changed.n == 0 {
				changed.n, changed.isLoose = old.n, old.isLoose
			}
			it.lead = d.items[at].lead
		} else if at := d.find(0, item.isAmountLike); at >= 0 {
			changed.by = cmp.Or(changed.by, d.items[at].asFigure())
		}
		if it.ranking = &changed; changed.by == nil {
			d.fail(it)
		}
	}
	d.replace(it, isSame)
}

// changeSubject reads "what about products?" as other things in the place of those that were grouped or ranked.
func (d *draft) changeSubject(it item) {
	at := d.find(0, func(old item) bool { return old.namesThings() })
	if at < 0 {
		d.fail(it)
		return
	}
	old := d.items[at]
	it.lead, it.isGroup, it.isEach = old.lead, old.isGroup, old.isEach
	d.items[at] = it
	for i, other := range d.items {
		if other.ranking != nil && other.ranking.of.same(old.asThing()) {
			changed := *other.ranking
			changed.of = it.asThing()
			d.items[i].ranking = &changed
		}
	}
}
