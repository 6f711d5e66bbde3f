// Package sentence says a typed query in words: as one sentence of all that it computes, and as a title.
// It reads the query and not the question, so it tells what was really done.
package sentence

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/store/catalog"
)

// A Writer says queries over one model in one language.
type Writer struct {
	templates
	model     *meaning.Model
	now       time.Time
	isEnglish bool
}

// NewWriter returns a Writer. now is the time that a period such as "last month" is counted from.
func NewWriter(model *meaning.Model, locale keyword.Locale, now time.Time) Writer {
	return Writer{templates: templatesOf(locale), model: model, now: now, isEnglish: locale.Dictionary[:2] == "en"}
}

// A saying is the work on one query.
type saying struct {
	Writer
	catalog.Query
	// isBrief leaves out what a title can do without: "total", and the days of a period.
	isBrief bool
	// isAlone marks a measure that is said without those beside it.
	isAlone bool
}

// ReadAs says all that a query computes.
func (w Writer) ReadAs(q catalog.Query) string {
	s := saying{Writer: w, Query: q}
	said := s.narrowed(s.subject(q.ShownMeasures()))
	if q.Top != nil {
		key := map[bool]string{true: "bottom", false: "top"}[q.Top.Bottom]
		if q.Top.Skip > 0 {
			key += "_place"
		}
		s.isAlone = true

		said = s.perGroup(s.say(key, said, strconv.Itoa(q.Top.N), s.output(s.rankedBy())))
	}
	for _, order := range q.Order {
		said = s.say(map[bool]string{true: "desc", false: "asc"}[order.Direction == "desc"], said,
			s.output(order.Field))
	}
	return capitalized(s.say("sentence", said))
}

// Title names a query's result or, given some, only those of its measures.
func (w Writer) Title(q catalog.Query, measures ...catalog.Measure) string {
	isWhole := len(measures) == 0
	s := saying{Writer: w, Query: q, isBrief: true, isAlone: !isWhole || q.Top != nil}

	if isWhole {
		measures = q.ShownMeasures()
	}
	if q.Top != nil && q.Top.Skip > 0 {
		return strings.TrimRight(w.ReadAs(q), ".。")
	}
	if q.Top == nil || !isWhole && measures[0].Name != s.rankedBy() {
		return capitalized(s.narrowed(s.subject(measures)))
	}
	isAside := func(d catalog.Dimension) bool {
		return d.Name != "" && (slices.Contains(q.Top.Per, d.Name) || d.Name == s.rankedBy())
	}
	columns := slices.DeleteFunc(q.ShownDimensions(), isAside)
	ranked := s.dimensions(columns, q.Top.N > 1)
	if len(columns) > maxTitleColumns {
		ranked = s.inflected(s.rowsOf(q.Table), q.Top.N > 1)
	}

	keys := map[bool][2]string{false: {"first_title", "top_title"}, true: {"last_title", "bottom_title"}}[q.Top.Bottom]
	said := s.say(keys[min(q.Top.N, 2)-1], strconv.Itoa(q.Top.N), ranked, s.output(s.rankedBy()))
	return capitalized(s.narrowed(s.perGroup(said)))
}

// Greatest says which group of a measure has the greatest figure.
func (w Writer) Greatest(title string, group engine.Row, figure string) string {
	cells := engine.Map(group, func(cell any) string { return fmt.Sprint(cmp.Or[any](cell, w.say("no_value"))) })
	return w.say("greatest", title, strings.Join(cells, " / "), figure)
}

// Alternatives names rival queries by what sets them apart, and asks which is meant.
func (w Writer) Alternatives(rivals []catalog.Query) (labels []string, question string) {
	labels = engine.Map(rivals, func(q catalog.Query) string { return w.Title(q) })
	if len(slices.Compact(slices.Sorted(slices.Values(labels)))) < len(labels) {
		labels = engine.Map(rivals, w.ReadAs)
	}
	quoted := engine.Map(labels, func(label string) string { return "“" + label + "”" })
	return labels, w.say("ask", w.list("alternative", quoted))
}

func (s saying) rankedBy() string {
	if shown := s.ShownMeasures(); s.Top.By == "" && len(shown) > 0 {
		return shown[0].Name
	}
	return s.Top.By
}

func (s saying) perGroup(said string) string {
	per := slices.DeleteFunc(s.ShownDimensions(), func(d catalog.Dimension) bool {
		return !slices.Contains(s.Top.Per, d.Name)
	})
	if len(per) == 0 {
		return said
	}
	return s.say("within", said, s.dimensions(per, false))
}

// subject says the figures with their groups, or the columns that are listed.
func (s saying) subject(measures []catalog.Measure) string {
	groups := s.ShownDimensions()
	figures := s.list("and", engine.Map(measures, s.measure))
	switch {
	case len(groups) == 0:
		return figures
	case len(measures) > 0:
		return s.say("by", figures, s.dimensions(groups, false))
	case s.isBrief && len(groups) > maxTitleColumns:
		return s.rowsOf(s.Table)
	case s.isBrief:
		return s.dimensions(groups, true)
	case s.List || slices.ContainsFunc(s.Dimensions, s.isRowKey):
		columns := engine.Map(groups, func(d catalog.Dimension) string { return s.field(d.Table, d.Field, d.Via) })
		return s.say("list", s.list("and", columns), s.things(s.Table, false))
	}
	return s.say("values", s.dimensions(groups, false))
}

// isRowKey reports a hidden dimension that gives each row of the query's table a row of the answer.
func (s saying) isRowKey(d catalog.Dimension) bool {
	column := s.columnOf(d.Table, d.Field)
	return d.Hidden && column != nil && column.Table.Name == s.Table && slices.Contains(column.Table.Key, column)
}

// maxTitleColumns is the most columns that a title lists. Past it, the rows are named.
const maxTitleColumns = 4

// narrowed adds the query's conditions.
func (s saying) narrowed(said string) string {
	tests := s.tests(s.Filters, s.Has)
	for _, test := range s.Having {
		// Leaving out the rows that belong to nothing goes without saying.
		if test.Op != catalog.OpNotNull {
			tests = append(tests, s.test(s.output(test.Field), test, false))
		}
	}
	if len(tests) == 0 {
		return said
	}
	return s.say("where", said, s.list("all", tests))
}

// output says a dimension or a measure by its name in the query.
func (s saying) output(name string) string {
	for _, m := range s.Measures {
		if m.Name == name {
			return s.measure(m)
		}
	}
	for _, d := range s.Dimensions {
		if d.Name == name {
			return s.field(d.Table, d.Field, d.Via)
		}
	}
	return name
}
