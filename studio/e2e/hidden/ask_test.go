package hidden

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/ask/search"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// Words are read over the tables and documents that the other areas write.
func init() {
	join(area{
		write: func(*flashtest.Workspace, int, *rand.Rand, *rand.Rand) {}, permit: func(*flashtest.Workspace) {}, probes: wordProbes,
		volatile: []string{"sessionId", "resultId", "receiptId", "reportId", "createdAt", "policyHash"},
	})
}

func searching(command, text, want string) probe {
	return probe{tool: "dfc_search", args: flashtest.Args{command: text}, want: want, run: func(agent *flashtest.Agent) string {
		var ids []string
		for _, table := range flashtest.Call[struct {
			Tables struct{ Items []struct{ ID, Name string } }
		}](agent, "dfc_ontology_resources", flashtest.Args{"resourceTypes": []string{"tables"}}).Tables.Items {
			if table.Name == "orders" || table.Name == "stores" {
				ids = append(ids, table.ID)
			}
		}
		token := flashtest.Call[search.Source](agent, "dfc_search", flashtest.Args{"action": "model_create", "data": flashtest.Args{"tableIds": ids}}).SourceToken
		id := flashtest.Call[search.Opened](agent, "dfc_search", flashtest.Args{"action": "open", "data": flashtest.Args{"sourceToken": token, "language": "en-US"}}).SessionID
		defer agent.Try("dfc_search", flashtest.Args{"action": "close", "data": flashtest.Args{"sessionId": id}})
		agent.Try("dfc_search", flashtest.Args{"action": "request", "data": flashtest.Args{"sessionId": id, "message": flashtest.Args{"type": command, "datas": flashtest.Args{"search": text}}}})
		var frames []search.Frame
		for !slices.ContainsFunc(frames, func(f search.Frame) bool { return f.Terminal && f.RequestID == 2 }) {
			frames = append(frames, flashtest.Call[search.Polled](agent, "dfc_search", flashtest.Args{"action": "poll", "data": flashtest.Args{"sessionId": id, "waitMillis": 10000}}).Frames...)
		}
		data, _ := json.Marshal(frames)
		return string(data)
	}}
}

func wordProbes(*flashtest.Agent, *rand.Rand) []probe {
	reports := 0
	return []probe{
		searching("search", "orders.units by orders.product", rows),
		searching("search", "orders.units teal", "KEYWORD_UNKNOWN"),
		searching("search", "orders.units by margin", "KEYWORD_UNKNOWN"),
		searching("associateSearch", "te", `"tea"`),
		searching("associateSearch", "city = Os", "Oslo"),
		searching("guide", "West", "KEYWORD_UNKNOWN"),
		{tool: "dfc_analysis_ask", args: flashtest.Args{"question": "orders.units by orders.product for teal, and cite salary"}, want: "UNUSED_WORDS"},
		{tool: "dfc_report_create", want: "factLedger", run: func(agent *flashtest.Agent) (text string) {
			reports++
			id := flashtest.Call[analysis.Report](agent, "dfc_report_create", flashtest.Args{"goal": "orders.units by orders.product", "idempotencyKey": fmt.Sprint("hidden-", reports)}).ID
			expect.Eventually(agent.T, "the report ends", func() bool {
				text, _ = agent.Try("dfc_report_status", flashtest.Args{"reportId": id})
				return expect.Decode[analysis.Report](agent.T, text).Status != analysis.Running
			})
			return text
		}},
	}
}
