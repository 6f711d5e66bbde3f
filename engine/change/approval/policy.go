package approval

import (
	"cmp"
	"errors"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// policies is keyed by ontology id.
var policies = store.NewBucket[Mode]("publication_policies")

// A Policy says who approves what is published in an ontology.
type Policy struct {
	Ontology string `json:"ontology"`
	Mode     Mode   `json:"approvalMode"`
	// By is the signed-in user who asks, for the audit log. It is zero for the operator.
	By store.ID `json:"-"`
}

// ModeOf returns an ontology's policy.
func ModeOf(tx *store.Tx, ontology store.ID) (Mode, error) {
	mode, _, err := policies.Get(tx, ontology.Key())
	return cmp.Or(mode, HumanRequired), err
}

// SetPolicy is the operator's. Without a Mode it only reads the policy.
func (s *Service) SetPolicy(policy Policy) (Policy, error) {
	dir, err := s.DB.Directory()
	if err != nil {
		return policy, err
	}
	ontology, found := dir.OntologyNamed(policy.Ontology)
	if !found {
		names := engine.Map(dir.Ontologies, func(o store.Ontology) string { return o.Name })
		return policy, message.Error(
			engine.CodeOntologyNotFound,
			"approval/no_ontology",
			policy.Ontology,
			message.Suggest(policy.Ontology, names),
		)
	}
	policy.Ontology = ontology.Name
	err = s.DB.Update(func(tx *store.Tx) error {
		if policy.Mode == "" {
			policy.Mode, err = ModeOf(tx, ontology.ID)
			return err
		}
		subject := ontology.Name + ": " + string(policy.Mode)
		entry := store.AuditEntry{Time: s.Now(), Action: "policy.set", UserID: policy.By, Subject: subject}
		return errors.Join(policies.Put(tx, ontology.ID.Key(), policy.Mode), tx.Audit(entry))
	})
	return policy, err
}
