package daemon

import (
	"context"

	"github.com/otflash/flash/engine"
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
	Init = defineOp("init", func(ctx context.Context, w *Workspace, _ None, _ engine.Reporter) (None, error) {
		return None{}, w.Ingest.Init(ctx)
	})
	Import   = defineOp("import", importFiles)
	Run      = defineOp("run", runSources)
	Remove   = defineOp("remove", remove)
	Validate = defineOp("validate", func(ctx context.Context, w *Workspace, _ None, _ engine.Reporter) (CatalogSummary, error) {
		snapshot, err := w.Ingest.Validate(ctx)
		if err == nil {
			err = snapshot.Reject(w.Knowledge.Issues(&snapshot.Catalog))
		}
		return CatalogSummary{OK: true, ConfigHash: snapshot.Hash, Ontologies: len(snapshot.Ontologies.Ontologies), Sources: len(snapshot.Pipelines.Sources)}, err
	})
)
