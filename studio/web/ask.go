package web

import (
	"regexp"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/change/agent"
	"github.com/otflash/flash/store"
)

// An askPage says what the conversation offers.
type askPage struct {
	// Ontology is zero where the page's address chooses it.
	Ontology                 store.ID
	Analysis, Agent, Reports bool
}

func (s *Studio) showAsk(v *visit) error {
	return v.page("ask", askPage{
		Ontology: v.view.Ontology.ID, Analysis: s.Features.Analysis, Agent: s.Agent != nil, Reports: s.Features.Reports,
	})
}

// tenantID is any number, since one workspace is one tenant.
var tenantID = regexp.MustCompile(`^\d{1,20}$`)

// showEmbedded serves the conversation for a frame. The page holds no data:
// its script asks /uc/status who is signed in.
func (s *Studio) showEmbedded(v *visit) error {
	if !tenantID.MatchString(v.r.PathValue("tenant")) {
		return errNoPage
	}
	v.w.Header().Del("X-Frame-Options")
	ancestors := strings.Join(append([]string{"'self'"}, s.FrameAncestors...), " ")
	v.w.Header().Set("Content-Security-Policy", basePolicy+ownForms+"; frame-ancestors "+ancestors)
	return v.page("embed", askPage{Analysis: s.Features.Analysis, Agent: s.Agent != nil, Reports: s.Features.Reports})
}

type signInStatus struct {
	SignedIn   bool              `json:"signedIn"`
	User       string            `json:"user,omitempty"`
	Ontologies []engine.Resource `json:"ontologies"`
}

func (s *Studio) tellStatus(v *visit) error {
	if !v.SignedIn() {
		v.answer(engine.Unauthenticated.HTTPStatus(), signInStatus{})
		return nil
	}
	caller, err := s.Access.InPerson(v.User, engine.EndpointOntology)
	if err != nil {
		return err
	}
	ontologies, err := everyPage(func(paging engine.Paging) (engine.List[engine.Resource], error) {
		return s.Access.Ontologies(caller, paging)
	})
	return v.reply(signInStatus{SignedIn: true, User: v.User.Name, Ontologies: ontologies}, err)
}

var errSwitchedOff = &problem{class: engine.Forbidden, Key: "problem.off"}

// dictionary is the language that questions are read in. An English page leaves that to the workspace's setting.
func (v *visit) dictionary() string {
	if v.Language == "zh" {
		return "zh-CN"
	}
	return ""
}

type words struct {
	Text string `json:"text"`
}

func (s *Studio) suggest(v *visit) error {
	var input words
	if err := v.decode(&input); err != nil {
		return err
	}
	return v.reply(s.Keywords.Complete(v.r.Context(), v.caller, v.ontology(), v.dictionary(), input.Text))
}

func (s *Studio) listStarters(v *visit) error {
	return v.reply(s.Analysis.Starters(v.r.Context(), v.caller, v.ontology(), v.dictionary()))
}

// A turn is an analysis in the visitor's language, with how its question was read.
type turn struct {
	analysis.Result
	Readings []analysis.Reading `json:"readings"`
}

// replyTurn returns a function that answers the script with the outcome of a call on an analysis.
func (s *Studio) replyTurn(v *visit) func(analysis.Result, error) error {
	return func(result analysis.Result, err error) error {
		if err != nil {
			return err
		}
		result.Findings = s.forReader(v, result.Findings, s.Now())
		place := analysis.Place{SessionID: result.SessionID, ResultID: result.ResultID}
		readings, err := s.Analysis.Readings(v.r.Context(), v.caller, v.ontology(), place, v.Language)
		return v.reply(turn{result, readings}, err)
	}
}

func (s *Studio) startAnalysis(v *visit) error {
	if !s.Features.Analysis {
		return errSwitchedOff
	}
	var question struct {
		Text       string `json:"text"`
		FollowUpOf string `json:"followUpOf"`
	}
	if err := v.decode(&question); err != nil {
		return err
	}
	req := analysis.Request{Question: question.Text, Language: v.dictionary(), FollowUpOf: question.FollowUpOf}
	return s.replyTurn(v)(s.Analysis.Ask(v.r.Context(), v.caller, v.ontology(), req))
}

func (s *Studio) readAnalysis(v *visit) error {
	return s.replyTurn(v)(s.Analysis.Get(v.caller, v.ontology(), analysis.Place{SessionID: v.r.PathValue("id")}))
}

func (s *Studio) refineAnalysis(v *visit) error {
	var change analysis.Refinement
	if err := v.decode(&change); err != nil {
		return err
	}
	change.SessionID, change.IdempotencyKey = v.r.PathValue("id"), engine.NewID("key")
	return s.replyTurn(v)(s.Analysis.Refine(v.r.Context(), v.caller, v.ontology(), change))
}

func (s *Studio) adjustAnalysis(v *visit) error {
	var req struct {
		analysis.Adjustment
		Revision int `json:"expectedRevision"`
	}
	if err := v.decode(&req); err != nil {
		return err
	}
	ctx, session := v.r.Context(), v.r.PathValue("id")
	return s.replyTurn(v)(s.Analysis.Adjust(ctx, v.caller, v.ontology(), session, req.Revision, req.Adjustment))
}

func (s *Studio) startTask(v *visit) error {
	if s.Agent == nil {
		return errSwitchedOff
	}
	var instruction words
	if err := v.decode(&instruction); err != nil {
		return err
	}
	task := agent.Task{Mode: "QUERY", Instruction: instruction.Text}
	return v.replyRun(s.Agent.Start(v.caller, v.ontology(), engine.NewID("key"), task))
}

func (s *Studio) readTask(v *visit) error {
	if s.Agent == nil {
		return errSwitchedOff
	}
	return v.replyRun(s.Agent.Status(v.caller, v.ontology(), v.r.PathValue("id")))
}

func (s *Studio) cancelTask(v *visit) error {
	if s.Agent == nil {
		return errSwitchedOff
	}
	return v.replyRun(s.Agent.Cancel(v.caller, v.ontology(), v.r.PathValue("id")))
}

// replyRun adds the language model's answer as HTML, since such models write Markdown.
func (v *visit) replyRun(run agent.Run, err error) error {
	if err != nil {
		return err
	}
	rendered, err := markdown(run.Answer, 0, 0)
	return v.reply(struct {
		agent.Run
		HTML string `json:"answerHtml"`
	}{run, string(rendered)}, err)
}
