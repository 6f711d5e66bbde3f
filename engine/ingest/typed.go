package ingest

import (
	"context"
	"fmt"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/sql"
	"github.com/otflash/flash/store"
)

// A typedColumn is a column of a file that has types of its own: DuckDB SQL for its value, and its Doris type.
type typedColumn struct {
	value string
	typ   sql.Type
}

type typedFile struct {
	input
	from    string
	columns []typedColumn
}

// A describer returns a file that has types of its own, and the names of its columns.
type describer func(context.Context, *build, input) (typedFile, []string, error)

func (describe describer) read(ctx context.Context, b *build) (string, error) {
	var names []string
	var files []typedFile
	for _, in := range b.inputs {
		file, fileNames, err := describe(ctx, b, in)
		if err != nil {
			return "", err
		}
		if names == nil {
			names = fileNames
		}
		positions, err := b.alignColumns(in, names, fileNames)
		if err != nil {
			return "", err
		}
		file.columns = engine.Map(positions, func(i int) typedColumn { return file.columns[i] })
		files = append(files, file)
	}
	types, err := widestTypes(ctx, b, names, files)
	if err != nil {
		return "", err
	}
	for i, name := range names {
		b.columns = append(b.columns, store.Column{Name: name, Stored: storedName(i), Type: types[i].String()})
	}
	return strings.Join(engine.Map(files, func(file typedFile) string {
		outputs := make([]string, len(names))
		for i, column := range file.columns {
			outputs[i] = fmt.Sprintf("CAST(%s AS %s) AS %s", column.value, types[i].DuckDB(), storedName(i))
		}
		return "SELECT " + strings.Join(outputs, ", ") + " FROM " + file.from
	}), " UNION ALL "), nil
}

// widestTypes takes the given type of each column, or else the widest that the files have.
func widestTypes(ctx context.Context, b *build, names []string, files []typedFile) ([]sql.Type, error) {
	types, err := fixedTypes(b.options, names)
	if err != nil {
		return nil, err
	}
	for i, name := range names {
		if types[i].Kind == sql.Null {
			for _, file := range files {
				wider, exists := sql.Wider(types[i], file.columns[i].typ)
				if types[i] = wider; !exists {
					types[i] = sql.Type{Kind: sql.Varchar}
				}
			}
		}
		for _, file := range files {
			if err := checkLossless(ctx, b, file, name, file.columns[i], types[i]); err != nil {
				return nil, err
			}
		}
	}
	return types, nil
}

func checkLossless(ctx context.Context, b *build, file typedFile, name string, column typedColumn, to sql.Type) error {
	if column.typ == to || to.Kind == sql.Varchar {
		return nil
	}
	lost, err := b.bench.Rows(ctx, fmt.Sprintf(
		"SELECT n, CAST(v AS VARCHAR) FROM (SELECT row_number() OVER () AS n, CAST(%s AS %s) AS v FROM %s) WHERE TRY_CAST(TRY_CAST(v AS %s) AS %[2]s) IS DISTINCT FROM v LIMIT 1",
		column.value, column.typ.DuckDB(), file.from, to.DuckDB()))
	if err != nil || len(lost) == 0 {
		return b.unreadable(ctx, file.input, err)
	}
	return wouldLose(fmt.Sprintf("%s, row %v", file.name, lost[0][0]), name, fmt.Sprint(lost[0][1]), to)
}

func wouldLose(place, column, value string, typ sql.Type) error {
	return engine.Errorf(CodeUnreadable, "%s: column %q holds %.60q, which %s cannot hold exactly.", place, column, value, typ).
		Remedy("Correct the value, or check --type, --decimal and --date-order, which catalog/pipelines.yaml remembers.")
}
