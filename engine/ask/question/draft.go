package question

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/store/phrase"
)

// A pick is the sense that a reading gave to some words.
type pick struct {
	word, id string
	isValue  bool
}

// A misfit says at which words a reading failed, and why if there is more to say.
type misfit struct {
	word  string
	cause phrase.Phrase
	// isFinal says that the words were understood, so that no less likely sense of them may answer.
	isFinal bool
}

// A draft is one try at reading a question: a path's items, and a decision for each doubt that the rules raise.
type draft struct {
	*Reader
	items []item
	cost  float64
	picks []pick

	// decisions holds the option to take at each doubt, and doubts how many options each had.
	decisions, doubts []int
	misfit            *misfit
	// denials counts the words such as "not" that are yet to be used. Two may stand before one item.
	denials int
	// vias holds the links that were named or chosen, where several lead to a table.
	vias []string
	// earlierYear is the one that the question before this one named, or 0.
	earlierYear int
	// isAfterQuestion lets a ranking leave its basis to that question.
	isAfterQuestion bool
}

// rules join a draft's items, in this order.
var rules = []func(*draft){
	(*draft).noteRoles,
	(*draft).moveSuffixes,
	(*draft).markExcess,
	(*draft).joinLists,
	(*draft).qualifyColumns,
	(*draft).findOwners,
	(*draft).makeFigures,
	(*draft).makeRatios,
	(*draft).makeAverages,
	(*draft).markGrowth,
	(*draft).makeConditions,
	(*draft).markShares,
	(*draft).makeSorts,
	(*draft).makeRankings,
	(*draft).makePresences,
	(*draft).markGroups,
}

func (d *draft) applyRules() {
	for _, rule := range rules {
		if d.misfit == nil {
			rule(d)
		}
	}
}

// at returns an item, or one of kindEnd for a place outside.
func (d *draft) at(i int) item {
	if i < 0 || i >= len(d.items) {
		return item{}
	}
	return d.items[i]
}

// find returns the place of the first item from a place on that matches, or -1.
func (d *draft) find(from int, matches func(item) bool) int {
	if at := slices.IndexFunc(d.items[min(from, len(d.items)):], matches); at >= 0 {
		return from + at
	}
	return -1
}

// findBefore returns the place of the last item before a place that matches, or -1.
func (d *draft) findBefore(end int, matches func(item) bool) int {
	for i := end - 1; i >= 0; i-- {
		if matches(d.items[i]) {
			return i
		}
	}
	return -1
}

func (d *draft) findCue(cues ...cue) int {
	return d.find(0, func(it item) bool { return it.is(cues...) })
}

// says reports whether some glue stands anywhere in the question.
func (d *draft) says(wanted glue) bool {
	return d.find(0, func(it item) bool { return it.lead.has(wanted) }) >= 0
}

// take removes some glue from before an item, as used, and reports whether there was any.
func (d *draft) take(i int, used glue) bool {
	had := d.at(i).lead.has(used)
	if had {
		if d.items[i].lead.has(used & glueNegation) {
			d.denials--
		}

		d.items[i].lead &^= used
	}
	return had
}

// join puts one item in the place of those from first to last. It has the first's lead, and keeps what weighs in the
// others', so that none of that is lost unnoticed.
func (d *draft) join(first, last int, joined item) {
	joined.lead, joined.gap, joined.text = d.items[first].lead, d.items[first].gap, d.items[first].text
	for i := first + 1; i <= last; i++ {
		joined.lead |= d.items[i].lead & glueLasting
		if !d.items[i].isAdjective || !d.items[i-1].isAdjective {
			joined.text += cmp.Or(d.items[i].gap, gapBefore(d.items[i])) + d.items[i].text
		}
	}
	joined.isChinese = d.items[first].isChinese || d.items[last].isChinese
	d.items = slices.Replace(d.items, first, last+1, joined)
}

func gapBefore(it item) string {
	if it.isChinese {
		return ""
	}
	return " "
}

// remove takes an item out. Its lead goes to the next.
func (d *draft) remove(i int) {
	d.items[i+1].lead |= d.items[i].lead
	d.items = slices.Delete(d.items, i, i+1)
}

// drop takes an item out with its lead, but for what weighs in that.
func (d *draft) drop(i int) {
	d.items[i].lead &= glueLasting
	d.remove(i)
}

// fail ends the reading, unless it has ended already.
func (d *draft) fail(it item) { d.failBecause(it, phrase.Phrase{}) }

func (d *draft) failBecause(it item, cause phrase.Phrase) {
	if d.misfit == nil {
		d.misfit = &misfit{word: it.text, cause: cause}
	}
}

// refuse ends a reading that asks for what Flash cannot compute.
func (d *draft) refuse(it item, cause phrase.Phrase) {
	if d.misfit == nil {
		d.misfit = &misfit{word: it.text, cause: cause, isFinal: true}
	}
}

// An option is one way to settle a doubt.
type option struct {
	id   string
	cost float64
}

// choose settles a doubt about some words, and returns the option's place.
// The question is read again for each of the other options.
func (d *draft) choose(word string, options ...option) int {
	chosen := 0
	if len(options) > 1 {
		if len(d.doubts) < len(d.decisions) {
			chosen = d.decisions[len(d.doubts)]
		}
		d.doubts = append(d.doubts, len(options))
		d.picks = append(d.picks, pick{word: word, id: options[chosen].id})
	}
	d.cost += options[chosen].cost
	return chosen
}

// nextDecisions returns the decisions to try after this draft's, or nil after the last.
func (d *draft) nextDecisions() []int {
	next := make([]int, len(d.doubts))
	copy(next, d.decisions)
	for i := len(next) - 1; i >= 0; i-- {
		if next[i]+1 < d.doubts[i] {
			next[i]++
			return next[:i+1]
		}
	}
	return nil
}

// chooseFigure picks a column that measures one of some qualities, for words that name none: "the biggest order".
// It returns nil if no table has one. near, if it is given, is what the rows must belong to.
func (d *draft) chooseFigure(word string, near *meaning.Table, qualities ...string) *figure {
	var senses []sense
	var options []option
	for _, table := range d.tables {
		if near != nil && !d.belongsTo(table, near) {
			continue
		}
		for _, id := range qualities {
			for _, s := range d.columnsOf(id, table) {
				senses = append(senses, s)
				options = append(options, option{s.id(), s.cost - costColumn - costQuality})
			}
		}
	}
	if senses == nil || len(senses) > maxSenses {
		return nil
	}
	return item{sense: senses[d.choose(word, options...)]}.asFigure()
}

// has reports whether any item matches.
func (d *draft) has(matches func(item) bool) bool { return slices.ContainsFunc(d.items, matches) }

// setFigure makes a figure of an item.
func (d *draft) setFigure(i int, f *figure) { d.items[i].kind, d.items[i].figure = kindFigure, f }

// means raises the doubt between two keywords that are as likely, and reports whether this draft takes the first.
func (d *draft) means(word, first, second string) bool {
	return d.choose(word, option{id: "keyword:" + first}, option{id: "keyword:" + second}) == 0
}

// where returns the items that match, in a slice of their own.
func where[T any](items []T, matches func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(it T) bool { return !matches(it) })
}
