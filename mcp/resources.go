package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/otflash/flash/engine/ask/search"
	"github.com/otflash/flash/mcp/app"
	"github.com/otflash/flash/mcp/tools"
)

// addResources adds what goes with a visible tool: its page, or the manuals.
func addResources(server *sdk.Server, t *tools.Tool) {
	add := func(resource *sdk.Resource, text func() (string, error)) {
		server.AddResource(resource, func(context.Context, *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
			content, err := text()
			return &sdk.ReadResourceResult{
				Contents: []*sdk.ResourceContents{{URI: resource.URI, MIMEType: resource.MIMEType, Text: content}},
			}, err
		})
	}
	if t.Page != "" {
		add(&sdk.Resource{URI: t.Page, Name: app.Names[t.Page], MIMEType: app.MIMEType}, app.Page)
	}
	if t.Name == tools.ManualTool {
		for _, manual := range search.Manuals {
			add(&sdk.Resource{URI: manual.URI, Name: manual.Title, MIMEType: manual.MIMEType}, func() (string, error) {
				read, err := search.ReadManual(manual.URI)
				return read.Text, err
			})
		}
	}
}
