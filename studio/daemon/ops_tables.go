package daemon

import (
	"context"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/store/catalog"
)

// A CatalogSummary describes a valid catalog.
type CatalogSummary struct {
	OK         bool   `json:"ok"`
	ConfigHash string `json:"configHash"`
	Ontologies int    `json:"ontologies"`
	Sources    int    `json:"sources"`
	// Warnings do not make it invalid.
	Warnings []catalog.Issue `json:"warnings,omitempty"`
}

// The Ops that change or check a workspace's tables and documents.
var (
	Init = defineOp("init", func(ctx context.Context, h *Host, _ None) (None, error) {
		return None{}, h.Ingest.Init(ctx)
	})
	Import = defineReportingOp("import",
		func(ctx context.Context, h *Host, req load.ImportRequest, progress engine.Reporter) (load.Report, error) {
			return h.Load.Import(ctx, req, progress)
		})
	Connect = defineReportingOp("connect",
		func(ctx context.Context, h *Host, req ingest.ConnectRequest, progress engine.Reporter) (load.Report, error) {
			return h.Load.Connect(ctx, req, progress)
		})
	Run = defineReportingOp("run",
		func(ctx context.Context, h *Host, req ingest.RunRequest, progress engine.Reporter) (load.Report, error) {
			return h.Load.Run(ctx, req, progress)
		})
	Remove = defineOp("remove", func(ctx context.Context, h *Host, req load.RemoveRequest) (ingest.Removal, error) {
		return h.Load.Remove(ctx, req)
	})
	RemoveFile = defineReportingOp("remove-file",
		func(ctx context.Context, h *Host, req ingest.FileRequest, progress engine.Reporter) (ingest.Report, error) {
			return h.Ingest.RemoveFile(ctx, req, progress)
		})
	Undo = defineReportingOp("undo",
		func(ctx context.Context, h *Host, req ingest.TableRequest, progress engine.Reporter) (ingest.Report, error) {
			return h.Ingest.Undo(ctx, req, progress)
		})
	Files = defineOp("files", func(_ context.Context, h *Host, req ingest.TableRequest) ([]ingest.FileStatus, error) {
		return h.Ingest.Files(req)
	})
	Validate = defineOp("validate", func(ctx context.Context, h *Host, _ None) (CatalogSummary, error) {
		snapshot, err := h.Ingest.Validate(ctx)
		if err == nil {
			err = snapshot.Reject(h.Knowledge.Issues(&snapshot.Catalog))
		}
		var warnings []catalog.Issue
		if err == nil {
			warnings, err = h.Ingest.Warnings(ctx, &snapshot.Catalog, "")
			snapshot.Locate(warnings)
		}
		return CatalogSummary{
			OK: true, ConfigHash: snapshot.Hash, Ontologies: len(snapshot.Ontologies.Ontologies),
			Sources: len(snapshot.Pipelines.Sources), Warnings: warnings,
		}, err
	})
)
