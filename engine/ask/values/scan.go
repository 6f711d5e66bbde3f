package values

import (
	"context"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

const (
	// batchColumns is how many columns one query reads. A query for each would take minutes on a wide table.
	batchColumns = 100
	// A column is read alone if it has more than batchValues values in its first sampleRows rows.
	batchValues = 1000
	sampleRows  = 10_000
)

// A scan reads the values of one table as a caller.
type scan struct {
	*Service
	caller engine.Caller
	model  *meaning.Model
	table  *meaning.Table
}

func (s scan) read(ctx context.Context, columns []*meaning.Column) (tableLists, error) {
	known := Known{}
	if s.table.KeepsRows() && len(columns) > 1 {
		for batch := range slices.Chunk(columns, batchColumns) {
			if err := s.readSmallOnes(ctx, batch, known); err != nil {
				return nil, err
			}
		}
	}
	lists := make(tableLists, len(columns))
	for i, column := range columns {
		list, isRead := known[column]
		if !isRead {
			var err error
			list, err = s.readAlone(ctx, column)
			if err != nil {
				return nil, err
			}
		}
		lists[i] = list
	}
	return lists, nil
}

// readAlone asks the typed query for a column's values, which a rollup may give.
func (s scan) readAlone(ctx context.Context, column *meaning.Column) (*List, error) {
	distinct := catalog.Query{Table: s.table.Name, Dimensions: []catalog.Dimension{{Field: column.Name}}}
	plan, err := typed.Compile(s.model, distinct, s.now())
	if engine.HasCode(err, engine.CodeNoRows) {
		return nil, nil // no rollup of a table without rows groups by it
	}
	if err != nil {
		return nil, err
	}
	var found []string
	isAll, err := s.query.Scan(ctx, s.caller, plan.View, plan.Tree, MaxColumnValues, func(row engine.Row) {
		found = appendValue(found, row[0])
	})
	if err != nil || !isAll {
		return nil, err
	}
	return NewList(found), nil
}

func appendValue(found []string, cell any) []string {
	if text, isText := cell.(string); isText && utf8.RuneCountInString(text) <= MaxValueChars {
		return append(found, text)
	}
	return found
}

// readSmallOnes reads, with one grouping set for each, those of some columns that have few values.
func (s scan) readSmallOnes(ctx context.Context, columns []*meaning.Column, known Known) error {
	small, err := s.likelySmall(ctx, columns)
	if err != nil {
		return err
	}
	if len(small) < 2 {
		return nil
	}
	found := make([][]string, len(small))
	most := int64(sampleRows * len(small))
	isAll, err := s.query.Scan(ctx, s.caller, s.model.View, s.valuesOfEach(small), most, func(row engine.Row) {
		place, _ := row[0].(string)
		if at, err := strconv.Atoi(place); err == nil {
			found[at] = appendValue(found[at], row[1])
		}
	})
	if err != nil || !isAll {
		return err
	}
	for i, column := range small {
		known[column] = NewList(found[i])
	}
	return nil
}

// likelySmall picks the columns that have few values in a sample of rows.
func (s scan) likelySmall(ctx context.Context, columns []*meaning.Column) (small []*meaning.Column, err error) {
	sample, counts := &sql.Select{From: &sql.TableRef{Name: s.table.Name}}, &sql.Select{}
	for i, column := range columns {
		alias := "c" + strconv.Itoa(i)
		count := &sql.Call{Name: meaning.Count, Distinct: true, Args: []sql.Expr{&sql.Name{Column: alias}}}
		sample.Items = append(sample.Items, sql.SelectItem{Expr: &sql.Name{Column: column.Name}, Alias: alias})
		counts.Items = append(counts.Items, sql.SelectItem{Expr: count, Alias: "n" + alias})
	}
	counts.From = &sql.Derived{Query: &sql.Query{Body: sample, Limit: new(int64(sampleRows))}, Alias: "sample"}
	_, err = s.query.Scan(ctx, s.caller, s.model.View, &sql.Query{Body: counts}, 1, func(row engine.Row) {
		for i, cell := range row {
			digits, _ := cell.(string)
			count, _ := strconv.Atoi(digits) // a count is always a number
			if count <= batchValues {
				small = append(small, columns[i])
			}
		}
	})
	return small, err
}

// valuesOfEach selects the place of a column and one of its values.
func (s scan) valuesOfEach(columns []*meaning.Column) *sql.Query {
	var names, places []sql.Expr
	sets := sql.GroupItem{Kind: "GROUPING SETS"}
	for i, column := range columns {
		name := &sql.Name{Table: s.table.Name, Column: column.Name}
		names, sets.Lists = append(names, name), append(sets.Lists, []sql.Expr{name})
		isNull := &sql.Operation{Op: "IS NULL", Args: []sql.Expr{name}}
		place := &sql.Literal{Kind: sql.NumberLiteral, Text: strconv.Itoa(i)}
		places = append(places, &sql.Call{Name: "IF", Args: []sql.Expr{isNull, &sql.Literal{Kind: sql.NullLiteral}, place}})
	}
	return &sql.Query{Body: &sql.Select{
		Items: []sql.SelectItem{
			{Expr: &sql.Call{Name: "COALESCE", Args: places}, Alias: "place"},
			{Expr: &sql.Call{Name: "COALESCE", Args: names}, Alias: "value"},
		},
		From: &sql.TableRef{Name: s.table.Name}, GroupBy: []sql.GroupItem{sets},
	}}
}
