package artifact_test

import (
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/change/artifact"
	"github.com/otflash/flash/engine/meaning/release"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

func TestAPlanIsOutOfDateOnceItsAuthorHasLostTheRight(t *testing.T) {
	for name, lose := range map[string]func(shop){
		"role":    func(s shop) { expect.Must(s.Access.SetRole(access.UserChange{Name: "ana", Role: store.RoleReader})) },
		"table":   shop.withholdSales,
		"rows":    func(s shop) { s.Allow("ana", access.Permission{Table: "sales", Rows: "region = 'East'"}) },
		"removed": func(s shop) { expect.Must(s.Access.RemoveUser(access.UserChange{Name: "ana"})) },
	} {
		t.Run(name, func(t *testing.T) {
			s := openShop(t)
			approved, pending := s.Approved(s.ana, s.proposeView("a")), expect.Must(s.TryPlan(s.ana, s.proposeView("b")))
			lose(s)
			review := expect.Must(s.Plans.Review(s.User("admin"), approved.ID))
			expect.Equal(t, []any{review.Status, review.Requester}, []any{approval.Conflict, "ana"})
			expect.Equal(t, len(expect.Must(s.Plans.Waiting(s.User("admin")))), 0)
			_, err := s.Plans.Decide(s.User("admin"), approval.Verdict{ID: pending.ID, Approve: true})
			expect.Refused(t, approval.CodeWithdrawn, err)
		})
	}
}

func TestAPreviewSaysWhoseViewItIsAndWhenItWasMade(t *testing.T) {
	preview := openShop(t).proposeView("a").Previews[0]
	expect.Equal(t, preview.ViewOf, "ana")
	expect.Equal(t, preview.MadeAt.Equal(enginetest.Start), true)
}

func TestTheAuthorIsToldOfAnApprovedAnswerThatFailsToPublish(t *testing.T) {
	s := openShop(t)
	person, ontology := expect.Must(s.Access.InPerson(s.User("ana"), engine.EndpointOntology)), s.View(s.ana).Ontology.ID
	spec := artifact.ViewSpec{ID: "mine", SQL: "SELECT (SELECT amount FROM sales WHERE region = 'West') AS west"}
	saved := expect.Must(s.Artifacts.SaveAnswer(t.Context(), person, ontology, "west?", spec))
	s.Import("sales.csv", sales+"4,West,5\n")
	_, err := s.Plans.Decide(s.User("admin"), approval.Verdict{ID: saved.ID, Approve: true})
	expect.Contains(t, expect.Refused(t, release.CodeUnsatisfied, err).Message, "approved, but could not")

	notices := expect.Must(s.Plans.Notices(s.User("ana")))
	expect.Equal(t, []any{len(notices), notices[0].Status}, []any{1, approval.Conflict})
	expect.OK(t, s.Plans.Dismiss(s.User("ana"), saved.ID))
	expect.Equal(t, len(expect.Must(s.Plans.Notices(s.User("ana")))), 0)
	expect.Equal(t, expect.Must(s.Artifacts.Unpublished(person, ontology))[0].Conflict.Code, release.CodeUnsatisfied)
}
