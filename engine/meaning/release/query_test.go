package release_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/artifact"
	"github.com/otflash/flash/engine/meaning/release"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func TestACandidateAnswersProvisionally(t *testing.T) {
	s := openShop(t)
	proposal := s.propose()
	result := expect.Must(s.askCandidate(proposal, s.question(byArea)))
	expect.Equal(t, []any{expect.Grid(result), result.Provisional, result.Published}, []any{areas, true, false})
	expect.Equal(t, result.Warnings[0].Code, "PROVISIONAL")
	status := expect.Must(s.Artifacts.Status(s.ana, artifact.StatusRequest{ProposalID: proposal.ID}))
	expect.Equal(t, status.PlanningStatus, "MODEL_PLAN_SUBMITTED")
}

func TestOnlyTheLatestRevisionOfAWorkingCopyCounts(t *testing.T) {
	s := openShop(t)
	first := s.Propose(s.ana, artifact.Model, strings.Replace(s.candidate, "completed", "returned", 1))
	revising := s.Submission(s.ana, artifact.Model, s.candidate, 0)
	revising.Revision = first.Revision
	second := s.Submit(s.ana, revising)
	expect.Equal(t, expect.Grid(expect.Must(s.askCandidate(second, s.question(takings)))), "415.00")

	revising.RequestID = "another"
	expect.Refused(t, engine.CodeRevisionConflict, expect.Failure(s.Artifacts.Submit(t.Context(), s.ana, revising)))
	expect.Refused(t, engine.CodeRevisionConflict, expect.Failure(s.TryPlan(s.ana, first)))
	expect.Refused(t, engine.CodeRevisionConflict, expect.Failure(s.askCandidate(first, s.question(takings))))
	s.ana = s.Admin
	expect.Refused(t, release.CodeWorkingCopyNotFound, expect.Failure(s.askCandidate(second, s.question(takings))))
}

func TestAReleaseAnswersWithItsUnitsAndCanBeReplayed(t *testing.T) {
	s := openShop(t)
	published := s.publish()
	expect.Equal(t, published.PlanningStatus, "MODEL_PLAN_COMPLETED")
	result := expect.Must(s.ask(s.ana, published.ReleaseID, byArea))
	expect.Equal(t, []any{expect.Grid(result), result.Provisional, result.Units["takings"]}, []any{areas, false, "CNY"})
	expect.OK(t, s.Query.Replay(t.Context(), result))
	listed := expect.Must(s.Models.Releases(s.ana, enginetest.Only, engine.Paging{}))
	expect.Equal(t, listed.Items[0].ReleaseID, published.ReleaseID)
}

func TestAQueryUsesTheModelsOwnNames(t *testing.T) {
	s := openShop(t)
	id := s.publish().ReleaseID
	expect.Refused(t, release.CodeReleaseNotFound, expect.Failure(s.ask(s.ana, "latest", takings)))
	for _, c := range []struct {
		name, query string
		code        engine.Code
	}{
		{
			"table", `{"version": 1, "object": "sales", "dimensions": [{"property": "area"}]}`,
			release.CodeReferenceNotFound,
		},
		{
			"column", `{"version": 1, "object": "Order", "dimensions": [{"property": "region"}]}`,
			release.CodeReferenceNotFound,
		},
		{"no version", `{"measures": ["takings"]}`, engine.CodeInvalidArgument},
		{
			"coordinates", `{"version": 1, "measures": [{"kind": "LOCAL", "localRef": "takings"}]}`,
			engine.CodeInvalidArgument,
		},
	} {
		t.Run(c.name, func(t *testing.T) { expect.Refused(t, c.code, expect.Failure(s.ask(s.ana, id, c.query))) })
	}
}

func TestAReleaseAnswersWithinTheCallersRules(t *testing.T) {
	s := openShop(t)
	id := s.publish().ReleaseID
	s.Allow("ana", access.Permission{Table: "sales", Rows: "region = 'East'"})
	expect.Equal(t, expect.Grid(expect.Must(s.ask(s.ana, id, takings))), "15.00")
	s.Allow("ana", access.Permission{Table: "sales", Columns: []string{"order_no", "amount"}})
	expect.Refused(t, release.CodeReferenceNotFound, expect.Failure(s.ask(s.ana, id, takings)))
	expect.Equal(t, strings.Contains(asJSON(s.describe(id, "")), "status"), false)
}

func TestOnlyAnAdminIsToldThatAColumnHasGone(t *testing.T) {
	s := openShop(t)
	id := s.publish().ReleaseID
	s.Import("sales.csv", strings.Replace(sales, "status", "stage", 1))
	expect.Refused(t, release.CodeSchemaChanged, expect.Failure(s.ask(s.Admin, id, takings)))
	expect.Refused(t, release.CodeReferenceNotFound, expect.Failure(s.ask(s.ana, id, takings)))
}

func TestEachContractAddsToTheOneBeforeAndItsTemplatesRun(t *testing.T) {
	s := openShop(t)
	id := s.publish().ReleaseID
	for contract, want := range map[string][]bool{"v1": {false, false, false}, "v2": {true, true, false}, "v3": {true, true, true}} {
		t.Run(contract, func(t *testing.T) {
			described := s.describe(id, contract)
			has := func(part string) bool { return strings.Contains(asJSON(described), part) }
			expect.Equal(t, engine.Map([]string{"PERSISTED", "releaseSelections", "domainRef"}, has), want)
			expect.Equal(t, expect.Grid(expect.Must(s.ask(s.ana, id, asJSON(described.Templates[0])))), "415.00")
		})
	}
}

func TestADependencyBringsWhatItNeedsAndNoMore(t *testing.T) {
	s := openShop(t)
	first := s.publish()
	golden := asJSON(s.describe(first.ReleaseID, "").Measures[2].Ref)
	next := func(selections ...release.Selection) artifact.Proposal {
		candidate := fmt.Sprintf(`{"name": "shop", "dependencies": [%s], "releaseSelections": %s,
			"measures": [{"name": "less", "formula": "golden - 1"}]}`, golden, asJSON(selections))
		return s.Submit(s.ana, s.Submission(s.ana, artifact.Model, candidate, first.ArtifactID))
	}
	expect.Contains(t, issuesOf(next()), "must be exactly", first.ReleaseHash)

	proposal := next(first.Selection)
	mixed := `{"version": 2, "measures": [` + golden + `, {"kind": "LOCAL", "localRef": "less"}]}`
	expect.Refused(t, release.CodeSelectionInvalid, expect.Failure(s.askCandidate(proposal, s.question(mixed))))
	expect.Equal(t, expect.Grid(expect.Must(s.askCandidate(proposal, s.question(mixed, first.Selection)))), "14|13")

	second := asJSON(s.describe(s.Publish(s.ana, proposal).ReleaseID, ""))
	expect.Contains(t, second, "placed by", `"releaseNumber":"2"`)
	expect.Equal(t, strings.Contains(second, "takings"), false)
	expect.Equal(t, expect.Grid(expect.Must(s.ask(s.ana, first.ReleaseID, byArea))), areas)
}
