package artifact_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/change/artifact"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/meaning/release"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func TestAPanelIsListedOnlyOnceItsPlanIsApplied(t *testing.T) {
	s := openShop(t)
	plan := s.Approved(s.ana, s.Propose(s.ana, artifact.Panel, panel))
	expect.Equal(t, plan.Summary.Title, `Publish version 1 of the panel "regions" in default`)
	expect.Equal(t, len(expect.Must(s.Dashboards.Boards(s.View(s.ana)))), 0)

	expect.Must(s.TryApply(s.ana, plan))
	board := expect.Must(s.Dashboards.Boards(s.View(s.ana)))[0]
	page := expect.Must(
		s.Dashboards.Render(t.Context(), s.ana, s.View(s.ana), board.Dashboard, "main", metric.Selection{}),
	)
	expect.Equal(t, expect.Grid(*page.Tiles[0].Result), sums)
}

func TestAPlansHeadingIsInEachReadersWords(t *testing.T) {
	s := openShop(t)
	expect.Must(s.TryPlan(s.ana, s.Propose(s.ana, artifact.Panel, panel)))
	s.Restart()
	heading := expect.Must(s.Plans.Waiting(s.User("admin")))[0].AsPhrase()
	expect.Equal(t, message.StudioEnglish.Say(heading), `Publish version 1 of the dashboard "regions" in default`)
	expect.Equal(t, message.StudioChinese.Say(heading), `在 default 中发布看板“regions”的第 1 版`)
}

func TestAPlanIsForOneExactCandidate(t *testing.T) {
	s := openShop(t)
	first, second := s.proposeView("a"), s.proposeView("b")
	expect.Must(s.TryPlan(s.ana, first))
	second.Key = first.Key
	expect.Refused(t, job.CodeKeyReused, expect.Failure(s.TryPlan(s.ana, second)))
	first.CandidateHash = "0"
	expect.Refused(t, artifact.CodeHashMismatch, expect.Failure(s.TryPlan(s.ana, first)))
}

func TestAProposalsStatusIsThatOfItsPlan(t *testing.T) {
	s := openShop(t)
	proposal := s.proposeView("a")
	stands := func() string {
		status := expect.Must(s.statusOf(proposal))
		return string(status.Status) + " " + status.NextAction
	}
	expect.Equal(t, stands(), "PROPOSED CREATE_PLAN")
	plan := expect.Must(s.TryPlan(s.ana, proposal))
	expect.Equal(t, stands(), "PENDING_APPROVAL WAIT_FOR_APPROVAL")
	verdict := approval.Verdict{ID: plan.ID}
	expect.Refused(t, approval.CodeNotFound, expect.Failure(s.Plans.Decide(s.User("ana"), verdict)))
	expect.Must(s.Plans.Decide(s.User("admin"), verdict))
	expect.Equal(t, stands(), "REJECTED REVISE_CANDIDATE")
}

func TestOfTwoChangesToOneVersionTheFirstAppliedWins(t *testing.T) {
	s := openShop(t)
	id := s.Publish(s.ana, s.proposeView("by region")).ArtifactID
	change := func(aggregate string) artifact.Proposal {
		return s.Submit(s.ana, s.Submission(s.ana, artifact.View, view("by region", aggregate), id))
	}
	loser, late := change("min"), change("avg")
	approved := s.Approved(s.ana, loser)
	expect.Equal(t, s.Publish(s.ana, change("max")).Version, 2)
	expect.Equal(t, expect.Must(s.statusOf(loser)).Status, approval.Conflict)
	expect.Refused(t, artifact.CodeTargetChanged, expect.Failure(s.TryApply(s.ana, approved)))
	expect.Refused(t, artifact.CodeTargetChanged, expect.Failure(s.TryPlan(s.ana, late)))

	expect.Equal(t, expect.Must(s.Artifacts.ListAnswers(s.View(s.ana)))[0].Version, 2)
	expect.Equal(t, expect.Must(s.answer(artifact.AnswerRequest{Answer: id.String()})), "East|20; West|400")
	expect.Equal(t, expect.Must(s.answer(artifact.AnswerRequest{Answer: "by region", Version: 1})), sums)
	_, err := s.answer(artifact.AnswerRequest{Answer: "by region", Version: 3})
	expect.Refused(t, artifact.CodeNotFound, err)
}

