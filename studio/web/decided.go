package web

import (
	"net/url"

	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/knowledge/confirm"
)

type decidedPage struct {
	Plans     []approval.Entry
	Questions []confirm.Question
	Pager     pager
}

func (s *Studio) showDecided(v *visit) error {
	plans, err := s.Plans.List(approval.Listing{
		User: v.User.Name, Status: approval.Status(v.Value("status")), Decided: true, Paging: v.paging(),
	})
	if err != nil {
		return err
	}
	questions, err := s.Statements.Decided(v.User)
	if err != nil {
		return err
	}
	return v.page("decided", decidedPage{plans.Items, questions, pager{v.paging().Page, plans.HasMore}})
}

func (s *Studio) dismissNotice(v *visit) error {
	if err := s.Plans.Dismiss(v.User, v.r.PathValue("id")); err != nil {
		return err
	}
	return v.redirect(v.next())
}

func (s *Studio) rejectQuestion(v *visit) error {
	req := confirm.RejectRequest{ID: v.r.PathValue("id"), Reason: v.trimmed("reason")}
	if _, err := s.Statements.Reject(v.User, req); err != nil {
		return v.again(s.showQuestion, err)
	}
	return v.redirect(confirm.ConfirmationPath + url.PathEscape(req.ID))
}
