package ask

import (
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/ask/search"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func searchCall(action string, data mcptest.Args) mcptest.Args {
	return mcptest.Args{"action": action, "data": data}
}

// awaitFrame returns a session's next terminal frame, which must be of the type, as its datas.
func awaitFrame(agent *mcptest.Agent, session, frameType string) string {
	agent.T.Helper()
	poll := searchCall("poll", mcptest.Args{"sessionId": session, "waitMillis": 10000})
	for {
		for _, frame := range mcptest.Call[search.Polled](agent, "dfc_search", poll).Frames {
			if frame.Terminal {
				expect.Equal(agent.T, frame.Type, frameType)
				return string(frame.Datas)
			}
		}
	}
}

// The grammar is tested in engine/ask/keyword, and the sessions in engine/ask/search.
func TestAnAgentSearchesAndSettlesAnAmbiguity(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Import("t.csv", "region,city,sales\nYork,Oslo,1\nEast,York,20\nEast,York,300\n")
	agent := w.Stdio(mcptest.Modern)
	table := agent.Query("SELECT sales FROM t").Receipt.Tables[0].ID.String()
	create := searchCall("model_create", mcptest.Args{"tableIds": []string{table}})
	source := mcptest.Call[search.Source](agent, "dfc_search", create)
	read := searchCall("model_read", mcptest.Args{"sourceToken": source.SourceToken})
	expect.Equal(t, mcptest.Call[search.Source](agent, "dfc_search", read), source)

	open := searchCall("open", mcptest.Args{"sourceToken": source.SourceToken, "language": "zh-CN"})
	session := mcptest.Call[search.Opened](agent, "dfc_search", open).SessionID
	expect.Contains(t, awaitFrame(agent, session, "init"), `"success":true`, `"language":"zh-CN"`)
	send := func(command string, datas mcptest.Args) {
		request := mcptest.Args{"sessionId": session, "message": mcptest.Args{"type": command, "datas": datas}}
		mcptest.Call[search.Accepted](agent, "dfc_search", searchCall("request", request))
	}
	send("search", mcptest.Args{"search": "按region统计York的sales", "ambiguities": []any{}})
	expect.Contains(t, awaitFrame(agent, session, "ambiguity"), "value:t.region", "value:t.city")
	send("disambiguite", mcptest.Args{"ambiguities": []mcptest.Args{{"word": "York", "id": "value:t.city"}}})
	expect.Equal(t, expect.Grid(expect.Decode[engine.TableResult](t, awaitFrame(agent, session, "result"))), "East|320")
	send("search", mcptest.Args{"search": "按regoin统计sales"})
	expect.Contains(t, awaitFrame(agent, session, "error"), string(keyword.CodeUnknownWord), `Did you mean \"region\"`)

	byID := mcptest.Args{"sessionId": session}
	mcptest.Call[search.Stopping](agent, "dfc_search", searchCall("close", byID))
	agent.Refused(search.CodeSessionNotFound, "dfc_search", searchCall("poll", byID))

	german := mcptest.Args{"action": "keywords", "locale": "de-DE", "names": []string{"by"}}
	expect.Equal(t, mcptest.Call[search.KeywordList](agent, "dfc_manual", german).Keywords[0].Spellings[0], "nach")
}
