package analysis

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/jinzhu/inflection"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/store/catalog"
)

// starterNames holds what a table has for the places in a starting question.
type starterNames map[string]string

func (names starterNames) fill(form string) (_ string, isWhole bool) {
	var filled, blanked []string
	for place, name := range names {
		filled, blanked = append(filled, "{"+place+"}", name), append(blanked, "{"+place+"}", "")
	}
	unfilled := strings.NewReplacer(blanked...).Replace(form)
	return strings.NewReplacer(filled...).Replace(form), !strings.Contains(unfilled, "{")
}

func namesOf(v *keyword.Vocabulary, table *meaning.Table, categories []*meaning.Column) starterNames {
	rows := inWords(table.Label, table.Name)
	names := starterNames{"rows": rows, "pluralRows": inflection.Plural(rows)}
	// A table that stands alone may be named for anything, as "superstore" is.
	if len(v.Model.Tables) == 1 && names["pluralRows"] != rows {
		names["pluralRows"] = "rows"
	}
	names.addFigures(v.Model, table)
	names.addGroups(v, categories)
	return names
}

// addFigures takes a table's metrics before its columns.
func (names starterNames) addFigures(model *meaning.Model, table *meaning.Table) {
	var figures []string
	for _, metric := range model.Metrics() {
		if metric.Problem == nil && slices.Contains(metric.Tables(), table) {
			figures = append(figures, inWords(metric.Label, metric.ID))
		}
	}
	summed := slices.DeleteFunc(slices.Clone(table.Columns), func(c *meaning.Column) bool {
		return c.Role != catalog.RoleMeasure || c.Aggregate != "sum"
	})
	// Amounts are of more interest than the whole numbers beside them.
	isWhole := func(c *meaning.Column) int { return strings.Count(c.Type.String(), "INT") }
	slices.SortStableFunc(summed, func(a, b *meaning.Column) int { return isWhole(a) - isWhole(b) })
	if len(summed) > 0 {
		names["column"] = columnInWords(summed[0])
	}
	if figures = append(figures, engine.Map(summed, columnInWords)...); len(figures) > 0 {
		names["figure"], names["otherFigure"] = figures[0], figures[min(1, len(figures)-1)]
	}
}

// addGroups takes the first columns that have few values to group by. Things are ranked, or else one that has many.
func (names starterNames) addGroups(v *keyword.Vocabulary, categories []*meaning.Column) {
	few := slices.DeleteFunc(slices.Clone(categories), func(c *meaning.Column) bool {
		return v.Values[c].Len() > maxBars || namesThings(c)
	})
	if len(few) > 0 {
		names["group"], names["otherGroup"] = columnInWords(few[0]), columnInWords(few[min(1, len(few)-1)])
		names["value"] = v.Values[few[0]].All()[0]
	}
	many := slices.DeleteFunc(slices.Clone(categories), func(c *meaning.Column) bool {
		return v.Values[c].Len() <= maxSeries
	})
	if len(many) == 0 {
		return
	}
	ranked := many[max(slices.IndexFunc(many, namesThings), 0)]
	name := columnInWords(ranked)
	if ranked == ranked.Table.Title {
		name = inflection.Singular(inWords(ranked.Table.Label, ranked.Table.Name))
	}
	names["manyThing"], names["manyThings"] = name, inflection.Plural(name)
}

// contactDetail matches the name of a column that nobody would group by, however few values it has.
var contactDetail = regexp.MustCompile(`(?i)address|phone|fax|e-?mail|postal|zip|first.?name|地址|电话|传真|邮箱|邮编`)

// categoriesOf lists the columns to ask by: a table's own, and then its parents'.
func categoriesOf(v *keyword.Vocabulary, table *meaning.Table) (columns []*meaning.Column) {
	for _, owner := range append([]*meaning.Table{table}, v.Model.Parents(table)...) {
		for _, c := range owner.Columns {
			if c.Role == catalog.RoleDimension && v.Values[c].Len() > 1 && !contactDetail.MatchString(c.Name) {
				columns = append(columns, c)
			}
		}
	}
	return columns[:min(len(columns), maxChipColumns)]
}

func columnInWords(c *meaning.Column) string { return inWords(c.Label, c.Name) }

func inWords(label, name string) string { return strings.ReplaceAll(cmp.Or(label, name), "_", " ") }
