package release

import (
	"slices"

	"github.com/otflash/flash/engine"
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
		err = engine.Errorf(CodeWorkspaceNotFound, "This Grant has no workspace %.80q in this ontology.", at.WorkspaceID).Remedy("Use a workspaceId from dfc_artifact_submit on this connection.")
	case w.Revision != at.Number:
		err = engine.Errorf(CodeRevisionConflict, "The workspace is at revision %d, not %d.", w.Revision, at.Number).Remedy("Go on from what the latest dfc_artifact_submit returned.")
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
		return engine.Errorf(CodeRevisionConflict, "preparationDigest is not that of this revision.").Remedy("Send the one that dfc_artifact_submit returned.")
	}
	for _, ref := range claimed.LocalRefs {
		if !slices.Contains(actual.LocalRefs, ref) {
			return engine.Errorf(CodeReferenceNotFound, "The candidate has no element %.80q.%s", ref, engine.Suggest(ref, actual.LocalRefs)).Remedy("Use one of its localRefs.")
		}
	}
	return nil
}
