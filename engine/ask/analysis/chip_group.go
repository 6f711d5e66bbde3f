package analysis

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/sentence"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/store/catalog"
)

// maxChipColumns is the most columns that chips offer to group or filter by.
const maxChipColumns = 20

// offeredGrains are the periods that a chip offers to group by.
var offeredGrains = []string{"day", "week", "month", "quarter", "year"}

func (c chipping) groups() (chips []Chip) {
	hasFigures := len(c.q.ShownMeasures()) > 0
	for _, group := range groupsOf(c.q) {
		shown := catalog.Query{Dimensions: group}.ShownDimensions()
		if len(shown) == 0 {
			continue
		}
		say := func(p sentence.Parts) string { return p.By(shown) }
		if !hasFigures { // the columns of a list
			say = func(p sentence.Parts) string { return p.Group(shown) }
			chips = append(chips, c.chip(ChipGroup, say, nil))
			continue
		}
		chip := c.groupChip(ChipGroup, say, group)
		first := shown[0]
		chip.topics = []string{
			"column:" + first.Table + "." + first.Field, "thing:" + first.Table, "table:" + first.Table,
		}
		if first.Grain != "" {
			chip.topics = []string{"keyword:" + first.Grain}
		}
		chips = append(chips, chip)
	}
	return chips
}

// groupChip offers other groups in the place of one. Where that is nil, it offers one more.
func (c chipping) groupChip(kind string, say func(sentence.Parts) string, old []catalog.Dimension) Chip {
	others := map[string]catalog.Dimension{}
	chip := c.chip(kind, say, func(values []string) catalog.Query {
		return withGroup(c.q, old, engine.Map(values, func(value string) catalog.Dimension { return others[value] }))
	})
	offer := func(value string, d catalog.Dimension) {
		others[value] = d
		chip.Options = append(chip.Options, ChipOption{Value: value, Label: c.words.Group([]catalog.Dimension{d})})
	}
	if date, isOffered := c.dateFor(old); isOffered {
		for _, grain := range offeredGrains {
			if date.Grain = grain; len(old) == 0 || old[0].Grain != grain {
				date.Name = c.words.Group([]catalog.Dimension{date})
				offer(grain, date)
			}
		}
	}
	for _, column := range c.categories() {
		isGrouped := slices.ContainsFunc(c.q.Dimensions, func(d catalog.Dimension) bool {
			return c.column(d.Table, d.Field) == column
		})
		// Things that share a name would be added up.
		if !isGrouped && !namesThings(column) {
			offer(column.Path(), catalog.Dimension{Table: column.Table.Name, Field: column.Name, Name: column.Name})
		}
	}
	return chip
}

func namesThings(column *meaning.Column) bool {
	isTitleOf := func(key *meaning.Column) bool { return key.Title == column.Name }
	return column == column.Table.Title || slices.ContainsFunc(column.Table.Columns, isTitleOf)
}

// dateFor is the date whose periods can take the place of a group. A query is split by time only once.
func (c chipping) dateFor(old []catalog.Dimension) (date catalog.Dimension, isOffered bool) {
	hasGrain := func(d catalog.Dimension) bool { return d.Grain != "" }
	if at := slices.IndexFunc(old, hasGrain); at >= 0 {
		return old[at], true
	}
	return catalog.Dimension{Field: catalog.OwnTime}, !slices.ContainsFunc(c.q.Dimensions, hasGrain)
}

// withGroup puts one dimension, or none, in the place of a group. Without an old one, it goes last.
func withGroup(q catalog.Query, old, others []catalog.Dimension) catalog.Query {
	at := len(q.Dimensions)
	if len(old) > 0 {
		at = slices.Index(q.Dimensions, old[0])
	}
	q.Dimensions = slices.Concat(q.Dimensions[:at], others, q.Dimensions[at+len(old):])
	for i, d := range old {
		name := cmp.Or(d.Name, d.Field)
		// A test of the old group's values means nothing for another's. Any but this one makes the planner refuse.
		q.Having = slices.DeleteFunc(slices.Clone(q.Having), func(f catalog.Filter) bool {
			return f.Field == name && f.Op == catalog.OpNotNull
		})
		isTested := slices.ContainsFunc(q.Having, func(f catalog.Filter) bool { return f.Field == name })
		if i == 0 && len(others) > 0 && !isTested {
			q = renamed(q, name, others[0].Name)
		} else {
			q = withoutOrderBy(q, name)
		}
	}
	// A rank or a threshold chose among the groups.
	if len(q.Dimensions) == 0 {
		q.Top, q.Order, q.Having = nil, nil, nil
	}
	return q
}

// categories lists the text columns whose values are known: of the tables that are counted, and then of their parents.
func (c chipping) categories() (columns []*meaning.Column) {
	var tables []*meaning.Table
	for _, m := range c.q.Measures {
		if metric, err := c.Model.Metric(m.Metric); err == nil {
			tables = append(tables, metric.Tables()...)
		}
		tables = append(tables, c.Model.Table(m.Table))
	}
	tables = append(tables, c.Model.Table(c.q.Table))
	tables = slices.DeleteFunc(tables, func(t *meaning.Table) bool { return t == nil })
	for _, table := range tables {
		tables = append(tables, c.Model.Parents(table)...)
	}
	for _, table := range tables {
		for _, column := range table.Columns {
			isCategory := column.Role == catalog.RoleDimension && c.Values[column].Len() > 1
			if isCategory && !slices.Contains(columns, column) && len(columns) < maxChipColumns {
				columns = append(columns, column)
			}
		}
	}
	return columns
}
