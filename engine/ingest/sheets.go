package ingest

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/duckdb"
	"github.com/otflash/flash/engine/ingest/cell"
	"github.com/otflash/flash/engine/ingest/grid"
	"github.com/otflash/flash/engine/sql"
	"github.com/otflash/flash/store"
)

// A sheetPart is one file of a table, with its columns in the table's order.
type sheetPart struct {
	sheet   *grid.Sheet
	table   *grid.Table
	columns []grid.Column
}

type sheetOpener func(context.Context, *build, input) (*grid.Sheet, error)

func (b *build) gridFile(ctx context.Context, in input) grid.File {
	return grid.File{Name: in.name, Read: func(verb string, use func(io.Reader) error) error { return withInput(ctx, in, verb, b.progress, use) }}
}

func openDelimited(usual string) sheetOpener {
	return func(ctx context.Context, b *build, in input) (*grid.Sheet, error) {
		return grid.Delimited(b.gridFile(ctx, in), b.options.Encoding, delimiterOf(b.options), usual), nil
	}
}

func openJSON(ctx context.Context, b *build, in input) (*grid.Sheet, error) {
	return grid.JSON(ctx, b.gridFile(ctx, in), b.options.Encoding, b.options.Sheet, b.dir, b.maxRows)
}

func openWorkbook(ctx context.Context, b *build, in input) (*grid.Sheet, error) {
	limit, err := expansionLimit(in)
	if err != nil {
		return nil, err
	}
	b.progress(engine.Progress{Step: "Decoding " + in.name})
	return grid.Workbook(ctx, in.name, in.path, b.options.Sheet, b.dir, limit)
}

// readSheets returns a reader that goes through the files twice: to learn each column's type
// from every value, and then to write the values in one spelling.
func readSheets(open sheetOpener) reader {
	return func(ctx context.Context, b *build) (string, error) {
		var names []string
		var parts []sheetPart
		for _, in := range b.inputs {
			sheet, err := open(ctx, b, in)
			if err != nil {
				return "", err
			}
			part := sheetPart{sheet: sheet}
			if part.table, err = grid.Read(sheet, b.gridOptions()); err != nil {
				return "", err
			}
			for _, decision := range sheet.Decisions {
				b.decide("%s", decision)
			}
			if names, err = b.align(in, &part, names, len(b.inputs) > 1); err != nil {
				return "", err
			}
			parts = append(parts, part)
		}
		types, err := b.settleTypes(names, parts)
		if err != nil {
			return "", err
		}
		rows, err := duckdb.NewRowFile(b.dir)
		if err != nil {
			return "", err
		}
		for i := 0; i < len(parts) && err == nil; i++ {
			err = b.convert(parts[i], types, rows)
		}
		return "FROM " + rows.From(engine.Map(types, sql.Type.DuckDB)), errors.Join(err, rows.Close())
	}
}

// align puts a part's columns in the order of names, which the first part sets. Spare columns would keep files from matching.
func (b *build) align(in input, part *sheetPart, names []string, dropSpare bool) ([]string, error) {
	columns := slices.DeleteFunc(slices.Clone(part.table.Columns), func(c grid.Column) bool { return c.Spare && dropSpare })
	if len(columns) == 0 {
		return nil, engine.Errorf(CodeUnreadable, "%s has no columns.", in.name).Remedy("Put the column names in its first row.")
	}
	own, err := b.nameColumns(in, engine.Map(columns, func(c grid.Column) string { return c.Header }))
	if err != nil {
		return nil, err
	}
	if names == nil {
		names = own
	}
	positions, err := b.alignColumns(in, names, own)
	part.columns = engine.Map(positions, func(i int) grid.Column { return columns[i] })
	return names, err
}

func (b *build) settleTypes(names []string, parts []sheetPart) ([]sql.Type, error) {
	types, err := fixedTypes(b.options, names)
	if err != nil {
		return nil, err
	}
	for i, name := range names {
		given, readings := types[i], engine.Map(parts, func(part sheetPart) cell.Reading { return part.columns[i].Reading })
		types[i] = cmp.Or(given, cell.TypeOf(readings))
		b.columns = append(b.columns, store.Column{Name: name, Stored: storedName(i), Type: types[i].String()})
		for at, reading := range readings {
			isText, sheet := types[i].Kind == sql.Varchar, parts[at].sheet
			switch doubt := reading.Doubt; {
			case isText && given.Kind == sql.Null && reading.Why != "":
				b.decide("Column %s stays text: %.40q (%s) %s.", name, reading.NotTyped.Value, sheet.Place(reading.NotTyped.Line), reading.Why)
			case !isText && doubt != nil:
				return nil, engine.Errorf(CodeAmbiguous, "%s: %.60q in column %q %s.", sheet.Place(doubt.Line), doubt.Value, name, doubt.Readings).Remedy("%s", doubt.Remedy)
			case !isText && len(reading.Notes) > 0:
				b.decideOn(name, strings.Join(reading.Notes, ", and "))
			}
		}
	}
	return types, nil
}

func (b *build) convert(part sheetPart, types []sql.Type, rows *duckdb.RowFile) error {
	return part.table.Each(func(row *grid.Row) error {
		for i := range part.columns {
			column, value := &part.columns[i], ""
			if column.Index < len(row.Cells) {
				value = row.Cells[column.Index]
			}
			if types[i].Kind == sql.Varchar && value != "" {
				rows.Text(cell.Plain(value))
				continue
			}
			spelled, fits := column.Reading.Spell(value, types[i], b.zone)
			if !fits {
				return wouldLose(part.sheet.Place(row.Line), b.columns[i].Name, cell.Plain(value), types[i])
			}
			rows.Plain(spelled)
		}
		return rows.EndRow()
	})
}
