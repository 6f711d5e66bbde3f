package analysis

import (
	"cmp"
	"context"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
)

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
func (s *Service) Page(
	ctx context.Context, caller engine.Caller, ref engine.OntologyRef, req PageRequest,
) (Page, error) {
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
		table, err := view.Table(read.ID)
		if err != nil || !read.Live && table.Version.Number != read.Version {
			return Page{}, message.Error(CodeSourceChanged, "analysis/source_changed")
		}
	}
	// A vocabulary of no tables still has the links that the branch was answered along.
	vocabulary, err := s.keywords.Vocabulary(ctx, caller, view, nil, keyword.Registry[0])
	if err != nil {
		return Page{}, err
	}
	tree, err := typed.Compile(view, vocabulary.Links, branch.Reading.Query)
	if err != nil {
		return Page{}, err
	}
	page := Page{
		BranchID: branch.ID, PageNo: max(req.PageNo, 1), PageSize: cmp.Or(req.PageSize, engine.DefaultPageSize),
	}
	// One row more than the page shows whether another follows.
	tree.Limit, tree.Offset = new(int64(page.PageSize)+1), int64(page.PageNo-1)*int64(page.PageSize)
	page.Result, err = s.query.RunTree(ctx, caller, view, tree, page.PageSize)
	if err != nil {
		return Page{}, err
	}
	if page.Result.Truncated && page.Result.RowCount < page.PageSize {
		return Page{}, message.Error(engine.CodeInvalidArgument, "analysis/page_too_large", page.PageSize)
	}
	page.HasMore = page.Result.Truncated
	return page, nil
}
