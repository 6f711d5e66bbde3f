package artifact_test

import (
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/change/artifact"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

func (s shop) tryRetire(caller engine.Caller, name string) (artifact.Status, error) {
	return s.Artifacts.Retire(caller, enginetest.Only, artifact.RetireRequest{Artifact: name, Key: engine.NewID("key")})
}

func (s shop) approve(plan artifact.Status) {
	expect.Must(s.Plans.Decide(s.User("admin"), approval.Verdict{ID: plan.ID, Approve: true}))
}

func TestAnArtifactIsRetiredThroughAPlan(t *testing.T) {
	s := openShop(t)
	id := s.Publish(s.ana, s.proposeView("sums")).ArtifactID
	late := s.Approved(s.ana, s.Submit(s.ana, s.Submission(s.ana, artifact.View, view("sums", "max"), id)))
	reader := s.AddUser("bo", store.RoleReader, access.Permission{})
	forAuthors := expect.Refused(t, engine.CodeInsufficientScope, expect.Failure(s.tryRetire(reader, "sums")))
	expect.Contains(t, forAuthors.Message, "role author")
	misspelt := expect.Refused(t, artifact.CodeNotFound, expect.Failure(s.tryRetire(s.ana, "sum")))
	expect.Contains(t, misspelt.Message, "sums")

	plan := expect.Must(s.tryRetire(s.ana, "sums"))
	expect.Refused(t, approval.CodeNotApproved, expect.Failure(s.TryApply(s.ana, plan)))
	s.approve(plan)
	expect.Equal(t, expect.Must(s.answer(artifact.AnswerRequest{Answer: "sums"})), sums)
	plan = expect.Must(s.Artifacts.Status(s.ana, artifact.StatusRequest{PlanID: plan.ID}))
	expect.Equal(t, expect.Must(s.TryApply(s.ana, plan)).Retired, true)
	expect.Refused(t, artifact.CodeNotFound,
		expect.Failure(s.answer(artifact.AnswerRequest{Answer: id.String(), Version: 1})))
	refusal := expect.Refused(t, artifact.CodeTargetChanged, expect.Failure(s.TryApply(s.ana, late)))
	expect.Contains(t, refusal.Message, "retired")
	expect.Equal(t, s.Publish(s.ana, s.proposeView("sums")).Version, 1)
}

func TestAPersonRetiresAnArtifactOfAnyTypeAndRenamesAnAnswer(t *testing.T) {
	s := openShop(t)
	person := expect.Must(s.Access.InPerson(s.User("ana"), engine.EndpointOntology))
	ontology := s.View(s.ana).Ontology.ID
	id := s.Publish(s.ana, s.proposeView("sums")).ArtifactID
	s.approve(expect.Must(s.Artifacts.RenameAnswer(t.Context(), person, ontology, id, "regions")))
	expect.Equal(t, expect.Must(s.answer(artifact.AnswerRequest{Answer: "regions"})), sums)

	s.Publish(s.ana, s.Propose(s.ana, artifact.Panel, panel))
	on := expect.Must(s.Artifacts.Context(t.Context(), s.ana, artifact.Brief{Type: artifact.Model, Instruction: "x"}))
	s.Publish(s.ana, s.Propose(s.ana, artifact.Model, string(expect.Must(engine.Canonical(on.Example)))))
	expect.Refused(t, engine.CodeInvalidArgument, expect.Failure(s.tryRetire(person, "regions")))
	published := expect.Must(s.Artifacts.Changeable(s.View(s.ana)))
	expect.Equal(t, []int{len(published), len(s.View(s.ana).Releases)}, []int{3, 1})
	for _, each := range published {
		s.approve(expect.Must(s.tryRetire(person, each.ID.String())))
	}
	view := s.View(s.ana)
	expect.Equal(t, len(expect.Must(s.Artifacts.Changeable(view)))+len(view.Releases), 0)
	expect.Equal(t, len(expect.Must(s.Dashboards.Boards(view))), 0)
}

func TestWiderAccessKeepsAPreviewAndItsPlan(t *testing.T) {
	s := openShop(t)
	s.Allow("ana", access.Permission{Table: "sales", Rows: "region = 'East'"})
	submission := s.Submission(s.ana, artifact.View, view("sums", "sum"), 0)
	plan := s.Approved(s.ana, s.Submit(s.ana, submission))
	s.Allow("ana", access.Permission{Table: "sales", Rows: "region = 'West' OR region = 'East'"})
	expect.Equal(t, expect.Must(s.Plans.Review(s.User("admin"), plan.ID)).Status, approval.Ready)
	expect.Equal(t, s.Submit(s.ana, submission).Withheld, false)
	s.Allow("ana", access.Permission{Table: "sales"})
	expect.Equal(t, expect.Grid(s.Submit(s.ana, submission).Previews[0].Result), "East|30")
	expect.Must(s.TryApply(s.ana, plan))
	s.Allow("ana", access.Permission{Table: "sales", Rows: "region = 'West'"})
	expect.Equal(t, s.Submit(s.ana, submission).Withheld, true)
}

func TestRenamingAnAnswerWithATitleKeepsItsName(t *testing.T) {
	s := openShop(t)
	person := expect.Must(s.Access.InPerson(s.User("ana"), engine.EndpointOntology))
	spec := `{"id": "sums", "title": "Old", "sql": "SELECT SUM(amount) FROM sales"}`
	id := s.Publish(s.ana, s.Propose(s.ana, artifact.View, spec)).ArtifactID
	s.approve(expect.Must(s.Artifacts.RenameAnswer(t.Context(), person, s.View(s.ana).Ontology.ID, id, "New")))
	byName := artifact.AnswerRequest{Answer: "sums"}
	answer := expect.Must(s.Artifacts.Answer(t.Context(), s.ana, enginetest.Only, byName))
	expect.Equal(t, answer.Title, "New")
}
