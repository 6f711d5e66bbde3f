package question

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/guess"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// settleDates finds the date of each period that names none.
func (b *builder) settleDates() {
	isDateUsed := b.find(0, item.isGrain) >= 0
	for _, at := range b.said {
		c := b.items[at].condition
		if c == nil || c.periods == nil || c.column != nil {
			continue
		}
		dated := *c
		dated.column, dated.isDefaultDate = b.dateFor(at), b.date == nil
		b.items[at].condition, isDateUsed = &dated, true
	}
	// A date that was said as a verb, and that no period needs, must have a value: "orders that were delivered".
	b.said = slices.DeleteFunc(b.said, func(at int) bool {
		it := b.items[at]
		if it.kind != kindColumn {
			return false
		}
		isNeedless := (isDateUsed || b.isTested(it.column)) && !it.lead.has(glueNot)
		b.items[at].kind, b.items[at].condition = kindCondition, presenceOf(it.column)
		return isNeedless
	})
}

// dateFor finds the date that a period or a grain at a place speaks of. It returns nil if there is none.
func (b *builder) dateFor(at int) *meaning.Column {
	if b.date != nil {
		return b.date
	}
	it := b.at(at)
	for _, f := range b.allFigures() {
		if f.metric != nil && f.metric.Time() != nil && !it.lead.has(glueNot) {
			return f.metric.Time()
		}
	}
	for _, table := range b.timeTables(at) {
		if dates := b.datesOf(table); len(dates) > 0 && len(dates) <= maxSenses {
			options := engine.Map(dates, func(date *meaning.Column) option {
				return option{id: "column:" + date.Path()}
			})
			return b.orChosen(it.text, dates[b.choose(it.text, options...)])
		}
	}
	b.failBecause(it, phrase.Of("question/no_date", it.text, b.home.Name))
	return nil
}

// orChosen lets a choice for the word name another date than the default one.
func (b *builder) orChosen(word string, usual *meaning.Column) *meaning.Column {
	for _, column := range usual.Table.Columns {
		if isDate(column) && b.isChosen(word, "column:"+column.Path()) {
			b.picks = append(b.picks, pick{word: word, id: "column:" + column.Path()})
			return column
		}
	}
	return usual
}

// timeTables lists the tables whose date a period may mean, the likeliest first. In "customers who bought tea in 2024"
// it is that of the sales, whatever date the customers have.
func (b *builder) timeTables(at int) (tables []*meaning.Table) {
	subject := b.subject()
	isEvent := func(table *meaning.Table) bool {
		if table == nil || subject == nil || subject.table == nil {
			return table != nil
		}
		return !b.belongsTo(subject.table, table)
	}
	for _, it := range slices.Backward(b.items[:max(at, 0)]) {
		if it.kind == kindThing && !it.isGroup && isEvent(it.thing.table) && subject != nil {
			tables = append(tables, it.thing.table)
		}
	}
	for _, it := range b.items {
		for _, f := range it.figures() {
			if isEvent(f.table()) || !f.counts() {
				tables = append(tables, f.table())
			}
		}
	}
	for _, it := range b.items {
		table := it.table()
		if it.condition != nil {
			table = it.condition.table()
		}
		if way, _ := b.anyWay(b.home, cmp.Or(table, b.home)); isEvent(table) {
			tables = append(tables, engine.Map(way, func(link meaning.Link) *meaning.Table { return link.To.Table })...)
		}
	}
	isDated := func(table *meaning.Table) bool { return table != nil && len(b.datesOf(table)) > 0 }
	if !slices.ContainsFunc(tables, isDated) {
		tables = append(tables, b.ownOrDeals(at))
	}
	return slices.DeleteFunc(tables, func(table *meaning.Table) bool { return table == nil })
}

// ownOrDeals picks between the date of the home's rows and that of the trade in them. "Customers in 2024" may have
// joined or have bought then.
func (b *builder) ownOrDeals(at int) *meaning.Table {
	it, hasOwn := b.at(at), len(b.datesOf(b.home)) > 0
	for i := range b.items {
		if hasOwn && b.take(i, glueNew) {
			return b.home
		}
	}
	isNamed := b.hasNames(rowsOf(b.home))
	isDeal := b.says(glueTrade) && isNamed
	isPerson := isNamed && guess.NamesPeople(b.home.Name)
	if hasOwn && !isDeal && !isPerson {
		return b.home
	}
	// "Members today" and, where they can leave, "members in 2024" are those who were there, and not who joined.
	isToday := it.condition != nil && slices.Contains(it.condition.periods, period{relative: "today"})
	if isPerson && !isDeal && it.condition != nil && (isToday || slices.ContainsFunc(b.endingsOf(b.home), isDate)) {
		b.refuse(it, phrase.Of("question/which_event", it.text, b.home.Name))
	}
	deals := b.dealTable(b.home, it)
	switch {
	case deals == nil && hasOwn:
		return b.home
	case hasOwn && !isDeal && b.meansOwnDate(it, deals):
		return b.home
	case !isDeal && !hasOwn:
		b.cost += margin
	}
	return deals
}

