package tools

import (
	"context"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/store"
)

type tableDetailArgs struct {
	InOntology
	ID store.ID `json:"id" required:"true" doc:"The table's id."`
}

type tableQueryArgs struct {
	InOntology
	SQL     string `json:"sql" required:"true" doc:"One Doris SELECT over display names in double quotes. No SELECT *."`
	MaxRows int    `json:"maxRows" min:"1" max:"200" doc:"Default 100."`
}

func (s adapters) tableTools() []*Tool {
	return []*Tool{{
		Name:  "dfc_table",
		title: "Describe or query tables",
		description: "detail: a table's columns, types, links and SQL rules. query: " +
			"runs read-only SQL on the ontology's tables and returns exact evidenceRows with a signed receipt.",
		actions: []action{
			does("detail", needs(engine.ScopeMetadata), s.describeTable),
			does("query", query.Scopes, s.queryTable),
		},
	}}
}

func (s adapters) describeTable(_ context.Context, caller engine.Caller, args tableDetailArgs) (any, error) {
	return s.Query.Describe(caller, args.ref(), args.ID)
}

func (s adapters) queryTable(ctx context.Context, caller engine.Caller, args tableQueryArgs) (any, error) {
	return s.Query.Run(ctx, caller, query.Request{Ontology: args.ref(), SQL: args.SQL, MaxRows: args.MaxRows})
}
