// Package typed compiles the typed query, which every question that is not SQL is turned into, to a SQL tree.
package typed

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

// The limits on a typed query.
const (
	MaxDimensions = 16
	MaxMeasures   = 200
	MaxFilters    = 100
)

// A Shape turns a query's aggregates, wherever they come from, into its result:
// formulas, comparisons, having, top and order.
type Shape struct {
	catalog.Query
	// Branches aggregates the rows, moved later by a shift if one is given.
	Branches func(*catalog.Shift) ([]Branch, error)
	// TypeOf gives the type of a dimension.
	TypeOf func(dimension int) sql.Type

	ctes, joins []string
	// variants names the CTE of each comparison.
	variants map[string]string
}

// WithNames gives every output a name, and refuses a query whose parts do not fit together.
func WithNames(q catalog.Query) (catalog.Query, error) {
	shows := len(q.Dimensions) > 0 || slices.ContainsFunc(q.Measures, func(m catalog.Measure) bool { return !m.Hidden })
	tooLarge := len(q.Dimensions) > MaxDimensions || len(q.Measures) > MaxMeasures ||
		len(q.Filters)+len(q.Having) > MaxFilters
	if !shows || tooLarge {
		return q, invalid("typed/size", MaxDimensions, MaxMeasures, MaxFilters)
	}
	q.Dimensions, q.Measures = slices.Clone(q.Dimensions), slices.Clone(q.Measures)
	taken := map[string]bool{}
	var err error
	name := func(given *string, usual string) {
		if taken[strings.ToLower(*given)] {
			err = invalid("typed/repeated_output_name", *given)
		}
		*given = engine.UniqueName(cmp.Or(*given, usual), taken)
	}
	for i, d := range q.Dimensions {
		name(&q.Dimensions[i].Name, d.Field)
		if d.Grain != "" && !slices.Contains(catalog.Grains, d.Grain) {
			return q, unknownGrain(d.Grain)
		}
	}
	for i, m := range q.Measures {
		kinds := slices.DeleteFunc([]string{m.Aggregate, m.Formula, m.Show}, func(s string) bool { return s == "" })
		if len(kinds) != 1 {
			return q, invalid("typed/measure_kind", i+1)
		}
		name(&q.Measures[i].Name, cmp.Or(m.Formula, strings.TrimSuffix(m.Aggregate+m.Show+"_"+m.Field+m.Of, "_")))
	}
	return q, err
}

func unknownGrain(grain string) error {
	return invalid("typed/unknown_grain", grain, message.Commas(catalog.Grains))
}

func (s *Shape) everyDimension() []int {
	all := make([]int, len(s.Dimensions))
	for i := range all {
		all[i] = i
	}
	return all
}

func (s *Shape) dimensionNamed(name string) (int, error) {
	names := engine.Map(s.Dimensions, func(d catalog.Dimension) string { return d.Name })
	if i := engine.IndexFold(names, name); i >= 0 {
		return i, nil
	}
	return 0, invalid("typed/no_dimension", name, message.Suggest(name, names))
}

// value is the SQL of a measure before the nth that is an aggregate or a formula, in one of the CTEs.
func (s *Shape) value(name string, before int, cte string) (string, error) {
	names := engine.Map(s.Measures[:before], func(m catalog.Measure) string { return m.Name })
	i := engine.IndexFold(names, name)
	switch {
	case i < 0 || s.Measures[i].Show != "":
		return "", invalid("typed/no_earlier_measure", name, message.Suggest(name, names))
	case s.Measures[i].Formula != "":
		return Bind(s.Measures[i].Formula, func(inner string) (string, error) { return s.value(inner, i, cte) })
	}
	return cte + "." + measureName(i), nil
}

// variant adds a CTE of the aggregates, once, and returns its name. on pairs its rows with the current ones.
func (s *Shape) variant(
	dimensions []int, shift *catalog.Shift, earlier func(dimension int, value string) string,
) (string, error) {
	key := fmt.Sprint(dimensions, shift)
	if name, exists := s.variants[key]; exists {
		return name, nil
	}
	branches, err := s.Branches(shift)
	if err != nil {
		return "", err
	}
	// No table's name starts with a space, so a CTE cannot hide one.
	name := sql.QuoteName(fmt.Sprint(" v", len(s.ctes)))
	s.variants[key], s.ctes = name, append(s.ctes, name+" AS ("+Combine(branches, dimensions)+")")
	on := engine.Map(dimensions, func(i int) string {
		return name + "." + dimensionName(i) + " <=> " + earlier(i, current+"."+dimensionName(i))
	})
	if len(on) == 0 {
		s.joins = append(s.joins, " CROSS JOIN "+name)
	} else {
		s.joins = append(s.joins, " LEFT JOIN "+name+clause("ON", on, " AND "))
	}
	return name, nil
}

