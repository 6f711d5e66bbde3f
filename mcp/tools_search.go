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

// inSession is does for an action of dfc_search that needs a session.
func inSession[R any](name string, run func(context.Context, engine.Caller, searchArgs) (R, error)) action {
	return does(name, needs(engine.ScopeSearch), func(ctx context.Context, caller engine.Caller, args searchArgs) (result R, err error) {
		if args.Data.SessionID == "" {
			return result, invalidArgument("data/sessionId is required; open returns it.")
		}
		return run(ctx, caller, args)
	})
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
		name: manualTool, title: "Read the manuals",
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
		name: "dfc_search", title: "Keyword search", writes: true, cumulative: true,
		description: `Arguments go in data: model_create(tableIds), open(sourceToken), request(sessionId, message:{type:"search",datas:{search:"sales by region"}}), ` +
			`poll(sessionId) until a terminal frame has that requestId, close. See dfc_manual.`,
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
			inSession("poll", func(ctx context.Context, caller engine.Caller, args searchArgs) (keyword.Polled, error) {
				return s.Keywords.Poll(ctx, caller, args.Data.SessionID, time.Duration(args.Data.WaitMillis)*time.Millisecond)
			}),
			inSession("request", func(_ context.Context, caller engine.Caller, args searchArgs) (keyword.Accepted, error) {
				return s.Keywords.Request(caller, args.Data.SessionID, args.Data.Message)
			}),
			inSession("cancel", func(_ context.Context, caller engine.Caller, args searchArgs) (keyword.Stopping, error) {
				return s.Keywords.Stop(caller, args.Data.SessionID, false)
			}),
			inSession("close", func(_ context.Context, caller engine.Caller, args searchArgs) (keyword.Stopping, error) {
				return s.Keywords.Stop(caller, args.Data.SessionID, true)
			}),
		},
	}}
	for i := range tools[0].actions {
		tools[0].actions[i].anyOf = keyword.ManualScopes
	}
	return tools
}
