package tools

import (
	"context"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/mcp/app"
)

// reportPatience spares most clients a second poll.
const reportPatience = 2 * time.Second

type askArgs struct {
	InOntology
	analysis.Request
}

type refineArgs struct {
	InOntology
	analysis.Refinement
}

type analysisPageArgs struct {
	InOntology
	analysis.PageRequest
}

type resultArgs struct {
	InOntology
	analysis.Place
}

type sessionArgs struct {
	InOntology
	SessionID string `json:"sessionId" required:"true"`
}

type createReportArgs struct {
	InOntology
	analysis.ReportRequest
}

type reportArgs struct {
	InOntology
	ReportID string `json:"reportId" required:"true"`
}

func (s adapters) analysisTools() []*Tool {
	tools := []*Tool{{
		Name:  "dfc_analysis_ask",
		title: "Ask in words",
		Page:  app.AnalysisURI,
		description: "Answers an everyday question with figures, cited passages and charts. No LLM reads it. " +
			"Only a COMPLETED branch answers it; check its readAs and limitations.",
		actions: []action{does(unnamed, query.Scopes, s.ask)},
	}, {
		Name:     "dfc_analysis_refine",
		title:    "Refine an analysis",
		Writes:   true,
		additive: true,
		Page:     app.AnalysisURI,
		recovery: recovery{"dfc_analysis_result_get", []string{"sessionId"}},
		description: "Send one of: filter_patch (from filterOptions), " +
			"a whole new question, choices (for ambiguities). The key has 8-128 characters.",
		actions: []action{does(unnamed, query.Scopes, s.refine)},
	}, {
		Name:        "dfc_analysis_page",
		title:       "Page a branch",
		description: "Reads a page of a branch's rows.",
		actions:     []action{does(unnamed, query.Scopes, s.pageBranch)},
	}, {
		Name:        "dfc_analysis_result_get",
		title:       "Read an analysis",
		Page:        app.AnalysisURI,
		description: "Reads a result; by default the latest.",
		actions:     []action{does(unnamed, query.Scopes, s.readAnalysis)},
	}, {
		Name:        "dfc_analysis_cancel",
		title:       "Cancel an analysis",
		Writes:      true,
		description: "Asks it to stop; CANCELLED confirms.",
		actions:     []action{does(unnamed, query.Scopes, s.cancelAnalysis)},
	}, {
		Name:        "dfc_analysis_close",
		title:       "Close an analysis",
		Writes:      true,
		description: "Ends a session that is not running.",
		actions:     []action{does(unnamed, query.Scopes, s.closeAnalysis)},
	}}
	for _, t := range tools {
		t.offered = func(engine.Caller) bool { return s.Features.Analysis }
	}
	return tools
}

func (s adapters) reportTools() []*Tool {
	enabled := func(engine.Caller) bool { return s.Features.Reports }
	return []*Tool{{
		Name:     "dfc_report_create",
		title:    "Create a report",
		Writes:   true,
		additive: true,
		Page:     app.ReportURI,
		offered:  enabled,
		description: "Starts a stored report with KPIs, charts and citations, " +
			"for a goal worded with column names. The key has 8-128 characters.",
		actions: []action{does(unnamed, query.Scopes, s.createReport)},
	}, {
		Name:        "dfc_report_status",
		title:       "Read a report",
		Page:        app.ReportURI,
		offered:     enabled,
		description: "Gives the status, and the report once it has ended.",
		actions:     []action{does(unnamed, query.Scopes, s.readReport)},
	}, {
		Name:        "dfc_report_cancel",
		title:       "Cancel a report",
		Writes:      true,
		offered:     enabled,
		recovery:    recovery{"dfc_report_status", []string{"reportId"}},
		description: "Asks it to stop; CANCELLED confirms.",
		actions:     []action{does(unnamed, query.Scopes, s.cancelReport)},
	}}
}

func (s adapters) ask(ctx context.Context, caller engine.Caller, args askArgs) (any, error) {
	return s.Analysis.Ask(ctx, caller, args.ref(), args.Request)
}

func (s adapters) refine(ctx context.Context, caller engine.Caller, args refineArgs) (any, error) {
	return s.Analysis.Refine(ctx, caller, args.ref(), args.Refinement)
}

func (s adapters) pageBranch(ctx context.Context, caller engine.Caller, args analysisPageArgs) (any, error) {
	return s.Analysis.Page(ctx, caller, args.ref(), args.PageRequest)
}

func (s adapters) readAnalysis(_ context.Context, caller engine.Caller, args resultArgs) (any, error) {
	return s.Analysis.Get(caller, args.ref(), args.Place)
}

func (s adapters) cancelAnalysis(_ context.Context, caller engine.Caller, args resultArgs) (any, error) {
	return s.Analysis.Cancel(caller, args.ref(), args.Place)
}

func (s adapters) closeAnalysis(_ context.Context, caller engine.Caller, args sessionArgs) (any, error) {
	return s.Analysis.End(caller, args.ref(), args.SessionID)
}

func (s adapters) createReport(_ context.Context, caller engine.Caller, args createReportArgs) (any, error) {
	return s.Analysis.CreateReport(caller, args.ref(), args.ReportRequest)
}

func (s adapters) readReport(ctx context.Context, caller engine.Caller, args reportArgs) (any, error) {
	return s.Analysis.ReadReport(ctx, caller, args.ref(), args.ReportID, reportPatience)
}

func (s adapters) cancelReport(_ context.Context, caller engine.Caller, args reportArgs) (any, error) {
	return s.Analysis.CancelReport(caller, args.ref(), args.ReportID)
}