const current = `" v0"`

func same(_ int, value string) string { return value }

func (s *Shape) measure(i int) (string, error) {
	m := s.Measures[i]
	if m.Show == "" {
		return s.value(m.Name, i+1, current)
	}
	template, known := map[string]string{
		"share": "%s / %s", "previous": "%[2]s", "change": "%s - %s", "growth": "(%s - %s) / ABS(%[2]s)",
	}[m.Show]
	if !known {
		return "", invalid("typed/unknown_comparison", m.Show)
	}
	now, err := s.value(m.Of, i, current)
	if err != nil {
		return "", err
	}
	compared := s.earlier
	if m.Show == "share" {
		compared = s.total
	}
	cte, err := compared(m)
	if err != nil {
		return "", err
	}
	other, err := s.value(m.Of, i, cte)
	return fmt.Sprintf(template, now, other), err
}

func (s *Shape) total(m catalog.Measure) (cte string, err error) {
	within := make([]int, len(m.Within))
	for i, name := range m.Within {
		within[i], err = s.dimensionNamed(name)
		if err != nil {
			return "", err
		}
	}
	return s.variant(slices.Compact(slices.Sorted(slices.Values(within))), nil, same)
}

var grainMonths = map[string]int{"month": 1, "quarter": 3, "year": 12}

// Interval writes a shift as SQL.
func Interval(shift catalog.Shift) string {
	if months := grainMonths[shift.Grain]; months > 0 {
		return fmt.Sprintf("INTERVAL %d MONTH", months*shift.Count)
	}
	return fmt.Sprintf("INTERVAL %d %s", shift.Count, shift.Grain)
}

// MovesWhole reports whether a shift takes each period of a grain onto another.
func MovesWhole(shift catalog.Shift, grain string) bool {
	hours := map[string]int{"hour": 1, "day": 24, "week": 168}
	if months := grainMonths[shift.Grain] * shift.Count; months > 0 {
		return grain == "hour" || grain == "day" || grain != "week" && months%grainMonths[grain] == 0
	}
	return hours[grain] > 0 && hours[shift.Grain]*shift.Count%hours[grain] == 0
}

// earlier joins each group to the same one at an earlier time. The filters on time move with it.
func (s *Shape) earlier(m catalog.Measure) (string, error) {
	shift := *cmp.Or(m.Since, &catalog.Shift{})
	isTime := func(d catalog.Dimension) bool {
		return strings.EqualFold(d.Field, shift.Field) &&
			strings.EqualFold(cmp.Or(d.Table, s.Table), cmp.Or(shift.Table, s.Table))
	}
	at := slices.IndexFunc(s.Dimensions, func(d catalog.Dimension) bool {
		return d.Grain != "" && (shift.Field == "" || isTime(d))
	})
	if at >= 0 {
		d := s.Dimensions[at]
		shift.Table, shift.Field, shift.Grain = d.Table, d.Field, cmp.Or(shift.Grain, d.Grain)
		shift.Count = cmp.Or(shift.Count, 1)
		if d.Grain == "week" && shift.Grain == "year" {
			shift.Count, shift.Grain = 52*shift.Count, "week"
		}
	}
	shift.Count = cmp.Or(shift.Count, 1)
	filtered := slices.ContainsFunc(s.Filters, func(f catalog.Filter) bool {
		return isTime(catalog.Dimension{Table: f.Table, Field: f.Field})
	})
	uneven := slices.ContainsFunc(s.Dimensions, func(d catalog.Dimension) bool {
		return isTime(d) && d.Grain != "" && !MovesWhole(shift, d.Grain)
	})
	valid := slices.Contains(catalog.Grains, shift.Grain) && shift.Count >= 1 && shift.Count <= 100_000
	if !valid || at < 0 && !filtered || uneven {
		return "", invalid("typed/no_earlier_time", m.Name)
	}
	return s.variant(s.everyDimension(), &shift, func(i int, value string) string {
		if isTime(s.Dimensions[i]) {
			return "DATE_SUB(" + value + ", " + Interval(shift) + ")"
		}
		return value
	})
}

