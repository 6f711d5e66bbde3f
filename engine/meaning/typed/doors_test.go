package typed_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/change/artifact"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/meaning/release"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store/catalog"
)

// reviewed is a_total once more, as a measure of a published model.
const reviewed = `{"name": "audit",
"objects": [{"name": "Thing", "sourceAssetRef": %q, "key": ["id"], "properties": [{"name": "id", "sourceField": "id"},
  {"name": "sort", "sourceField": "kind"}, {"name": "size", "sourceField": "n"}]}],
"measures": [{"name": "reviewed", "object": "Thing", "aggregate": "sum", "property": "size",
  "filters": [{"property": "sort", "op": "!=", "value": "z"}]}]}`

// A wish is a metric by a field, perhaps month by month, and perhaps in February alone.
type wish struct {
	metric, table   string
	monthly, narrow bool
}

func (w wish) words() string {
	return w.metric + map[bool]string{true: " monthly"}[w.monthly] + " by " + w.table + ".kind" +
		map[bool]string{true: " 2025-02"}[w.narrow]
}

// definition asks for the same in the terms of the reference.
func (w wish) definition() catalog.Query {
	id := strings.Replace(w.metric, "reviewed", "a_total", 1)
	q := catalog.Query{Measures: []catalog.Measure{{Name: id, Metric: id}}}
	if w.monthly {
		q.Dimensions = []catalog.Dimension{{Table: id[:1], Field: "day", Grain: "month"}}
	}
	q.Dimensions = append(q.Dimensions, catalog.Dimension{Table: w.table, Field: "kind"})
	if w.narrow {
		days := []catalog.Scalar{"2025-02-01", "2025-02-15", "2025-02-28"}
		q.Filters = []catalog.Filter{{Table: id[:1], Field: "day", Op: catalog.OpIn, Values: days}}
	}
	return q
}

// doors answers a wish in every way that the engine has.
func doors(t *testing.T, ws *enginetest.Workspace, asked wish) map[string]engine.TableResult {
	ctx, view := t.Context(), ws.View(ws.Admin)
	grain, period := map[bool]string{true: "month"}[asked.monthly], map[bool]string{true: "2025-02"}[asked.narrow]
	selection, field := metric.Selection{Start: period, End: period}, asked.table+".kind"
	req := metric.Request{Metrics: []string{asked.metric}, GroupBy: []string{field}, Grain: grain, Selection: selection}

	tile := catalog.Tile{ID: "t", Chart: "table", Metric: asked.metric, X: field, Grain: grain}
	board := catalog.Dashboard{Pages: []catalog.Page{{ID: "main", Tiles: []catalog.Tile{tile}}}}
	page := expect.Must(ws.Dashboards.Render(ctx, ws.Admin, view, board, "", selection))

	words := expect.Must(ws.Keywords.Vocabulary(ctx, ws.Admin, view, view.Tables, keyword.Registry[0]))
	reading := expect.Must(words.Read(asked.words(), nil))
	question := analysis.Request{Question: "What is our " + asked.words() + "?", WaitMillis: new(60_000)}
	return map[string]engine.TableResult{
		"metrics":  expect.Must(ws.Metrics.Query(ctx, ws.Admin, enginetest.Only, req)),
		"tile":     *page.Tiles[0].Result,
		"search":   expect.Must(ws.Metrics.Run(ctx, ws.Admin, words.Model, reading.Query, query.MaxRows)),
		"analysis": *expect.Must(ws.Analysis.Ask(ctx, ws.Admin, enginetest.Only, question)).Branches[0].Result,
	}
}

func TestAMetricIsTheSameAtEveryDoor(t *testing.T) {
	t.Parallel()
	for i, shape := range slices.Sorted(maps.Keys(shapes)) {
		t.Run(shape, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(61, uint64(i)))
			w, ws := newWorld(random, shapes[shape]), enginetest.Open(t)
			w.declare(ws)
			if i%2 == 1 {
				w.declareRollups(ws)
			}
			source := release.SourceRef(ws.View(ws.Admin).TableNamed("a").ID)
			published := ws.Publish(ws.Admin, ws.Propose(ws.Admin, artifact.Model, fmt.Sprintf(reviewed, source)))
			for _, id := range []string{"reviewed", "a_worth", pick(random, w.tables...) + "_total", "c_level"} {
				asked := wish{id, pick(random, w.tables...), random.IntN(2) == 0, random.IntN(2) == 0}
				results := doors(t, ws, asked)
				w.check(t, asked.definition(), results["metrics"])
				for door, result := range results {
					expect.Equal(t, door+": "+expect.Grid(result), door+": "+expect.Grid(results["metrics"]))
				}
			}
			bySort := `{"version": 1, "measures": ["reviewed"], "dimensions": [{"property": "sort"}]}`
			own := release.Question{Query: expect.Decode[release.Query](t, bySort)}
			result := expect.Must(ws.Models.QueryRelease(t.Context(), ws.Admin, enginetest.Only, published.ReleaseID,
				own))
			w.check(t, wish{metric: "reviewed", table: "a"}.definition(), result)
		})
	}
}
