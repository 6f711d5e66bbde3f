package tools

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/authoring"
	"github.com/otflash/flash/store/catalog"
)

type helpArgs struct {
	Topic string `json:"topic" enum:"overview,sources,transforms,processors,metrics,dashboards,ontologies"`
}

// Reading is embedded in the arguments of the tools that read a sample. Each is needed only where an error asks for it.
type Reading struct {
	Encoding   string `json:"encoding"`
	Delimiter  string `json:"delimiter"`
	Decimal    string `json:"decimal"`
	DateOrder  string `json:"dateOrder" enum:"dmy,mdy,ymd"`
	HeaderRow  int    `json:"headerRow" min:"1"`
	FirstRow   int    `json:"firstRow" min:"1"`
	FooterRows *int   `json:"footerRows" min:"0"`
	PadRows    bool   `json:"padRows"`
}

func (r Reading) sample(path string) authoring.Sample {
	return authoring.Sample{Path: path, Options: catalog.ReadOptions{
		Encoding: r.Encoding, Delimiter: r.Delimiter, Decimal: r.Decimal, DateOrder: r.DateOrder, HeaderRow: r.HeaderRow, FirstRow: r.FirstRow, FooterRows: r.FooterRows, PadRows: r.PadRows,
	}}
}

type profileArgs struct {
	SamplePath    string   `json:"samplePath" doc:"Such as data/sales.csv. Left out, the samples are listed."`
	Limit         int      `json:"limit" min:"1" max:"100000" doc:"Rows to read; default 1000."`
	ExampleFields []string `json:"exampleFields" doc:"Fields whose values the user lets you see."`
	Reading
}

// goals is a text, or a list of them.
type goals string

func (g *goals) UnmarshalJSON(data []byte) error {
	var list []string
	if json.Unmarshal(data, &list) != nil {
		return json.Unmarshal(data, (*string)(g))
	}
	*g = goals(strings.Join(list, "; "))
	return nil
}

type createDraftArgs struct {
	SamplePath string `json:"samplePath" required:"true"`
	SourceID   string `json:"sourceId" doc:"Default: sample."`
	Ontology   string `json:"ontology" doc:"A name; a missing one is created."`
	Goals      goals  `json:"goals"`
	Replace    bool   `json:"replace" doc:"Edit an existing source, which then reads only the sample."`
	Reading
}

type draftArgs struct {
	DraftID string `json:"draftId" required:"true"`
}

type runArgs struct {
	SourceID string `json:"sourceId" doc:"Default: all."`
}

func authoringTool[A, R any](name, title, description string, writes bool, run func(context.Context, engine.Caller, A) (R, error)) *Tool {
	return &Tool{
		Name: name, title: title, description: description, Writes: writes,
		offered: func(caller engine.Caller) bool { return caller.Authoring },
		actions: []action{does("", needs(engine.ScopeCatalogWrite), run)},
	}
}

func (s adapters) catalogTools() []*Tool {
	create := authoringTool("catalog_draft_create", "Start a draft", "Drafts a catalog that counts a sample's records. A draft lasts an hour, and changes nothing until it is applied.", true,
		func(ctx context.Context, caller engine.Caller, args createDraftArgs) (authoring.Draft, error) {
			return s.Authoring.Create(ctx, caller, authoring.CreateRequest{Sample: args.sample(args.SamplePath), SourceID: args.SourceID, Ontology: args.Ontology, Goals: string(args.Goals), Replace: args.Replace})
		})
	create.additive, create.cumulative = true, true
	return []*Tool{
		authoringTool("catalog_help", "Explain the catalog", "The keys and rules of one part of the catalog, with examples. Start with overview.", false,
			func(_ context.Context, caller engine.Caller, args helpArgs) (authoring.Dictionary, error) {
				return s.Authoring.Help(caller, args.Topic)
			}),
		authoringTool("catalog_sample_profile", "Profile a sample", "Types and counts of the first rows of a CSV or Parquet file in data/. Values only of exampleFields.", false,
			func(ctx context.Context, caller engine.Caller, args profileArgs) (any, error) {
				if args.SamplePath == "" {
					return s.Authoring.Samples(caller, false)
				}
				return s.Authoring.Profile(ctx, caller, args.sample(args.SamplePath), args.Limit, args.ExampleFields)
			}),
		create,
		authoringTool("catalog_draft_update", "Change a draft", "Replaces sections, or sets and removes objects. Voids the last preview.", true,
			func(_ context.Context, caller engine.Caller, req authoring.UpdateRequest) (authoring.Draft, error) {
				return s.Authoring.Update(caller, req)
			}),
		authoringTool("catalog_draft_validate", "Validate a draft", "Lists a draft's issues, judged on the sample's first rows.", false,
			func(ctx context.Context, caller engine.Caller, args draftArgs) (authoring.Validation, error) {
				return s.Authoring.Validate(ctx, caller, args.DraftID)
			}),
		authoringTool("catalog_draft_preview", "Preview a draft", "The whole draft, its changes and, if it is valid, a reviewToken. Show the changes to the user.", false,
			func(ctx context.Context, caller engine.Caller, args draftArgs) (authoring.Preview, error) {
				return s.Authoring.Preview(ctx, caller, args.DraftID)
			}),
		authoringTool("catalog_draft_apply", "Apply a draft", "Writes a previewed draft to the catalog. Call it only once the user has approved. Safe to retry.", true,
			func(ctx context.Context, caller engine.Caller, req authoring.ApplyRequest) (authoring.Receipt, error) {
				return s.Authoring.Apply(ctx, caller, req)
			}),
		authoringTool("catalog_draft_discard", "Discard a draft", "Forgets a draft.", true,
			func(_ context.Context, caller engine.Caller, args draftArgs) (authoring.Discarded, error) {
				return s.Authoring.Discard(caller, args.DraftID)
			}),
		authoringTool("catalog_run", "Ingest sources", "Ingests what changed and builds the rollups, after which metric_query answers.", true,
			func(ctx context.Context, caller engine.Caller, args runArgs) (authoring.RunReport, error) {
				return s.Authoring.Run(ctx, caller, args.SourceID, engine.Silent)
			}),
	}
}
