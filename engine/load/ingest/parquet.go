package ingest

import (
	"context"
	"fmt"
	"strings"

	"github.com/otflash/flash/engine/rows/sql"
)

func describeParquet(ctx context.Context, b *build, in input) (typedFile, []string, error) {
	described, err := b.rows(ctx, "DESCRIBE FROM "+sql.DuckParquet(in.path))
	if err != nil {
		return typedFile{}, nil, b.unreadable(ctx, in, err)
	}
	file := typedFile{input: in}
	var headers, aliases []string
	for i, row := range described {
		headers = append(headers, fmt.Sprint(row[0]))
		aliases = append(aliases, "s"+storedName(i))
		file.columns = append(file.columns, fromDuckType(aliases[i], fmt.Sprint(row[1])))
	}
	file.from = sql.DuckParquet(in.path) + " AS file(" + strings.Join(aliases, ", ") + ")"
	names, err := b.nameColumns(in, headers)
	return file, names, err
}

var duckTypes = map[string]string{
	"UTINYINT": "SMALLINT", "USMALLINT": "INT", "UINTEGER": "BIGINT", "UBIGINT": "DECIMAL(20,0)",
	"HUGEINT": "DECIMAL(38,0)", "TIMESTAMP": "DATETIME(6)", "TIMESTAMP_NS": "DATETIME(6)",
	"TIMESTAMP WITH TIME ZONE": "DATETIME(6)", "TIMESTAMP_MS": "DATETIME(3)", "TIMESTAMP_S": "DATETIME",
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
	return typedColumn{value: value, typ: sql.Type{Kind: sql.Varchar}, isUntyped: duckType == `"NULL"`}
}
