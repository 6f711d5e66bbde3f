package authoring_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/authoring"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store/catalog"
)

// begin chooses three fields, and lets the values of one be shown.
func (a author) begin() authoring.Guide {
	req := authoring.BeginRequest{Fields: []string{"region", "status", "amount"}, Shown: []string{"region"}}
	req.Sample = sample
	d := expect.Must(a.Authoring.Begin(a.T.Context(), a.caller, req))
	return expect.Must(a.Authoring.Guide(a.caller, d.DraftID))
}

func TestASketchedMetricComesAndGoesWithItsRollupAndTiles(t *testing.T) {
	a := open(t)
	before := a.begin()
	sketch := authoring.Sketch{
		Name:    "takings",
		State:   catalog.State{Type: "sum", Column: "amount"},
		GroupBy: []string{"region"},
	}
	add := func(d authoring.Draft) (authoring.Draft, error) {
		return a.Authoring.AddMetric(a.caller, d.DraftID, d.Revision, sketch)
	}
	d := expect.Must(add(before.Draft))
	expect.Contains(t, d.Files()["dashboards"], "takings_total", "takings_by_region")
	expect.Refused(t, engine.CodeInvalidArgument, expect.Failure(add(d)))
	d = expect.Must(a.Authoring.RemoveMetric(a.caller, d.DraftID, d.Revision, "takings"))
	expect.Equal(t, d.Files(), before.Files())

	a.publish(expect.Must(add(d)))
	expect.Equal(t, expect.Must(a.ask("takings", "region")), "East|30.00; West|30.00")
}

func TestALanguageModelIsSentOnlyTheTextThatWasAgreedTo(t *testing.T) {
	a := open(t)
	guide := a.begin()
	request := guide.Request("by region")
	expect.Contains(t, request, `"East"`, `"status"`)
	expect.Equal(t, strings.Contains(request, `"note"`) || strings.Contains(request, `"returned"]`), false)

	var sent []string
	propose := func(goals, reply string) (authoring.Draft, error) {
		ask := func(_ context.Context, text string) (string, error) {
			sent = append(sent, text)
			return reply, nil
		}
		return a.Authoring.Propose(t.Context(), a.caller, guide.DraftID, goals, engine.SHA256([]byte(request)), ask)
	}
	const reply = `Here: {"operations": [{"op": "set", "kind": "metrics", "value": {"id": "twice"}}]} Enjoy!`
	expect.Refused(t, authoring.CodeReviewRequired, expect.Failure(propose("other goals", reply)))
	expect.Equal(t, sent, nil)
	for _, unusable := range []string{"No.", "{}", strings.Replace(reply, "set", "remove", 1), strings.Replace(reply, "metrics", "sources", 1)} {
		expect.Refused(t, authoring.CodeProposalUnusable, expect.Failure(propose("by region", unusable)))
	}
	expect.Contains(t, expect.Must(propose("by region", reply)).Files()["metrics"], "twice")
	expect.Equal(t, slices.Compact(sent), []string{request})
}

func TestKeptRowsLetAnyMetricBeGroupedAndAMistypedFilterIsWarnedOf(t *testing.T) {
	a := open(t)
	req := authoring.BeginRequest{Fields: []string{"region", "status", "amount"}, KeepRows: true}
	req.Sample = sample
	d := expect.Must(a.Authoring.Begin(t.Context(), a.caller, req))
	d = expect.Must(a.Authoring.AddMetric(a.caller, d.DraftID, d.Revision, authoring.Sketch{
		Name: "takings", State: catalog.State{Type: "sum", Column: "amount", Filter: "status = 'Done'"},
	}))
	paths := engine.Map(a.preview(d).Warnings, func(warning catalog.Issue) string { return warning.Path })
	expect.Equal(t, paths, []string{"processors.processors[1].states.takings.filter"})
	a.publish(d)
	expect.Equal(t, expect.Must(a.ask("sample_Rows", "region")), "East|2; West|1")
}
