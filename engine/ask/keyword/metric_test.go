package keyword_test

import (
	"strings"
	"testing"
	"time"

	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// meaningful is shop with metrics that are named like a column, a synonym, a table, a value and a keyword.
func meaningful(t *testing.T) *enginetest.Workspace {
	w := shop(t)
	w.Import("accounts.csv", "holder,balance,ceiling\nAnn,5,100\nBo,7,200\n")
	w.Declare(map[string]string{
		"ontologies": `
ontologies:
  - id: default
    links: [{from: t.shop_id, to: shops.shop_id, cardinality: many_to_one}]
    filters: [{id: big orders, source: t, expression: sales > 300, synonyms: [large orders]}]
`,
		"pipelines": `
sources:
  - id: t
    reader: {kind: csv, files: data/t.csv}
    columns:
      sales: {synonyms: [takings]}
      units: {label: pieces}
      status: {values: {done: [finished], lost: [missing]}}
  - id: shops
    synonyms: [stores]
    reader: {kind: csv, files: data/shops.csv}
    columns: {rent: {aggregate: avg}}
  - {id: accounts, reader: {kind: csv, files: data/accounts.csv}, columns: {ceiling: {aggregate: none}}}
`,
		"metrics": `
metrics:
  - {id: sales, source: t, expression: SUM(sales), filter: "status = 'done'", synonyms: [takings]}
  - {id: orders, source: t, expression: COUNT(*), filter: "status <> 'void'"}
  - {id: void, source: t, expression: SUM(units), filter: "status = 'void'"}
  - {id: total, source: t, expression: MAX(units)}
  - {id: basket, expression: sales / orders}
`,
	})
	return w
}

func TestASearchMeansWhatTheModelSays(t *testing.T) {
	t.Parallel()
	w := meaningful(t)
	for _, c := range expect.ReadCases(t, "testdata/meaning.txt") {
		t.Run(c.Name, func(t *testing.T) {
			for line := range strings.SplitSeq(c.Input, "\n") {
				language, search := cutLanguage(line)
				expect.Equal(t, line+": "+rows(t, w, vocabulary(w, w.Admin, language), search),
					line+": "+w.Rows(w.Admin, c.Want))
			}
		})
	}
	_, err := vocabulary(w, w.Admin, "en-US").Read("units missing", nil)
	expect.Contains(t, expect.Refusal(t, err), "KEYWORD_UNKNOWN")
	for _, counted := range []string{"shops", "regions"} {
		_, err = vocabulary(w, w.Admin, "en-US").Read("count "+counted+" basket > 95", nil)
		expect.Contains(t, expect.Refusal(t, err), "needs them as groups")
	}
	listed := expect.Must(vocabulary(w, w.Admin, "en-US").Split("What is the ceiling?", nil)).Parts[0]
	expect.Equal(t, []any{listed.Err, len(listed.Query.Measures)}, []any{nil, 0})
}

func TestALastingQueryMovesWithTheCalendar(t *testing.T) {
	t.Parallel()
	w := shop(t)
	before := vocabulary(w, w.Admin, "en-US")
	w.Clock.Advance(-200 * 24 * time.Hour)
	after := vocabulary(w, w.Admin, "en-US")
	for search, moves := range map[string]bool{
		"sales last month": true, "sales last 3 months": true, "sales last week": true, "sales YTD": true,
		"sales since last quarter": true, "sales from 2024-03 to last month": true, "share of last year sales": true,
		"sales this year vs last year": true, "sales after last 7 days": false, "sales 2025-05": false,
	} {
		kept := expect.Must(before.Read(search, nil)).Lasting()
		again := expect.Grid(expect.Must(w.Metrics.Run(t.Context(), w.Admin, after.Model, kept, query.MaxRows)))
		expect.Equal(t, search+": "+again, search+": "+rows(t, w, after, search))
		if moves && again == rows(t, w, before, search) {
			t.Errorf("%s gives the same at both times, so it proves nothing", search)
		}
	}
}
