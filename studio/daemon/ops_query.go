package daemon

import (
	"context"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust/receipt"
)

// A QueryRequest is a query from the command line.
type QueryRequest struct {
	Actor
	SQL     string `json:"sql"`
	MaxRows int    `json:"maxRows,omitzero"`
}

// An ExportRequest asks for a query's whole answer in the file at the absolute path Output.
type ExportRequest struct {
	QueryRequest
	Output string       `json:"output"`
	Format query.Format `json:"format"`
}

// Exported tells what an export wrote.
type Exported struct {
	Output string `json:"output"`
	query.Exported
}

// A VerifyRequest asks to check a saved result, against Keys if given and else the workspace's own.
type VerifyRequest struct {
	Saved  []byte          `json:"saved"`
	Keys   *receipt.KeySet `json:"keys,omitempty"`
	Replay bool            `json:"replay,omitzero"`
}

// The Ops that read tables.
var (
	Query = defineOp("query", func(ctx context.Context, w *Host, req QueryRequest, _ engine.Reporter) (engine.TableResult, error) {
		caller, ontology, err := w.actAs(req.Actor)
		if err != nil {
			return engine.TableResult{}, err
		}
		return w.Query.Run(ctx, caller, query.Request{Ontology: ontology, SQL: req.SQL, MaxRows: req.MaxRows})
	})
	Export = defineOp("export", export)
	Verify = defineOp("verify", func(ctx context.Context, w *Host, req VerifyRequest, _ engine.Reporter) (engine.TableResult, error) {
		keys := w.Signer.Keys()
		if req.Keys != nil {
			keys = *req.Keys
		}
		result, err := receipt.Verify(req.Saved, keys)
		if err == nil && req.Replay {
			err = w.Query.Replay(ctx, result)
		}
		return result, err
	})
)

func export(ctx context.Context, w *Host, req ExportRequest, _ engine.Reporter) (Exported, error) {
	caller, ontology, err := w.actAs(req.Actor)
	if err != nil {
		return Exported{}, err
	}
	file, err := renameio.NewPendingFile(req.Output, renameio.WithTempDir(filepath.Dir(req.Output)), renameio.WithPermissions(0o644))
	if err != nil {
		return Exported{}, err
	}
	defer func() { _ = file.Cleanup() }() // it only removes a file that was not kept
	written, err := w.Query.Export(ctx, caller, query.Request{Ontology: ontology, SQL: req.SQL}, req.Format, file)
	if err != nil {
		return Exported{}, err
	}
	return Exported{Output: req.Output, Exported: written}, file.CloseAtomicallyReplace()
}
