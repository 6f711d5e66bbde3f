package ingest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// origin selects where a row came from, which every step carries along. No column's name starts with a space.
const origin = `" line", " file"`

// A pipeline is a source's transforms as SQL: one CTE for each.
type pipeline struct {
	// input has the columns that were read, and then the origin.
	input, columns []store.Column
	steps          []string
	checks         []check
}

// A check is a query for the first row where a cast would lose its value.
type check struct {
	sql, column string
	to          sql.Type
}

func transformPath(source, transform int) string {
	return fmt.Sprintf("pipelines.sources[%d].transforms[%d]", source, transform)
}

func checkTransformSyntax(source catalog.Source, index int) (issues []catalog.Issue) {
	for i, transform := range source.Transforms {
		var err error
		if transform.Expression != "" {
			_, err = typed.Bind(transform.Expression, func(string) (string, error) { return "0", nil })
		} else if transform.Type != "" {
			_, err = sql.ParseType(transform.Type)
		}
		if err != nil {
			issues = append(issues, message.IssueAt(transformPath(index, i), err))
		}
	}
	return issues
}

// planTransforms fails with a *catalog.Error. index is the source's place in the catalog.
func planTransforms(source catalog.Source, index int, read []store.Column) (pipeline, error) {
	p := pipeline{columns: read, input: slices.Concat(read, []store.Column{
		{Name: " line", Stored: storedName(len(read)), Type: "BIGINT"}, {Name: " file", Stored: storedName(len(read) + 1), Type: "INT"},
	})}
	for i, transform := range source.Transforms {
		if err := p.add(transform); err != nil {
			return pipeline{}, &catalog.Error{Issues: []catalog.Issue{message.IssueAt(transformPath(index, i), err)}}
		}
	}
	return p, nil
}

// selecting writes a query of the last step's rows.
func (p *pipeline) selecting(outputs, ending string) string {
	with := ""
	if len(p.steps) > 0 {
		with = "WITH " + strings.Join(p.steps, ", ") + " "
	}
	return with + "SELECT " + outputs + " FROM " + p.last() + ending
}

func (p *pipeline) last() string {
	if len(p.steps) == 0 {
		return metric.InputName
	}
	return "step" + strconv.Itoa(len(p.steps))
}

func (p *pipeline) names() []string {
	return engine.Map(p.columns, func(c store.Column) string { return c.Name })
}

func (p *pipeline) find(name string) (int, error) {
	if i := slices.IndexFunc(p.columns, func(c store.Column) bool { return strings.EqualFold(c.Name, name) }); i >= 0 {
		return i, nil
	}
	return 0, message.Error(sql.CodeUnknownColumn, "ingest/no_column_step", name, message.Suggest(name, p.names()))
}

func (p *pipeline) bind(expression string) (string, error) {
	return typed.Bind(expression, func(name string) (string, error) {
		_, err := p.find(name)
		return sql.QuoteName(name), err
	})
}

func (p *pipeline) add(t catalog.Transform) (err error) {
	var listed []int
	for _, name := range append(slices.Clone(t.Columns), t.Column) {
		if name == "" {
			continue
		}
		at, err := p.find(name)
		if err != nil {
			return err
		}
		listed = append(listed, at)
	}
	expression := ""
	if t.Expression != "" {
		if expression, err = p.bind(t.Expression); err != nil {
			return err
		}
	}
	names := p.names()
	values, ending := engine.Map(names, sql.QuoteName), ""
	switch t.Kind {
	case "derive":
		p.checkCasts(expression, t.Name)
		if at, missing := p.find(t.Name); missing == nil {
			values[at] = expression
		} else {
			names, values = append(names, t.Name), append(values, expression)
		}
	case "filter":
		p.checkCasts(expression, "")
		ending = " WHERE " + expression
	case "rename":
		if at, missing := p.find(t.To); missing == nil && at != listed[0] {
			return message.Error(engine.CodeInvalidArgument, "ingest/column_already", t.To)
		}
		names[listed[0]] = t.To
	case "cast":
		values[listed[0]] = p.cast(p.columns[listed[0]], t.Type)
	case "default":
		values[listed[0]], err = withDefault(p.columns[listed[0]], *t.Value)
	case "drop":
		for _, at := range slices.Backward(slices.Compact(slices.Sorted(slices.Values(listed)))) {
			names, values = slices.Delete(names, at, at+1), slices.Delete(values, at, at+1)
		}
	case "dedup":
		keys := values
		if listed != nil {
			keys = engine.Map(listed, func(at int) string { return values[at] })
		}
		ending = fmt.Sprintf(` QUALIFY ROW_NUMBER() OVER (PARTITION BY %s ORDER BY " file" %s, " line" %[2]s) = 1`, strings.Join(keys, ", "), map[bool]string{true: "DESC"}[t.Keep == "last"])
	}
	if len(names) == 0 {
		err = message.Error(engine.CodeInvalidArgument, "ingest/no_column_left")
	}
	if err != nil {
		return err
	}
	return p.step(names, values, ending)
}

