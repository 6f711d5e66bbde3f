package tools

import (
	"context"

	"github.com/otflash/flash/engine"
	ontologyschema "github.com/otflash/flash/engine/meaning/schema"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/store/catalog"
)

type schemaArgs struct {
	InOntology
	Search string `json:"search" maxLength:"500" doc:"Words that narrow a large schema."`
}

type tableDetailArgs struct {
	InOntology
	ID catalog.Scalar `json:"id" required:"true" doc:"A table's name or id."`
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
		description: "Start with schema: all tables, columns, values, links, metrics and the SQL rules. " +
			"detail: one table. query: runs read-only SQL and returns exact evidenceRows with a signed receipt.",
		actions: []action{
			does("schema", needs(engine.ScopeMetadata), s.describeOntology),
			does("detail", needs(engine.ScopeMetadata), s.describeTable),
			does("query", query.Scopes, s.queryTable),
		},
	}}
}

func (s adapters) describeOntology(ctx context.Context, caller engine.Caller, args schemaArgs) (any, error) {
	return s.Schema.Describe(ctx, caller, args.ref(), ontologyschema.Request{Search: args.Search})
}

func (s adapters) describeTable(_ context.Context, caller engine.Caller, args tableDetailArgs) (any, error) {
	return s.Query.Describe(caller, args.ref(), string(args.ID))
}

func (s adapters) queryTable(ctx context.Context, caller engine.Caller, args tableQueryArgs) (any, error) {
	return s.Query.Run(ctx, caller, query.Request{Ontology: args.ref(), SQL: args.SQL, MaxRows: args.MaxRows})
}
