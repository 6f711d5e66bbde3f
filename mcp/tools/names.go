package tools

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

// A kind is what an id is the id of.
type kind uint8

const (
	ontologies kind = iota
	tables
	documents
	knowledgeBases
	artifacts
	systems
)

// A reference is a place in the arguments where a name may stand for an id.
type reference struct {
	// path leads through objects, and through every item of a list on the way.
	path string
	kind kind
	// prefix stands before the id. Text without it is something else, unless isPrefixOptional.
	prefix           string
	isPrefixOptional bool
	// isLastResort looks up a text without the prefix too, once the action has found nothing by it.
	isLastResort bool
}

// references has the ontologies first, since the rest are looked up within one. The id of dfc_table,
// answerId and dashboardId are not here: the engine takes a name for those itself.
var references = []reference{
	{path: "ontologyId", kind: ontologies},
	{path: "projectId", kind: ontologies},
	{path: "data/tableIds", kind: tables},
	{path: "sourceAssetRef", kind: tables, prefix: "table:", isPrefixOptional: true},
	{path: "candidate/objects/sourceAssetRef", kind: tables, prefix: "table:", isPrefixOptional: true},
	{path: "nodeId", kind: tables, prefix: "table:"},
	{path: "nodeId", kind: documents, prefix: "document:", isLastResort: true},
	{path: "documentId", kind: documents},
	{path: "structuredPlan/documentId", kind: documents},
	{path: "knowledgeIds", kind: knowledgeBases},
	{path: "artifactId", kind: artifacts},
	{path: "systemId", kind: systems},
}

// runByName runs an action with ids in place of the names in its arguments.
//
//  1. If every reference could be an id, run the action as it is, so that ids cost no look-up.
//  2. If one is surely a name, or the action found nothing, look each one up among what the caller may see.
//  3. Run the action on the ids, unless that has just been tried.
func (s adapters) runByName(ctx context.Context, a *action, c Call) (result any, err error) {
	hasReference, hasName := false, false
	_, _ = a.mapReferences(c.Arguments, func(r reference, text string) (string, error) {
		hasReference, hasName = true, hasName || !r.couldBeID(text)
		return text, nil
	})
	if !hasName {
		result, err = a.run(ctx, c.Caller, c.Arguments)
		failure, _ := errors.AsType[*engine.Error](err)
		if !hasReference || failure == nil || failure.Class() != engine.NotFound {
			return result, err
		}
	}
	rights, refusal := s.Access.Rights(c.Caller, a.needed(c.Rights)...)
	if refusal != nil {
		return nil, refusal
	}
	names := &lookup{adapters: s, rights: rights, given: c.Arguments, lists: map[kind]*listing{}, foundNothing: !hasName}
	changed, refusal := a.mapReferences(c.Arguments, names.idOf)
	if refusal != nil {
		return nil, refusal
	}
	if len(changed) == 0 && !hasName {
		return nil, err
	}
	maps.Copy(c.Arguments, changed)
	return a.run(ctx, c.Caller, c.Arguments)
}

// couldBeID is true too of what is neither an id nor a name, which the action refuses or understands by itself.
func (r reference) couldBeID(text string) bool {
	rest, hasPrefix := strings.CutPrefix(text, r.prefix)
	if !hasPrefix {
		return !r.isPrefixOptional || text == ""
	}
	_, notDigits := store.ParseID(rest)
	return notDigits == nil || rest == "" || r.kind == systems
}

// mapReferences returns those of an action's arguments that change when each text at a reference is converted.
func (a *action) mapReferences(
	given arguments, convert func(reference, string) (string, error),
) (changed arguments, _ error) {
	for _, r := range references {
		name, rest, _ := strings.Cut(r.path, "/")
		if given[name] == nil || !slices.ContainsFunc(a.fields, func(f field) bool { return f.name == name }) {
			continue
		}
		value, err := mapTexts(given[name], rest, func(text string) (string, error) { return convert(r, text) })
		if err != nil {
			return nil, err
		}
		if value != nil {
			if changed == nil {
				changed = arguments{}
			}
			changed[name] = value
		}
	}
	return changed, nil
}

// mapTexts converts the texts at a path within a value. It returns nil if none changes.
func mapTexts(value jsontext.Value, path string, convert func(string) (string, error)) (jsontext.Value, error) {
	var (
		text    string
		items   []jsontext.Value
		members map[string]jsontext.Value
	)
	switch {
	case value.Kind() == '"' && path == "" && json.Unmarshal(value, &text) == nil:
		converted, err := convert(text)
		if err != nil || converted == text {
			return nil, err
		}
		return json.Marshal(converted)
	case value.Kind() == '[' && json.Unmarshal(value, &items) == nil:
		return mapItems(items, path, convert)
	case value.Kind() == '{' && path != "" && json.Unmarshal(value, &members) == nil:
		name, rest, _ := strings.Cut(path, "/")
		member, err := mapTexts(members[name], rest, convert)
		if member == nil {
			return nil, err
		}
		members[name] = member
		return json.Marshal(members, json.Deterministic(true))
	}
	return nil, nil
}

func mapItems(items []jsontext.Value, path string, convert func(string) (string, error)) (jsontext.Value, error) {
	isChanged := false
	for i, item := range items {
		if item.Kind() == '[' {
			continue // no argument is a list of lists
		}
		converted, err := mapTexts(item, path, convert)
		if err != nil {
			return nil, err
		}
		if converted != nil {
			items[i], isChanged = converted, true
		}
	}
	if !isChanged {
		return nil, nil
	}
	return json.Marshal(items)
}