func (p *pipeline) step(names, values []string, ending string) error {
	stmt, err := typed.ResolveFixed(p.selecting(strings.Join(values, ", "), ending), metric.InputView(p.input, ""))
	if err != nil {
		return err
	}
	for i, column := range stmt.Columns {
		if column.Type.Kind == sql.LargeInt {
			stmt.Columns[i].Type = sql.DecimalType(sql.MaxPrecision, 0) // Parquet has no 128-bit integer
		}
		if values[i] != sql.QuoteName(names[i]) {
			values[i] = fmt.Sprintf("CAST(%s AS %s) AS %s", values[i], stmt.Columns[i].Type, sql.QuoteName(names[i]))
		}
	}
	body := "SELECT " + strings.Join(values, ", ") + ", " + origin + " FROM " + p.last() + ending
	p.steps, p.columns = append(p.steps, fmt.Sprintf("step%d AS (%s)", len(p.steps)+1, body)), metric.StoredColumns(stmt, names)
	return nil
}

func (p *pipeline) refuse(value, lost, column string, to sql.Type) {
	p.checks = append(p.checks, check{column: column, to: to, sql: p.selecting(
		origin+", CAST("+value+" AS VARCHAR)", " WHERE "+value+" IS NOT NULL AND ("+lost+`) ORDER BY " file", " line" LIMIT 1`)})
}

func (p *pipeline) cast(column store.Column, typeName string) string {
	to, _ := sql.ParseType(typeName) // checkTransformSyntax has passed
	value := sql.QuoteName(column.Name)
	converted := fmt.Sprintf("CAST(%s AS %s)", value, to)
	lost := fmt.Sprintf("NOT (CAST(%s AS %s) <=> %s)", converted, column.Type, value)
	if column.Type == "VARCHAR" {
		// Text has many spellings of one value, so it is compared as the finest type of its kind.
		finest := map[bool]string{true: "DECIMAL(38,18)", false: "DATETIME(6)"}[to.IsNumeric()]
		if lost = converted + " IS NULL"; to.IsTemporal() || to.IsInteger() || to.Kind == sql.Decimal {
			lost += fmt.Sprintf(" OR CAST(%s AS %s) <> CAST(%s AS %[2]s)", converted, finest, value)
		}
	}
	if to.Kind != sql.Varchar {
		p.refuse(value, lost, column.Name, to)
	}
	return converted
}

// checkCasts refuses rows where a CAST in an expression fails. One under a condition is left alone, as that may be its guard.
func (p *pipeline) checkCasts(expression, column string) {
	parsed, _ := sql.ParseExpr(expression) // Bind wrote it
	sql.Rewrite(parsed, func(part sql.Expr) sql.Expr {
		switch part := part.(type) {
		case *sql.Cast:
			p.refuse(sql.FormatExpr(part.Expr), sql.FormatExpr(part)+" IS NULL", cmp.Or(column, sql.FormatExpr(part.Expr)), part.Type)
		case *sql.Operation:
			if slices.Contains([]string{"CASE", "AND", "OR", "IS NULL", "IS NOT NULL"}, part.Op) {
				return part
			}
		case *sql.Call:
			if slices.Contains([]string{"IF", "COALESCE", "IFNULL", "NVL"}, strings.ToUpper(part.Name)) {
				return part
			}
		}
		return nil
	})
}

func withDefault(column store.Column, value catalog.Scalar) (string, error) {
	typ, _ := sql.ParseType(column.Type) // it was written from a Type
	literal, err := typed.Literal(value, typ, column.Name)
	if typ.IsTemporal() {
		literal = "CAST(" + literal + " AS " + column.Type + ")"
	}
	return "COALESCE(" + sql.QuoteName(column.Name) + ", " + literal + ")", err
}

// load reads parts as one unit and puts them through the pipeline.
func (b *build) load(ctx context.Context, parts []part, s schema, p pipeline) (piece, error) {
	var pieces []piece
	for i, file := range parts {
		positions, err := s.positionsIn(file)
		if err != nil {
			return piece{}, err
		}
		query, err := file.load(ctx, s, positions, p.steps != nil)
		if err != nil {
			return piece{}, err
		}
		if p.steps != nil {
			query = fmt.Sprintf("SELECT *, %d AS %s FROM (%s)", i, storedName(len(positions)+1), query)
		}
		b.progress(engine.Progress{Step: "Writing " + file.name})
		written, err := b.write(ctx, query)
		if err != nil {
			return piece{}, b.unreadable(ctx, file.input, err)
		}
		pieces = append(pieces, written)
	}
	read, err := b.join(ctx, pieces)
	if err != nil || p.steps == nil {
		return read, err
	}
	b.progress(engine.Progress{Step: "Transforming " + parts[0].name})
	for _, c := range p.checks {
		query, err := metric.Emit(c.sql, p.input, read.path)
		if err != nil {
			return piece{}, err
		}
		if lost, err := b.rows(ctx, query); err != nil {
			return piece{}, b.unreadable(ctx, parts[0].input, err)
		} else if len(lost) > 0 {
			return piece{}, b.wouldLose(parts[lost[0][1].(int32)].place(int(lost[0][0].(int64))), c.column, lost[0][2].(string), c.to)
		}
	}
	query, err := metric.Emit(p.selecting(strings.Join(engine.Map(p.names(), sql.QuoteName), ", "), ""), p.input, read.path)
	if err != nil {
		return piece{}, err
	}
	rows, err := b.write(ctx, query)
	return rows, b.unreadable(ctx, parts[0].input, err)
}
