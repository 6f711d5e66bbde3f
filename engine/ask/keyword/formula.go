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
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// The limits on a session's formulas.
const (
	MaxFormulas     = 50
	MaxFormulaBytes = 4096
)

// A Formula is a named SQL expression, of one row (amount - cost) or of aggregates (SUM(amount) / COUNT(*)).
type Formula struct {
	Name       string `json:"name"`
	Expression string `json:"expression"`
}

var aggregateCalls = map[string]string{"SUM": "sum", "AVG": "avg", "MIN": "min", "MAX": "max", "COUNT": "count", "MEDIAN": "median", "STDDEV": "stddev", "VARIANCE": "variance"}

func badFormula(id phrase.ID, args ...any) error {
	return message.Error(engine.CodeInvalidArgument, id, args...)
}

// part adds a hidden measure to a formula, and returns the SQL that refers to it.
func (f *field) part(measure catalog.Measure) string {
	hash, _ := engine.CanonicalSHA256(measure) // a measure always marshals
	measure.Name, measure.Hidden = " "+hash[:12], true
	f.parts = append(f.parts, measure)
	return sql.QuoteName(measure.Name)
}

// addMeasure names an extra measure, unless it reads a table that the model lacks.
func (m *Vocabulary) addMeasure(parts []catalog.Measure) (err error) {
	f, written := &field{}, map[string]string{}
	for _, part := range parts {
		switch {
		case part.Formula != "":
			f.formula, err = typed.Bind(part.Formula, func(name string) (string, error) { return written[lower(name)], nil })
		case slices.ContainsFunc(m.Tables, func(t access.Table) bool { return t.Name == part.Table }):
			f.table, f.formula = cmp.Or(f.table, part.Table), f.part(part)
		default:
			return nil
		}
		if err != nil {
			return err
		}
		f.name, written[lower(part.Name)] = part.Name, f.formula
	}
	m.name(f)
	return nil
}

func (m *Vocabulary) name(f *field) {
	m.fields = append(m.fields, f)
	m.names.add(f.name, sense{kind: kindField, field: f})
	m.names.sort()
}

func (m *Vocabulary) CheckFormulaName(name string) error {
	folded := strings.TrimSpace(Fold(name))
	switch {
	case folded == "" || name != strings.TrimSpace(name) || utf8.RuneCountInString(name) > 64:
		return message.Error(engine.CodeInvalidArgument, "keyword/formula_name_characters")
	case len(m.names.exactly(folded))+len(m.Locale.dictionary().words.exactly(folded)) > 0:
		return message.Error(engine.CodeInvalidArgument, "keyword/already_column_table", name)
	}
	return nil
}

func (m *Vocabulary) Define(formula Formula) error {
	if err := m.CheckFormulaName(formula.Name); err != nil {
		return err
	}
	f, err := m.formulaOf(formula.Expression)
	if err != nil {
		return err
	}
	f.name = formula.Name
	b := &builder{Vocabulary: m}
	b.measure(f, "")
	tree, err := typed.Compile(m.View, m.Links, b.Query)
	if err == nil {
		_, err = sql.Resolve(tree, m.View, m.now)
	}
	m.name(f)
	return err
}

func (m *Vocabulary) fieldNamed(name *sql.Name) (*field, error) {
	found := slices.DeleteFunc(slices.Clone(m.fields), func(f *field) bool {
		return !strings.EqualFold(f.name, name.Column) || name.Table != "" && !strings.EqualFold(f.table, name.Table)
	})
	switch len(found) {
	case 0:
		return nil, badFormula("keyword/no_column", name.Column, message.Suggest(name.Column, engine.Map(m.fields, func(f *field) string { return f.name })))
	case 1:
		return found[0], nil
	}
	return nil, message.Error(engine.CodeInvalidArgument, "keyword/several_tables", name.Column, strings.Join(engine.Map(found, (*field).path), ", "))
}

// formulaOf splits an expression into the aggregates that it holds and the formula over them.
func (m *Vocabulary) formulaOf(text string) (*field, error) {
	if len(text) > MaxFormulaBytes {
		return nil, badFormula("keyword/formula_most_bytes", MaxFormulaBytes)
	}
	expr, err := sql.ParseExpr(text)
	if err != nil {
		return nil, err
	}
	f := &field{name: strings.TrimSpace(text)}
	text, rowsOf, err := m.rewrite(expr, f)
	switch {
	case err != nil:
		return nil, err
	case len(text) > 4*MaxFormulaBytes || len(f.parts) > typed.MaxMeasures:
		return nil, badFormula("keyword/formula_too_long")
	case (f.parts == nil) == (rowsOf == ""):
		return nil, badFormula("keyword/formula_reads_either")
	case f.parts == nil:
		f.table, f.expression = rowsOf, text
	default:
		f.table, f.formula = f.parts[0].Table, text
	}
	return f, nil
}

// rewrite moves aggregates to f's parts, and returns the rest with the table whose columns it reads.
func (m *Vocabulary) rewrite(expr sql.Expr, f *field) (text, table string, err error) {
	expr = sql.Rewrite(expr, func(part sql.Expr) sql.Expr {
		var replacement string
		if call, isCall := part.(*sql.Call); err == nil && isCall && sql.IsAggregate(call.Name) {
			replacement, err = m.aggregateOf(call, f)
		} else if name, isName := part.(*sql.Name); err == nil && isName {
			var named *field
			if named, err = m.fieldNamed(name); err != nil {
				return nil
			}
			if named.formula == "" {
				if table = cmp.Or(table, named.table); table != named.table {
					err = badFormula("keyword/formula_mixes_rows", table, named.table)
				}
			}
			f.parts, replacement = append(f.parts, named.parts...), "("+cmp.Or(named.formula, named.expression, sql.QuoteName(named.name))+")"
		}
		if replacement == "" || err != nil {
			return nil
		}
		part, err = sql.ParseExpr(replacement)
		return part
	})
	if err != nil {
		return "", "", err
	}
	return sql.FormatExpr(expr), table, nil
}

func (m *Vocabulary) aggregateOf(call *sql.Call, f *field) (string, error) {
	measure := catalog.Measure{Aggregate: aggregateCalls[strings.ToUpper(call.Name)]}
	if measure.Aggregate == "" || call.Over != nil || len(call.Args) > 1 || call.Distinct && measure.Aggregate != "count" {
		return "", badFormula("keyword/formula_aggregates_sum")
	}
	if call.Distinct {
		measure.Aggregate = "distinct"
	}
	if len(call.Args) == 1 {
		var inner field
		var err error
		if measure.Expression, measure.Table, err = m.rewrite(call.Args[0], &inner); err != nil || inner.parts != nil {
			return "", cmp.Or(err, badFormula("keyword/aggregate_cannot_hold"))
		}
	}
	if measure.Table == "" && len(m.Tables) > 1 {
		return "", message.Error(engine.CodeInvalidArgument, "keyword/does_not_say", call.Name)
	}
	measure.Table = cmp.Or(measure.Table, m.Tables[0].Name)
	return f.part(measure), nil
}
