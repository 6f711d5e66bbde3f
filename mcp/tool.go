// Package mcp is the agent's door: the Model Context Protocol over stateless HTTP, and a
// bridge to it from stdio. Its tools are thin adapters; every rule lives in the engine.
package mcp

import (
	"context"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/otflash/flash/engine"
)

// A tool is one MCP tool. It has one unnamed action, or several chosen by its "action" argument.
type tool struct {
	name        string
	title       string
	description string
	// writes marks a tool that changes something, so that it is never sent twice.
	writes bool
	// additive marks a write that replaces and ends nothing, and cumulative one that acts again when it is repeated.
	additive, cumulative bool
	recovery             recovery
	// offered says whether the tool exists at all for a caller; nil means always.
	offered func(engine.Caller) bool
	actions []action
	// page is the MCP App that draws its results.
	page string
}

// An action is an engine method with the shape of its arguments and the scopes that it needs.
type action struct {
	name   string
	scopes []engine.Scope
	// anyOf, in place of scopes, lists those of which one is enough.
	anyOf  []engine.Scope
	fields []field
	// result is set on a strict action. A tool with no other declares it as its output.
	result reflect.Type
	run    func(context.Context, engine.Caller, arguments) (any, error)
}

type arguments map[string]jsontext.Value

// does adapts a function to an action. A's struct tags give both the schema and its enforcement.
func does[A, R any](name string, scopes []engine.Scope, run func(context.Context, engine.Caller, A) (R, error)) action {
	fields := fieldsOf(reflect.TypeFor[A]())
	return action{name: name, scopes: scopes, fields: fields, run: func(ctx context.Context, caller engine.Caller, given arguments) (any, error) {
		var args A
		if err := decodeArguments(name, given, fields, reflect.ValueOf(&args).Elem()); err != nil {
			return nil, err
		}
		return run(ctx, caller, args)
	}}
}

// needed returns the scopes that these rights must include.
func (a *action) needed(rights engine.Rights) []engine.Scope {
	if a.anyOf == nil {
		return a.scopes
	}
	held := max(slices.IndexFunc(a.anyOf, func(s engine.Scope) bool { return rights.Has(s) }), 0)
	return a.anyOf[held : held+1]
}

func needs(scopes ...engine.Scope) []engine.Scope { return scopes }

func (t *tool) isOffered(caller engine.Caller) bool { return t.offered == nil || t.offered(caller) }

func (t *tool) usableActions(rights engine.Rights) []action {
	return slices.DeleteFunc(slices.Clone(t.actions), func(a action) bool { return !rights.Has(a.needed(rights)...) })
}

// isVisible reports whether tools/list shows the tool.
func (t *tool) isVisible(caller engine.Caller, rights engine.Rights) bool {
	return t.isOffered(caller) && len(t.usableActions(rights)) > 0
}

// choose finds the action that the arguments ask for, or returns nil.
func (t *tool) choose(given arguments) *action {
	if t.actions[0].name == "" {
		return &t.actions[0]
	}
	var name string
	_ = json.Unmarshal(given["action"], &name) // anything but a string names no action
	if i := slices.IndexFunc(t.actions, func(a action) bool { return a.name == name }); i >= 0 {
		return &t.actions[i]
	}
	return nil
}

func (t *tool) call(ctx context.Context, c *call) (any, error) {
	if c.arguments == nil {
		return nil, engine.Errorf(engine.CodeInvalidArgument, "The arguments are not a JSON object.").Remedy("Send an object that follows the tool's inputSchema.")
	}
	chosen := t.choose(c.arguments)
	if chosen == nil {
		names := engine.Map(t.usableActions(c.rights), func(a action) string { return a.name })
		return nil, engine.Errorf(engine.CodeInvalidArgument, "%s needs an action, one of %s.", t.name, engine.QuoteList(names, ", ")).Remedy("Set action to one of those.")
	}
	if chosen.name != "" {
		delete(c.arguments, "action")
	}
	result, err := chosen.run(ctx, c.caller, c.arguments)
	return result, t.withRecovery(err, c.arguments)
}
