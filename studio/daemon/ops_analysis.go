package daemon

import (
	"context"
	"math"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/message"
)

// An AskRequest is a question from the command line.
type AskRequest struct {
	Actor
	analysis.Request
}

// Ask answers a question, however long its queries take.
var Ask = defineOp("ask", func(ctx context.Context, w *Host, req AskRequest, _ engine.Reporter) (analysis.Result, error) {
	if !w.Settings.Features.Analysis {
		return analysis.Result{}, message.Error(analysis.CodeDisabled, "daemon/analyses_switched_off")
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
