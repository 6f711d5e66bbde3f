package mcp

import (
	"context"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/keyword"
	"github.com/otflash/flash/store"
)

type searchArgs struct {
	Data struct {
		TableIDs    []store.ID      `json:"tableIds"`
		SourceToken string          `json:"sourceToken"`
		Language    string          `json:"language"`
		SessionID   string          `json:"sessionId"`
		WaitMillis  int             `json:"waitMillis" min:"0" max:"30000"`
		Message     keyword.Message `json:"message"`
	} `json:"data"`
}

type manualArgs struct {
	URI string `json:"uri" required:"true"`
}

type keywordsArgs struct {
	Locale string   `json:"locale"`
	Names  []string `json:"names"`
}

func (s *Services) searchTools() []*tool {
	searching := needs(engine.ScopeSearch)
	tools := []*tool{{
		name: "dfc_manual", title: "Read the manuals",
		description: "Manuals on keyword search and functions; a locale's keywords.",
		actions: []action{
			does("list", nil, func(context.Context, engine.Caller, struct{}) (engine.List[keyword.Manual], error) {
				return engine.Paginate(keyword.Manuals, engine.Paging{}), nil
			}),
			does("read", nil, func(_ context.Context, _ engine.Caller, args manualArgs) (keyword.Manual, error) {
				return keyword.ReadManual(args.URI)
			}),
			does("keywords", nil, func(_ context.Context, _ engine.Caller, args keywordsArgs) (keyword.Catalog, error) {
				return keyword.Keywords(args.Locale, args.Names)
			}),
		},
	}, {
		name: "dfc_search", title: "Keyword search", writes: true,
		description: `model_create(tableIds), open(sourceToken), request({type:"search",datas:{search:"sales by region"}}), poll until a frame is terminal, close. See dfc_manual.`,
		actions: []action{
			does("capabilities", searching, func(context.Context, engine.Caller, searchArgs) (keyword.Capabilities, error) {
				return s.Keywords.Capabilities()
			}),
			does("model_create", searching, func(_ context.Context, caller engine.Caller, args searchArgs) (keyword.Source, error) {
				return s.Keywords.CreateSource(caller, args.Data.TableIDs)
			}),
			does("model_read", searching, func(_ context.Context, caller engine.Caller, args searchArgs) (keyword.Source, error) {
				return s.Keywords.ReadSource(caller, args.Data.SourceToken)
			}),
			does("open", searching, func(_ context.Context, caller engine.Caller, args searchArgs) (keyword.Opened, error) {
				return s.Keywords.Open(caller, args.Data.SourceToken, args.Data.Language)
			}),
			does("poll", searching, func(ctx context.Context, caller engine.Caller, args searchArgs) (keyword.Polled, error) {
				return s.Keywords.Poll(ctx, caller, args.Data.SessionID, time.Duration(args.Data.WaitMillis)*time.Millisecond)
			}),
			does("request", searching, func(_ context.Context, caller engine.Caller, args searchArgs) (keyword.Accepted, error) {
				return s.Keywords.Request(caller, args.Data.SessionID, args.Data.Message)
			}),
			does("cancel", searching, func(_ context.Context, caller engine.Caller, args searchArgs) (keyword.Stopping, error) {
				return s.Keywords.Stop(caller, args.Data.SessionID, false)
			}),
			does("close", searching, func(_ context.Context, caller engine.Caller, args searchArgs) (keyword.Stopping, error) {
				return s.Keywords.Stop(caller, args.Data.SessionID, true)
			}),
		},
	}}
	for i := range tools[0].actions {
		tools[0].actions[i].anyOf = keyword.ManualScopes
	}
	return tools
}
