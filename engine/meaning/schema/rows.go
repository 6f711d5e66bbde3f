package schema

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
)

// A small category has at most maxValues values, none longer than maxValueLength characters.
const (
	maxValues      = 30
	maxValueLength = 60
)

// The bounds on the work.
const (
	// readingTime is for all the queries of one schema, and queryTime keeps one table from using it up.
	readingTime = 15 * time.Second
	queryTime   = 5 * time.Second
	sampleRows  = 2000
	// columnsPerQuery keeps a result within query.MaxResultBytes.
	columnsPerQuery = 25
)

// separator joins a column's values into one cell.
const separator = "\x1f"

// A reader reads the caller's own rows.
type reader struct {
	query *query.Service
	view  *access.View
}

func (r reader) probe(ctx context.Context, body sql.Body) ([]engine.Row, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTime)
	defer cancel()
	return r.query.Probe(ctx, r.view, &sql.Query{Body: body})
}

func (r reader) count(ctx context.Context, table *Table) error {
	rows, err := r.probe(ctx, &sql.Select{Items: items(call("COUNT")), From: &sql.TableRef{Name: table.Name}})
	if err == nil {
		table.Rows = new(number(rows[0][0]))
	}
	return err
}

// findValues finds the values of a table's small categories.
//
//  1. Count each column's values in the first rows. That rules out names and texts without reading a long table.
//  2. Read the values of the other columns from all rows, one more than a small category has.
func (r reader) findValues(ctx context.Context, table *Table) error {
	var columns []*Column
	for i := range table.Columns {
		if mayBeCategory(table.Columns[i].of) {
			columns = append(columns, &table.Columns[i])
		}
	}
	if len(columns) == 0 {
		return nil
	}
	nameOf := func(c *Column) string { return c.Name }
	for _, set := range access.WithSameRows(columns[0].of.Table.Table, columns, nameOf) {
		if err := r.findValuesOf(ctx, table, set); err != nil {
			return err
		}
	}
	return nil
}

func (r reader) findValuesOf(ctx context.Context, table *Table, columns []*Column) error {
	columns, err := r.fewInSample(ctx, table, columns)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(columns, columnsPerQuery) {
		if err := r.readValues(ctx, table, batch); err != nil {
			return err
		}
	}
	return nil
}

// mayBeCategory takes in a text that refers to another table, such as a country's code, but no table's own ids.
func mayBeCategory(c *meaning.Column) bool {
	isText := c.Type.Kind == sql.Varchar
	if c.Role == catalog.RoleKey {
		isOwnKey := len(c.Table.Key) == 1 && c.Table.Key[0] == c
		return isText && (!isOwnKey || c.Table.Title == c)
	}
	return (isText || c.Type.IsInteger()) && (c.Role == catalog.RoleDimension || c.Role == catalog.RoleFlag)
}

func (r reader) fewInSample(ctx context.Context, table *Table, columns []*Column) (few []*Column, _ error) {
	if *table.Rows == 0 {
		return nil, nil
	}
	sample, counts := &sql.Select{From: &sql.TableRef{Name: table.Name}}, &sql.Select{}
	for i, column := range columns {
		alias := "c" + strconv.Itoa(i)
		sample.Items = append(sample.Items, sql.SelectItem{Expr: &sql.Name{Column: column.Name}, Alias: alias})
		count := &sql.Call{Name: "COUNT", Distinct: true, Args: []sql.Expr{&sql.Name{Column: alias}}}
		counts.Items = append(counts.Items, sql.SelectItem{Expr: count, Alias: "n" + alias})
	}
	counts.From = firstRows(sample, sampleRows)
	rows, err := r.probe(ctx, counts)
	if err != nil {
		return nil, err
	}
	for i, column := range columns {
		if number(rows[0][i]) <= maxValues {
			few = append(few, column)
		}
	}
	return few, nil
}

// readValues asks for one row for each column: its place, the number of its values, and the values.
func (r reader) readValues(ctx context.Context, table *Table, columns []*Column) error {
	var arms []sql.Body
	value := &sql.Name{Column: "v"}
	for i, column := range columns {
		text := &sql.Cast{Expr: &sql.Name{Column: column.Name}, Type: sql.Type{Kind: sql.Varchar}}
		distinct := &sql.Select{
			Distinct: true, From: &sql.TableRef{Name: table.Name},
			Items: []sql.SelectItem{{Expr: call("LEFT", text, integer(maxValueLength+1)), Alias: value.Column}},
		}
		joined := call("GROUP_CONCAT", value, &sql.Literal{Kind: sql.StringLiteral, Text: separator})
		arms = append(arms, &sql.Select{
			Items: items(integer(i), call("COUNT", value), joined),
			From:  firstRows(distinct, maxValues+2), // one may be NULL
		})
	}
	body := arms[0]
	if len(arms) > 1 {
		body = &sql.SetOperation{Op: "UNION", All: true, Arms: arms}
	}
	rows, err := r.probe(ctx, body)
	for _, row := range rows {
		joined, _ := row[2].(string)
		column, values := columns[number(row[0])], strings.Split(joined, separator)
		// The counts differ if there is no value, or if one holds the separator.
		if int64(len(values)) == number(row[1]) && len(values) <= maxValues && !slices.ContainsFunc(values, isLong) {
			column.found = sorted(values, column.of.Type)
		}
	}
	return err
}

func isLong(value string) bool { return utf8.RuneCountInString(value) > maxValueLength }

func sorted(values []string, typ sql.Type) []string {
	slices.Sort(values)
	if typ.IsInteger() {
		slices.SortStableFunc(values, func(a, b string) int { return cmp.Compare(number(a), number(b)) })
	}
	return values
}

func firstRows(from *sql.Select, limit int64) *sql.Derived {
	return &sql.Derived{Query: &sql.Query{Body: from, Limit: &limit}, Alias: "first_rows"}
}

func items(exprs ...sql.Expr) (outputs []sql.SelectItem) {
	for i, expr := range exprs {
		outputs = append(outputs, sql.SelectItem{Expr: expr, Alias: "c" + strconv.Itoa(i)})
	}
	return outputs
}

func call(name string, args ...sql.Expr) sql.Expr { return &sql.Call{Name: name, Args: args} }

func integer(n int) sql.Expr { return &sql.Literal{Kind: sql.NumberLiteral, Text: strconv.Itoa(n)} }

// number reads a cell that holds a whole number.
func number(cell any) int64 {
	text, _ := cell.(string)
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}
