package artifact_test

import (
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/change/artifact"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/meaning/release"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

func TestAPlanIsOutOfDateOnceItsAuthorHasLostTheRight(t *testing.T) {
	for name, lose := range map[string]func(shop){
		"role": func(s shop) {
			expect.Must(s.Access.SetRole(access.UserChange{Name: "ana", Role: store.RoleReader}))
		},
		"disabled": func(s shop) { expect.Must(s.Access.DisableUser(access.UserChange{Name: "ana"})) },
		"table":    shop.withholdSales,
		"rows":     func(s shop) { s.Allow("ana", access.Permission{Table: "sales", Rows: "region = 'East'"}) },
		"removed":  func(s shop) { expect.Must(s.Access.RemoveUser(access.UserChange{Name: "ana"})) },
	} {
		t.Run(name, func(t *testing.T) {
			s := openShop(t)
			approved := s.Approved(s.ana, s.proposeView("a"))
			pending := expect.Must(s.TryPlan(s.ana, s.proposeView("b")))
			lose(s)
			review := expect.Must(s.Plans.Review(s.User("admin"), approved.ID))
			expect.Equal(t, []any{review.Status, review.Requester}, []any{approval.Conflict, "ana"})
			expect.Equal(t, len(expect.Must(s.Plans.Waiting(s.User("admin")))), 0)
			_, err := s.Plans.Decide(s.User("admin"), approval.Verdict{ID: pending.ID, Approve: true})
			expect.Refused(t, approval.CodeWithdrawn, err)
		})
	}
}

func TestAPlanIsOutOfDateOnceItsAuthorHasLeftTheGroupThatGaveTheRight(t *testing.T) {
	s := openShop(t)
	bo, members := s.AddUser("bo", store.RoleAuthor), access.GroupChange{Name: "sales", Users: []string{"bo"}}
	expect.Must(s.Access.AddGroup(access.GroupChange{Name: "sales"}))
	expect.Must(s.Access.JoinGroup(members))
	expect.Must(s.Access.Allow(access.Permission{Group: "sales", Ontology: "default"}))
	plan := s.Approved(bo, s.Propose(bo, artifact.View, view("a", "sum")))
	expect.Must(s.Access.LeaveGroup(members))
	expect.Equal(t, expect.Must(s.Plans.Review(s.User("admin"), plan.ID)).Status, approval.Conflict)
}

func TestAPreviewSaysWhoseViewItIsAndWhenItWasMade(t *testing.T) {
	preview := openShop(t).proposeView("a").Previews[0]
	expect.Equal(t, preview.ViewOf, "ana")
	expect.Equal(t, preview.MadeAt.Equal(enginetest.Start), true)
}

func TestTheAuthorIsToldOfAnApprovedAnswerThatFailsToPublish(t *testing.T) {
	s := openShop(t)
	person := expect.Must(s.Access.InPerson(s.User("ana"), engine.EndpointOntology))
	ontology := s.View(s.ana).Ontology.ID
	spec := artifact.ViewSpec{ID: "mine", SQL: "SELECT (SELECT amount FROM sales WHERE region = 'West') AS west"}
	saved := expect.Must(s.Artifacts.SaveAnswer(t.Context(), person, ontology, "west?", spec, false))
	s.Import("sales.csv", sales+"4,West,5\n")
	_, err := s.Plans.Decide(s.User("admin"), approval.Verdict{ID: saved.ID, Approve: true})
	expect.Contains(t, expect.Refused(t, release.CodeUnsatisfied, err).Message, "approved, but could not")

	notices := expect.Must(s.Plans.Notices(s.User("ana")))
	expect.Equal(t, []any{len(notices), notices[0].Status}, []any{1, approval.Conflict})
	expect.OK(t, s.Plans.Dismiss(s.User("ana"), saved.ID))
	expect.Equal(t, len(expect.Must(s.Plans.Notices(s.User("ana")))), 0)
	expect.Equal(t, expect.Must(s.Artifacts.Unpublished(person, ontology))[0].Conflict.Code, release.CodeUnsatisfied)
}

func TestAStampOfFormat1HoldsForWhoeverSeesTheWholeOntology(t *testing.T) {
	s := openShop(t)
	old := job.Stamp{PolicyHash: "of other rules"}
	expect.Equal(t, old.Holds(s.View(s.ana)), true)
	s.Allow("ana", access.Permission{Table: "sales", Rows: "region = 'East'"})
	expect.Equal(t, old.Holds(s.View(s.ana)), false)
	s.withholdSales()
	expect.Equal(t, old.Holds(s.View(s.ana)), false)
}
