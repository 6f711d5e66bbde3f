package web

import (
	"cmp"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/change/artifact"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/store/catalog"
)

type answerPage struct {
	artifact.Answer
	Figures figures
	// ReadAs says what it counts today, in the visitor's language. SQL has none.
	ReadAs string
	Pinned []catalog.Tile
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
	p := answerPage{Answer: answer, Pinned: []catalog.Tile{answer.Tile()}}
	p.Pinned[0].Title, p.Pinned[0].Chart = drawn.Title, drawn.Chart
	if answer.SQL == "" {
		said, err := s.Analysis.Say(v.view, v.Language, answer.Query)
		if err != nil {
			return err
		}
		p.ReadAs, drawn.Title = said.ReadAs, said.Title
	}
	p.Figures = figures{drawn}
	if answer.SavedBy != "" {
		p.Description = "" // it is ReadAs, in the language of the question
		p.Saved, err = s.Analysis.FindSaved(v.r.Context(), v.caller, v.ontology(), answer.AnswerID.String())
		if err != nil {
			return err
		}
	}
	return v.page("answer", p)
}

// afterPlan is a person's own plan if they can decide it, and else a page that says whether it is applied or waits.
func (v *visit) afterPlan(status artifact.Status, applied, waits string) string {
	boards := pathIn(v.ontology().ID, "dashboards")
	switch {
	case status.Status != approval.Pending:
		return boards + "?done=" + applied
	case v.IsAdmin():
		return approval.ApprovalPath + status.ID
	}
	return boards + "?done=" + waits
}

// changePublished plans to rename a published answer, or to retire any artifact.
func (s *Studio) changePublished(v *visit) error {
	switch v.Value("do") {
	case "rename":
		status, err := s.Artifacts.RenameAnswer(v.r.Context(), v.caller, v.view.Ontology.ID, v.id(), v.trimmed("title"))
		if err != nil {
			return v.again(s.showAnswer, err)
		}
		return v.redirect(v.afterPlan(status, "saved", "asked"))
	case "retire":
		req := artifact.RetireRequest{
			Artifact: v.r.PathValue("id"), Reason: v.trimmed("reason"), Key: engine.NewID("key"),
		}
		status, err := s.Artifacts.Retire(v.caller, v.ontology(), req)
		if err != nil {
			return v.again(s.showBoards, err)
		}
		return v.redirect(v.afterPlan(status, "retired", "asked"))
	}
	return errNoPage
}
