package daemon

import (
	"context"

	"github.com/otflash/flash/engine/change/business"
)

// A RecordImport asks for starting records from a table, which is read as the Actor.
type RecordImport struct {
	Actor
	business.ImportRequest
}

// The Ops of business systems.
var (
	PublishSystem = defineOp("system-publish",
		func(_ context.Context, h *Host, file business.File) (business.Summary, error) {
			return h.Business.Publish(file)
		})
	Systems = defineOp("system-list", func(_ context.Context, h *Host, _ None) ([]business.Summary, error) {
		return h.Business.Published()
	})
	SwitchSystem = defineOp("system-switch",
		func(_ context.Context, h *Host, req business.Switch) (business.Summary, error) {
			return h.Business.SetClosed(req)
		})
	ImportRecords = defineOp("system-import",
		func(ctx context.Context, h *Host, req RecordImport) (business.Imported, error) {
			caller, ontology, err := h.actAs(req.Actor)
			if err != nil {
				return business.Imported{}, err
			}
			return h.Business.Import(ctx, caller, ontology, req.ImportRequest)
		})
)
