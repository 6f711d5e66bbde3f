package ingest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// maxComparedValues bounds the different values of a column that are read. One with more is not judged.
const maxComparedValues = 10_000

// A textTest compares a column with a text, in the expression at path.
type textTest struct {
	path, column, text string
	// excludes is set for <> and NOT, where a value that no row has is usually meant so.
	excludes bool
}

// Warnings finds where the metrics and named filters of a valid catalog ask for a text that their column lacks.
// A table is judged on all of its stored rows, or else on the start of its first file. With only, just that source is.
// A warning quotes no value but one that differs from the catalog's in case or spaces alone.
func (s *Service) Warnings(ctx context.Context, c *catalog.Catalog, only string) ([]catalog.Issue, error) {
	var warnings []catalog.Issue
	for i, declaration := range c.Pipelines.Sources {
		tests := textTestsOn(c, declaration)
		if len(tests) == 0 || only != "" && !strings.EqualFold(declaration.ID, only) {
			continue
		}
		found, err := s.judgeTests(ctx, declaration, i, tests)
		// Of rows that cannot be read nothing is claimed; a run tells why.
		_, isExplained := errors.AsType[*engine.Error](err)
		_, isInvalid := errors.AsType[*catalog.Error](err)
		if err != nil && !isExplained && !isInvalid {
			return nil, err
		}
		warnings = append(warnings, found...)
	}
	return warnings, ctx.Err()
}

func textTestsOn(c *catalog.Catalog, declaration catalog.Source) (tests []textTest) {
	add := func(sourceID, expression, path string, places ...any) {
		if expression == "" || !strings.EqualFold(sourceID, declaration.ID) {
			return
		}
		// A metric's filter may be the name of a named filter, which is no SQL.
		if parsed, err := sql.ParseExpr(expression); err == nil {
			tests = append(tests, textTestsIn(parsed, declaration.TableName(), fmt.Sprintf(path, places...), false)...)
		}
	}
	for i, processor := range c.Processors.Processors {
		for _, name := range slices.Sorted(maps.Keys(processor.States)) {
			add(processor.Source, processor.States[name].Filter, "processors.processors[%d].states.%s.filter", i, name)
		}
	}
	for i, metric := range c.Metrics.Metrics {
		add(metric.Source, metric.Expression, "metrics.metrics[%d].expression", i)
		add(metric.Source, metric.Filter, "metrics.metrics[%d].filter", i)
	}
	for i, ontology := range c.Ontologies.Ontologies {
		for j, filter := range ontology.Filters {
			add(filter.Source, filter.Expression, "ontologies.ontologies[%d].filters[%d].expression", i, j)
		}
	}
	return tests
}

// textTestsIn lists the =, <> and IN of an expression that hold a bare column of the table against texts.
func textTestsIn(expr sql.Expr, table, path string, isNegated bool) (tests []textTest) {
	sql.Rewrite(expr, func(part sql.Expr) sql.Expr {
		test, isOperation := part.(*sql.Operation)
		if isOperation && test.Op == "NOT" {
			tests = append(tests, textTestsIn(test.Args[0], table, path, !isNegated)...)
			return part
		}
		if !isOperation || !slices.Contains([]string{"=", "<=>", "<>", "IN"}, test.Op) {
			return nil
		}
		subject, values := test.Args[0], test.Args[1:]
		if _, isReversed := subject.(*sql.Literal); isReversed && test.Op != "IN" {
			subject, values = test.Args[1], test.Args[:1]
		}
		column, isColumn := subject.(*sql.Name)
		if !isColumn || column.Table != "" && !strings.EqualFold(column.Table, table) {
			return nil
		}
		for _, value := range values {
			if text, isLiteral := value.(*sql.Literal); isLiteral && text.Kind == sql.StringLiteral {
				tests = append(tests, textTest{path, column.Column, text.Text, isNegated != (test.Op == "<>")})
			}
		}
		return nil
	})
	return tests
}

// knownRows are the rows that a source's tests are judged on.
type knownRows struct {
	*build
	// from is a FROM item for them. firstRows is their number if they are only the start of the source.
	from      string
	columns   []store.Column
	firstRows int64
}

// knownRowsOf returns nil for a source whose rows are elsewhere. Discard the others after use.
func (s *Service) knownRowsOf(ctx context.Context, declaration catalog.Source, index int) (*knownRows, error) {
	dir, err := s.DB.Directory()
	if err != nil {
		return nil, err
	}
	table, _ := dir.TableOf(declaration.ID)
	stored := table.Current
	if len(stored.Parts) > 0 && stored.Recipe == s.recipe(declaration) && s.isWhole(stored.Files()...) {
		b, err := s.newBuild(s.path(store.TempDir), engine.Silent)
		return &knownRows{build: b, from: sql.DuckRows(s.Root, stored), columns: stored.Columns}, err
	}
	if declaration.IsLive() || declaration.IsCopied() {
		return nil, nil
	}
	paths, err := source.Match(s.Root, declaration)
	if err != nil {
		return nil, err
	}
	start, err := s.sample(ctx, declaration, index, paths[0], MaxSampleRows)
	if err != nil {
		return nil, err
	}
	return &knownRows{start.build, sql.DuckParquet(start.path), start.columns, start.piece.rows}, nil
}

func (s *Service) judgeTests(
	ctx context.Context, declaration catalog.Source, index int, tests []textTest,
) (warnings []catalog.Issue, err error) {
	known, err := s.knownRowsOf(ctx, declaration, index)
	if err != nil || known == nil {
		return nil, err
	}
	defer known.discard()
	for _, column := range known.columns {
		isOnOther := func(test textTest) bool { return !strings.EqualFold(test.column, column.Name) }
		own := slices.DeleteFunc(slices.Clone(tests), isOnOther)
		if len(own) == 0 || column.Type != "VARCHAR" {
			continue
		}
		const query = "SELECT DISTINCT %[1]s FROM %[2]s WHERE %[1]s IS NOT NULL LIMIT %[3]d"
		rows, err := known.rows(ctx, fmt.Sprintf(query, column.Stored, known.from, maxComparedValues+1))
		if err != nil {
			return nil, err
		}
		if len(rows) == 0 || len(rows) > maxComparedValues {
			continue
		}
		values := engine.Map(rows, func(row []any) string { return fmt.Sprint(row[0]) })
		slices.Sort(values)
		for _, test := range own {
			if warning, isDue := test.judge(values, known.firstRows); isDue {
				warnings = append(warnings, warning)
			}
		}
	}
	return warnings, nil
}

func (t textTest) judge(values []string, firstRows int64) (warning catalog.Issue, isDue bool) {
	wanted := sql.QuoteString(t.text)
	alike := slices.IndexFunc(values, func(value string) bool {
		return strings.EqualFold(strings.TrimSpace(value), strings.TrimSpace(t.text))
	})
	switch {
	case slices.Contains(values, t.text):
		return warning, false
	case alike >= 0:
		held := sql.QuoteString(values[alike])
		return catalog.NewIssue(t.path, "ingest/value_spelled_otherwise", t.column, wanted, held), true
	case firstRows > 0:
		return catalog.NewIssue(t.path, "ingest/value_not_in_first_rows", t.column, wanted, firstRows), !t.excludes
	}
	return catalog.NewIssue(t.path, "ingest/value_in_no_row", t.column, wanted), !t.excludes
}
