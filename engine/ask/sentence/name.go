package sentence

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/jinzhu/inflection"

	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/store/catalog"
)

var innerCapital = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)

// spaced writes a name as words: order_date and OrderDate get a space.
func spaced(name string) string {
	return innerCapital.ReplaceAllString(strings.ReplaceAll(name, "_", " "), "$1 $2")
}

// inflected puts an English name in the singular or the plural.
func (s saying) inflected(name string, isPlural bool) string {
	if !s.isEnglish || name == "" || name[len(name)-1] < 'a' || name[len(name)-1] > 'z' {
		return name
	}
	if isPlural {
		return inflection.Plural(name)
	}
	return inflection.Singular(name)
}

// things names the rows of a table.
func (s saying) things(tableName string, isPlural bool) string {
	if table := s.model.Table(tableName); table != nil {
		tableName = cmp.Or(table.Label, table.Name)
	}
	return s.inflected(spaced(tableName), isPlural)
}

func (s saying) columnOf(table, field string) *meaning.Column {
	if field == catalog.OwnTime {
		return nil
	}
	if found := s.model.Table(cmp.Or(table, s.Table)); found != nil && found.Column(field) != nil {
		return found.Column(field)
	}
	return s.model.Column(field)
}

// field names a column, with its table where that is not the query's and the name does not tell.
func (s saying) field(table, field, via string) string {
	column := s.columnOf(table, field)
	switch {
	case field == catalog.OwnTime:
		return s.ownTimes()
	case column == nil:
		return spaced(field)
	}
	said, owner := spaced(cmp.Or(column.Label, column.Name)), s.things(column.Table.Name, false)
	isTold := column.Label != "" || strings.Contains(strings.ToLower(said), strings.ToLower(owner))
	if !strings.EqualFold(column.Table.Name, s.Table) && !isTold && !s.isOnlyOne(column) {
		said = s.say("of_table", owner, said)
	}
	if via != "" {
		said = s.say("through", said, spaced(via))
	}
	return said
}

// isOnlyOne reports a column whose name no other table has, and which says more than "name".
func (s saying) isOnlyOne(column *meaning.Column) bool {
	return column != column.Table.Title && !slices.ContainsFunc(s.model.Tables, func(t *meaning.Table) bool {
		return t != column.Table && t.Column(column.Name) != nil
	})
}

// ownTimes names the default dates of the query's measures.
func (s saying) ownTimes() string {
	var names []string
	for _, m := range s.Measures {
		var dates []*meaning.Column
		if metric, err := s.model.Metric(m.Metric); err == nil {
			for _, a := range metric.Aggregates {
				dates = append(dates, a.Time)
			}
		} else if table := s.model.Table(cmp.Or(m.Table, s.Table)); table != nil && m.Aggregate != "" && m.Of == "" {
			dates = append(dates, table.Time)
		}
		for _, date := range dates {
			if date != nil && !slices.Contains(names, s.field(date.Table.Name, date.Name, "")) {
				names = append(names, s.field(date.Table.Name, date.Name, ""))
			}
		}
	}
	return cmp.Or(s.list("or", names), s.say("own_time"))
}

// thingOf names what a column stands for: its table's rows if it is their key or title, or an entity, or else itself.
func (s saying) thingOf(table, field, via string, isPlural bool) string {
	column := s.columnOf(table, field)
	switch {
	case column == nil || via != "":
		return s.field(table, field, via)
	case column.Entity != "":
		return s.inflected(spaced(column.Entity), isPlural)
	case column == column.Table.Title, slices.Equal(column.Table.Key, []*meaning.Column{column}):
		return s.things(column.Table.Name, isPlural)
	}
	for _, key := range column.Table.Columns {
		if key.Entity != "" && key.Title == column.Name {
			return s.inflected(spaced(key.Entity), isPlural)
		}
	}
	if isPlural && !column.Type.IsNumeric() {
		return s.inflected(s.field(table, field, via), true)
	}
	return s.field(table, field, via)
}

func (s saying) dimensions(all []catalog.Dimension, isPlural bool) string {
	var said []string
	for i, d := range all {
		column := s.columnOf(d.Table, d.Field)
		isGivenName := column != nil && i+1 < len(all) &&
			s.columnOf(all[i+1].Table, all[i+1].Field) == column.Table.Title &&
			strings.HasSuffix(strings.ToLower(d.Field), "name") && column.Table.Title != nil
		switch {
		case isGivenName:

		case d.Grain == "":
			said = append(said, s.thingOf(d.Table, d.Field, d.Via, isPlural && len(all) == 1))
		case s.isBrief:
			said = append(said, s.inflected(s.say(d.Grain), isPlural))
		default:
			said = append(said, s.say("grain", s.say(d.Grain), s.field(d.Table, d.Field, d.Via)))
		}
	}
	return s.list("and", slices.Compact(said))
}
