package artifact_test

import (
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/artifact"
	"github.com/otflash/flash/engine/meaning/dashboard"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

func saved(t *testing.T, w *enginetest.Workspace, caller engine.Caller, name string) string {
	answer, err := w.Artifacts.Answer(t.Context(), caller, enginetest.Only, artifact.AnswerRequest{Answer: name})
	return expect.Answer(t, answer.Result, err)
}

func TestSavedSQLRunsUnderEachReadersOwnRules(t *testing.T) {
	t.Parallel()
	w := enginetest.Shop(t)
	w.Publish(w.Admin, w.Propose(w.Admin, artifact.View, `{"id": "dear", "sql": "SELECT * FROM orders WHERE id > 3"}`))
	w.Publish(w.Admin, w.Propose(w.Admin, artifact.View, `{"id": "sum", "sql": "SELECT SUM(amount) FROM orders"}`))
	w.Publish(w.Admin, w.Propose(w.Admin, artifact.Panel, `{"id": "board", "pages": [{"id": "main", "tiles": [
		{"id": "n", "chart": "bar", "sql": "SELECT region, COUNT(*) FROM orders GROUP BY 1 ORDER BY 1"},
		{"id": "sum", "chart": "kpi", "sql": "SELECT SUM(amount) FROM orders"}]}]}`))
	rule := access.Permission{Table: "orders", Columns: []string{"id", "region"}, Rows: "id < 5"}
	ana := w.AddUser("ana", store.RoleReader, rule)
	expect.Equal(t, saved(t, w, w.Admin, "sum"), "120.00")
	expect.Equal(t, saved(t, w, ana, "dear"), "4|West")
	expect.Contains(t, saved(t, w, ana, "sum"), "ARTIFACT_NOT_FOUND")

	tiles := func(selection metric.Selection) []dashboard.TileResult {
		return expect.Must(w.Dashboards.Answer(t.Context(), ana, enginetest.Only,
			dashboard.Request{Selection: selection})).Tiles
	}
	shown := tiles(metric.Selection{})
	expect.Equal(t, []any{len(shown), shown[0].Dimensions, expect.Grid(*shown[0].Result)},
		[]any{1, 1, "East|3; West|1"})
	expect.Contains(t, tiles(metric.Selection{Start: "2025"})[0].Error.Message, "takes no filter")
}

func TestSavedSQLCannotReadARollup(t *testing.T) {
	t.Parallel()
	w := enginetest.Shop(t)
	for _, candidate := range []string{`{"id": "v", "sql": "SELECT * FROM \" daily\""}`, `{"id": "v"}`} {
		expect.Equal(t, w.Propose(w.Admin, artifact.View, candidate).Validation.OK, false)
	}
}

func TestASavedPeriodStaysRelative(t *testing.T) {
	t.Parallel()
	w := enginetest.Shop(t)
	w.Publish(w.Admin, w.Propose(w.Admin, artifact.View, `{"id": "v", "query": {
		"measures": [{"metric": "revenue"}], "filters": [{"field": "day", "value": "last year"}]}}`))
	expect.Equal(t, saved(t, w, w.Admin, "v"), "80.00")
	w.Clock.Advance(-365 * 24 * time.Hour)
	expect.Equal(t, saved(t, w, w.Admin, "v"), "40.00")
}
