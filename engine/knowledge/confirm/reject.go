package confirm

import (
	"errors"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// A Rejection is a person's word that a statement is not to be knowledge.
type Rejection struct {
	By     string    `json:"rejectedBy"`
	At     time.Time `json:"rejectedAt"`
	Reason string    `json:"reason,omitempty"`
}

// A RejectRequest names a question, with a reason that the agent can read.
type RejectRequest struct {
	ID     string `json:"questionId"`
	Reason string `json:"reason,omitempty"`
}

// Reject ends a question in a signed-in admin's name. An earlier revision that was confirmed stays as it is.
func (s *Service) Reject(user store.User, req RejectRequest) (q Question, err error) {
	if utf8.RuneCountInString(req.Reason) > engine.MaxReasonChars {
		return q, message.Error(engine.CodeInvalidArgument, "approval/reason_too_long", engine.MaxReasonChars)
	}
	err = s.DB.Update(func(tx *store.Tx) error {
		q, err = questionFor(tx, user, req.ID)
		switch {
		case err != nil || q.Status == rejected:
			return err
		case q.Status == superseded:
			return message.Error(engine.CodeRevisionConflict, "confirm/superseded")
		case q.Status == confirmed:
			return message.Error(engine.CodeRevisionConflict, "confirm/already_confirmed", q.By)
		}
		q.Status, q.Rejection = rejected, &Rejection{By: user.Name, At: s.Now().UTC(), Reason: req.Reason}
		entry := engine.Caller{UserID: user.ID}.Audit(q.Rejection.At, "knowledge.reject", q.ID+": "+q.Title)
		return errors.Join(questions.Put(tx, q.ID, q), tx.Audit(entry))
	})
	return q, err
}

// DecidedAt is when a question was confirmed or rejected, and zero for any other.
func (q Question) DecidedAt() time.Time {
	if q.Rejection != nil {
		return q.Rejection.At
	}
	return q.At
}

// Questions lists every question for the operator: the latest decision first, and those without one last.
func (s *Service) Questions() ([]Question, error) {
	all, err := s.allQuestions()
	slices.SortStableFunc(all, func(a, b Question) int { return b.DecidedAt().Compare(a.DecidedAt()) })
	return all, err
}

// Decided lists the questions that were confirmed or rejected, for a signed-in user who may decide them.
func (s *Service) Decided(user store.User) ([]Question, error) {
	all, err := s.Questions()
	isLeftOut := func(q Question) bool { return q.DecidedAt().IsZero() || user.Role != store.RoleAdmin }
	return slices.DeleteFunc(all, isLeftOut), err
}
