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
func inSession(name string, handle handler[searchArgs]) action {
	checked := func(ctx context.Context, caller engine.Caller, args searchArgs) (any, error) {
		if args.Data.SessionID == "" {
			return nil, invalidArgument("tool/session_required")
		}
		return handle(ctx, caller, args)
	}
	return does(name, needs(engine.ScopeSearch), checked)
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
		Name:        ManualTool,
		title:       "Read the manuals",
		description: "Manuals on keyword search and functions; a locale's keywords.",
		actions: []action{
			does("list", nil, s.listManuals),
			does("read", nil, s.readManual),
			does("keywords", nil, s.listKeywords),
		},
	}, {
		Name:       "dfc_search",
		title:      "Keyword search",
		Writes:     true,
		cumulative: true,
		description: `Arguments go in data: model_create(tableIds), open(sourceToken), ` +
			`request(sessionId, message:{type:"search",datas:{search:"sales by region"}}), ` +
			`poll(sessionId) until a terminal frame has that requestId, close. See dfc_manual.`,
		actions: []action{
			does("capabilities", searching, s.searchCapabilities),
			does("model_create", searching, s.createSource),
			does("model_read", searching, s.readSource),
			does("open", searching, s.openSearch),
			inSession("poll", s.pollSearch),
			inSession("request", s.requestSearch),
			inSession("cancel", s.cancelSearch),
			inSession("close", s.closeSearch),
		},
	}}
	for i := range tools[0].actions {
		tools[0].actions[i].anyOf = search.ManualScopes
	}
	return tools
}

func (s adapters) listManuals(_ context.Context, _ engine.Caller, _ struct{}) (any, error) {
	return engine.Paginate(search.Manuals, engine.Paging{}), nil
}

func (s adapters) readManual(_ context.Context, _ engine.Caller, args manualArgs) (any, error) {
	return search.ReadManual(args.URI)
}

func (s adapters) listKeywords(_ context.Context, _ engine.Caller, args keywordsArgs) (any, error) {
	return search.ListKeywords(args.Locale, args.Names)
}

func (s adapters) searchCapabilities(_ context.Context, _ engine.Caller, _ searchArgs) (any, error) {
	return s.Search.Capabilities()
}

func (s adapters) createSource(_ context.Context, caller engine.Caller, args searchArgs) (any, error) {
	return s.Search.CreateSource(caller, args.Data.TableIDs)
}

func (s adapters) readSource(_ context.Context, caller engine.Caller, args searchArgs) (any, error) {
	return s.Search.ReadSource(caller, args.Data.SourceToken)
}

func (s adapters) openSearch(_ context.Context, caller engine.Caller, args searchArgs) (any, error) {
	return s.Search.Open(caller, args.Data.SourceToken, args.Data.Language)
}

func (s adapters) pollSearch(ctx context.Context, caller engine.Caller, args searchArgs) (any, error) {
	return s.Search.Poll(ctx, caller, args.Data.SessionID, time.Duration(args.Data.WaitMillis)*time.Millisecond)
}

func (s adapters) requestSearch(_ context.Context, caller engine.Caller, args searchArgs) (any, error) {
	return s.Search.Request(caller, args.Data.SessionID, args.Data.Message)
}

func (s adapters) cancelSearch(_ context.Context, caller engine.Caller, args searchArgs) (any, error) {
	return s.Search.Cancel(caller, args.Data.SessionID)
}

func (s adapters) closeSearch(_ context.Context, caller engine.Caller, args searchArgs) (any, error) {
	return s.Search.End(caller, args.Data.SessionID)
}
