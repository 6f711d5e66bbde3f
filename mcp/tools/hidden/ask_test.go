package hidden

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/ask/search"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
)

// Words are read over the tables and documents that the other areas write.
func init() {
	join(area{
		write:  func(*enginetest.Workspace, int, *rand.Rand, *rand.Rand) {},
		permit: func(*enginetest.Workspace) {}, probes: wordProbes,
		volatile: []string{"sessionId", "resultId", "receiptId", "reportId", "createdAt", "policyHash"},
	})
}

// searching works on some tables, by default the orders and the stores.
func searching(command, text, want string, tables ...string) probe {
	if len(tables) == 0 {
		tables = []string{"orders", "stores"}
	}
	return probe{
		tool: "dfc_search", args: mcptest.Args{command: text}, want: want, run: func(agent *mcptest.Agent) string {
			var ids []string
			for _, table := range mcptest.Call[struct {
				Tables struct{ Items []struct{ ID, Name string } }
			}](agent, "dfc_ontology_resources", mcptest.Args{"resourceTypes": []string{"tables"}}).Tables.Items {
				if slices.Contains(tables, table.Name) {
					ids = append(ids, table.ID)
				}
			}
			token := mcptest.Call[search.Source](agent, "dfc_search", mcptest.Args{
				"action": "model_create", "data": mcptest.Args{"tableIds": ids},
			}).SourceToken
			id := mcptest.Call[search.Opened](agent, "dfc_search", mcptest.Args{
				"action": "open", "data": mcptest.Args{"sourceToken": token, "language": "en-US"},
			}).SessionID
			defer agent.Try("dfc_search", mcptest.Args{"action": "close", "data": mcptest.Args{"sessionId": id}})
			agent.Try("dfc_search", mcptest.Args{
				"action": "request",
				"data": mcptest.Args{
					"sessionId": id, "message": mcptest.Args{"type": command, "datas": mcptest.Args{"search": text}},
				},
			})
			var frames []search.Frame
			for !slices.ContainsFunc(frames, func(f search.Frame) bool { return f.Terminal && f.RequestID == 2 }) {
				frames = append(frames, mcptest.Call[search.Polled](agent, "dfc_search", mcptest.Args{
					"action": "poll", "data": mcptest.Args{"sessionId": id, "waitMillis": 10000},
				}).Frames...)
			}
			data, _ := json.Marshal(frames)
			return string(data)
		},
	}
}

func wordProbes(*mcptest.Agent, *rand.Rand) []probe {
	reports := 0
	return []probe{
		searching("search", "orders.units by orders.product", rows),
		searching("search", "orders.units teal", "KEYWORD_UNKNOWN"),
		searching("search", "orders.units by margin", "KEYWORD_UNKNOWN"),
		searching("associateSearch", "te", `"tea"`),
		searching("associateSearch", "city = Os", "Oslo"),
		searching("guide", "West", "KEYWORD_UNKNOWN"),
		{tool: "dfc_analysis_ask",
			args: mcptest.Args{"question": "orders.units by orders.product for teal, and cite salary"},
			want: "UNUSED_WORDS"},
		{tool: "dfc_report_create", want: "factLedger", run: func(agent *mcptest.Agent) (text string) {
			reports++
			id := mcptest.Call[analysis.Report](agent, "dfc_report_create", mcptest.Args{
				"goal": "orders.units by orders.product", "idempotencyKey": fmt.Sprint("hidden-", reports),
			}).ID
			expect.Eventually(agent.T, "the report ends", func() bool {
				text, _ = agent.Try("dfc_report_status", mcptest.Args{"reportId": id})
				return expect.Decode[analysis.Report](agent.T, text).Status != analysis.Running
			})
			return text
		}},
	}
}
