package daemon

import (
	"context"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/business"
)

// A RecordImport asks for starting records from a table, which is read as the Actor.
type RecordImport struct {
	Actor
	business.ImportRequest
}

// The Ops of business systems.
var (
	PublishSystem = defineOp("system-publish", func(_ context.Context, w *Host, file business.File, _ engine.Reporter) (business.Summary, error) {
		return w.Business.Publish(file)
	})
	Systems = defineOp("system-list", func(_ context.Context, w *Host, _ None, _ engine.Reporter) ([]business.Summary, error) {
		return w.Business.Published()
	})
	SwitchSystem = defineOp("system-switch", func(_ context.Context, w *Host, req business.Switch, _ engine.Reporter) (business.Summary, error) {
		return w.Business.SetClosed(req)
	})
	ImportRecords = defineOp("system-import", func(ctx context.Context, w *Host, req RecordImport, _ engine.Reporter) (business.Imported, error) {
		caller, ontology, err := w.actAs(req.Actor)
		if err != nil {
			return business.Imported{}, err
		}
		return w.Business.Import(ctx, caller, ontology, req.ImportRequest)
	})
)
