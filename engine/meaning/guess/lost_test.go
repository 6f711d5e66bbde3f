package guess_test

import (
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

const (
	ordersFile = "id,day,city\n1,2025-01-01,Oslo\n2,2025-01-02,Lima\n"
	linesFile  = "id,order_id,amount\n1,1,5\n2,2,6\n"
)

func shopOnGuesses(t *testing.T) *enginetest.Workspace {
	w := enginetest.Open(t)
	w.Import("orders.csv", ordersFile)
	w.Import("lines.csv", linesFile)
	w.Declare(map[string]string{
		"ontologies": `ontologies: [{id: default, filters: [
  {id: north, source: lines, expression: "orders.city = 'Oslo'"}]}]`,
		"metrics": `metrics:
- {id: sales, source: lines, expression: SUM(amount)}
- {id: oslo, source: lines, expression: SUM(amount), filter: "orders.city = 'Oslo'"}
- {id: placed, source: orders, expression: COUNT(*)}`,
		"dashboards": `dashboards: [{id: d, title: D, pages: [{id: p, tiles: [
  {id: total, title: T, chart: kpi, metric: sales},
  {id: cities, title: C, chart: bar, metric: sales, x: orders.city}]}]}]`,
	})
	return w
}

func told(losses []ingest.Loss) (text string) {
	for _, loss := range losses {
		text += strings.Join(engine.Map(loss.Sentences(), message.Terminal.Say), "\n")
	}
	return text
}

func TestARunTellsWhatGoesWithALink(t *testing.T) {
	t.Parallel()
	w := shopOnGuesses(t)
	w.Write(w.In("data/lines.csv"), linesFile+"3,999,1\n4,,1\n")
	losses := w.Run().Losses
	expect.Contains(t, told(losses), `lines.order_id has "999", which orders.id lacks`,
		"{from: lines.order_id, to: orders.id, cardinality: many_to_one}", "default date of lines, orders.day",
		`the metric "oslo"`)
	loss := losses[0]
	expect.Equal(t, [][]string{loss.Metrics, loss.Undated, loss.Filters, loss.Tiles},
		[][]string{{"oslo"}, {"sales"}, {"north"}, {"d/cities"}})
	expect.Equal(t, w.Run().Losses, nil)

	w.Write(w.In("data/lines.csv"), linesFile)
	expect.Equal(t, w.Run().Losses, nil)
	w.Write(w.In("data/lines.csv"), linesFile+"3,999,1\n")
	report := expect.Must(w.Ingest.Run(t.Context(), ingest.RunRequest{Discreet: true}, engine.Silent))
	expect.Equal(t, report.Failures, nil)
	text := told(report.Losses)
	expect.Contains(t, text, "which orders.id lacks")
	expect.Equal(t, strings.Contains(text, "999"), false)
}

func TestAnImportTellsWhyAGuessWasDropped(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("lines.csv", linesFile)
	for _, c := range [][]string{
		{ordersFile + "2,2025-01-03,Rome\n",
			"key of orders was dropped: some rows are empty, or the same, in orders.id",
			"to orders.id was dropped: some rows"},
		{ordersFile + "x,2025-01-03,Rome\n", "types are now BIGINT and VARCHAR"},
		{"id,day\n1,early\n2,late\n", "orders.day, was dropped: its type is now VARCHAR"},
		{"city\nOslo\n", "orders.id is no longer there", "orders.day is no longer there"},
	} {
		w.Import("orders.csv", ordersFile)
		expect.Contains(t, told(w.Import("orders.csv", c[0]).Losses), c[1:]...)
	}
}

func TestAGuessThatTheCatalogStopsIsNoLoss(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	declare(w, "ontology: default", "ontology: default", "")
	report := w.Declare(map[string]string{"ontologies": "ontologies: [{id: default, links: none}]"})
	expect.Equal(t, served(w), "")
	expect.Equal(t, report.Losses, nil)
}
