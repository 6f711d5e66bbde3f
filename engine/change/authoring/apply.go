package authoring

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// receiptLifetime is how long a retried apply gets its receipt again.
const receiptLifetime = 7 * 24 * time.Hour

// An ApplyRequest asks to make a reviewed draft the catalog.
type ApplyRequest struct {
	DraftID         string `json:"draftId" required:"true"`
	ReviewToken     string `json:"reviewToken" required:"true" doc:"From the preview that the user approved."`
	ConfirmRemovals bool   `json:"confirmRemovals"`
}

// A Receipt tells of an applied draft.
type Receipt struct {
	Applied         bool   `json:"applied"`
	ConfigHash      string `json:"configHash"`
	RequiresDataRun bool   `json:"requiresDataRun"`
}

// An application is written before the catalog's files are, and finished after. So a retry after
// a crash between the two finds it, and the catalog's hash tells whether the files were written.
type application struct {
	Receipt       Receipt   `json:"receipt"`
	NewOntologies []string  `json:"newOntologies,omitempty"`
	Finished      bool      `json:"finished"`
	At            time.Time `json:"at"`
}

// applications is keyed by the hash of the Grant, the draft and the review token.
var applications = store.NewBucket[application]("catalog_applications")

// Apply replaces the catalog's files with a draft's, all or none, and does not ingest.
// Asked again, it gives the same receipt.
func (s *Service) Apply(ctx context.Context, caller engine.Caller, req ApplyRequest) (receipt Receipt, err error) {
	err = s.ingest.Exclusive(caller.Actor().In(ctx), func() error {
		receipt, err = s.applyOnce(ctx, caller, req)
		return err
	})
	if err != nil {
		return Receipt{}, err
	}
	_, _ = s.Discard(caller, req.DraftID) // on a retry it is gone already
	return receipt, nil
}

// applyOnce can be cut short at any step, and be called again.
//
//  1. If an earlier call wrote the files, finish its application if need be, and give its receipt.
//  2. Check the draft again.
//  3. Store the application, write the files, and finish the application.
func (s *Service) applyOnce(ctx context.Context, caller engine.Caller, req ApplyRequest) (Receipt, error) {
	r, err := s.reach(caller)
	if err != nil {
		return Receipt{}, err
	}
	key := engine.SHA256([]byte(caller.GrantID + "\x00" + req.DraftID + "\x00" + req.ReviewToken))
	earlier, found, err := applications.Load(s.DB, key)
	if err != nil || earlier.Finished {
		return earlier.Receipt, err
	}
	if found && earlier.Receipt.ConfigHash == r.base.Hash {
		return earlier.Receipt, s.finish(caller, key, earlier)
	}
	next, made, err := s.prepare(ctx, caller, req)
	if err != nil {
		return Receipt{}, err
	}
	return made.Receipt, s.creating(func() error {
		if err := s.DB.Update(func(tx *store.Tx) error { return applications.Put(tx, key, made) }); err != nil {
			return fmt.Errorf("note the apply of %s: %w", req.DraftID, err)
		}
		if _, err := s.ingest.Apply(r.base.Hash, next); err != nil {
			return err
		}
		return s.finish(caller, key, made)
	})
}

// prepare checks everything again, and returns the whole catalog as it would be.
func (s *Service) prepare(
	ctx context.Context, caller engine.Caller, req ApplyRequest,
) (next catalog.Catalog, made application, err error) {
	d, err := s.get(caller, req.DraftID)
	if err != nil {
		return next, made, err
	}
	if d.reviewToken == "" || subtle.ConstantTimeCompare([]byte(d.reviewToken), []byte(req.ReviewToken)) == 0 {
		return next, made, message.Error(CodeReviewRequired, "authoring/not_reviewed", d.revision)
	}
	r, validation, err := s.validate(ctx, caller, d)
	if err != nil {
		return next, made, err
	}
	if !validation.OK {
		return next, made, &catalog.Error{Issues: validation.Issues}
	}
	if removed := d.removals(); len(removed) > 0 && !req.ConfirmRemovals {
		return next, made, message.Error(CodeRemovals, "authoring/removals_unconfirmed",
			message.Commas(message.Quoted(removed)))
	}
	next = d.merged(r)
	proposed, err := r.base.Propose(next)
	if err != nil {
		return next, made, err
	}
	dir, err := s.DB.Directory()
	if err != nil {
		return next, made, err
	}
	needsRun := func(source catalog.Source) bool {
		table, _ := dir.TableOf(source.ID)
		return s.ingest.Freshness(&proposed.Catalog, table, source) != ingest.Fresh
	}
	made = application{At: s.Now(), NewOntologies: ontologiesSection.compare(&d.before, &d.catalog).Added}
	made.Receipt = Receipt{
		Applied:         true,
		ConfigHash:      proposed.Hash,
		RequiresDataRun: slices.ContainsFunc(d.catalog.Pipelines.Sources, needsRun),
	}
	return next, made, nil
}

// finish records an apply, and gives the Grant the ontologies that it made.
func (s *Service) finish(caller engine.Caller, key string, made application) error {
	dir, err := s.DB.Directory()
	if err != nil {
		return err
	}
	var created []store.ID
	for _, name := range made.NewOntologies {
		if ontology, exists := dir.OntologyNamed(name); exists {
			created = append(created, ontology.ID)
		}
	}
	made.Finished = true
	isOld := func(old application) bool { return s.Now().Sub(old.At) > receiptLifetime }
	return s.DB.Update(func(tx *store.Tx) error {
		return errors.Join(
			extendGrant(tx, caller.GrantID, created),
			applications.DeleteWhere(tx, "", isOld),
			applications.Put(tx, key, made),
			tx.Audit(caller.Audit(s.Now(), "catalog.apply", made.Receipt.ConfigHash)),
		)
	})
}

// extendGrant leaves a local Grant alone, which follows its user's ontologies anyway.
func extendGrant(tx *store.Tx, id string, ontologies []store.ID) error {
	grant, found, err := store.Grants.Get(tx, id)
	if !found || grant.Local || len(ontologies) == 0 {
		return err
	}
	grant.OntologyIDs = append(grant.OntologyIDs, ontologies...)
	return store.Grants.Put(tx, id, grant)
}
