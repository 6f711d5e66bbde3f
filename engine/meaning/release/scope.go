package release

import (
	"errors"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// The ways in which a consumer scope is refused.
var (
	CodeSystemNotFound  = access.CodeSystemNotFound
	CodePublishRequired = engine.Invalid.Code("MODEL_PUBLISH_REQUIRED")
)

// A ScopeRequest names a business system as a consumer of one release of a domain.
type ScopeRequest struct {
	DomainRID  string `json:"domainRid" required:"true" maxLength:"128"`
	RevisionID string `json:"domainRevisionId" required:"true" maxLength:"128"`
	SystemID   string `json:"businessSystemId" required:"true" maxLength:"128"`
}

// A ConsumerScope records that a system means to use a release. It publishes and activates nothing.
type ConsumerScope struct {
	Status string `json:"status" enum:"INITIALIZED"`
	State  string `json:"operationStatus" enum:"COMPLETED"`
	ID     string `json:"consumerScope"`
	ScopeRequest
	Published            bool `json:"published" const:"false"`
	ActivationAuthorized bool `json:"activationAuthorized" const:"false"`
}

// scopes is keyed by release and system, so each pair has one.
var scopes = store.NewBucket[ConsumerScope]("consumer_scopes")

var scopeKeys = job.NewKeys[ConsumerScope]("scope")

// InitializeScope creates the consumer scope of a release and a system, or returns the one there is. It is for admins.
func (s *Service) InitializeScope(
	caller engine.Caller, ontology engine.OntologyRef, key string, req ScopeRequest,
) (ConsumerScope, error) {
	view, err := s.Access.View(caller, ontology, engine.ScopeArtifactWrite)
	if err != nil {
		return ConsumerScope{}, err
	}
	if view.User.Role != store.RoleAdmin {
		return ConsumerScope{}, message.Error(CodePublishRequired, "release/scope_for_admins")
	}
	release, _, err := s.release(view, req.RevisionID)
	if err == nil && domainRID(release) != req.DomainRID {
		err = message.Error(CodeReleaseNotFound, "release/other_domain", req.DomainRID)
	}
	if err != nil {
		return ConsumerScope{}, err
	}
	return scopeKeys.Once(s.DB, caller, key, req, func(tx *store.Tx) (ConsumerScope, error) {
		if err := s.checkSystem(tx, req.SystemID); err != nil {
			return ConsumerScope{}, err
		}
		pair := release.ID + "/" + req.SystemID
		scope, exists, err := scopes.Get(tx, pair)
		if err != nil || exists {
			return scope, err
		}
		scope = ConsumerScope{Status: "INITIALIZED", State: "COMPLETED", ID: engine.NewID("scope"), ScopeRequest: req}
		entry := caller.Audit(s.Now(), "scope.initialize", pair)
		return scope, errors.Join(scopes.Put(tx, pair, scope), tx.Audit(entry))
	})
}

func (s *Service) checkSystem(tx *store.Tx, id string) error {
	if s.HasSystem != nil {
		if exists, err := s.HasSystem(tx, id); err != nil || exists {
			return err
		}
	}
	return message.Error(CodeSystemNotFound, "release/no_system", id)
}
