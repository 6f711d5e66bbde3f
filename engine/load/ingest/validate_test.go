package ingest_test

import (
	"cmp"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// withState declares a source that keeps no rows, with a processor whose state s is on line 7, and the metric m.
func withState(state string) lists {
	return lists{
		sources:    allFiles("retain: aggregates,"),
		processors: "\n  - id: p\n    source: t\n    group_by: []\n    states:\n      s: " + state,
		metrics:    "[{id: m, processor: p, expression: s}]",
	}
}

const tileByK = "[{id: d, pages: [{id: p, tiles: [{id: a, chart: bar, metric: m, x: k}]}]}]"

func TestValidateNamesFileAndLineBeforeAnyRun(t *testing.T) {
	const link = "ontologies:\n  - id: default\n    links:\n      - {from: t.k, to: t.m, cardinality: one_to_one}"
	for name, c := range map[string]struct {
		state, stem, content string
		says                 []string
	}{
		"a sum of text": {state: "{type: sum, column: k}", says: []string{"processors.yaml:7", "VARCHAR"}},
		"an unknown state": {
			stem: "metrics", content: "metrics: [{id: m, processor: p, expression: s / n}]",
			says: []string{"metrics.yaml:2", `no state "n"`},
		},
		"a tile that no rollup serves": {
			stem: "dashboards", content: "dashboards: " + tileByK, says: []string{"dashboards.yaml:2", `groups by "k"`},
		},
		"a link to no column": {
			stem:    "ontologies",
			content: link,
			says:    []string{"catalog/ontologies.yaml:5", `no column "m"`},
		},
		"an unknown key": {
			stem:    "metrics",
			content: "metrix: []",
			says:    []string{"catalog/metrics.yaml:2", "metrix"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := enginetest.Open(t)
			w.Write(w.In("data/a.csv"), "k,v\nx,1\n")
			declare(w, withState(cmp.Or(c.state, "{type: count}")))
			if c.stem != "" {
				w.Write(w.In("catalog/"+c.stem+".yaml"), "version: 1\n"+c.content+"\n")
			}
			refused := expect.Refused(t, engine.CodeCatalogInvalid, expect.Failure(w.Ingest.Validate(t.Context())))
			expect.Contains(t, refused.Message, c.says...)
		})
	}
}

func TestATableWithProcessorsIsRemovedOnlyWithThem(t *testing.T) {
	w := enginetest.Open(t)
	declared := withState("{type: count}")
	declared.dashboards = tileByK
	declare(w, declared)
	expect.Refused(t, engine.CodeInvalidArgument,
		expect.Failure(w.Ingest.Remove(t.Context(), ingest.RemoveRequest{Name: "t"})))
	expect.Must(w.Ingest.Remove(t.Context(), ingest.RemoveRequest{Name: "t", Cascade: true}))
	expect.Equal(t, contentOf(w.In("catalog/dashboards.yaml")), "version: 1\ndashboards: []\n")
}
