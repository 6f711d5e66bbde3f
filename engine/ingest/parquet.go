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

type parquetFile struct {
	input
	from    string
	columns []typedColumn
}

func readParquet(ctx context.Context, b *build) (string, error) {
	var names []string
	var files []parquetFile
	for _, in := range b.inputs {
		file, fileNames, err := describeParquet(ctx, b, in)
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
	types, err := parquetTypes(ctx, b, names, files)
	if err != nil {
		return "", err
	}
	for i, name := range names {
		b.columns = append(b.columns, store.Column{Name: name, Stored: storedName(i), Type: types[i].String()})
	}
	return strings.Join(engine.Map(files, func(file parquetFile) string {
		outputs := make([]string, len(names))
		for i, column := range file.columns {
			outputs[i] = fmt.Sprintf("CAST(%s AS %s) AS %s", column.value, types[i].DuckDB(), storedName(i))
		}
		return "SELECT " + strings.Join(outputs, ", ") + " FROM " + file.from
	}), " UNION ALL "), nil
}

func describeParquet(ctx context.Context, b *build, in input) (parquetFile, []string, error) {
	described, err := b.bench.Rows(ctx, "DESCRIBE FROM "+sql.DuckParquet(in.path))
	if err != nil {
		return parquetFile{}, nil, b.unreadable(ctx, in, err)
	}
	file := parquetFile{input: in}
	var headers, aliases []string
	for i, row := range described {
		headers, aliases = append(headers, fmt.Sprint(row[0])), append(aliases, "s"+storedName(i))
		file.columns = append(file.columns, fromDuckType(aliases[i], fmt.Sprint(row[1])))
	}
	file.from = sql.DuckParquet(in.path) + " AS file(" + strings.Join(aliases, ", ") + ")"
	names, err := b.nameColumns(in, headers)
	return file, names, err
}

var duckTypes = map[string]string{
	"UTINYINT": "SMALLINT", "USMALLINT": "INT", "UINTEGER": "BIGINT", "UBIGINT": "DECIMAL(20,0)", "HUGEINT": "DECIMAL(38,0)",
	"TIMESTAMP": "DATETIME(6)", "TIMESTAMP_NS": "DATETIME(6)", "TIMESTAMP WITH TIME ZONE": "DATETIME(6)",
	"TIMESTAMP_MS": "DATETIME(3)", "TIMESTAMP_S": "DATETIME",
}

func fromDuckType(value, duckType string) typedColumn {
	if doris, renamed := duckTypes[duckType]; renamed {
		duckType = doris
	}
	if typ, err := sql.ParseType(duckType); err == nil {
		return typedColumn{value: value, typ: typ}
	}
	switch {
	case duckType == "BLOB":
		value = "coalesce(try(decode(" + value + ")), hex(" + value + "))"
	case strings.ContainsAny(duckType, "[("):
		value = "to_json(" + value + ")"
	}
	return typedColumn{value: value, typ: sql.Type{Kind: sql.Varchar}}
}

// parquetTypes takes the given type of each column, or else the widest that the files have.
func parquetTypes(ctx context.Context, b *build, names []string, files []parquetFile) ([]sql.Type, error) {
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

func checkLossless(ctx context.Context, b *build, file parquetFile, name string, column typedColumn, to sql.Type) error {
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
		Remedy("Correct the value, or give a wider type with --type or in catalog/pipelines.yaml.")
}
