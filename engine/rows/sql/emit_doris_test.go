package sql

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

func goldenView() *access.View {
	columns := []store.Column{{Name: "x", Stored: "c1", Type: "BIGINT"}, {Name: "y", Stored: "c2", Type: "BIGINT"}, {Name: "s", Stored: "c3", Type: "VARCHAR"}}
	all := engine.Map(columns, func(c store.Column) access.Column { return access.Column{Column: c} })
	stored := store.TableVersion{Columns: columns, File: "state/tables/version_n.parquet"}
	return &access.View{Tables: []access.Table{
		{Name: "n", Columns: all, Version: stored},
		{Name: "limited", Columns: all[:2], Version: stored, RowFilter: "s = 'a'"},
		{Name: "live", Columns: all, Version: store.TableVersion{Columns: columns, Live: "shop.or`ders"}},
	}}
}

// The expressions are those that the end-to-end tests run, which call every function.
func TestDorisGoldenFiles(t *testing.T) {
	for golden, source := range map[string]string{
		"testdata/doris_queries.golden":     "testdata/queries.txt",
		"testdata/doris_expressions.golden": "../../../studio/e2e/sql/testdata/expressions.txt",
	} {
		cases, err := os.ReadFile(source)
		if err != nil {
			t.Fatal(err)
		}
		var got strings.Builder
		for line := range strings.Lines(string(cases)) {
			query, _, _ := strings.Cut(strings.TrimSpace(line), " => ")
			if query == "" || query[0] == '#' {
				continue
			}
			got.WriteString("-- SELECT " + query + "\n" + emitForDoris(t, "SELECT "+query) + "\n\n")
		}
		if *update {
			if err := os.WriteFile(golden, []byte(got.String()), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, _ := os.ReadFile(golden)
		if diff := cmp.Diff(string(want), got.String()); diff != "" {
			t.Errorf("%s differs; review it after go test ./engine/sql -update\n%s", golden, diff)
		}
	}
}

func emitForDoris(t *testing.T, query string) string {
	t.Helper()
	tree, err := Parse(query)
	if err != nil {
		t.Fatal(query, err)
	}
	stmt, err := Resolve(tree, goldenView(), time.Date(2026, 3, 1, 16, 12, 8, 0, time.UTC))
	if err != nil {
		t.Fatal(query, err)
	}
	emitted, err := stmt.Doris("flash", 101)
	if err != nil {
		t.Fatal(query, err)
	}
	return emitted
}

func TestHiddenRowsAreFencedFromWhatCanFail(t *testing.T) {
	for query, want := range map[string]bool{
		"SUM(x + 1) FROM limited WHERE y > 3":                   false,
		"x FROM n WHERE x + 1 > 0":                              false,
		"x FROM limited WHERE x + 1 > 0":                        true,
		"x + 1 > 0 FROM limited WHERE x + 1 > 0":                true,
		"x + 1 k FROM limited GROUP BY k HAVING k > 0":          true,
		"v FROM (SELECT x + 1 v FROM limited) d WHERE v > 0":    true,
		"n.x FROM n JOIN limited l ON n.x = l.x * 2":            true,
		"x FROM n WHERE x IN (SELECT x + 1 FROM limited)":       true,
		"x + 1 FROM limited INTERSECT SELECT x FROM n":          true,
		"(SELECT MAX(x) FROM limited WHERE x * n.y > 0) FROM n": true,
	} {
		if got := strings.Contains(emitForDoris(t, "SELECT "+query), "'a') LIMIT "); got != want {
			t.Errorf("%s: fenced is %v", query, got)
		}
	}
}
