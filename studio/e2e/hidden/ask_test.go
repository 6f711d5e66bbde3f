package hidden

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/otflash/flash/engine/analysis"
	"github.com/otflash/flash/engine/keyword"
	. "github.com/otflash/flash/studio/flashtest"
)

// Words are read over the tables and documents that the other areas write.
func init() {
	join(area{
		write: func(*Workspace, int, *rand.Rand, *rand.Rand) {}, permit: func(*Workspace) {}, probes: wordProbes,
		volatile: []string{"sessionId", "resultId", "receiptId", "reportId", "createdAt", "policyHash"},
	})
}

func searching(command, text, want string) probe {
	return probe{tool: "dfc_search", args: Args{command: text}, want: want, run: func(agent *Agent) string {
		var ids []string
		for _, table := range Call[struct {
			Tables struct{ Items []struct{ ID, Name string } }
		}](agent, "dfc_ontology_resources", Args{"resourceTypes": []string{"tables"}}).Tables.Items {
			if table.Name == "orders" || table.Name == "stores" {
				ids = append(ids, table.ID)
			}
		}
		token := Call[keyword.Source](agent, "dfc_search", Args{"action": "model_create", "data": Args{"tableIds": ids}}).SourceToken
		id := Call[keyword.Opened](agent, "dfc_search", Args{"action": "open", "data": Args{"sourceToken": token, "language": "en-US"}}).SessionID
		defer agent.Try("dfc_search", Args{"action": "close", "data": Args{"sessionId": id}})
		agent.Try("dfc_search", Args{"action": "request", "data": Args{"sessionId": id, "message": Args{"type": command, "datas": Args{"search": text}}}})
		var frames []keyword.Frame
		for !slices.ContainsFunc(frames, func(f keyword.Frame) bool { return f.Terminal && f.RequestID == 2 }) {
			frames = append(frames, Call[keyword.Polled](agent, "dfc_search", Args{"action": "poll", "data": Args{"sessionId": id, "waitMillis": 10000}}).Frames...)
		}
		data, _ := json.Marshal(frames)
		return string(data)
	}}
}

func wordProbes(*Agent, *rand.Rand) []probe {
	reports := 0
	return []probe{
		searching("search", "orders.units by orders.product", rows),
		searching("search", "orders.units teal", "KEYWORD_UNKNOWN"),
		searching("search", "orders.units by margin", "KEYWORD_UNKNOWN"),
		searching("associateSearch", "te", `"tea"`),
		searching("associateSearch", "city = Os", "Oslo"),
		searching("guide", "West", "KEYWORD_UNKNOWN"),
		{tool: "dfc_analysis_ask", args: Args{"question": "orders.units by orders.product for teal, and cite salary"}, want: "UNUSED_WORDS"},
		{tool: "dfc_report_create", want: "factLedger", run: func(agent *Agent) (text string) {
			reports++
			id := Call[analysis.Report](agent, "dfc_report_create", Args{"goal": "orders.units by orders.product", "idempotencyKey": fmt.Sprint("hidden-", reports)}).ID
			Eventually(agent.T, "the report ends", func() bool {
				text, _ = agent.Try("dfc_report_status", Args{"reportId": id})
				return Decode[analysis.Report](agent.T, text).Status != analysis.Running
			})
			return text
		}},
	}
}
