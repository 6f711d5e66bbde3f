package ingest

import (
	"context"
	"fmt"
	"strings"

	"github.com/otflash/flash/engine/rows/sql"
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

func (describe describer) read(ctx context.Context, b *build, in input) (part, error) {
	file, names, err := describe(ctx, b, in)
	if err != nil {
		return part{}, err
	}
	found := part{input: in, place: func(row int) string { return fmt.Sprintf("%s, row %d", in.name, row) }}
	for i, name := range names {
		found.shapes = append(found.shapes, shape{Name: name, Type: file.columns[i].typ.String()})
	}
	if b.maxRows > 0 {
		file.from = fmt.Sprintf("(FROM %s LIMIT %d) AS file", file.from, b.maxRows)
	}
	found.load = func(ctx context.Context, s schema, positions []int, numbered bool) (string, error) {
		var outputs []string
		for i, at := range positions {
			if err := b.checkLossless(ctx, file, s.names[i], file.columns[at], s.types[i]); err != nil {
				return "", err
			}
			outputs = append(outputs, fmt.Sprintf("CAST(%s AS %s) AS %s", file.columns[at].value, s.types[i].DuckDB(), storedName(i)))
		}
		if numbered {
			outputs = append(outputs, "row_number() OVER () AS "+storedName(len(positions)))
		}
		return "SELECT " + strings.Join(outputs, ", ") + " FROM " + file.from, nil
	}
	return found, nil
}

func (b *build) checkLossless(ctx context.Context, file typedFile, name string, column typedColumn, to sql.Type) error {
	if column.typ == to || to.Kind == sql.Varchar {
		return nil
	}
	kept := fmt.Sprintf("TRY_CAST(TRY_CAST(v AS %s) AS %s) IS NOT DISTINCT FROM v", to.DuckDB(), column.typ.DuckDB())
	if exact := map[bool]string{true: "DECIMAL(38,18)", false: "TIMESTAMP"}[to.IsNumeric()]; column.typ.Kind == sql.Varchar && to.Kind != sql.Boolean {
		kept = fmt.Sprintf("v IS NULL OR TRY_CAST(v AS %s) IS NOT NULL AND TRY_CAST(TRY_CAST(v AS %[1]s) AS %s) IS NOT DISTINCT FROM TRY_CAST(v AS %[2]s)", to.DuckDB(), exact)
	}
	lost, err := b.rows(ctx, fmt.Sprintf("SELECT n, CAST(v AS VARCHAR) FROM (SELECT row_number() OVER () AS n, CAST(%s AS %s) AS v FROM %s) WHERE NOT (%s) LIMIT 1",
		column.value, column.typ.DuckDB(), file.from, kept))
	if err != nil || len(lost) == 0 {
		return b.unreadable(ctx, file.input, err)
	}
	return b.wouldLose(fmt.Sprintf("%s, row %v", file.name, lost[0][0]), name, fmt.Sprint(lost[0][1]), to)
}
