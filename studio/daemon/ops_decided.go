package daemon

import (
	"context"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/knowledge/confirm"
)

// The Ops that list what people have to decide, and have decided.
var (
	Plans = defineOp("plan-list",
		func(_ context.Context, h *Host, req approval.Listing) (engine.List[approval.Entry], error) {
			return h.Plans.List(req)
		})
	Questions = defineOp("knowledge-list", func(_ context.Context, h *Host, _ None) ([]confirm.Question, error) {
		return h.Statements.Questions()
	})
)
