package analysis_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

const orders = `order_no,region,product,status,sales,units,day,shop_id
N1,East,tea,done,10.00,1,2026-01-05,1
N2,East,rice,open,20.00,2,2026-02-05,2
N3,West,tea,done,40.00,3,2026-02-06,1
N4,West,salt,void,80.00,4,2026-03-07,2
N5,York,tea,open,160.00,5,2026-03-08,1
N6,East,tea,done,320.00,6,2026-04-09,2
`

// A shop has orders, linked to shops, one of which is in a city named like a region. ana may read all of it.
type shop struct {
	*enginetest.Workspace
	ana engine.Caller
}

func openShop(t *testing.T) shop {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("t.csv", orders)
	w.Import("shops.csv", "shop_id,city\n1,Oslo\n2,York\n")
	w.Import("terms.md", "# Terms\n\n## Void orders\n\nThe definition of a void order: it was never paid.\n")
	path := w.In("catalog/ontologies.yaml")
	link := "$0$1  links: [{from: t.shop_id, to: shops.shop_id, cardinality: many_to_one}]\n"
	declared := string(expect.Must(os.ReadFile(path)))
	w.Write(path, regexp.MustCompile(`(?m)^( *)- id: default\n`).ReplaceAllString(declared, link))
	w.Run()
	return shop{w, w.AddUser("ana", store.RoleReader, access.Permission{Ontology: "default"})}
}

var only = enginetest.Only

// forGood is patience that no machine outlasts.
const forGood = time.Hour

func (s shop) ask(question string) analysis.Result {
	req := analysis.Request{Question: question, WaitMillis: new(int(forGood.Milliseconds()))}
	return expect.Must(s.Analysis.Ask(s.T.Context(), s.ana, only, req))
}

// start asks without waiting for the answer.
func (s shop) start(question string) (analysis.Result, error) {
	return s.Analysis.Ask(s.T.Context(), s.ana, only, analysis.Request{Question: question, WaitMillis: new(0)})
}

func (s shop) get(asked analysis.Result) (analysis.Result, error) {
	return s.Analysis.Get(s.ana, only, analysis.Place{SessionID: asked.SessionID})
}

// ended waits for a session's latest revision.
func (s shop) ended(asked analysis.Result) (result analysis.Result) {
	expect.Eventually(s.T, "the analysis ends", func() bool {
		result = expect.Must(s.get(asked))
		return result.Status != analysis.Running && result.Status != analysis.CancelRequested
	})
	return result
}

func (s shop) report(id string) (analysis.Report, error) {
	return s.Analysis.ReadReport(s.T.Context(), s.ana, only, id, forGood)
}

func (s shop) createReport(goal string) analysis.Report {
	req := analysis.ReportRequest{Goal: goal, IdempotencyKey: engine.NewID("key")}
	return expect.Must(s.Analysis.CreateReport(s.ana, only, req))
}

func (s shop) narrowToEast() {
	s.Allow("ana", access.Permission{Ontology: "default", Table: "t", Rows: "region = 'East'"})
}

func firstRows(found *analysis.Findings) string { return expect.Grid(*found.Branches[0].Result) }

// charts lists a finding's charts as "kind dimension+dimension".
func charts(found *analysis.Findings) string {
	return strings.Join(engine.Map(found.Visualizations, func(v analysis.Visualization) string {
		return strings.TrimSpace(v.Chart + " " + strings.Join(v.Dimensions, "+"))
	}), "; ")
}
