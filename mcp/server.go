package mcp

import (
	"context"
	stdjson "encoding/json"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/otflash/flash/engine"
)

// A call is what the front learned about a request before handing it to the SDK.
type call struct {
	// request ends when the client goes away. The SDK's own context does not, for legacy clients.
	request   context.Context
	caller    engine.Caller
	rights    engine.Rights
	arguments arguments
	server    *sdk.Server
}

type callKey struct{}

func callOf(ctx context.Context) *call { return ctx.Value(callKey{}).(*call) }

// servers keeps one SDK server for each set of visible tools, as building one costs far more than a call.
type servers struct {
	endpoint engine.Endpoint
	tools    []*tool
	Options
	built sync.Map
}

func (s *servers) implementation() *sdk.Implementation {
	return &sdk.Implementation{Name: "flash", Title: "Flash", Version: s.Version}
}

func (s *servers) tool(name string) *tool {
	if i := slices.IndexFunc(s.tools, func(t *tool) bool { return t.name == name }); i >= 0 {
		return s.tools[i]
	}
	return nil
}

func (s *servers) serverFor(caller engine.Caller, rights engine.Rights) *sdk.Server {
	var visible []byte
	for _, t := range s.tools {
		for _, a := range t.actions {
			if visible = append(visible, 0); t.isOffered(caller) && rights.Has(a.needed(rights)...) {
				visible[len(visible)-1] = 1
			}
		}
	}
	server, found := s.built.Load(string(visible))
	if !found {
		server, _ = s.built.LoadOrStore(string(visible), s.build(caller, rights))
	}
	return server.(*sdk.Server)
}

func (s *servers) build(caller engine.Caller, rights engine.Rights) *sdk.Server {
	// A stateless server cannot announce changes, and the SDK answers all three lists whether declared or not.
	capabilities := &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}, Prompts: &sdk.PromptCapabilities{}, Extensions: map[string]any{"io.modelcontextprotocol/ui": struct{}{}}}
	if rights.Has(s.resourceScopes(rights)...) {
		capabilities.Resources = &sdk.ResourceCapabilities{}
	}
	server := sdk.NewServer(s.implementation(), &sdk.ServerOptions{
		Instructions: s.instructions(caller, rights), Capabilities: capabilities,
		SetCacheable: func(_ context.Context, _ sdk.Request, c *sdk.Cacheable) { *c = sdk.Cacheable{CacheScope: "private"} },
	})
	server.AddReceivingMiddleware(recoverPanics)
	for _, t := range s.tools {
		if t.isVisible(caller, rights) {
			server.AddTool(t.declaration(t.usableActions(rights)), s.handler(t))
			addResources(server, t)
		}
	}
	return server
}

func (t *tool) declaration(actions []action) *sdk.Tool {
	// Marshalled once here, the schema is only copied when the SDK marshals it again on each call.
	input, _ := json.Marshal(inputSchema(actions), json.Deterministic(true)) // a schema always marshals
	var output any
	if only := t.actions[0]; len(t.actions) == 1 && only.result != nil {
		data, _ := json.Marshal(outputSchema(only.result), json.Deterministic(true))
		output = stdjson.RawMessage(data)
	}
	hints := &sdk.ToolAnnotations{ReadOnlyHint: !t.writes, IdempotentHint: !t.cumulative, OpenWorldHint: new(false)}
	if t.writes {
		hints.DestructiveHint = new(!t.additive)
	}
	return &sdk.Tool{
		Meta: t.meta(), Name: t.name, Title: t.title, Description: t.description, InputSchema: stdjson.RawMessage(input), OutputSchema: output,
		Annotations: hints,
	}
}

func (s *servers) handler(t *tool) sdk.ToolHandler {
	return func(ctx context.Context, _ *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		data, isError := s.outcome(t, callOf(ctx))
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(data)}}, StructuredContent: stdjson.RawMessage(data), IsError: isError}, nil
	}
}

// outcome runs a call. It is the one place where a value, an error or a panic becomes a tool's JSON.
func (s *servers) outcome(t *tool, c *call) (data []byte, isError bool) {
	encode := func(value any) ([]byte, error) {
		return json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	}
	var err error
	started, code := time.Now(), engine.Code("OK")
	defer func() {
		if cause := recover(); cause != nil {
			err = panicked(t.name, cause)
		}
		if isError = err != nil; isError {
			failure := engine.Public(err)
			code = failure.Code
			data, _ = encode(failure) // an Error always marshals
		}
		if s.Observe != nil {
			s.Observe(c.request, c.caller, t.name, code, time.Since(started))
		}
	}()
	ctx, cancel := context.WithTimeout(c.request, s.Deadline)
	defer cancel()
	value, err := t.call(ctx, c)
	if err == nil {
		data, err = encode(value)
	}
	return data, false
}

func panicked(where string, cause any) error {
	slog.Error("a call panicked", "in", where, "stack", string(debug.Stack()))
	return fmt.Errorf("panic: %v", cause)
}

// recoverPanics keeps one call's panic from ending the process: handlers run on the SDK's goroutines, not on net/http's.
func recoverPanics(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (result sdk.Result, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				result, err = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: engine.Public(panicked(method, cause)).Message}
			}
		}()
		return next(ctx, method, req)
	}
}
