package confirm_test

import (
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/knowledge/confirm"
	"github.com/otflash/flash/engine/meaning/release"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

// A proposal is a workspace in which the admin's agent has prepared a model, and recorded an input under the key "in".
type proposal struct {
	*enginetest.Workspace
	input confirm.InputRequest
}

func propose(t *testing.T) proposal {
	w := enginetest.Open(t)
	ontology := w.View(w.Admin).Ontology.ID
	candidate := release.Candidate{
		Model: store.Model{Measures: []store.Measure{{Element: store.Element{Name: "sales"}}}},
	}
	var prepared release.Preparation
	expect.OK(t, w.DB.Update(func(tx *store.Tx) (err error) {
		prepared, err = release.Revise(tx, w.Admin, ontology, release.Revision{}, candidate, "hash")
		return err
	}))
	input := confirm.InputRequest{
		WorkingCopyID: prepared.WorkingCopyID,
		Revision:      1,
		LocalRef:      "sales",
		Digest:        prepared.Digest,
		Input:         confirm.Statement{Title: "Tax", Text: "Sales include tax."},
	}
	expect.Must(w.Statements.ProposeInput(w.Admin, enginetest.Only, "in", input))
	return proposal{w, input}
}

// preview returns the request for the input's next question, which holds for the second hour after the start.
func (p proposal) preview() confirm.QuestionRequest {
	preview := expect.Must(p.Statements.PreviewInput(p.Admin, enginetest.Only, "in"))
	return confirm.QuestionRequest{
		InputKey:         "in",
		QuestionRevision: preview.QuestionRevision,
		ValidFrom:        enginetest.Start.Add(time.Hour),
		ValidUntil:       enginetest.Start.Add(2 * time.Hour),
		ExpectedRevision: &preview.CurrentRevision,
	}
}

func (p proposal) submit(key string, req confirm.QuestionRequest) (confirm.StoredQuestion, error) {
	return p.Statements.SubmitQuestion(p.Admin, enginetest.Only, key, req)
}

func (p proposal) confirm(question confirm.StoredQuestion) (confirm.Question, error) {
	return p.Statements.Confirm(p.User(access.AdminName), question.ID)
}

func (p proposal) hits() []knowledge.Hit {
	return expect.Must(p.Knowledge.Search(p.T.Context(), p.Admin, enginetest.Only,
		knowledge.SearchRequest{Query: "tax"})).Hits
}

func TestAPreviewIsGoodForAMinute(t *testing.T) {
	p := propose(t)
	req := p.preview()
	p.Clock.Advance(time.Minute)
	first := expect.Must(p.submit("first", req))

	p.Clock.Advance(time.Second)
	expect.Refused(t, confirm.CodePreviewExpired, expect.Failure(p.submit("late", req)))
	// The same key still gives the question that it made.
	expect.Equal(t, expect.Must(p.submit("first", req)), first)
}

func TestAReplacedQuestionCannotBeConfirmed(t *testing.T) {
	p := propose(t)
	first := expect.Must(p.submit("first", p.preview()))
	second := expect.Must(p.submit("second", p.preview()))
	expect.Refused(t, engine.CodeRevisionConflict, expect.Failure(p.confirm(first)))
	waiting := expect.Must(p.Statements.Unconfirmed(p.User(access.AdminName)))
	expect.Equal(t, engine.Map(waiting, func(q confirm.Question) string { return q.ID }), []string{second.ID})
}

func TestAStatementIsFoundOnlyWhileItHolds(t *testing.T) {
	p := propose(t)
	expect.Must(p.confirm(expect.Must(p.submit("first", p.preview()))))
	for _, want := range []int{0, 1, 0} {
		expect.Equal(t, len(p.hits()), want)
		p.Clock.Advance(time.Hour)
	}
}

func TestOnlyAnAdminsConfirmationMakesAStatementKnowledge(t *testing.T) {
	p := propose(t)
	question := expect.Must(p.submit("first", p.preview()))
	p.Clock.Advance(time.Hour)
	p.AddUser("ann", store.RoleAuthor, access.Permission{})
	expect.Refused(t, confirm.CodeQuestionNotFound, expect.Failure(p.Statements.Confirm(p.User("ann"), question.ID)))
	expect.Equal(t, len(expect.Must(p.Statements.Unconfirmed(p.User("ann")))), 0)
	expect.Equal(t, len(p.hits()), 0)

	expect.Equal(t, expect.Must(p.confirm(question)).By, access.AdminName)
	expect.Equal(t, len(p.hits()), 1)
}

func TestOnlyALaterRevisionMakesANewVersion(t *testing.T) {
	p := propose(t)
	p.Clock.Advance(time.Hour)
	first := expect.Must(p.submit("first", p.preview()))
	expect.Must(p.confirm(first))
	expect.Must(p.confirm(first))
	expect.Must(p.confirm(expect.Must(p.submit("second", p.preview()))))
	hits := p.hits()
	expect.Equal(t, len(hits), 1)
	expect.Equal(t, hits[0].Version, 2)
}

func TestABadQuestionIsRefused(t *testing.T) {
	p := propose(t)
	type request = confirm.QuestionRequest
	for name, c := range map[string]struct {
		change func(*request)
		code   engine.Code
	}{
		"no such input":   {func(r *request) { r.InputKey = "other" }, confirm.CodeInputNotFound},
		"no time to hold": {func(r *request) { r.ValidUntil = r.ValidFrom }, engine.CodeInvalidArgument},
		"a longer window": {
			func(r *request) { r.QuestionRevision = "9" + r.QuestionRevision }, knowledge.CodeEvidenceInvalid,
		},
		"another revision": {func(r *request) { r.ExpectedRevision = new(1) }, engine.CodeRevisionConflict},
	} {
		t.Run(name, func(t *testing.T) {
			req := p.preview()
			c.change(&req)
			expect.Refused(t, c.code, expect.Failure(p.submit("first", req)))
		})
	}
	t.Run("the input's own key", func(t *testing.T) {
		expect.Refused(t, engine.CodeInvalidArgument, expect.Failure(p.submit("in", p.preview())))
	})
}

func TestABadInputIsRefused(t *testing.T) {
	p := propose(t)
	type request = confirm.InputRequest
	for name, c := range map[string]struct {
		change func(*request)
		code   engine.Code
	}{
		"a title of two lines": {func(r *request) { r.Input.Title = "a\nb" }, engine.CodeInvalidArgument},
		"a blank statement":    {func(r *request) { r.Input.Text = " " }, engine.CodeInvalidArgument},
		"another digest":       {func(r *request) { r.Digest = "other" }, engine.CodeRevisionConflict},
		"no such element":      {func(r *request) { r.LocalRef = "costs" }, release.CodeReferenceNotFound},
	} {
		t.Run(name, func(t *testing.T) {
			req := p.input
			c.change(&req)
			expect.Refused(t, c.code, expect.Failure(p.Statements.ProposeInput(p.Admin, enginetest.Only, "bad", req)))
		})
	}
}

func TestAnInputBelongsToItsGrant(t *testing.T) {
	p := propose(t)
	other := p.Connect(access.LocalClient{User: access.AdminName, Name: "other", Endpoint: engine.EndpointOntology})
	expect.Refused(t, confirm.CodeInputNotFound,
		expect.Failure(p.Statements.PreviewInput(other, enginetest.Only, "in")))
}

func TestARejectedStatementStaysUnconfirmedAndItsAgentReadsWhy(t *testing.T) {
	p := propose(t)
	first := expect.Must(p.submit("first", p.preview()))
	rejection := confirm.RejectRequest{ID: first.ID, Reason: "They exclude it."}
	p.AddUser("ana", store.RoleAuthor)
	expect.Refused(t, confirm.CodeQuestionNotFound, expect.Failure(p.Statements.Reject(p.User("ana"), rejection)))
	expect.Must(p.Statements.Reject(p.User(access.AdminName), rejection))
	expect.Refused(t, engine.CodeRevisionConflict, expect.Failure(p.confirm(first)))
	expect.Equal(t, len(expect.Must(p.Statements.Unconfirmed(p.User(access.AdminName)))), 0)
	told := expect.Must(p.Statements.PreviewInput(p.Admin, enginetest.Only, "in"))
	expect.Equal(t, []string{told.QuestionStatus, told.RejectionReason}, []string{"REJECTED", "They exclude it."})

	second := expect.Must(p.submit("second", p.preview()))
	expect.Must(p.confirm(second))
	_, err := p.Statements.Reject(p.User(access.AdminName), confirm.RejectRequest{ID: second.ID})
	expect.Refused(t, engine.CodeRevisionConflict, err)
	expect.Equal(t, len(expect.Must(p.Statements.Decided(p.User(access.AdminName)))), 2)
	expect.Equal(t, len(expect.Must(p.Statements.Decided(p.User("ana")))), 0)
}

func TestAStatementIsNotConfirmedWhileItsAuthorLacksTheRight(t *testing.T) {
	p := propose(t)
	question := expect.Must(p.submit("first", p.preview()))
	p.AddUser("bo", store.RoleAdmin)
	author := access.UserChange{Name: access.AdminName}
	expect.Must(p.Access.DisableUser(author))
	expect.Refused(t, engine.CodePermissionsChanged, expect.Failure(p.Statements.Confirm(p.User("bo"), question.ID)))
	expect.Contains(t, expect.Must(p.Statements.Questions())[0].HeldUp.Message, "no longer have the right")
	expect.Equal(t, len(expect.Must(p.Statements.Unconfirmed(p.User("bo")))), 0)
	expect.Must(p.Access.EnableUser(author))
	expect.Must(p.Statements.Confirm(p.User("bo"), question.ID))
}
