package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/keyword"
	. "github.com/otflash/flash/studio/flashtest"
)

// A suggestion is timed from its request to the poll that returns it: two calls over HTTP.
func BenchmarkSuggest100kValues(b *testing.B) {
	w := New(b)
	var rows strings.Builder
	rows.WriteString("customer,sales\n")
	for i := range 100_000 {
		fmt.Fprintf(&rows, "name %05x,%d\n", i*7, i)
	}
	w.Import("sales.csv", rows.String())
	server, token := w.Serve(), w.Token("admin", "--scope", "search:operate,ontology.metadata:read")
	call := func(action string, data Args) func() string {
		return toolCall(b, server, "/mcp", token, "dfc_search", Args{"action": action, "data": data})
	}
	agent := server.Agent(Modern, "/mcp", token)
	table := Call[struct {
		Tables struct{ Items []struct{ ID string } }
	}](agent, "dfc_ontology_resources", Args{"resourceTypes": []string{"tables"}}).Tables.Items[0]
	source := Call[keyword.Source](agent, "dfc_search", Args{"action": "model_create", "data": Args{"tableIds": []string{table.ID}}})
	id := Call[keyword.Opened](agent, "dfc_search", Args{"action": "open", "data": Args{"sourceToken": source.SourceToken, "language": "en-US"}}).SessionID
	poll := call("poll", Args{"sessionId": id, "waitMillis": 30000})
	poll()
	var suggestions samples
	for b.Loop() {
		for i := range 20 {
			request := call("request", Args{"sessionId": id, "message": Args{"type": "associateSearch", "datas": Args{"search": fmt.Sprintf("sales name %03x", i*97)}}})
			suggestions.time(func() { request(); Contains(b, poll(), `"kind":"value"`) })
		}
	}
	b.ReportMetric(suggestions.p50(), "p50-ms")
}
