package web

import (
	"net/url"
	"slices"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/ask/keyword"
)

// An unclearReport is a report that was not stored, with what its writer is asked first.
type unclearReport struct {
	*analysis.Findings
	// Choices are those that were made so far, as the form spells them.
	Choices []string
}

// Choice spells one sense of a word for the form.
func (unclearReport) Choice(word, id string) string { return url.Values{word: {id}}.Encode() }

// Open is the first word that has several senses, or nil.
func (r unclearReport) Open() *keyword.Ambiguity {
	for _, b := range r.Branches {
		if len(b.Reading.Ambiguities) > 0 {
			return &b.Reading.Ambiguities[0]
		}
	}
	return nil
}

func (v *visit) reportRequest() analysis.ReportRequest {
	req := analysis.ReportRequest{
		Goal: v.Value("goal"), Title: v.trimmed("title"), Language: v.dictionary(), IdempotencyKey: engine.NewID("key"),
		SessionID: v.Value("session"),
	}
	for _, spelled := range v.values("choice") {
		choice, _ := url.ParseQuery(spelled) // what does not parse settles nothing
		for word := range choice {
			req.Choices = append(req.Choices, keyword.Choice{Word: word, ID: choice.Get(word)})
		}
	}
	return req
}

// createReport stores a report only once its goal has one meaning and an answer.
func (s *Studio) createReport(v *visit) error {
	if !s.Features.Reports {
		return errSwitchedOff
	}
	req := v.reportRequest()
	unclear, err := s.Analysis.Rehearse(v.r.Context(), v.caller, v.view.Ontology.ID, req)
	if err != nil {
		return v.again(s.showBoards, err)
	}
	if unclear != nil {
		return s.showBoardsWith(v, &unclearReport{unclear, v.values("choice")})
	}
	report, err := s.Analysis.CreateReport(v.caller, v.ontology(), req)
	if err != nil {
		return v.again(s.showBoards, err)
	}
	_, err = s.Analysis.ReadReport(v.r.Context(), v.caller, v.ontology(), report.ID, analysis.Patience)
	if err != nil {
		return err
	}
	return v.redirect(v.In("reports/" + report.ID))
}

// forReader puts findings into the visitor's language. A signed result's warnings cannot be, so they are repeated among
// its branch's limitations.
func (s *Studio) forReader(v *visit, found *analysis.Findings, askedAt time.Time) *analysis.Findings {
	if found == nil {
		return nil
	}
	shown := *s.Analysis.Reworded(v.view, found, v.Language, askedAt)
	shown.Branches = engine.Map(shown.Branches, func(b analysis.Branch) analysis.Branch {
		if b.Result == nil {
			return b
		}
		isSaid := func(w engine.Warning) bool {
			return slices.ContainsFunc(b.Limitations, func(said engine.Warning) bool { return said.Code == w.Code })
		}
		b.Limitations = slices.Concat(b.Limitations, slices.DeleteFunc(slices.Clone(b.Result.Warnings), isSaid))
		return b
	})
	return &shown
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
	p.Findings = s.forReader(v, p.Findings, p.CreatedAt)
	p.Saved, err = s.Analysis.FindSaved(v.r.Context(), v.caller, v.ontology(), p.ID)
	if err != nil {
		return err
	}
	if p.Status == analysis.Running {
		v.w.Header().Set("Refresh", "2")
	}
	return v.page("report", p)
}
