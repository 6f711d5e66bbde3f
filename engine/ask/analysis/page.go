package analysis

import (
	"cmp"
	"context"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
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
	model := meaning.Of(view)
	for _, read := range branch.Result.Receipt.Tables {
		table := model.TableWithID(read.ID)
		if table == nil || !read.Live && table.Version.Number != read.Version {
			return Page{}, message.Error(CodeSourceChanged, "analysis/source_changed")
		}
	}
	plan, err := typed.Compile(model, branch.Reading.Query, branch.askedAt)
	if err != nil {
		return Page{}, err
	}
	page := Page{
		BranchID: branch.ID, PageNo: max(req.PageNo, 1), PageSize: cmp.Or(req.PageSize, engine.DefaultPageSize),
	}
	// One row more than the page shows whether another follows.
	plan.Tree.Limit, plan.Tree.Offset = new(int64(page.PageSize)+1), int64(page.PageNo-1)*int64(page.PageSize)
	page.Result, err = plan.Run(ctx, s.query, caller, page.PageSize, query.Remarks{})
	if err != nil {
		return Page{}, err
	}
	if page.Result.Truncated && page.Result.RowCount < page.PageSize {
		return Page{}, message.Error(engine.CodeInvalidArgument, "analysis/page_too_large", page.PageSize)
	}
	page.HasMore = page.Result.Truncated
	return page, nil
}
