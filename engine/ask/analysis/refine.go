package analysis

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// A Refinement makes a session's next revision. It has exactly one of FilterPatch, Question and Choices.
type Refinement struct {
	Place
	ExpectedRevision int              `json:"expectedRevision" required:"true"`
	IdempotencyKey   string           `json:"idempotencyKey" required:"true"`
	FilterPatch      *FilterPatch     `json:"filter_patch"`
	Question         string           `json:"question"`
	Choices          []keyword.Choice `json:"choices"`

	// adjustment is the change of one that Adjust makes.
	adjustment *Adjustment
}

// A FilterPatch sets a branch's filter on one column, by the references of its filterOptions.
type FilterPatch struct {
	BranchID string `json:"branchId" required:"true"`
	FieldRef string `json:"fieldRef" required:"true"`
	ValueRef string `json:"valueRef" required:"true"`
	Operator string `json:"operator" enum:"EQ"`
}

// Refine answers again with a change. The same key gives the same result.
func (s *Service) Refine(
	ctx context.Context, caller engine.Caller, ref engine.OntologyRef, change Refinement,
) (Result, error) {
	keyed, err := job.AnalysisKey.With(change.IdempotencyKey, change)
	if err != nil {
		return Result{}, err
	}
	var next *revision
	err = s.visit(caller, ref, change.Place, func(v visit) error {
		next, err = s.refine(caller, v, change, keyed)
		return err
	})
	if err != nil {
		return Result{}, err
	}
	next.task.Await(ctx, Patience)
	return s.Get(caller, ref, Place{SessionID: change.SessionID, ResultID: next.ResultID})
}

// refine starts the revision that a change asks for, or returns the one that its key made before.
func (s *Service) refine(caller engine.Caller, v visit, change Refinement, keyed job.Keyed) (*revision, error) {
	for _, earlier := range v.revisions {
		if earlier.keyed.Key == keyed.Key {
			return earlier, keyed.Repeats(earlier.keyed.InputHash)
		}
	}
	latest := v.latest()
	switch {
	case latest.Revision != change.ExpectedRevision || latest != v.revision:
		return nil, message.Error(engine.CodeRevisionConflict, "analysis/not_latest", latest.Revision, latest.ResultID)
	case latest.isBusy():
		return nil, stillRunning()
	case latest.Revision == MaxRevisions:
		return nil, message.Error(engine.CodeInvalidArgument, "analysis/too_many_revisions", MaxRevisions)
	}
	in, err := s.changed(v, change)
	if err != nil {
		return nil, err
	}
	next := s.revise(caller, v.session, in)
	next.keyed = keyed
	return next, nil
}

func (r Refinement) countChanges() int {
	count := 0
	for _, isGiven := range []bool{r.FilterPatch != nil, r.Question != "", len(r.Choices) > 0, r.adjustment != nil} {
		if isGiven {
			count++
		}
	}
	return count
}

// changed returns what the visited revision asked, with the change made.
func (s *Service) changed(v visit, change Refinement) (inquiry, error) {
	in := v.inquiry
	switch {
	case change.countChanges() != 1 || len(change.Choices) > keyword.MaxWords:
		return in, message.Error(engine.CodeInvalidArgument, "analysis/one_change")
	case change.Question != "":
		_, err := s.inquire(change.Question, in.locale.Tag)
		in.question, in.patches, in.adjustments = change.Question, nil, nil
		return in, err
	case change.adjustment != nil:
		in.adjustments = append(slices.Clone(in.adjustments), *change.adjustment)
		return in, nil
	case len(change.Choices) > 0:
		in.choices, in.patches = slices.Concat(in.choices, change.Choices), nil
		return in, nil
	}
	branch, err := v.branch(change.FilterPatch.BranchID)
	if err != nil {
		return in, err
	}
	filter, isOffered := branch.offeredFilter(*change.FilterPatch)
	if !isOffered {
		return in, message.Error(engine.CodeInvalidArgument, "analysis/filter_not_offered")
	}
	// Earlier revisions keep their own patches.
	in.patches = map[string][]catalog.Filter{}
	maps.Copy(in.patches, v.inquiry.patches)
	in.patches[branch.ID] = append(slices.Clone(in.patches[branch.ID]), filter)
	return in, nil
}

// offeredFilter finds the filter that a patch's references stand for.
func (b Branch) offeredFilter(patch FilterPatch) (catalog.Filter, bool) {
	for _, offer := range b.Filters {
		for _, value := range offer.Values {
			if offer.FieldRef == patch.FieldRef && value.ValueRef == patch.ValueRef {
				values := []catalog.Scalar{catalog.Scalar(value.Value)}
				return catalog.Filter{Table: offer.table, Field: offer.Field, Op: catalog.OpIn, Values: values}, true
			}
		}
	}
	return catalog.Filter{}, false
}

// branch finds a branch that has rows, or the first for an empty id.
func (v visit) branch(id string) (Branch, error) {
	if err := v.checkReadable(v.view); err != nil {
		return Branch{}, err
	}
	if v.Findings != nil {
		for _, b := range v.Branches {
			if b.ID == cmp.Or(id, "b1") && b.Result != nil {
				return b, nil
			}
		}
	}
	return Branch{}, message.Error(engine.CodeInvalidArgument, "analysis/no_branch", id)
}
