// Package app holds the renderer of charts and reports, and the MCP App that is built from it.
package app

import (
	"embed"
	"io/fs"
	"strings"
)

//go:generate sh -c "npm ci --ignore-scripts --no-audit --no-fund && npm run bundle"

// The addresses of the App, which is one page for both reports and analyses.
const (
	ReportURI   = "ui://datafocus/analysis-report/v16/index.html"
	AnalysisURI = "ui://datafocus/analysis-interactive/v1/index.html"
	MIMEType    = "text/html;profile=mcp-app"
)

// Names gives each address its resource's name.
var Names = map[string]string{ReportURI: "Report", AnalysisURI: "Analysis"}

// Assets are what a page needs in order to draw: echarts.min.js, figures.js, render.js, tables.js and render.css.
// None uses eval or inline script.
//
//go:embed echarts.min.js echarts.LICENSE.txt figures.js render.js tables.js render.css
var Assets embed.FS

//go:embed bridge.js
var bridge string

// Page returns the App as one file that needs no network.
func Page() (string, error) {
	var page strings.Builder
	page.WriteString(`<!doctype html><html><head><meta charset="utf-8"><meta ` +
		`name="viewport" content="width=device-width, initial-scale=1"><title>Flash</title>`)
	for _, part := range [][3]string{
		{"<style>", "render.css", `</style></head><body class="flash-app"><main id="report"></main>`},
		{"<script>", "echarts.min.js", "</script>"},
		{"<script>", "figures.js", "</script>"},
		{"<script>", "tables.js", "</script>"},
		{"<script>", "render.js", "</script><script>" + bridge + "</script></body></html>"},
	} {
		content, err := fs.ReadFile(Assets, part[1])
		if err != nil {
			return "", err
		}
		page.WriteString(part[0] + string(content) + part[2])
	}
	return page.String(), nil
}
