// Package confirm keeps what an agent proposes as business knowledge until a person confirms it.
package confirm

import (
	"errors"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/store"
)

// The statuses of a question.
const (
	unconfirmed = "QUESTION_STORED_UNCONFIRMED"
	confirmed   = "CONFIRMED"
	rejected    = "REJECTED"
	superseded  = "SUPERSEDED"
)

// A Question is a statement put to a person.
type Question struct {
	ID         string   `json:"questionId"`
	Revision   int      `json:"revision"`
	Status     string   `json:"status"`
	OntologyID store.ID `json:"ontologyId"`
	Ontology   string   `json:"ontology"`
	Requester  string   `json:"requester"`
	InputKey   string   `json:"inputKey"`
	LocalRef   string   `json:"localRef"`
	Statement
	knowledge.Confirmation
	Rejection *Rejection `json:"rejection,omitempty"`
	// HeldUp says why it cannot be confirmed at present. It is found on each read, and never stored.
	HeldUp *engine.Error `json:"heldUp,omitempty"`
}

var questions = store.NewBucket[Question]("knowledge_questions")

// A Service keeps what agents propose as knowledge until a person confirms it.
type Service struct {
	trust.Core
	documents *knowledge.Service
}

// NewService returns a Service.
func NewService(core trust.Core, documents *knowledge.Service) *Service {
	return &Service{Core: core, documents: documents}
}

func questionFor(tx *store.Tx, user store.User, id string) (Question, error) {
	q, found, err := questions.Get(tx, id)
	if err == nil && (!found || user.Role != store.RoleAdmin) {
		return Question{}, message.Error(CodeQuestionNotFound, "confirm/no_question", id, user.Name)
	}
	return q, err
}

// Question returns a question to a signed-in user who may confirm it.
func (s *Service) Question(user store.User, id string) (q Question, err error) {
	err = s.DB.View(func(tx *store.Tx) error {
		q, err = questionFor(tx, user, id)
		return err
	})
	if err != nil {
		return q, err
	}
	return s.withStanding(q)
}

// Unconfirmed lists the questions that wait for a signed-in user.
func (s *Service) Unconfirmed(user store.User) ([]Question, error) {
	if user.Role != store.RoleAdmin {
		return nil, nil
	}
	waiting, err := s.allQuestions()
	isNotWaiting := func(q Question) bool { return q.Status != unconfirmed || q.HeldUp != nil }
	return slices.DeleteFunc(waiting, isNotWaiting), err
}

// Confirm makes a question's statement a document, in a signed-in admin's name. It replaces an earlier revision's.
func (s *Service) Confirm(user store.User, id string) (q Question, err error) {
	if q, err = s.Question(user, id); err != nil {
		return q, err
	}
	if q.HeldUp != nil {
		return q, q.HeldUp
	}
	err = s.documents.WithStatements(func(tx *store.Tx, publish knowledge.Publisher) error {
		q, err = questionFor(tx, user, id)
		switch {
		case err != nil || q.Status == confirmed:
			return err
		case q.Status == superseded:
			return message.Error(engine.CodeRevisionConflict, "confirm/superseded")
		case q.Status == rejected:
			return message.Error(engine.CodeRevisionConflict, "confirm/rejected", q.Rejection.By)
		}
		q.Status = confirmed
		q.By = user.Name
		q.At = s.Now().UTC()
		return writeStatement(tx, publish, user, q)
	})
	return q, err
}

func writeStatement(tx *store.Tx, publish knowledge.Publisher, user store.User, q Question) error {
	in, _, err := inputs.Get(tx, q.InputKey)
	if err != nil {
		return err
	}
	doc, err := publish(knowledge.ConfirmedStatement{
		OntologyID: q.OntologyID, Replaces: in.DocumentID, UserID: user.ID,
		About: q.LocalRef, Title: q.Title, Text: q.Text, Confirmation: q.Confirmation,
	})
	if err != nil {
		return err
	}
	in.DocumentID = doc.ID
	return errors.Join(
		inputs.Put(tx, q.InputKey, in),
		questions.Put(tx, q.ID, q),
		tx.Audit(engine.Caller{UserID: user.ID}.Audit(q.At, "knowledge.confirm", q.ID+": "+doc.Label())),
	)
}
