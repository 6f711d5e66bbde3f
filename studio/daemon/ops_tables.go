package daemon

import (
	"context"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load"
	"github.com/otflash/flash/engine/load/ingest"
)

// A CatalogSummary describes a valid catalog.
type CatalogSummary struct {
	OK         bool   `json:"ok"`
	ConfigHash string `json:"configHash"`
	Ontologies int    `json:"ontologies"`
	Sources    int    `json:"sources"`
}

// The Ops that change or check a workspace's tables and documents.
var (
	Init = defineOp("init", func(ctx context.Context, w *Host, _ None, _ engine.Reporter) (None, error) {
		return None{}, w.Ingest.Init(ctx)
	})
	Import = defineOp("import", func(ctx context.Context, w *Host, req load.ImportRequest, progress engine.Reporter) (load.Report, error) {
		return w.Load.Import(ctx, req, progress)
	})
	Run = defineOp("run", func(ctx context.Context, w *Host, req ingest.RunRequest, progress engine.Reporter) (load.Report, error) {
		return w.Load.Run(ctx, req, progress)
	})
	Remove = defineOp("remove", func(ctx context.Context, w *Host, req load.RemoveRequest, _ engine.Reporter) (ingest.Removal, error) {
		return w.Load.Remove(ctx, req)
	})
	Validate = defineOp("validate", func(ctx context.Context, w *Host, _ None, _ engine.Reporter) (CatalogSummary, error) {
		snapshot, err := w.Ingest.Validate(ctx)
		if err == nil {
			err = snapshot.Reject(w.Knowledge.Issues(&snapshot.Catalog))
		}
		return CatalogSummary{OK: true, ConfigHash: snapshot.Hash, Ontologies: len(snapshot.Ontologies.Ontologies), Sources: len(snapshot.Pipelines.Sources)}, err
	})
)
