package web

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/change/artifact"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/rows/query"
)

type answerPage struct {
	artifact.Answer
	Figures figures
	// Saved is zero for a published answer.
	Saved analysis.Saved
}

func (s *Studio) showAnswer(v *visit) error {
	req := artifact.AnswerRequest{Answer: v.r.PathValue("id"), MaxRows: query.MaxRows}
	answer, err := s.Artifacts.Answer(v.r.Context(), v.caller, v.ontology(), req)
	if err != nil {
		return err
	}
	drawn := answerFigure(cmp.Or(answer.Title, answer.ID), answer.Chart, answer.Query, answer.Result)
	if tile := answer.Tile(); tile.SQL != "" {
		drawn.Chart, drawn.Dimensions = tile.Chart, metric.DimensionsOf(tile, answer.Result)
	}
	p := answerPage{Answer: answer, Figures: figures{drawn}}
	if answer.SavedBy != "" {
		p.Saved, err = s.Analysis.FindSaved(v.r.Context(), v.caller, v.ontology(), answer.AnswerID.String())
		if err != nil {
			return err
		}
	}
	return v.page("answer", p)
}

// saveAnswer proposes the query behind an analysis as an answer for everyone.
func (s *Studio) saveAnswer(v *visit) error {
	if !s.Features.Artifacts {
		return errSwitchedOff
	}
	if v.trimmed("name") == "" {
		return v.mistake("ask.needs_name")
	}
	result, err := s.Analysis.Get(v.caller, v.ontology(), analysis.Place{SessionID: v.Value("session")})
	if err != nil {
		return err
	}
	at := -1
	if result.Findings != nil {
		at = slices.IndexFunc(result.Branches, func(b analysis.Branch) bool {
			return b.ID == v.Value("branch") && b.Result != nil
		})
	}
	if at < 0 {
		return errNoPage
	}
	branch := result.Branches[at]
	q := branch.Reading.Lasting()
	spec := artifact.ViewSpec{ID: v.trimmed("name"), Description: branch.ReadAs, Chart: chartFor(q), Query: q}
	status, err := s.Artifacts.SaveAnswer(v.r.Context(), v.caller, v.view.Ontology.ID, result.Question, spec)
	if err != nil {
		return err
	}
	return v.planned(status, "published", "proposed")
}

// planned goes on to a person's own plan if they can decide it, and else says whether it is applied or waits.
func (v *visit) planned(status artifact.Status, applied, waits string) error {
	switch {
	case status.Status != approval.Pending:
		return v.done(v.In("dashboards"), applied)
	case v.IsAdmin():
		return v.redirect(approval.ApprovalPath + status.ID)
	}
	return v.done(v.In("dashboards"), waits)
}

// changePublished plans to rename a published answer, or to retire any artifact.
func (s *Studio) changePublished(v *visit) error {
	if !s.Features.Artifacts {
		return errSwitchedOff
	}
	switch v.Value("do") {
	case "rename":
		status, err := s.Artifacts.RenameAnswer(v.r.Context(), v.caller, v.view.Ontology.ID, v.id(), v.trimmed("title"))
		if err != nil {
			return v.again(s.showAnswer, err)
		}
		return v.planned(status, "saved", "asked")
	case "retire":
		req := artifact.RetireRequest{
			Artifact: v.r.PathValue("id"), Reason: v.trimmed("reason"), Key: engine.NewID("key"),
		}
		status, err := s.Artifacts.Retire(v.caller, v.ontology(), req)
		if err != nil {
			return v.again(s.showBoards, err)
		}
		return v.planned(status, "retired", "asked")
	}
	return errNoPage
}

func (s *Studio) createReport(v *visit) error {
	if !s.Features.Reports {
		return errSwitchedOff
	}
	report, err := s.Analysis.CreateReport(v.caller, v.ontology(), analysis.ReportRequest{
		Goal: v.Value("goal"), Title: v.trimmed("title"), Language: v.dictionary(), IdempotencyKey: engine.NewID("key"),
		SessionID: v.Value("session"),
	})
	if err != nil {
		return v.again(s.showBoards, err)
	}
	_, err = s.Analysis.ReadReport(v.r.Context(), v.caller, v.ontology(), report.ID, analysis.Patience)
	if err != nil {
		return err
	}
	return v.redirect(v.In("reports/" + report.ID))
}

type reportPage struct {
	analysis.Report
	Saved analysis.Saved
}

func (s *Studio) showReport(v *visit) (err error) {
	var p reportPage
	p.Report, err = s.Analysis.SavedReport(v.r.Context(), v.caller, v.ontology(), v.r.PathValue("id"))
	if err != nil {
		return err
	}
	p.Saved, err = s.Analysis.FindSaved(v.r.Context(), v.caller, v.ontology(), p.ID)
	if err != nil {
		return err
	}
	if p.Status == analysis.Running {
		v.w.Header().Set("Refresh", "2")
	}
	return v.page("report", p)
}
