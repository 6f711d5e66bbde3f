package daemon

import (
	"context"

	"github.com/otflash/flash/engine/meaning/schema"
)

// A DescribeRequest asks for a schema from the command line.
type DescribeRequest struct {
	Actor
	Schema schema.Request `json:"schema"`
}

// The Ops that read an ontology's schema, and write its guesses into the catalog.
var (
	Describe = defineOp("describe", func(ctx context.Context, h *Host, req DescribeRequest) (schema.Schema, error) {
		caller, ontology, err := h.actAs(req.Actor)
		if err != nil {
			return schema.Schema{}, err
		}
		return h.Schema.Describe(ctx, caller, ontology, req.Schema)
	})
	WriteGuesses = defineOp("write-guesses",
		func(ctx context.Context, h *Host, req DescribeRequest) (schema.Written, error) {
			caller, ontology, err := h.actAs(req.Actor)
			if err != nil {
				return schema.Written{}, err
			}
			return h.Schema.WriteGuesses(ctx, caller, ontology, req.Schema.Table)
		})
)
