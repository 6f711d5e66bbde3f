package web

import (
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/change/artifact"
)

// A keeping asks to save the query behind a branch of an analysis.
type keeping struct {
	Branch string `json:"branch"`
	Name   string `json:"name"`
	// Publishes proposes it for everyone, and Replaces puts it in the place of an answer that has the name.
	Publishes bool `json:"publish"`
	Replaces  bool `json:"replace"`
}

// A keptReply has the page to go on to, or else says that the name is taken.
type keptReply struct {
	Next  string `json:"next,omitempty"`
	Taken string `json:"taken,omitempty"`
}

// keepInPlace saves an answer for the conversation's script, which can ask about a name without leaving the page.
func (s *Studio) keepInPlace(v *visit) error {
	var req keeping
	if err := v.decode(&req); err != nil {
		return err
	}
	if err := v.checkPublishing(); req.Publishes && err != nil {
		return err
	}
	next, err := s.keep(v, v.r.PathValue("id"), req)
	if engine.HasCode(err, engine.CodeNameTaken) {
		return v.reply(keptReply{Taken: v.Worded(err).Message}, nil)
	}
	return v.reply(keptReply{Next: next}, err)
}

// keepByForm saves an answer for the user alone, or publishes it.
func (s *Studio) keepByForm(publishes bool) page {
	return func(v *visit) error {
		req := keeping{Branch: v.Value("branch"), Name: v.Value("name"), Publishes: publishes}
		next, err := s.keep(v, v.Value("session"), req)
		if err != nil {
			return err
		}
		return v.redirect(next)
	}
}

// keep returns the page to go on to.
func (s *Studio) keep(v *visit, session string, req keeping) (next string, err error) {
	if req.Name = strings.TrimSpace(req.Name); req.Name == "" {
		return "", v.mistake("ask.needs_name")
	}
	if req.Publishes {
		return s.publishAnswer(v, session, req)
	}
	save := analysis.SaveRequest{SessionID: session, BranchID: req.Branch, Title: req.Name, IfTaken: analysis.Refuse}
	if req.Replaces {
		save.IfTaken = analysis.Replace
	}
	saved, err := s.Analysis.SaveAnswer(v.r.Context(), v.caller, v.ontology(), save)
	return v.SavedAt(saved) + "?done=saved", err
}

// publishAnswer stores no sentence with the query: one would keep the language and the dates of the day.
func (s *Studio) publishAnswer(v *visit, session string, req keeping) (next string, err error) {
	q, err := s.Analysis.LastingQuery(v.caller, v.ontology(), analysis.Place{SessionID: session}, req.Branch)
	if err != nil {
		return "", err
	}
	said, err := s.Analysis.Say(v.view, v.Language, q)
	if err != nil {
		return "", err
	}
	spec := artifact.ViewSpec{ID: req.Name, Chart: chartFor(q), Query: q}
	status, err := s.Artifacts.SaveAnswer(v.r.Context(), v.caller, v.view.Ontology.ID, said.Title, spec, req.Replaces)
	if err != nil {
		return "", err
	}
	return v.afterPlan(status, "published", "proposed"), nil
}
