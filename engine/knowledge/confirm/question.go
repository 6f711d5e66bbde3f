package confirm

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// A QuestionRequest asks that a person confirm an input for a time.
// ExpectedRevision is nil or 0 for its first question.
type QuestionRequest struct {
	InputKey         string    `json:"originalInputKey" required:"true" maxLength:"128"`
	QuestionRevision string    `json:"questionRevision" required:"true" maxLength:"128" doc:"From a preview of the last 60 seconds."`
	ValidFrom        time.Time `json:"validFrom" required:"true"`
	ValidUntil       time.Time `json:"validUntil" required:"true"`
	ExpectedRevision *int      `json:"expectedRevision" min:"0" doc:"null or 0 at first, then the last revision."`
}

// A StoredQuestion acknowledges a question, which nobody has confirmed by being sent it.
type StoredQuestion struct {
	Status   string `json:"status" enum:"QUESTION_STORED_UNCONFIRMED"`
	ID       string `json:"questionId"`
	Revision int    `json:"revision"`
	Page     string `json:"knowledgeConfirmationPage"`
	Unconfirmed
}

// SubmitQuestion stores a question for a person.
// Each revision has an id of its own, so a person confirms just what they read.
func (s *Service) SubmitQuestion(
	caller engine.Caller, ontology engine.OntologyRef, key string, req QuestionRequest,
) (StoredQuestion, error) {
	view, err := s.Access.View(caller, ontology, engine.ScopeArtifactWrite)
	if err != nil {
		return StoredQuestion{}, err
	}
	request := []any{view.Ontology.ID, req}
	return questionKeys.Once(s.DB, caller, key, request, func(tx *store.Tx) (StoredQuestion, error) {
		in, latest, err := findInput(tx, caller, view.Ontology.ID, req.InputKey)
		if err == nil {
			err = s.checkQuestion(caller, key, req, in, latest)
		}
		if err == nil && latest.Status == unconfirmed {
			latest.Status = superseded
			err = questions.Put(tx, latest.ID, latest)
		}
		if err != nil {
			return StoredQuestion{}, err
		}
		q := Question{
			ID:           engine.NewID("question"),
			Revision:     latest.Revision + 1,
			Status:       unconfirmed,
			OntologyID:   view.Ontology.ID,
			Ontology:     view.Ontology.Name,
			Requester:    view.User.Name,
			InputKey:     inputKey(caller, view.Ontology.ID, req.InputKey),
			LocalRef:     in.LocalRef,
			Statement:    in.Input,
			Confirmation: knowledge.Confirmation{ValidFrom: req.ValidFrom, ValidUntil: req.ValidUntil},
		}
		in.QuestionID = q.ID
		stored := StoredQuestion{Status: q.Status, ID: q.ID, Revision: q.Revision, Page: ConfirmationPath + q.ID}
		return stored, errors.Join(
			questions.Put(tx, q.ID, q),
			inputs.Put(tx, q.InputKey, in),
			tx.Audit(caller.Audit(s.Now(), "knowledge.question", q.ID)),
		)
	})
}

func (s *Service) checkQuestion(
	caller engine.Caller, key string, req QuestionRequest, in input, latest Question,
) error {
	end, _, _ := strings.Cut(req.QuestionRevision, ".")
	millis, _ := strconv.ParseInt(end, 10, 64) // anything else fails the proof
	until := time.UnixMilli(millis)
	expected := 0
	if req.ExpectedRevision != nil {
		expected = *req.ExpectedRevision
	}
	switch {
	case key == req.InputKey:
		return message.Error(engine.CodeInvalidArgument, "confirm/key_reused")
	case !req.ValidFrom.Before(req.ValidUntil):
		return message.Error(engine.CodeInvalidArgument, "confirm/empty_validity")
	case !knowledge.SameProof(req.QuestionRevision, s.questionRevision(caller, req.InputKey, in, until)):
		return knowledge.NotIssued("questionRevision", "dfc_ontology_knowledge_input_preview")
	case s.Now().After(until):
		return message.Error(CodePreviewExpired, "confirm/preview_expired", int(previewWindow.Seconds()))
	case expected != latest.Revision:
		return message.Error(engine.CodeRevisionConflict, "confirm/other_revision", latest.Revision)
	}
	return nil
}
