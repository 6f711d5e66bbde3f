package analysis

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/trust/access"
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
}

// A FilterPatch sets a branch's filter on one column, by the references of its filterOptions.
type FilterPatch struct {
	BranchID string `json:"branchId" required:"true"`
	FieldRef string `json:"fieldRef" required:"true"`
	ValueRef string `json:"valueRef" required:"true"`
	Operator string `json:"operator" enum:"EQ"`
}

// Refine answers again with a change. The same key gives the same result.
func (s *Service) Refine(ctx context.Context, caller engine.Caller, ref engine.OntologyRef, change Refinement) (Result, error) {
	digest, err := engine.CanonicalSHA256(change)
	if err := cmp.Or(err, checkKey(change.IdempotencyKey)); err != nil {
		return Result{}, err
	}
	var next *revision
	err = s.visit(caller, ref, change.Place, func(v visit) error {
		if at := slices.IndexFunc(v.revisions, func(r *revision) bool { return r.key == change.IdempotencyKey }); at >= 0 {
			if next = v.revisions[at]; next.digest != digest {
				return job.KeyReused(change.IdempotencyKey)
			}
			return nil
		}
		switch latest := v.latest(); {
		case latest.Revision != change.ExpectedRevision || latest != v.revision:
			return engine.Errorf(CodeRevisionConflict, "The latest revision is %d, with the resultId %s.", latest.Revision, latest.ResultID).Remedy("Read it, and refine that one.")
		case latest.busy():
			return stillRunning()
		case latest.Revision == MaxRevisions:
			return invalid("A session has at most %d revisions.", MaxRevisions).Remedy("Ask anew with dfc_analysis_ask.")
		}
		in, err := s.changed(v, change)
		if err == nil {
			next = s.revise(caller, v.session, in)
			next.key, next.digest = change.IdempotencyKey, digest
		}
		return err
	})
	if err != nil {
		return Result{}, err
	}
	next.job.await(ctx, Patience)
	return s.Get(caller, ref, Place{SessionID: change.SessionID, ResultID: next.ResultID})
}

func (s *Service) changed(v visit, change Refinement) (inquiry, error) {
	in := v.inquiry
	given := slices.DeleteFunc([]bool{change.FilterPatch != nil, change.Question != "", len(change.Choices) > 0}, func(is bool) bool { return !is })
	switch {
	case len(given) != 1 || len(change.Choices) > keyword.MaxWords:
		return in, invalid("A refinement has exactly one of filter_patch, question and choices.").Remedy("Send one change at a time.")
	case change.Question != "":
		_, err := s.inquire(change.Question, in.locale.Tag)
		in.question, in.patches = change.Question, nil
		return in, err
	case len(change.Choices) > 0:
		in.choices, in.patches = slices.Concat(in.choices, change.Choices), nil
		return in, nil
	}
	patch := change.FilterPatch
	branch, err := v.branch(patch.BranchID)
	if err != nil {
		return in, err
	}
	for _, offer := range branch.Filters {
		if at := slices.IndexFunc(offer.Values, func(o ValueOffer) bool { return o.ValueRef == patch.ValueRef }); at >= 0 && offer.FieldRef == patch.FieldRef {
			patches := map[string][]catalog.Filter{}
			maps.Copy(patches, in.patches)
			patches[branch.ID] = append(slices.Clone(patches[branch.ID]), catalog.Filter{Table: offer.table, Field: offer.Field, Op: "in", Values: []catalog.Scalar{catalog.Scalar(offer.Values[at].Value)}})
			in.patches = patches
			return in, nil
		}
	}
	return in, invalid("The branch offers no such fieldRef and valueRef.").Remedy("Copy both from one of its filterOptions; names, ids and SQL are not accepted.")
}

// branch finds a branch that has rows, or the first for an empty id.
func (v visit) branch(id string) (Branch, error) {
	if err := v.readable(v.rights, v.view); err != nil {
		return Branch{}, err
	}
	if v.Findings != nil {
		if at := slices.IndexFunc(v.Branches, func(b Branch) bool { return b.ID == cmp.Or(id, "b1") && b.Result != nil }); at >= 0 {
			return v.Branches[at], nil
		}
	}
	return Branch{}, invalid("This result has no branch %.20q with rows.", id).Remedy("Use the branchId of a branch that has a result.")
}

// A PageRequest asks for rows of a branch.
type PageRequest struct {
	Place
	BranchID string `json:"branchId"`
	PageNo   int    `json:"pageNo" min:"1" max:"10000"`
	PageSize int    `json:"pageSize" min:"1" max:"100"`
}

// A Page is a table result with its own receipt, and its place among a branch's rows.
type Page struct {
	BranchID string             `json:"branchId"`
	PageNo   int                `json:"pageNo"`
	PageSize int                `json:"pageSize"`
	HasMore  bool               `json:"hasMore"`
	Result   engine.TableResult `json:"result"`
}

// Page reads rows of a branch, from the table versions that it was answered on.
func (s *Service) Page(ctx context.Context, caller engine.Caller, ref engine.OntologyRef, req PageRequest) (Page, error) {
	var branch Branch
	var view *access.View
	err := s.visit(caller, ref, req.Place, func(v visit) (err error) {
		view = v.view
		branch, err = v.branch(req.BranchID)
		return err
	})
	if err != nil {
		return Page{}, err
	}
	for _, read := range branch.Result.Receipt.Tables {
		if table, err := view.Table(read.ID); err != nil || !read.Live && table.Version.Number != read.Version {
			return Page{}, engine.Errorf(CodeSourceChanged, "A table has a new version, so this page would not fit the others.").Remedy("Ask again.")
		}
	}
	model, err := s.keywords.Vocabulary(ctx, caller, view, nil, keyword.Registry[0])
	if err != nil {
		return Page{}, err
	}
	tree, err := typed.Compile(view, model.Links, branch.Reading.Query)
	if err != nil {
		return Page{}, err
	}
	page := Page{BranchID: branch.ID, PageNo: max(req.PageNo, 1), PageSize: cmp.Or(req.PageSize, engine.DefaultPageSize)}
	tree.Limit, tree.Offset = new(int64(page.PageSize)+1), int64(page.PageNo-1)*int64(page.PageSize)
	if page.Result, err = s.query.RunTree(ctx, caller, view, tree, page.PageSize); err == nil && page.Result.Truncated && page.Result.RowCount < page.PageSize {
		err = invalid("%d of these rows are more than one result can hold.", page.PageSize).Remedy("Use a smaller pageSize.")
	}
	page.HasMore = page.Result.Truncated
	return page, err
}
