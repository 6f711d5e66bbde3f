package values

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
)

const (
	// batchColumns is how many columns one query reads. A query for each would take minutes on a wide table.
	batchColumns = 100
	// A column is read alone if it has more than batchValues values in the table's first sampleRows rows.
	batchValues = 500
	sampleRows  = 2000
	// batchRows bounds what one query may return for each of its columns.
	batchRows = 10_000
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
	for _, set := range access.WithSameRows(s.table.Table, columns, func(c *meaning.Column) string { return c.Name }) {
		if !s.table.KeepsRows() || len(set) == 1 {
			continue
		}
		for batch := range slices.Chunk(set, batchColumns) {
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

func valueOf(cell any) (text string, isValue bool) {
	text, isText := cell.(string)
	return text, isText && utf8.RuneCountInString(text) <= MaxValueChars
}

func appendValue(found []string, cell any) []string {
	if text, isValue := valueOf(cell); isValue {
		return append(found, text)
	}
	return found
}

// readSmallOnes reads, with one grouping set for each, those of some columns that have few values.
func (s scan) readSmallOnes(ctx context.Context, columns []*meaning.Column, known Known) error {
	small, err := s.sample(ctx, columns, known)
	if err != nil {
		return err
	}
	if len(small) < 2 {
		return nil
	}
	found := make([][]string, len(small))
	most := int64(batchRows * len(small))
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

// sample reads the first rows. If those are all, the columns are known. Else it picks those with few values so far.
func (s scan) sample(ctx context.Context, columns []*meaning.Column, known Known) (small []*meaning.Column, err error) {
	rows, seen := &sql.Select{From: &sql.TableRef{Name: s.table.Name}}, make([]map[string]bool, len(columns))
	for i, column := range columns {
		rows.Items, seen[i] = append(rows.Items, sql.SelectItem{Expr: &sql.Name{Column: column.Name}}),
			map[string]bool{}
	}
	isAll, err := s.query.Scan(ctx, s.caller, s.model.View, &sql.Query{Body: rows}, sampleRows, func(row engine.Row) {
		for i, cell := range row {
			if text, isValue := valueOf(cell); isValue {
				seen[i][text] = true
			}
		}
	})
	for i, column := range columns {
		if isAll {
			known[column] = NewList(slices.Collect(maps.Keys(seen[i])))
		} else if len(seen[i]) <= batchValues {
			small = append(small, column)
		}
	}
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
		places = append(places,
			&sql.Call{Name: "IF", Args: []sql.Expr{isNull, &sql.Literal{Kind: sql.NullLiteral}, place}})
	}
	return &sql.Query{Body: &sql.Select{
		Items: []sql.SelectItem{
			{Expr: &sql.Call{Name: "COALESCE", Args: places}, Alias: "place"},
			{Expr: &sql.Call{Name: "COALESCE", Args: names}, Alias: "value"},
		},
		From: &sql.TableRef{Name: s.table.Name}, GroupBy: []sql.GroupItem{sets},
	}}
}
