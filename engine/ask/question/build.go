package question

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/store/catalog"
)

// A builder turns a draft's items into the typed query.
type builder struct {
	*draft
	catalog.Query

	// outputs are the things and columns that the answer is by or lists, and figures the places of its numbers.
	outputs []output
	figures []int
	// said holds the places of the conditions, and of the things that are only mentioned.
	said []int
	// rankAt is the place of the ranking, or -1, and ranked what it ranks.
	rankAt int
	ranked *thing
	// date is one that was named by itself, for the periods to be of.
	date *meaning.Column
	// home is the table whose rows are aggregated or listed.
	home *meaning.Table
	// own holds what narrows one figure alone, by the figure's place.
	own map[int]selection
	// wasDenied holds the places of the conditions that a "not" before them has turned around.
	wasDenied map[int]bool
	// pair holds the two conditions that a figure is compared under, the later first.
	pair []item

	// used holds the tables that the query needs.
	used map[*meaning.Table]bool

	absent   []string
	cautions []engine.Warning
}

// steps make the query, in this order.
var steps = []func(*builder){
	(*builder).sortItems,
	(*builder).answerWithExtreme,
	(*builder).findRanked,
	(*builder).placeNumbers,
	(*builder).settleFigures,
	(*builder).findHome,
	(*builder).settleDates,
	(*builder).addComparedValues,
	(*builder).addOutputs,
	(*builder).addConditions,
	(*builder).addFigures,
	(*builder).addRanking,
	(*builder).addSort,
	(*builder).finish,
}

func (d *draft) build() *builder {
	b := &builder{
		draft: d, rankAt: -1, used: map[*meaning.Table]bool{}, own: map[int]selection{}, wasDenied: map[int]bool{},
	}
	for _, step := range steps {
		if d.misfit == nil {
			step(b)
		}
	}
	return b
}

// findHome picks the table that the question's fields are seen from.
func (b *builder) findHome() {
	for _, f := range b.allFigures() {
		if b.home == nil {
			b.home = f.table()
		}
	}
	for _, o := range b.outputs {
		isFiner := b.home == nil || len(b.allFigures()) == 0 && o.thing.isRows() && b.belongsTo(o.thing.table, b.home)
		if o.thing.table != nil && isFiner {
			b.home = o.thing.table
		}
	}
	// Things in two parts, such as a flight's two airports, are told apart only from the table that has both.
	for _, link := range b.model.Links {
		isNamed := len(b.vias) > 1 && slices.Contains(b.vias, link.From.Name)
		if isNamed && len(b.allFigures()) == 0 && link.From.Table != link.To.Table {
			b.home = link.From.Table
		}
	}
	if b.home == nil {
		b.fail(b.items[0])
		return
	}
	b.Table, b.used[b.home] = b.home.Name, true
}

// allFigures lists those that are shown, and the one that is ranked by.
func (b *builder) allFigures() (all []*figure) {
	for _, at := range b.figures {
		all = append(all, b.items[at].figure)
	}
	if b.rankAt >= 0 && b.isOutput(b.ranked) && !b.ranksByColumn() {
		all = append(all, b.items[b.rankAt].ranking.by)
	}
	return all
}

// finish fails a reading that has left a word of weight unused, and prices its links.
func (b *builder) finish() {
	for i := 0; i < len(b.items) && len(b.wasDenied) > 0; i++ {
		b.take(i, glueOther) // "the others" are those that were not left out
	}

	for i, it := range b.items {
		isLeft := slices.Contains([]kind{kindCue, kindNumber, kindQuoted, kindUnknown}, it.kind)
		if isLeft && !it.is(lookBackCues...) && !it.is(cueTrend) || it.lead.has(glueWeighty) {
			if it.kind == kindEnd {
				it = b.at(i - 1)
			}
			b.fail(it)
		}
	}
	if b.denials > 0 {
		b.fail(item{})
	}
	// "Bought only tea" also says what was not bought.
	for i, it := range b.items {
		isBounded := len(it.figures())+len(b.at(i+1).figures()) > 0 // "only once"
		if it.lead.has(glueOnly) && it.lead.has(glueAction|glueHave) && !isBounded {
			b.fail(it)
		}
	}
	// "Who" and "which" are not answered by a bare number, and nor is "where" by anything here.
	first := b.items[0]
	asksWhich := first.lead.has(glueAsk)
	if asksWhich && len(b.Dimensions) == 0 || !asksWhich && first.lead.has(glueThat) {
		b.fail(first)
	}
	b.checkOverlaps()
	b.checkOneSet()
	b.checkEvery()
	b.checkOwnExtreme()
	b.checkNamedExtreme()
	b.checkPresent()
	b.completeVias()

	b.List = len(b.Measures) == 0 || len(b.ShownMeasures()) == 0 && b.Top == nil && !b.testsMeasures()
	b.List = b.List && b.listsRows()
	b.cost += costLink * float64(len(b.used)-1)
}

func (b *builder) testsMeasures() bool {
	return slices.ContainsFunc(b.Having, func(f catalog.Filter) bool { return b.measureNamed(f.Field) != nil })
}

// listsRows reports an answer with a row for each of some things, of which several may look alike.
func (b *builder) listsRows() bool {
	isHome := func(o output) bool { return o.thing.isRows() && o.thing.table == b.home }
	return slices.ContainsFunc(b.outputs, isHome) && !b.says(glueDistinct)
}

// checkOverlaps refuses to add up whole rows for what only some of their parts have, unless those rows were named.
// The revenue of a product is not the total of the invoices that it is on.
func (b *builder) checkOverlaps() {
	for _, f := range b.allFigures() {
		if f.column == nil || f.counts() || !f.isGuessed && b.speaksOf(f.column.Table) {
			continue
		}
		for _, o := range b.outputs {
			if o.thing.table != nil && !b.belongsTo(f.column.Table, o.thing.table) {
				b.fail(o.item)
			}
		}
		for _, filter := range b.Filters {
			table := b.model.Table(filter.Table)
			if table != nil && !b.belongsTo(f.column.Table, table) && (!f.isGuessed || !b.speaksOf(f.column.Table)) {
				b.fail(item{text: filter.Field})
			}
		}
	}
}

// speaksOf reports whether the question speaks of a table's rows.
func (b *builder) speaksOf(table *meaning.Table) bool {
	return b.find(0, func(it item) bool {
		return it.isNoun() && it.thing.table == table || it.owner != nil && it.owner.table == table
	}) >= 0
}