// output finds a dimension or measure by name, and returns its column and type.
func (s *Shape) output(name string) (column string, typ sql.Type, err error) {
	if i, err := s.dimensionNamed(name); err == nil {
		return dimensionName(i), s.TypeOf(i), nil
	}
	names := engine.Map(s.Measures, func(m catalog.Measure) string { return m.Name })
	if i := engine.IndexFold(names, name); i >= 0 {
		return measureName(i), sql.Type{Kind: sql.Decimal}, nil
	}
	names = nil
	for _, m := range s.Measures {
		if !m.Hidden {
			names = append(names, m.Name)
		}
	}
	names = append(names, engine.Map(s.Dimensions, func(d catalog.Dimension) string { return d.Name })...)
	return "", typ, invalid("typed/no_output", name, message.Suggest(name, names))
}

// Tree writes the whole query. Its outputs must have their names from WithNames.
func (s *Shape) Tree() (*sql.Query, error) {
	s.variants = map[string]string{}
	if _, err := s.variant(s.everyDimension(), nil, same); err != nil {
		return nil, err
	}
	s.joins = nil
	var values, outputs, having []string
	for i, d := range s.Dimensions {
		values = append(values, current+"."+dimensionName(i))
		outputs = append(outputs, "r."+dimensionName(i)+" AS "+sql.QuoteName(d.Name))
	}
	for i, m := range s.Measures {
		value, err := s.measure(i)
		if err != nil {
			return nil, err
		}
		values = append(values, value+" AS "+measureName(i))
		if !m.Hidden {
			outputs = append(outputs, "r."+measureName(i)+" AS "+sql.QuoteName(m.Name))
		}
	}
	for _, filter := range s.Having {
		column, typ, err := s.output(filter.Field)
		if err == nil {
			column, err = Condition("r."+column, typ, filter)
		}
		if err != nil {
			return nil, err
		}
		having = append(having, column)
	}
	ending, err := s.ending()
	if err != nil {
		return nil, err
	}
	computed := "SELECT " + list(values) + " FROM " + current + strings.Join(s.joins, "")
	return sql.ParseCanonical("WITH " + list(s.ctes) + " SELECT " + list(outputs) + " FROM (" + computed + ") AS r" +
		clause("WHERE", having, " AND ") + ending)
}

// ending writes the top N and the order. The dimensions come last in both, so that an answer is always the same.
func (s *Shape) ending() (string, error) {
	var order, ranking, per []string
	for _, by := range s.Order {
		column, _, err := s.output(by.Field)
		direction := strings.ToUpper(cmp.Or(by.Direction, "asc"))
		if err != nil || direction != "ASC" && direction != "DESC" {
			return "", cmp.Or(err, invalid("typed/unknown_direction", by.Direction))
		}
		order = append(order, "r."+column+" "+direction)
	}
	ties := engine.Map(s.everyDimension(), func(i int) string { return "r." + dimensionName(i) })
	if s.Top == nil {
		return clause("ORDER BY", slices.Concat(order, ties), ", "), nil
	}
	by := s.Top.By
	if i := slices.IndexFunc(s.Measures, func(m catalog.Measure) bool { return !m.Hidden }); i >= 0 {
		by = cmp.Or(by, s.Measures[i].Name)
	}
	column, _, err := s.output(by)
	if err != nil || s.Top.N < 1 {
		return "", cmp.Or(err, invalid("typed/empty_top", s.Top.N))
	}
	ranking = []string{"r." + column + map[bool]string{false: " DESC", true: " ASC NULLS LAST"}[s.Top.Bottom]}
	for _, name := range s.Top.Per {
		i, err := s.dimensionNamed(name)
		if err != nil {
			return "", err
		}
		per = append(per, ties[i])
	}
	return fmt.Sprintf(" QUALIFY ROW_NUMBER() OVER (%s ORDER BY %s) <= %d ORDER BY %s",
		clause("PARTITION BY", per, ", "), list(ranking, ties), s.Top.N, list(order, per, ranking, ties)), nil
}
