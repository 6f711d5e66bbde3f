package ingest

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/phrase"
)

// A typedColumn is a column of a file that has types of its own: DuckDB SQL for its value, and its Doris type.
type typedColumn struct {
	value string
	typ   sql.Type
	// isUntyped marks a column of the null type, which a data frame gives to one without values.
	isUntyped bool
}

type typedFile struct {
	input
	from    string
	columns []typedColumn
}

func (f typedFile) place(row int) phrase.Phrase { return phrase.Of("grid/at_row", f.name, row) }

// A describer returns a file that has types of its own, and the names of its columns.
type describer func(context.Context, *build, input) (typedFile, []string, error)

func (describe describer) read(ctx context.Context, b *build, in input) (section, error) {
	file, names, err := describe(ctx, b, in)
	if err != nil {
		return section{}, err
	}
	counted, err := b.rows(ctx, "SELECT count(*) FROM "+file.from)
	if err != nil {
		return section{}, b.unreadable(ctx, in, err)
	}
	found := section{input: in, place: file.place}
	found.found.Rows, _ = counted[0][0].(int64)
	for i, name := range names {
		own := shape{Name: name}
		if !file.columns[i].isUntyped {
			own.Type = file.columns[i].typ.String()
		}
		found.shapes = append(found.shapes, own)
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
			value := file.columns[at].value
			typ := s.types[i].DuckDB()
			outputs = append(outputs, fmt.Sprintf("CAST(%s AS %s) AS %s", value, typ, storedName(i)))
		}
		if numbered {
			outputs = append(outputs, "row_number() OVER () AS "+storedName(len(positions)))
		}
		return "SELECT " + strings.Join(outputs, ", ") + " FROM " + file.from, nil
	}
	return found, nil
}

// checkLossless refuses the first row whose value would change if the column were given another type.
func (b *build) checkLossless(ctx context.Context, file typedFile, name string, column typedColumn, to sql.Type) error {
	if column.typ == to || to.Kind == sql.Varchar {
		return nil
	}
	const query = "SELECT n, CAST(v AS VARCHAR)" +
		" FROM (SELECT row_number() OVER () AS n, CAST(%s AS %s) AS v FROM %s) WHERE NOT (%s) LIMIT 1"
	lost, err := b.rows(ctx, fmt.Sprintf(query, column.value, column.typ.DuckDB(), file.from, isKept(column.typ, to)))
	if err != nil || len(lost) == 0 {
		return b.unreadable(ctx, file.input, err)
	}
	row := lost[0][0].(int64)
	value := fmt.Sprint(lost[0][1])
	return b.wouldLose(file.place(int(row)), name, value, to)
}

// isKept writes the DuckDB condition that the value v survives a cast.
func isKept(from, to sql.Type) string {
	cast := fmt.Sprintf("TRY_CAST(v AS %s)", to.DuckDB())
	if from.Kind == sql.DateTime && to.Kind == sql.DateTime { // DuckDB has one type for every precision
		return fmt.Sprintf("v IS NULL OR epoch_us(v) %% %.0f = 0", math.Pow10(sql.MaxTimeScale-to.Scale))
	}
	if from.Kind != sql.Varchar || to.Kind == sql.Boolean {
		return fmt.Sprintf("TRY_CAST(%s AS %s) IS NOT DISTINCT FROM v", cast, from.DuckDB())
	}
	// Text has many spellings of one value, so it is compared as the finest type of its kind.
	finest := "TIMESTAMP"
	if to.IsNumeric() {
		finest = finestNumber
	}
	same := fmt.Sprintf("TRY_CAST(%s AS %s) IS NOT DISTINCT FROM TRY_CAST(v AS %[2]s)", cast, finest)
	return "v IS NULL OR " + cast + " IS NOT NULL AND " + same
}
