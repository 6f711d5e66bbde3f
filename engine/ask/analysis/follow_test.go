package analysis_test

import (
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func (s shop) followUp(earlier analysis.Result, question string) (analysis.Result, error) {
	req := analysis.Request{
		Question: question, FollowUpOf: earlier.SessionID, WaitMillis: new(int(forGood.Milliseconds())),
	}
	return s.Analysis.Ask(s.T.Context(), s.ana, only, req)
}

func (s shop) refined(earlier analysis.Result, change analysis.Refinement) analysis.Result {
	change.SessionID, change.ExpectedRevision, change.IdempotencyKey = earlier.SessionID, earlier.Revision,
		engine.NewID("key")
	return s.ended(expect.Must(s.Analysis.Refine(s.T.Context(), s.ana, only, change)))
}

// patched narrows an answer's first branch to a value that it offers.
func (s shop) patched(earlier analysis.Result, value string) analysis.Result {
	for _, offer := range earlier.Branches[0].Filters {
		for _, offered := range offer.Values {
			if offered.Value == value {
				patch := analysis.FilterPatch{BranchID: "b1", FieldRef: offer.FieldRef, ValueRef: offered.ValueRef}
				return s.refined(earlier, analysis.Refinement{FilterPatch: &patch})
			}
		}
	}
	s.T.Fatalf("%s is not offered", value)
	return earlier
}

func (s shop) kept(answer analysis.Result) *analysis.Findings {
	req := analysis.ReportRequest{Goal: "Kept", SessionID: answer.SessionID, IdempotencyKey: engine.NewID("key")}
	return expect.Must(s.report(expect.Must(s.Analysis.CreateReport(s.ana, only, req)).ID)).Findings
}

func TestAFollowUpKeepsAPatchUntilItNamesThatColumn(t *testing.T) {
	s := openShop(t)
	byProduct := expect.Must(s.followUp(s.patched(s.ask("sales by region"), "done"), "by product instead"))
	expect.Equal(t, firstRows(byProduct.Findings), "tea|370.00")
	expect.Equal(t, firstRows(expect.Must(s.followUp(byProduct, "only open")).Findings), "rice|20.00; tea|160.00")
	expect.Equal(t, firstRows(expect.Must(s.followUp(byProduct, "total units")).Findings), "21")
}

func TestAFollowUpIsUnderThePermissionsOfItsOwnTime(t *testing.T) {
	s := openShop(t)
	first := s.ask("sales by region")
	s.narrowToEast()
	expect.Equal(t, firstRows(expect.Must(s.followUp(first, "only done")).Findings), "East|330.00")

	other := shop{s.Workspace, s.Admin}
	expect.Refused(t, analysis.CodeNotFound, expect.Failure(other.followUp(first, "only done")))
}

func TestARefinedOrClarifiedAnswerIsKeptAsItWasSeen(t *testing.T) {
	s := openShop(t)
	expect.Equal(t, firstRows(s.kept(s.patched(s.ask("sales by region"), "done"))), "East|330.00; West|40.00")
	expect.Equal(t, firstRows(s.kept(expect.Must(s.followUp(s.ask("sales"), "only West")))), "120.00")

	choices := []keyword.Choice{{Word: "York", ID: "value:shops.city"}}
	expect.Equal(t, firstRows(s.kept(s.refined(s.ask("sales in York"), analysis.Refinement{Choices: choices}))),
		"420.00")
}
