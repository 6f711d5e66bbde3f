package daemon

import (
	"context"
	"math"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/change/artifact"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/store"
)

// A SavedRequest is about an answer or a report that the Actor keeps or was given, or about an artifact.
type SavedRequest struct {
	Actor
	ID string `json:"id"`
	// Text is a title, or the reason for retiring.
	Text     string            `json:"text,omitempty"`
	Question string            `json:"question,omitempty"`
	Audience analysis.Audience `json:"audience,omitzero"`
}

// An Opened is one of a saved answer and a report.
type Opened struct {
	Answer *analysis.Answer `json:"answer,omitempty"`
	Report *analysis.Report `json:"report,omitempty"`
}

// A savedCall is a SavedRequest with the person who makes it.
type savedCall struct {
	*Host
	SavedRequest
	caller   engine.Caller
	ontology engine.OntologyRef
}

// The Ops of saved answers and reports.
var (
	ListSaved = savedOp("saved-list", func(ctx context.Context, c savedCall) ([]analysis.Saved, error) {
		return c.Analysis.ListSaved(ctx, c.caller, c.ontology)
	})
	SaveAnswer = savedOp("saved-add", saveAnswer)
	OpenSaved  = savedOp("saved-open", openSaved)
	ShareSaved = savedOp("saved-share", func(ctx context.Context, c savedCall) (analysis.Saved, error) {
		return c.Analysis.Share(ctx, c.caller, c.ontology, c.ID, c.Audience)
	})
	RenameSaved = savedOp("saved-rename", func(ctx context.Context, c savedCall) (analysis.Saved, error) {
		return c.Analysis.Rename(ctx, c.caller, c.ontology, c.ID, c.Text)
	})
	RemoveSaved = savedOp("saved-remove", func(ctx context.Context, c savedCall) (analysis.Saved, error) {
		return c.Analysis.Remove(ctx, c.caller, c.ontology, c.ID)
	})
	Retire = savedOp("retire", func(_ context.Context, c savedCall) (artifact.Status, error) {
		if !c.Features.Artifacts {
			return artifact.Status{}, artifactsOff()
		}
		req := artifact.RetireRequest{Artifact: c.ID, Reason: c.Text, Key: engine.NewID("key")}
		return c.Artifacts.Retire(c.caller, c.ontology, req)
	})
)

// savedOp acts as the person, under the same Grant as the Studio does.
func savedOp[Res any](name string, run func(context.Context, savedCall) (Res, error)) Op[SavedRequest, Res] {
	return defineOp(name, func(ctx context.Context, h *Host, req SavedRequest) (result Res, err error) {
		c := savedCall{Host: h, SavedRequest: req, ontology: engine.OntologyRef{Name: req.Ontology}}
		c.caller, err = h.Access.InPerson(store.User{Name: req.User}, engine.EndpointOntology)
		if err == nil && req.Ontology == "" {
			c.ontology, err = h.Access.UsualOntology(c.caller)
		}
		if err != nil {
			return result, err
		}
		return run(ctx, c)
	})
}

func artifactsOff() error { return message.Error(analysis.CodeDisabled, "saved/artifacts_off") }

func saveAnswer(ctx context.Context, c savedCall) (analysis.Saved, error) {
	if !c.Features.Artifacts {
		return analysis.Saved{}, artifactsOff()
	}
	question := analysis.Request{Question: c.Question, WaitMillis: new(math.MaxInt32)}
	result, err := c.Analysis.Ask(ctx, c.caller, c.ontology, question)
	if err != nil {
		return analysis.Saved{}, err
	}
	req := analysis.SaveRequest{SessionID: result.SessionID, Title: c.Text}
	return c.Analysis.SaveAnswer(ctx, c.caller, c.ontology, req)
}

func openSaved(ctx context.Context, c savedCall) (Opened, error) {
	saved, err := c.Analysis.FindSaved(ctx, c.caller, c.ontology, c.ID)
	if err == nil && saved.Kind == analysis.SavedReport {
		report, err := c.Analysis.SavedReport(ctx, c.caller, c.ontology, saved.ID)
		return Opened{Report: &report}, err
	}
	answer, err := c.Analysis.RunAnswer(ctx, c.caller, c.ontology, c.ID, query.MaxRows)
	return Opened{Answer: &answer}, err
}
