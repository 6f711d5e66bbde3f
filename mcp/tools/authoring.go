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
		Encoding: r.Encoding, Delimiter: r.Delimiter, Decimal: r.Decimal, DateOrder: r.DateOrder,
		HeaderRow: r.HeaderRow, FirstRow: r.FirstRow, FooterRows: r.FooterRows, PadRows: r.PadRows,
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

func (s adapters) catalogTools() []*Tool {
	scopes := needs(engine.ScopeCatalogWrite)
	tools := []*Tool{{
		Name:        "catalog_help",
		title:       "Explain the catalog",
		description: "The keys and rules of one part of the catalog, with examples. Start with overview.",
		actions:     []action{does(unnamed, scopes, s.catalogHelp)},
	}, {
		Name:  "catalog_sample_profile",
		title: "Profile a sample",
		description: "Types and counts of the first rows of a CSV or Parquet file in data/. " +
			"Values only of exampleFields.",
		actions: []action{does(unnamed, scopes, s.profileSample)},
	}, {
		Name:       "catalog_draft_create",
		title:      "Start a draft",
		Writes:     true,
		additive:   true,
		cumulative: true,
		description: "Drafts a catalog that counts a sample's records. " +
			"A draft lasts an hour, and changes nothing until it is applied.",
		actions: []action{does(unnamed, scopes, s.createDraft)},
	}, {
		Name:        "catalog_draft_update",
		title:       "Change a draft",
		Writes:      true,
		description: "Replaces sections, or sets and removes objects. Voids the last preview.",
		actions:     []action{does(unnamed, scopes, s.updateDraft)},
	}, {
		Name:        "catalog_draft_validate",
		title:       "Validate a draft",
		description: "Lists a draft's issues, judged on the sample's first rows.",
		actions:     []action{does(unnamed, scopes, s.validateDraft)},
	}, {
		Name:        "catalog_draft_preview",
		title:       "Preview a draft",
		description: "The whole draft, its changes and, if it is valid, a reviewToken. Show the changes to the user.",
		actions:     []action{does(unnamed, scopes, s.previewDraft)},
	}, {
		Name:        "catalog_draft_apply",
		title:       "Apply a draft",
		Writes:      true,
		description: "Writes a previewed draft to the catalog. Call it only once the user has approved. Safe to retry.",
		actions:     []action{does(unnamed, scopes, s.applyDraft)},
	}, {
		Name:        "catalog_draft_discard",
		title:       "Discard a draft",
		Writes:      true,
		description: "Forgets a draft.",
		actions:     []action{does(unnamed, scopes, s.discardDraft)},
	}, {
		Name:        "catalog_run",
		title:       "Ingest sources",
		Writes:      true,
		description: "Ingests what changed and builds the rollups, after which metric_query answers.",
		actions:     []action{does(unnamed, scopes, s.runCatalog)},
	}}
	for _, t := range tools {
		t.offered = func(caller engine.Caller) bool { return caller.Authoring }
	}
	return tools
}

func (s adapters) createDraft(ctx context.Context, caller engine.Caller, args createDraftArgs) (any, error) {
	return s.Authoring.Create(ctx, caller, authoring.CreateRequest{
		Sample: args.sample(args.SamplePath), SourceID: args.SourceID,
		Ontology: args.Ontology, Goals: string(args.Goals), Replace: args.Replace,
	})
}

func (s adapters) catalogHelp(_ context.Context, caller engine.Caller, args helpArgs) (any, error) {
	return s.Authoring.Help(caller, args.Topic)
}

func (s adapters) profileSample(ctx context.Context, caller engine.Caller, args profileArgs) (any, error) {
	if args.SamplePath == "" {
		return s.Authoring.Samples(caller, false)
	}
	return s.Authoring.Profile(ctx, caller, args.sample(args.SamplePath), args.Limit, args.ExampleFields)
}

func (s adapters) updateDraft(_ context.Context, caller engine.Caller, req authoring.UpdateRequest) (any, error) {
	return s.Authoring.Update(caller, req)
}

func (s adapters) validateDraft(ctx context.Context, caller engine.Caller, args draftArgs) (any, error) {
	return s.Authoring.Validate(ctx, caller, args.DraftID)
}

func (s adapters) previewDraft(ctx context.Context, caller engine.Caller, args draftArgs) (any, error) {
	return s.Authoring.Preview(ctx, caller, args.DraftID)
}

func (s adapters) applyDraft(ctx context.Context, caller engine.Caller, req authoring.ApplyRequest) (any, error) {
	return s.Authoring.Apply(ctx, caller, req)
}

func (s adapters) discardDraft(_ context.Context, caller engine.Caller, args draftArgs) (any, error) {
	return s.Authoring.Discard(caller, args.DraftID)
}

func (s adapters) runCatalog(ctx context.Context, caller engine.Caller, args runArgs) (any, error) {
	return s.Authoring.Run(ctx, caller, args.SourceID, engine.Silent)
}
