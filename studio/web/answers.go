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
	return v.page("answer", answerPage{answer, figures{drawn}})
}

// saveAnswer proposes the query behind an analysis as a saved answer, and goes on to its plan.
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
	switch {
	case err != nil:
		return err
	case status.Status != approval.Pending:
		return v.done(v.In("dashboards"), "published")
	case v.IsAdmin():
		return v.redirect(approval.ApprovalPath + status.ID)
	}
	return v.done(v.In("dashboards"), "proposed")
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

func (s *Studio) showReport(v *visit) error {
	report, err := s.Analysis.PersonalReport(v.caller, v.ontology(), v.r.PathValue("id"))
	if err != nil {
		return err
	}
	if report.Status == analysis.Running {
		v.w.Header().Set("Refresh", "2")
	}
	return v.page("report", report)
}
