package daemon

import (
	"context"
	"math"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
)

// An AskRequest is a question from the command line.
type AskRequest struct {
	Actor
	analysis.Request
}

// Ask answers a question, however long its queries take.
var Ask = defineOp("ask", func(ctx context.Context, w *Host, req AskRequest, _ engine.Reporter) (analysis.Result, error) {
	if !w.Settings.Features.Analysis {
		return analysis.Result{}, engine.Errorf(analysis.CodeDisabled, "Analyses are switched off.").Remedy("Set features.analysis to true in flash.toml.")
	}
	caller, ontology, err := w.actAs(req.Actor)
	if err != nil {
		return analysis.Result{}, err
	}
	req.WaitMillis = new(math.MaxInt32)
	result, err := w.Analysis.Ask(ctx, caller, ontology, req.Request)
	if result.Error != nil {
		return result, result.Error
	}
	return result, err
})
