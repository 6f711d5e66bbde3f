package tools

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/otflash/flash/engine"
)

//go:generate go test -run TestToolCatalogIsCurrent -update

type catalogTool struct {
	*sdk.Tool `json:",inline"`
	Endpoint  string          `json:"endpoint"`
	Actions   []catalogAction `json:"actions"`
}

type catalogAction struct {
	Action    string         `json:"action,omitempty"`
	Scopes    []engine.Scope `json:"scopes"`
	AnyScope  []engine.Scope `json:"anyScope,omitempty"`
	Arguments []string       `json:"arguments"`
	Required  []string       `json:"required"`
}

// Catalog describes every tool, whatever a Grant may see, as reference/mcp-tool-catalog.json does.
func Catalog() ([]byte, error) {
	var catalog struct {
		Tools []catalogTool `json:"tools"`
	}
	for _, endpoint := range []engine.Endpoint{engine.EndpointOntology, engine.EndpointBusiness} {
		for _, t := range Described(endpoint).All {
			catalog.Tools = append(catalog.Tools, catalogTool{
				Tool:     t.declare(t.actions),
				Endpoint: engine.EndpointPaths[endpoint],
				Actions:  engine.Map(t.actions, describeAction),
			})
		}
	}
	data, err := json.Marshal(catalog, json.Deterministic(true), jsontext.WithIndent("  "))
	return append(data, '\n'), err
}

func describeAction(a action) catalogAction {
	return catalogAction{
		Action: a.name, Scopes: a.scopes, AnyScope: a.anyOf,
		Arguments: engine.Map(a.fields, func(f field) string { return f.name }),
		Required:  inputSchema([]action{{fields: a.fields}}).Required,
	}
}
