package keyword

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// The limits on a session's formulas.
const (
	MaxFormulas     = 50
	MaxFormulaBytes = 4096
	// maxExpandedBytes bounds a formula once those that it uses are written out.
	maxExpandedBytes = 4 * MaxFormulaBytes
	maxNameChars     = 64
)

// A Formula is a named SQL expression, of one row (amount - cost) or of aggregates (SUM(amount) / COUNT(*)).
type Formula struct {
	Name       string `json:"name"`
	Expression string `json:"expression"`
}

var aggregateCalls = map[string]keywordID{
	"SUM": kwSum, "AVG": kwAverage, "MIN": kwMin, "MAX": kwMax, "COUNT": kwCount,
	"MEDIAN": kwMedian, "STDDEV": kwDeviation, "VARIANCE": kwVariance,
}

// addPart adds a hidden measure to a formula, and returns the SQL that refers to it.
// It is named by what it computes, so that two formulas share it.
func (f *field) addPart(measure catalog.Measure) string {
	hash, _ := engine.CanonicalSHA256(measure) // a measure always marshals
	measure.Name = internalName(hash[:12])
	measure.Hidden = true
	f.parts = append(f.parts, measure)
	return sql.QuoteName(measure.Name)
}

// addFormula names a session's formula. Within the session it hides a metric of that name.
func (v *Vocabulary) addFormula(f *field) {
	v.names = slices.DeleteFunc(v.names, func(e entry) bool { return e.isMetric() && e.folded == Fold(f.name) })
	v.fields = slices.DeleteFunc(v.fields, func(o *field) bool {
		return o.metric != nil && Fold(o.name) == Fold(f.name)
	})
	v.fields = append(v.fields, f)
	v.names.add(f.name, sense{kind: kindField, field: f})
	v.names.sort()
}

func badFormula(id phrase.ID, args ...any) error {
	return message.Error(engine.CodeInvalidArgument, id, args...)
}

// CheckFormulaName refuses a name that is malformed, or that already means something in a search.
func (v *Vocabulary) CheckFormulaName(name string) error {
	folded := strings.TrimSpace(Fold(name))
	// The catalog may declare a metric after a program has chosen the same name for a formula.
	isTaken := func(e entry) bool { return !e.isMetric() || e.field.metric.Publication != nil }
	switch {
	case folded == "" || name != strings.TrimSpace(name) || utf8.RuneCountInString(name) > maxNameChars:
		return badFormula("keyword/formula_name")
	case v.names.exactly(folded).has(isTaken) || len(v.Locale.dictionary().words.exactly(folded)) > 0:
		return badFormula("keyword/formula_name_taken", name)
	}
	return nil
}

// Define checks a formula, and lets searches and later formulas name it.
func (v *Vocabulary) Define(formula Formula) error {
	if err := v.CheckFormulaName(formula.Name); err != nil {
		return err
	}
	f, err := v.formulaOf(formula.Expression)
	if err != nil {
		return err
	}
	f.name = formula.Name
	v.addFormula(f)
	// Its functions and types are checked by resolving a query that shows it.
	b := &builder{Vocabulary: v}
	b.measure(f, kwSum)
	plan, err := typed.Compile(v.Model, b.Query, v.now)
	if err != nil {
		return err
	}
	_, err = sql.Resolve(plan.Tree, plan.View, v.now)
	return err
}

// fieldNamed finds a name in a formula, where a column and a metric may share one.
func (v *Vocabulary) fieldNamed(name *sql.Name, prefersMetric bool) (*field, error) {
	var found []*field
	for _, f := range v.fields {
		inTable := name.Table == "" || strings.EqualFold(f.table, name.Table) && f.metric == nil
		if inTable && !f.isFilter && strings.EqualFold(f.name, name.Column) {
			found = append(found, f)
		}
	}
	isOther := func(f *field) bool { return (f.metric != nil) != prefersMetric }
	if preferred := slices.DeleteFunc(slices.Clone(found), isOther); len(preferred) > 0 {
		found = preferred
	}
	switch len(found) {
	case 0:
		known := engine.Map(v.fields, func(f *field) string { return f.name })
		return nil, badFormula("keyword/formula_no_column", name.Column, message.Suggest(name.Column, known))
	case 1:
		return found[0], nil
	}
	paths := engine.Map(found, (*field).path)
	return nil, badFormula("keyword/formula_ambiguous_column", name.Column, message.Commas(paths))
}

