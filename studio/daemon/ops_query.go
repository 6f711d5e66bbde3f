package daemon

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust/receipt"
	"github.com/otflash/flash/store/whole"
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
	Query = defineOp("query", func(ctx context.Context, h *Host, req QueryRequest) (engine.TableResult, error) {
		caller, ontology, err := h.actAs(req.Actor)
		if err != nil {
			return engine.TableResult{}, err
		}
		return h.Query.Run(ctx, caller,
			query.Request{Ontology: ontology, SQL: req.SQL, MaxRows: req.MaxRows, Stars: true})
	})
	Export = defineOp("export", export)
	Verify = defineOp("verify", func(ctx context.Context, h *Host, req VerifyRequest) (engine.TableResult, error) {
		keys := h.Signer.Keys()
		if req.Keys != nil {
			keys = *req.Keys
		}
		result, err := receipt.Verify(req.Saved, keys)
		if err == nil && req.Replay {
			err = h.Query.Replay(ctx, result)
		}
		return result, err
	})
)

func export(ctx context.Context, h *Host, req ExportRequest) (Exported, error) {
	caller, ontology, err := h.actAs(req.Actor)
	if err != nil {
		return Exported{}, err
	}
	file, err := pendingOutput(req.Output, 0o644)
	if err != nil {
		return Exported{}, err
	}
	defer file.Discard()
	asked := query.Request{Ontology: ontology, SQL: req.SQL, Stars: true}
	written, err := h.Query.Export(ctx, caller, asked, req.Format, file)
	if err != nil {
		return Exported{}, err
	}
	return Exported{Output: req.Output, Exported: written}, file.Finish()
}

// pendingOutput creates a file that appears at path whole or not at all.
func pendingOutput(path string, mode fs.FileMode) (*whole.File, error) {
	file, err := whole.Create(path, mode)
	if err != nil {
		return nil, fmt.Errorf("create the output file: %w", err)
	}
	return file, nil
}
