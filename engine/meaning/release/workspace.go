package release

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// A workspace holds one Grant's latest candidate for a model.
type workspace struct {
	GrantID       string    `json:"grantId"`
	OntologyID    store.ID  `json:"ontologyId"`
	Revision      int       `json:"revision"`
	CandidateHash string    `json:"candidateHash"`
	Candidate     Candidate `json:"candidate"`
}

var workspaces = store.OwnedBucket("model_workspaces", func(_ string, w workspace) string { return w.GrantID })

// A Revision names one state of a workspace.
type Revision struct {
	WorkspaceID string `json:"workspaceId,omitempty"`
	Number      int    `json:"workspaceRevision,omitzero"`
}

// A Preparation is a revision as knowledge inputs refer to it.
type Preparation struct {
	Revision
	Digest    string   `json:"preparationDigest"`
	LocalRefs []string `json:"localRefs"`
}

func (w workspace) preparation(id string) Preparation {
	p := Preparation{Revision: Revision{id, w.Revision}, LocalRefs: engine.Map(bound{Model: w.Candidate.Model}.elements(), func(e store.Element) string { return e.Name })}
	p.Digest, _ = engine.CanonicalSHA256([]any{p.Revision, w.CandidateHash}) // plain data always marshals
	return p
}

func currentWorkspace(tx *store.Tx, caller engine.Caller, ontology store.ID, at Revision) (workspace, error) {
	w, _, err := workspaces.Get(tx, at.WorkspaceID)
	switch {
	case err != nil:
	case w.GrantID != caller.GrantID || w.OntologyID != ontology:
		err = message.Error(CodeWorkspaceNotFound, "release/grant_no_workspace", at.WorkspaceID)
	case w.Revision != at.Number:
		err = message.Error(engine.CodeRevisionConflict, "release/workspace_revision_not", w.Revision, at.Number)
	}
	return w, err
}

// Revise stores a candidate as the revision after base, or without a base in a new workspace.
func Revise(tx *store.Tx, caller engine.Caller, ontology store.ID, base Revision, candidate Candidate, hash string) (Preparation, error) {
	if base == (Revision{}) {
		base.WorkspaceID = engine.NewID("workspace")
	} else if _, err := currentWorkspace(tx, caller, ontology, base); err != nil {
		return Preparation{}, err
	}
	next := workspace{GrantID: caller.GrantID, OntologyID: ontology, Revision: base.Number + 1, CandidateHash: hash, Candidate: candidate}
	return next.preparation(base.WorkspaceID), workspaces.Put(tx, base.WorkspaceID, next)
}

// CheckPreparation refuses a preparation that is not the caller's current one, or that lacks one of its LocalRefs.
func CheckPreparation(tx *store.Tx, caller engine.Caller, ontology store.ID, claimed Preparation) error {
	w, err := currentWorkspace(tx, caller, ontology, claimed.Revision)
	if err != nil {
		return err
	}
	actual := w.preparation(claimed.WorkspaceID)
	if claimed.Digest != actual.Digest {
		return message.Error(engine.CodeRevisionConflict, "release/preparationdigest_not_revision")
	}
	for _, ref := range claimed.LocalRefs {
		if !slices.Contains(actual.LocalRefs, ref) {
			return message.Error(CodeReferenceNotFound, "release/candidate_no_element", ref, message.Suggest(ref, actual.LocalRefs))
		}
	}
	return nil
}
