package confirm

import (
	"errors"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// withStanding sets HeldUp on an open question whose author could not put it now.
func (s *Service) withStanding(q Question) (Question, error) {
	if q.Status != unconfirmed {
		return q, nil
	}
	grantID, _, _ := strings.Cut(q.InputKey, "/")
	grant, _, err := store.Grants.Shared(s.DB, grantID)
	if err != nil {
		return q, err
	}
	author := engine.Caller{GrantID: grantID, UserID: grant.UserID}
	_, err = s.Access.View(author, engine.OntologyRef{ID: q.OntologyID}, engine.ScopeArtifactWrite)
	hasExpired := !grant.ExpiresAt.IsZero() && !s.Now().Before(grant.ExpiresAt)
	if _, isRefused := errors.AsType[*engine.Error](err); isRefused || hasExpired {
		q.HeldUp = message.Error(engine.CodePermissionsChanged, "confirm/author_lost_right", q.Requester)
		return q, nil
	}
	return q, err
}

// allQuestions lists the questions as they stand now.
func (s *Service) allQuestions() (all []Question, err error) {
	err = s.DB.View(func(tx *store.Tx) error {
		all, err = questions.List(tx, "")
		return err
	})
	for i := 0; i < len(all) && err == nil; i++ {
		all[i], err = s.withStanding(all[i])
	}
	return all, err
}
