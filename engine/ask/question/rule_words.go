package question

import (
	"cmp"
	"math/big"
	"slices"
	"strings"
	"unicode"

	"github.com/otflash/flash/store/phrase"
)

// noteRoles notes the links that the question names. A word that only names one, as "as white" does, is then used.
func (d *draft) noteRoles() {
	for i := len(d.items) - 1; i >= 0; i-- {
		it := d.items[i]
		if it.kind == kindThing && it.thing.via != "" && !slices.Contains(d.vias, it.thing.via) {
			d.vias = append(d.vias, it.thing.via)
		}
		if it.isRole && it.lead.has(glueIn) {
			d.drop(i)
		} else if it.isRole {
			d.fail(it)
		}
	}
}

// moveSuffixes puts a cue such as "or more" or 的平均值 before what it applies to, so that the other rules know one order.
func (d *draft) moveSuffixes() {
	for i := range d.items {
		suffix, to := d.items[i], i-1
		if !suffix.follows {
			continue
		}
		// In "5 years or more", the bound is on the number.
		if suffix.is(cueAtLeast, cueAtMost) && d.at(to).kind != kindNumber && d.at(to).isNear(0) {
			to--
		}
		if suffix.is(cueCount) && suffix.cost >= costUnusual && !suffix.lead.has(glueDistinct) {
			d.fail(suffix) // 计数 counts what stands before it only in 去重计数
		}
		if to < 0 || !suffix.isNear(glueOwn|glueBe|glueHave|glueAction) || d.items[to].kind == kindCue {
			d.fail(suffix)
			return
		}
		d.items[i+1].lead |= suffix.lead & glueAction
		suffix.lead, d.items[to].lead = d.items[to].lead, suffix.lead&(glueWeighty|glueDistinct)
		d.items = slices.Insert(slices.Delete(d.items, i, i+1), to, suffix)
	}
}

// joinLists makes one item of "A, B or C", of "100 to 200" and of "between 2020 and 2022".
func (d *draft) joinLists() {
	for i := 0; i < len(d.items); i++ {
		for d.continuesList(i) {
			d.extendList(i)
		}
		if d.at(i - 1).is(cueBetween) {
			d.closeBetween(i)
		}
	}
	d.shareYears()
}

func (d *draft) continuesList(i int) bool {
	first, next := d.at(i), d.at(i+1)
	isOperand := slices.Contains([]kind{kindValue, kindNumber, kindPeriod, kindQuoted}, first.kind)
	if !isOperand || next.kind != first.kind || next.column != first.column || first.isRange {
		return false
	}
	if next.lead.has(glueTo) && first.kind == kindValue && first.lead.has(glueFrom) {
		return false
	}
	const joining = glueJoin | glueOr | glueTo | glueCompare
	isCompared := d.says(glueCompare) && next.lead.has(glueHave) // "compare A with B"
	isBare := first.kind == kindValue && next.lead == 0
	isJoined := next.lead.has(joining) && next.isNear(joining|glueIn|glueFrom|glueExcept|glueBoth)
	return isCompared || isBare || isJoined
}

func (d *draft) extendList(i int) {
	list, next := d.items[i], d.items[i+1]
	isCompared := d.says(glueCompare) || d.findCue(cueRatio) >= 0
	list.isRange = next.lead.has(glueTo) && !next.lead.has(glueJoin) && list.kind != kindValue && !isCompared
	list.isAll = next.lead.has(glueAnd) && !next.lead.has(glueCompare)
	list.isPercent, list.unit = list.isPercent || next.isPercent, cmp.Or(list.unit, next.unit)
	if list.isRange && list.kind == kindNumber && isNoRange(list, next) {
		d.fail(next)
	}
	list.values, list.periods = slices.Concat(list.values, next.values), slices.Concat(list.periods, next.periods)
	d.take(i+1, glueOr)
	d.join(i, i+1, list)
}

// isNoRange reports two numbers that run backwards, and "10-20k", whose first may be 10 or 10,000.
func isNoRange(low, high item) bool {
	lowest, _ := new(big.Rat).SetString(low.values[0]) // digitsOf wrote both
	highest, _ := new(big.Rat).SetString(high.values[0])
	isScaled := func(it item) bool { return it.unit == "" && strings.ContainsFunc(it.text, unicode.IsLetter) }
	if lowest.Cmp(highest) > 0 {
		return true
	}
	return isScaled(high) && !isScaled(low) && lowest.Sign() > 0 && lowest.Mul(lowest, powerOfTen(3)).Cmp(highest) <= 0
}

// closeBetween takes "between" into the list after it. Between two values there is no range, but a difference.
func (d *draft) closeBetween(i int) {
	list := d.items[i]
	if len(list.values)+len(list.periods) != 2 && list.kind != kindValue {
		d.fail(d.items[i-1])
	}
	list.isRange, list.isAll = list.kind != kindValue, false
	d.join(i-1, i, list)
}

// shareYears gives a month or a quarter the year of its neighbour, or the one year that the question names.
func (d *draft) shareYears() {
	isLoneYear := func(it item) bool { return len(it.periods) == 1 && it.periods[0].isYear() }
	// "2025 except December" and "2025 before March" are still within the year, and "March since 2024" is not.
	isPlain := func(i int) bool { return !d.at(i).lead.has(glueNegation) && !d.at(i-1).isTimeBound() }
	lone, isUsed := d.find(0, isLoneYear), false
	for i, it := range d.items {
		if !slices.ContainsFunc(it.periods, period.lacksYear) {
			continue
		}
		year := d.earlierYear
		if at := slices.IndexFunc(it.periods, func(p period) bool { return p.year != 0 }); at >= 0 {
			year = it.periods[at].year
		} else if lone >= 0 && d.find(lone+1, isLoneYear) < 0 && isPlain(lone) {
			year, isUsed = d.items[lone].periods[0].year, isUsed || isPlain(i)
		}
		if year == 0 {
			d.failBecause(it, phrase.Of("question/needs_year", it.text))
		}
		d.items[i].periods = inYear(it.periods, year)
	}
	if isUsed {
		d.drop(lone)
	}
}

func inYear(periods []period, year int) []period {
	periods = slices.Clone(periods)
	for i := range periods {
		if periods[i].lacksYear() {
			periods[i].year = year
		}
	}
	return periods
}