func TestWhatChangesBetweenAPlanAndItsApply(t *testing.T) {
	reimport := func(content string) func(shop) { return func(s shop) { s.Import("sales.csv", content) } }
	for _, c := range []struct {
		name   string
		change func(shop)
		code   engine.Code
	}{
		{"rows", reimport(sales + "4,North,5\n"), ""},
		{"type", reimport(sales + "x,North,5\n"), release.CodeSchemaChanged},
		{"new column", reimport("id,region,amount,tax\n1,East,10,1\n"), release.CodeSchemaChanged},
		{"policy", func(s shop) { s.setPolicy(approval.HumanRequired) }, approval.CodeWithdrawn},
		{"permissions", shop.withholdSales, engine.CodePermissionsChanged},
		{"namesake", func(s shop) { s.Publish(s.ana, s.proposeView("A")) }, artifact.CodeTargetChanged},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := openShop(t)
			s.setPolicy(approval.PolicyAuto)
			plan := expect.Must(s.TryPlan(s.ana, s.proposeView("a")))
			c.change(s)
			_, err := s.TryApply(s.ana, plan)
			if c.code == "" {
				expect.OK(t, err)
			} else {
				expect.Refused(t, c.code, err)
			}
		})
	}
}

func TestManyAppliesAtOnceAfterNewDataPublishOneVersion(t *testing.T) {
	s := openShop(t)
	plan, receipts := s.Approved(s.ana, s.proposeView("a")), make([]string, 10)
	s.Import("sales.csv", sales+"4,North,5\n")
	var applies sync.WaitGroup
	for i := range receipts {
		applies.Go(func() { receipts[i] = expect.Must(s.TryApply(s.ana, plan)).Receipt.ID })
	}
	applies.Wait()
	expect.Equal(t, len(slices.Compact(receipts)), 1)
}

func TestAViewOfAHiddenTableDoesNotExist(t *testing.T) {
	s := openShop(t)
	s.Import("notes.csv", "a\n1\n")
	s.Publish(s.ana, s.proposeView("sums"))
	s.Publish(
		s.ana,
		s.Propose(s.ana, artifact.View,
			`{"id": "notes", "query": {"table": "notes", "measures": [{"aggregate": "count"}]}}`),
	)
	s.withholdSales()
	expect.Refused(t, artifact.CodeNotFound, expect.Failure(s.answer(artifact.AnswerRequest{Answer: "sums"})))
	listed := expect.Must(s.Artifacts.ListAnswers(s.View(s.ana)))
	expect.Equal(t, engine.Map(listed, func(r engine.Resource) string { return r.Name }), []string{"notes"})
}

func TestAPersonsOwnAnswerIsAppliedForThemOnceItIsApproved(t *testing.T) {
	s := openShop(t)
	person := expect.Must(s.Access.InPerson(s.User("ana"), engine.EndpointOntology))
	spec := expect.Decode[artifact.ViewSpec](t, view("mine", "sum"))
	saved := expect.Must(s.Artifacts.SaveAnswer(t.Context(), person, s.View(s.ana).Ontology.ID, "sums?", spec, false))
	agents := expect.Must(s.TryPlan(s.ana, s.proposeView("the agent's")))
	for _, id := range []string{saved.ID, agents.ID} {
		expect.Must(s.Plans.Decide(s.User("admin"), approval.Verdict{ID: id, Approve: true}))
	}
	expect.Equal(t, expect.Must(s.answer(artifact.AnswerRequest{Answer: "mine"})), sums)
	expect.Equal(t, len(expect.Must(s.Artifacts.ListAnswers(s.View(s.ana)))), 1)
}