// figures lists those that an item computes.
func (it item) figures() []*figure {
	switch {
	case it.kind == kindFigure:
		return []*figure{it.figure}
	case it.kind == kindRanking:
		return []*figure{it.ranking.by}
	case it.kind == kindCondition && it.condition.figure != nil:
		return []*figure{it.condition.figure}
	}
	return nil
}

// subject is the things that the question is about: those that it lists, ranks or counts. It may be nil.
func (b *builder) subject() *thing {
	for _, o := range b.outputs {
		if !o.item.isGroup && o.thing.grain == "" {
			return o.thing
		}
	}
	for _, at := range b.figures {
		if f := b.items[at].figure; f != nil && f.counted != nil {
			return f.counted
		}
	}
	return nil
}

// usesOwnTimes reports figures that each have a default date of their own.
func (b *builder) usesOwnTimes() bool {
	all := b.allFigures()
	differs := func(f *figure) bool {
		return f.metric != nil || f.table() != all[0].table() || f.divisor != nil && f.divisor.table() != f.table()
	}
	lacksOne := func(f *figure) bool { return f.metric == nil && (f.table() == nil || f.table().Time == nil) }
	return slices.ContainsFunc(all, differs) && !slices.ContainsFunc(all, lacksOne)
}

// grainDimension groups by the periods of a thing's date, or of the default one.
func (b *builder) grainDimension(t *thing, it item) catalog.Dimension {
	date := t.key
	if date == nil {
		date = b.dateOfPeriods()
	}
	isDefault := date == nil && b.date == nil
	if date == nil {
		date = b.dateFor(b.find(0, func(other item) bool { return other.text == it.text }))
	}
	switch {
	case date == nil:
		return catalog.Dimension{}
	case !isDate(date) && t.grain != "year":
		b.failBecause(it, phrase.Of("question/only_years", it.text, date.Name))
	case isDefault && b.usesOwnTimes():
		return catalog.Dimension{Field: catalog.OwnTime, Grain: t.grain}
	}
	d := catalog.Dimension{Table: date.Table.Name, Field: date.Name, Via: b.viaFor(b.home, date.Table, "", it)}
	if isDate(date) {
		d.Grain = t.grain
	}
	return d
}

// dateOfPeriods is the date that was named for the question's periods, or nil.
func (b *builder) dateOfPeriods() *meaning.Column {
	at := b.find(0, func(it item) bool {
		return it.condition != nil && it.condition.periods != nil && !it.condition.isDefaultDate
	})
	if at < 0 {
		return nil
	}
	return b.items[at].condition.column
}

func (b *builder) addGrain(t *thing, it item) string {
	d := b.grainDimension(t, it)
	// The days of a DATE are the column itself, and go by its name.
	date := b.model.Column(d.Table + "." + d.Field)
	if d.Grain == "day" && date != nil && date.Type.Kind == sql.Date && b.growthAt() < 0 {
		d.Grain = ""
	}
	name := b.addDimension(d)
	if t.same(b.ranked) {
		b.Having = append(b.Having, catalog.Filter{Field: name, Op: catalog.OpNotNull})
	}
	return name
}

// periodValues spells a condition's periods for its column: as periods for a date, and as numbers for a year.
func (b *builder) periodValues(c *condition, it item) (op catalog.Op, values []string) {
	op = c.op
	for _, p := range c.periods {
		switch {
		case isDate(c.column):
			values = append(values, p.values()...)
		case p.isWholeYears():
			values = append(values, period{year: p.year, more: p.more}.values()...)
		default:
			b.failBecause(it, phrase.Of("question/only_years", it.text, c.column.Name))
			return op, nil
		}
	}
	first, last := values[0], values[len(values)-1]
	switch op {
	case catalog.OpBetween:
		start, _ := c.periods[0].times(b.now)
		if end, _ := c.periods[len(c.periods)-1].times(b.now); end.End.Compare(start.Start) <= 0 {
			b.failBecause(it, phrase.Of("question/backwards", it.text))
		}
		return op, []string{first, last}
	case catalog.OpGreater, catalog.OpAtMost:
		return op, []string{last}
	case catalog.OpLess, catalog.OpAtLeast:
		return op, []string{first}
	}
	return op, values
}

// meansOwnDate raises the doubt between two tables' dates. The link to the second is no cost here.
func (b *builder) meansOwnDate(it item, deals *meaning.Table) bool {
	return b.choose(it.text, option{id: "table:" + b.home.Name}, option{"table:" + deals.Name, -costLink}) == 0
}
