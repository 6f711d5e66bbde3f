package daemon

import (
	"context"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ingest"
)

// A CatalogSummary describes a valid catalog.
type CatalogSummary struct {
	OK         bool   `json:"ok"`
	ConfigHash string `json:"configHash"`
	Ontologies int    `json:"ontologies"`
	Sources    int    `json:"sources"`
}

// The Ops that change or check a workspace's tables.
var (
	Init = defineOp("init", func(ctx context.Context, w *Workspace, _ None, _ engine.Reporter) (None, error) {
		return None{}, w.Ingest.Init(ctx)
	})
	Import = defineOp("import", func(ctx context.Context, w *Workspace, req ingest.ImportRequest, progress engine.Reporter) (ingest.Report, error) {
		return w.Ingest.Import(ctx, req, progress)
	})
	Run = defineOp("run", func(ctx context.Context, w *Workspace, req ingest.RunRequest, progress engine.Reporter) (ingest.Report, error) {
		return w.Ingest.Run(ctx, req, progress)
	})
	Remove = defineOp("remove", func(ctx context.Context, w *Workspace, req ingest.RemoveRequest, _ engine.Reporter) (ingest.Removal, error) {
		return w.Ingest.Remove(ctx, req)
	})
	Validate = defineOp("validate", func(_ context.Context, w *Workspace, _ None, _ engine.Reporter) (CatalogSummary, error) {
		snapshot, err := w.Ingest.Validate()
		return CatalogSummary{OK: true, ConfigHash: snapshot.Hash, Ontologies: len(snapshot.Ontologies.Ontologies), Sources: len(snapshot.Pipelines.Sources)}, err
	})
)
