package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/ask/search"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// A suggestion is timed from its request to the poll that returns it: two calls over HTTP.
func BenchmarkSuggest100kValues(b *testing.B) {
	w := flashtest.New(b)
	var rows strings.Builder
	rows.WriteString("customer,sales\n")
	for i := range 100_000 {
		fmt.Fprintf(&rows, "name %05x,%d\n", i*7, i)
	}
	w.Import("sales.csv", rows.String())
	server, token := w.Serve(), w.Token("admin", "--scope", "search:operate,ontology.metadata:read")
	call := func(action string, data mcptest.Args) func() string {
		return toolCall(b, server, "/mcp", token, "dfc_search", mcptest.Args{"action": action, "data": data})
	}
	agent := server.Agent(mcptest.Modern, "/mcp", token)
	table := mcptest.Call[struct {
		Tables struct{ Items []struct{ ID string } }
	}](agent, "dfc_ontology_resources", mcptest.Args{"resourceTypes": []string{"tables"}}).Tables.Items[0]
	source := mcptest.Call[search.Source](agent, "dfc_search", mcptest.Args{
		"action": "model_create", "data": mcptest.Args{"tableIds": []string{table.ID}},
	})
	id := mcptest.Call[search.Opened](agent, "dfc_search", mcptest.Args{
		"action": "open", "data": mcptest.Args{"sourceToken": source.SourceToken, "language": "en-US"},
	}).SessionID
	poll := call("poll", mcptest.Args{"sessionId": id, "waitMillis": 30000})
	poll()
	var suggestions samples
	for b.Loop() {
		for i := range 20 {
			request := call("request", mcptest.Args{
				"sessionId": id,
				"message": mcptest.Args{
					"type": "associateSearch", "datas": mcptest.Args{"search": fmt.Sprintf("sales name %03x", i*97)},
				},
			})
			suggestions.time(func() { request(); expect.Contains(b, poll(), `"kind":"value"`) })
		}
	}
	b.ReportMetric(suggestions.p50(), "p50-ms")
}
