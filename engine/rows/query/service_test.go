package query_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

// numbers has the table t, whose column n counts from 1.
func numbers(t *testing.T, rows int, options ...enginetest.Option) *enginetest.Workspace {
	text := "n\n"
	for n := 1; n <= rows; n++ {
		text += fmt.Sprintln(n)
	}
	w := enginetest.Open(t, options...)
	w.Import("t.csv", text)
	return w
}

func TestRowsAreCutAtTheLimitAndSaySo(t *testing.T) {
	t.Parallel()
	w := numbers(t, 201)
	for _, c := range []struct {
		name, sql     string
		maxRows, want int
		truncated     bool
	}{
		{"exactly the limit", "SELECT n FROM t WHERE n <= 200", 200, 200, false},
		{"one more", "SELECT n FROM t", 200, 200, true},
		{"the query's own limit", "SELECT n FROM t LIMIT 200", 200, 200, false},
		{"none", "SELECT n FROM t WHERE n < 0", 200, 0, false},
		{"the default", "SELECT n FROM t", 0, 100, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			result := expect.Must(w.Query.Run(t.Context(), w.Admin, query.Request{SQL: c.sql, MaxRows: c.maxRows}))
			expect.Equal(t, []any{len(result.Rows), result.RowCount, result.Truncated}, []any{c.want, c.want, c.truncated})
			want := engine.ColumnContract{Name: "n", SQLDataType: "BIGINT", SemanticsVerified: true}
			expect.Equal(t, result.Columns, []engine.ColumnContract{want})
		})
	}
	for _, maxRows := range []int{-1, query.MaxRows + 1} {
		_, err := w.Query.Run(t.Context(), w.Admin, query.Request{SQL: "SELECT 1", MaxRows: maxRows})
		expect.Refused(t, engine.CodeInvalidArgument, err)
	}
}

func TestLongRowsAreCutAtTheByteLimit(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("wide.csv", "s\n"+strings.Repeat(strings.Repeat("x", 100_000)+"\n", 5))
	cut := expect.Must(w.TryQuery(w.Admin, "SELECT s FROM wide"))
	expect.Equal(t, []any{cut.RowCount, cut.Truncated, codes(cut.Warnings)}, []any{2, true, "RESULT_BYTES_LIMIT"})
}

func codes(warnings []engine.Warning) string {
	return strings.Join(engine.Map(warnings, func(w engine.Warning) string { return string(w.Code) }), " ")
}

func TestOutputsMayShareAName(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	expect.Equal(t, w.Rows(w.Admin, "SELECT 1 AS x, 'two' AS x"), "1|two")
}

func TestAQueryNeedsItsScope(t *testing.T) {
	t.Parallel()
	w := numbers(t, 1)
	w.AddUser("ana", store.RoleReader, access.Permission{})
	_, err := w.TryQuery(w.As("ana", engine.ScopeMetadata), "SELECT n FROM t")
	expect.Refused(t, engine.CodeInsufficientScope, err)
}

func TestAQueryThatNeverEndsIsStopped(t *testing.T) {
	t.Parallel()
	w := numbers(t, 1, func(o *workspace.Options) { o.Query.Timeout = time.Millisecond })
	w.HoldQueries()
	req := query.Request{SQL: "SELECT n FROM t"}
	expect.Refused(t, query.CodeTimeout, expect.Failure(w.Query.Run(t.Context(), w.Admin, req)))
	expect.Refused(t, query.CodeTimeout, expect.Failure(w.Query.Export(t.Context(), w.Admin, req, query.CSV, io.Discard)))
}

func TestACancelledQueryGivesItsLaneBack(t *testing.T) {
	t.Parallel()
	w := numbers(t, 1, func(o *workspace.Options) { o.Query.MaxConcurrent = 1 })
	gate := w.HoldQueries()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		gate.AwaitQuery()
		cancel()
	}()
	req := query.Request{SQL: "SELECT n FROM t"}
	expect.Refused(t, engine.CodeCancelled, expect.Failure(w.Query.Run(ctx, w.Admin, req)))
	gate.Open()
	// An export takes only an ordinary lane.
	expect.Equal(t, expect.Must(w.Query.Export(t.Context(), w.Admin, req, query.CSV, io.Discard)).Rows, 1)
}

func TestATableIsDescribedAsItsReaderSeesIt(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("t.csv", "id,price,day,paid,secret\n1,1.50,2026-03-01,true,x\n")
	rule := access.Permission{Table: "t", Columns: []string{"id", "price", "day", "paid"}, Rows: "secret = 'x'"}
	ana := w.AddUser("ana", store.RoleReader, rule)
	detail := expect.Must(w.Query.Describe(ana, enginetest.Only, "t"))
	columns := engine.Map(detail.Columns, func(c query.ColumnDetail) string { return c.Name + " " + c.DataType })
	expect.Equal(t, columns, []string{"id integer", "price number", "day timestamp", "paid boolean"})
	expect.Equal(t, detail.RowFiltered, true)
}

func TestOnlyAnAdminCanViewAsAnotherUser(t *testing.T) {
	t.Parallel()
	w := numbers(t, 3)
	ana := w.AddUser("ana", store.RoleReader, access.Permission{Table: "t", Rows: "n = 2"})
	ontology := w.View(ana).Ontology.ID
	seen := expect.Must(w.Query.ViewAs(t.Context(), w.Admin, w.User("ana").ID, ontology, 0))
	expect.Equal(t, expect.Grid(seen.Rows), "2")
	_, err := w.Query.ViewAs(t.Context(), ana, w.User("admin").ID, ontology, 0)
	expect.Equal(t, message.Candid(err).Class(), engine.Forbidden)
}

func TestAScanSaysWhetherItSawEveryRow(t *testing.T) {
	t.Parallel()
	w := numbers(t, 3)
	tree := expect.Must(sql.Parse("SELECT n FROM t"))
	for most, wantComplete := range map[int64]bool{2: false, 3: true} {
		var visited int64
		complete, err := w.Query.Scan(t.Context(), w.Admin, w.View(w.Admin), tree, most, func(engine.Row) { visited++ })
		expect.OK(t, err)
		expect.Equal(t, []any{visited, complete}, []any{most, wantComplete})
	}
}
