package studio

import (
	"net/http"
	"strings"
	"unicode"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/agent"
	"github.com/otflash/flash/engine/analysis"
	"github.com/otflash/flash/engine/keyword"
	"github.com/otflash/flash/store"
)

type conversationForm struct{ HasAgent bool }

func (s *Studio) conversation(v *visit, _ standpoint) error {
	return v.page("ask", conversationForm{HasAgent: s.Agent != nil})
}

// embedded is the only page that may be framed. A workspace is one tenant, so any number names it.
func (s *Studio) embedded(v *visit) error {
	if idOf(v.r.PathValue("tenant")) == 0 {
		return &problem{status: http.StatusNotFound, Phrase: "problem.missing"}
	}
	v.w.Header().Set("Content-Security-Policy", sourcePolicy+"; form-action 'self'; frame-ancestors "+strings.Join(append([]string{"'self'"}, s.FrameAncestors...), " "))
	v.w.Header().Del("X-Frame-Options")
	v.Bare, v.Embedded = true, true
	return v.page("ask", conversationForm{HasAgent: s.Agent != nil})
}

func (s *Studio) signInStatus(v *visit) error {
	status := struct {
		SignedIn   bool              `json:"signedIn"`
		User       string            `json:"user,omitempty"`
		Ontologies []engine.Resource `json:"ontologies"`
	}{SignedIn: v.SignedIn(), User: v.User.Name}
	if !v.SignedIn() {
		return v.reply(status, nil)
	}
	ontologies, err := s.Access.Delegable(v.User, engine.EndpointOntology)
	status.Ontologies = engine.Map(ontologies, func(o store.Ontology) engine.Resource { return engine.Resource{ID: o.ID, Name: o.Name} })
	return v.reply(status, err)
}

// questionLanguage is Chinese for Chinese characters on a Chinese page. Otherwise the workspace's language holds.
func questionLanguage(v *visit) string {
	if v.Language == "zh" && strings.ContainsFunc(v.Value("question"), func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
		return "zh-CN"
	}
	return ""
}

// converse answers the conversation's script.
func (s *Studio) converse(v *visit) error {
	caller, err := s.caller(v, engine.EndpointOntology)
	if err != nil {
		return err
	}
	ctx, ref := v.r.Context(), engine.OntologyRef{ID: idOf(v.Value("ontology"))}
	switch action := v.r.PathValue("action"); {
	case action == "suggest":
		return v.reply(s.suggest(v, caller, ref))
	case action == "delegate" && s.Agent != nil:
		return v.reply(s.Agent.Start(caller, ref, engine.NewID("key"), agent.Task{Mode: "QUERY", Instruction: v.Value("question")}))
	case action == "run" && s.Agent != nil:
		return v.reply(s.Agent.Status(caller, ref, v.Value("runId")))
	case !s.Features.Analysis:
		return v.reply(nil, errSwitchedOff)
	case action == "analyse":
		return v.reply(s.Analysis.Ask(ctx, caller, ref, analysis.Request{Question: v.Value("question"), Language: questionLanguage(v)}))
	case action == "result":
		return v.reply(s.Analysis.Get(caller, ref, analysis.Place{SessionID: v.Value("sessionId"), ResultID: v.Value("resultId")}))
	case action == "end":
		return v.reply(s.Analysis.End(caller, ref, v.Value("sessionId")))
	case action == "refine":
		refinement := analysis.Refinement{IdempotencyKey: engine.NewID("key")}
		if err := engine.DecodeStrictly("change", []byte(v.Value("change")), &refinement); err != nil {
			return v.reply(nil, err)
		}
		return v.reply(s.Analysis.Refine(ctx, caller, ref, refinement))
	}
	return &problem{status: http.StatusNotFound, Phrase: "problem.missing"}
}

// suggest completes a question, or gives examples for an empty one.
func (s *Studio) suggest(v *visit, caller engine.Caller, ref engine.OntologyRef) ([]keyword.Suggestion, error) {
	view, err := s.Access.View(caller, ref)
	if err != nil || len(view.Tables) == 0 {
		return nil, err
	}
	locale, err := s.Keywords.Locale(questionLanguage(v))
	if err != nil {
		return nil, err
	}
	model, err := s.Keywords.Model(v.r.Context(), caller, view, view.Tables, locale)
	if err != nil {
		return nil, err
	}
	if v.Value("question") == "" {
		return engine.Map(model.Examples(), func(example string) keyword.Suggestion { return keyword.Suggestion{Text: example, Search: example} }), nil
	}
	return model.Suggest(v.r.FormValue("question"))
}
