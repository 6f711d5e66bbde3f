package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/keyword"
	"github.com/otflash/flash/mcp/app"
)

const manualTool = "dfc_manual"

// resourceScopes returns the scopes that listing and reading resources need: the manuals', where there are any.
func (s *servers) resourceScopes(rights engine.Rights) []engine.Scope {
	if t := s.tool(manualTool); t != nil {
		return t.actions[0].needed(rights)
	}
	return nil
}

// addResources adds what goes with a visible tool: its page, or the manuals.
func addResources(server *sdk.Server, t *tool) {
	add := func(resource *sdk.Resource, text func() (string, error)) {
		server.AddResource(resource, func(context.Context, *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
			content, err := text()
			return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{URI: resource.URI, MIMEType: resource.MIMEType, Text: content}}}, err
		})
	}
	if t.page != "" {
		add(&sdk.Resource{URI: t.page, Name: app.Names[t.page], MIMEType: app.MIMEType}, app.Page)
	}
	if t.name == manualTool {
		for _, manual := range keyword.Manuals {
			add(&sdk.Resource{URI: manual.URI, Name: manual.Title, MIMEType: manual.MIMEType}, func() (string, error) {
				read, err := keyword.ReadManual(manual.URI)
				return read.Text, err
			})
		}
	}
}

func (t *tool) meta() sdk.Meta {
	if t.page == "" {
		return nil
	}
	return sdk.Meta{"ui": map[string]string{"resourceUri": t.page}}
}
