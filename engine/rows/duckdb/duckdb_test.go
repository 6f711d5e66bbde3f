package duckdb

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

func options(t *testing.T) Options {
	return Options{TempDir: t.TempDir(), MemoryBytes: 256 << 20, TimeZone: "UTC"}
}

func workbench(t *testing.T) *Workbench {
	bench := expect.Must(OpenWorkbench(options(t)))
	t.Cleanup(func() { expect.OK(t, bench.Close()) })
	return bench
}

func backend(t *testing.T, root string) *Backend {
	b := NewBackend(root, options(t))
	t.Cleanup(func() { expect.OK(t, b.Close()) })
	return b
}

// only runs a query of one row and one column.
func only(ctx context.Context, b *Backend, query, typ string) (value any, err error) {
	columns := []sql.Column{{Type: expect.Must(sql.ParseType(typ))}}
	err = b.Query(ctx, query, &sql.Statement{Columns: columns}, func(row engine.Row) error {
		value = row[0]
		return nil
	})
	return value, err
}

func TestCellsAreExactText(t *testing.T) {
	b := backend(t, t.TempDir())
	for _, c := range []struct {
		typ, value string
		want       any
	}{
		{"BIGINT", "'9007199254740993'", "9007199254740993"},
		{"LARGEINT", "'-18446744073709551617'", "-18446744073709551617"},
		{"DECIMAL(4,3)", "'-0.05'", "-0.050"},
		{"FLOAT", "'0.1'", "0.1"},
		{"DOUBLE", "'1e21'", "1e+21"},
		{"DATE", "'0999-12-31'", "0999-12-31"},
		{"DATETIME(3)", "'2026-03-01 16:12:08.25'", "2026-03-01 16:12:08.250"},
		{"BOOLEAN", "'true'", true},
		{"VARCHAR", "NULL", nil},
	} {
		t.Run(c.typ, func(t *testing.T) {
			query := "SELECT CAST(" + c.value + " AS " + expect.Must(sql.ParseType(c.typ)).DuckDB() + ")"
			expect.Equal(t, expect.Must(only(t.Context(), b, query, c.typ)), c.want)
		})
	}
}

func TestAFailureKeepsNoneOfTheEnginesWords(t *testing.T) {
	b := backend(t, t.TempDir())
	for query, code := range map[string]engine.Code{
		"SELECT CAST('hidden' AS INT)":          engine.CodeOverflow,
		"SELECT regexp_matches('a', '(hidden')": engine.CodeQueryFailed,
		"SELECT hidden":                         engine.CodeQueryFailed,
	} {
		refusal := expect.Refused(t, code, expect.Failure(only(t.Context(), b, query, "INT")))
		expect.Equal(t, strings.Contains(refusal.Message+refusal.Remediation, "hidden"), false)
	}
}

func TestAQueryEndsWithTheCauseOfItsContext(t *testing.T) {
	cause := errors.New("the cause")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(cause)
	_, err := only(ctx, backend(t, t.TempDir()), "SELECT 1", "INT")
	expect.Equal(t, errors.Is(err, cause), true)
}

func TestABackendReadsOnlyTheFolderOfTables(t *testing.T) {
	root := filepath.Join(t.TempDir(), "it's [a] k=v")
	table, other := filepath.Join(root, store.TablesDir, "t.parquet"), filepath.Join(root, "other.parquet")
	expect.OK(t, os.MkdirAll(filepath.Dir(table), 0o755))
	bench, b := workbench(t), backend(t, root)
	for _, path := range []string{table, other} {
		expect.Must(bench.Exec(t.Context(), "COPY (SELECT 7) TO "+sql.DuckString(path)))
	}
	expect.Equal(t, expect.Must(only(t.Context(), b, "FROM "+sql.DuckParquet(table), "INT")), any("7"))
	expect.Refused(t, engine.CodeQueryFailed, expect.Failure(only(t.Context(), b, "FROM "+sql.DuckParquet(other), "INT")))
}

func TestARowFileCarriesAnyText(t *testing.T) {
	file := expect.Must(NewRowFile(t.TempDir()))
	var want [][]any
	for _, text := range []string{"", `say "a,b"`, "two\nlines\r\n", strings.Repeat("x", defaultLineSize+1)} {
		file.Text(text)
		expect.OK(t, file.EndRow())
		want = append(want, []any{text})
	}
	file.Plain("")
	expect.OK(t, file.EndRow())
	expect.OK(t, file.Close())
	rows := expect.Must(workbench(t).Rows(t.Context(), "FROM "+file.From([]string{"VARCHAR"})))
	expect.Equal(t, rows, append(want, []any{nil}))
}

func TestAnExportKeepsItsOrderAndStaysWithinTheLimits(t *testing.T) {
	limits := Options{TempDir: t.TempDir(), MemoryBytes: 64 << 20, SpillBytes: 1 << 20, TimeZone: "UTC"}
	b := NewBackend(t.TempDir(), limits)
	defer b.Close()
	for _, isApart := range []bool{false, true} {
		stmt := &sql.Statement{Columns: []sql.Column{{Type: sql.Type{Kind: sql.BigInt}}}, IsExport: true, Demanding: isApart}
		next := pageRows + 10
		query := fmt.Sprintf("SELECT range + 1 AS c1 FROM range(%d) ORDER BY 1 DESC", next)
		expect.OK(t, b.Query(t.Context(), query, stmt, func(row engine.Row) error {
			if row[0] != fmt.Sprint(next) {
				return fmt.Errorf("got %v in the place of %d", row[0], next)
			}
			next--
			return nil
		}))
		expect.Equal(t, next, 0)

		const endless = "SELECT CAST(hash(range) >> 1 AS BIGINT) AS c1 FROM range(50000000)"
		expect.Refused(t, engine.CodeQueryMemory, b.Query(t.Context(), endless, stmt, func(engine.Row) error {
			return errors.New("all of it was held")
		}))
	}
}
