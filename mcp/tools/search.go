package tools

import (
	"context"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/search"
	"github.com/otflash/flash/store"
)

// ManualTool is the tool whose pages are also the server's resources.
const ManualTool = "dfc_manual"

type searchArgs struct {
	Data struct {
		TableIDs    []store.ID     `json:"tableIds"`
		SourceToken string         `json:"sourceToken"`
		Language    string         `json:"language"`
		SessionID   string         `json:"sessionId"`
		WaitMillis  int            `json:"waitMillis" min:"0" max:"30000"`
		Message     search.Message `json:"message"`
	} `json:"data"`
}

// inSession is does for an action of dfc_search that needs a session.
func inSession[R any](name string, run func(context.Context, engine.Caller, searchArgs) (R, error)) action {
	return does(name, needs(engine.ScopeSearch), func(ctx context.Context, caller engine.Caller, args searchArgs) (result R, err error) {
		if args.Data.SessionID == "" {
			return result, invalidArgument("tool/data_sessionid_required")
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

func (s adapters) searchTools() []*Tool {
	searching := needs(engine.ScopeSearch)
	tools := []*Tool{{
		Name: ManualTool, title: "Read the manuals",
		description: "Manuals on keyword search and functions; a locale's keywords.",
		actions: []action{
			does("list", nil, func(context.Context, engine.Caller, struct{}) (engine.List[search.Manual], error) {
				return engine.Paginate(search.Manuals, engine.Paging{}), nil
			}),
			does("read", nil, func(_ context.Context, _ engine.Caller, args manualArgs) (search.Manual, error) {
				return search.ReadManual(args.URI)
			}),
			does("keywords", nil, func(_ context.Context, _ engine.Caller, args keywordsArgs) (search.KeywordList, error) {
				return search.ListKeywords(args.Locale, args.Names)
			}),
		},
	}, {
		Name: "dfc_search", title: "Keyword search", Writes: true, cumulative: true,
		description: `Arguments go in data: model_create(tableIds), open(sourceToken), request(sessionId, message:{type:"search",datas:{search:"sales by region"}}), ` +
			`poll(sessionId) until a terminal frame has that requestId, close. See dfc_manual.`,
		actions: []action{
			does("capabilities", searching, func(context.Context, engine.Caller, searchArgs) (search.Capabilities, error) {
				return s.Search.Capabilities()
			}),
			does("model_create", searching, func(_ context.Context, caller engine.Caller, args searchArgs) (search.Source, error) {
				return s.Search.CreateSource(caller, args.Data.TableIDs)
			}),
			does("model_read", searching, func(_ context.Context, caller engine.Caller, args searchArgs) (search.Source, error) {
				return s.Search.ReadSource(caller, args.Data.SourceToken)
			}),
			does("open", searching, func(_ context.Context, caller engine.Caller, args searchArgs) (search.Opened, error) {
				return s.Search.Open(caller, args.Data.SourceToken, args.Data.Language)
			}),
			inSession("poll", func(ctx context.Context, caller engine.Caller, args searchArgs) (search.Polled, error) {
				return s.Search.Poll(ctx, caller, args.Data.SessionID, time.Duration(args.Data.WaitMillis)*time.Millisecond)
			}),
			inSession("request", func(_ context.Context, caller engine.Caller, args searchArgs) (search.Accepted, error) {
				return s.Search.Request(caller, args.Data.SessionID, args.Data.Message)
			}),
			inSession("cancel", func(_ context.Context, caller engine.Caller, args searchArgs) (search.Stopping, error) {
				return s.Search.Cancel(caller, args.Data.SessionID)
			}),
			inSession("close", func(_ context.Context, caller engine.Caller, args searchArgs) (search.Stopping, error) {
				return s.Search.End(caller, args.Data.SessionID)
			}),
		},
	}}
	for i := range tools[0].actions {
		tools[0].actions[i].anyOf = search.ManualScopes
	}
	return tools
}