// formulaOf splits an expression into the aggregates that it holds and the formula over them.
func (v *Vocabulary) formulaOf(text string) (*field, error) {
	if len(text) > MaxFormulaBytes {
		return nil, badFormula("keyword/formula_too_many_bytes", MaxFormulaBytes)
	}
	expr, err := sql.ParseExpr(text)
	if err != nil {
		return nil, err
	}
	f := &field{name: strings.TrimSpace(text)}
	// With only metrics in it, a formula is one of those. Beside a column, a name that can be either is a column.
	expanded, table, err := v.expand(expr, f, true)
	if err == nil && table != "" {
		f.parts = nil
		expanded, table, err = v.expand(expr, f, false)
	}
	readsRows, readsAggregates := table != "", f.parts != nil
	switch {
	case err != nil:
		return nil, err
	case len(expanded) > maxExpandedBytes || len(f.parts) > typed.MaxMeasures:
		return nil, badFormula("keyword/formula_expands")
	case readsRows == readsAggregates:
		return nil, badFormula("keyword/formula_mixes_levels")
	case readsRows:
		f.table = table
		f.expression = expanded
	default:
		f.table = v.tableOf(f.parts[0])
		f.formula = expanded
	}
	return f, nil
}

// tableOf names the first table whose rows a measure aggregates.
func (v *Vocabulary) tableOf(m catalog.Measure) string {
	if metric, err := v.Model.Metric(m.Metric); err == nil {
		return metric.Tables()[0].Name
	}
	return m.Table
}

// expand writes out the formulas that an expression names, and moves its aggregates to f's parts.
// It returns what is left, and the table whose columns that reads, if any.
func (v *Vocabulary) expand(expr sql.Expr, f *field, prefersMetric bool) (text, table string, err error) {
	expandName := func(name *sql.Name) (sql.Expr, error) {
		named, err := v.fieldNamed(name, prefersMetric)
		if err != nil {
			return nil, err
		}
		if named.formula == "" {
			table = cmp.Or(table, named.table)
			if table != named.table {
				return nil, badFormula("keyword/formula_mixes_tables", table, named.table)
			}
		}
		f.parts = append(f.parts, named.parts...)
		return sql.ParseExpr("(" + cmp.Or(named.formula, named.expression, sql.QuoteName(named.name)) + ")")
	}
	expr, err = sql.TryRewrite(expr, func(part sql.Expr) (sql.Expr, error) {
		if name, isName := part.(*sql.Name); isName {
			return expandName(name)
		}
		call, isCall := part.(*sql.Call)
		if !isCall || !sql.IsAggregate(call.Name) {
			return nil, nil
		}
		measure, err := v.measureOf(call)
		if err != nil {
			return nil, err
		}
		return sql.ParseExpr(f.addPart(measure))
	})
	if err != nil {
		return "", "", err
	}
	return sql.FormatExpr(expr), table, nil
}

// measureOf turns a call of an aggregate into a measure of the typed query.
func (v *Vocabulary) measureOf(call *sql.Call) (measure catalog.Measure, err error) {
	aggregate, isKnown := aggregateCalls[strings.ToUpper(call.Name)]
	if !isKnown || call.Over != nil || len(call.Args) > 1 || call.Distinct && aggregate != kwCount {
		return measure, badFormula("keyword/formula_unknown_aggregate")
	}
	if call.Distinct {
		aggregate = kwDistinct
	}
	measure.Aggregate = string(aggregate)
	if len(call.Args) == 1 {
		var inner field
		measure.Expression, measure.Table, err = v.expand(call.Args[0], &inner, false)
		if err != nil {
			return measure, err
		}
		if inner.parts != nil {
			return measure, badFormula("keyword/formula_nested_aggregate")
		}
	}
	if measure.Table == "" && len(v.Tables) > 1 {
		return measure, badFormula("keyword/formula_without_table", call.Name)
	}
	measure.Table = cmp.Or(measure.Table, v.Tables[0].Name)
	return measure, nil
}
