package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/engine/workspace/enginetest/llm"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

const taskTool = "dfc_ontology_agent"

type task struct {
	RunID, Status, Answer string
	ToolCalls             []taskCall
}

type taskCall struct {
	ErrorCode string
	Receipts  []struct{ Kind, ID string }
}

func (r task) codes() []string {
	return engine.Map(r.ToolCalls, func(call taskCall) string { return call.ErrorCode })
}

// callsWithLast calls a tool with fixed arguments, and with fields of the last result under the names given.
func callsWithLast(t *testing.T, tool string, fixed mcptest.Args, fieldOf map[string]string) llm.Turn {
	return func(w http.ResponseWriter, r *http.Request, last string) {
		arguments, result := maps.Clone(fixed), expect.Decode[mcptest.Args](t, last)
		for name, field := range fieldOf {
			arguments[name] = result[field]
		}
		llm.Calls(tool, string(expect.Must(json.Marshal(arguments))))(w, r, last)
	}
}

func TestDelegatedTasksUseTheRealToolsAndOutliveAKill(t *testing.T) {
	t.Parallel()
	endpoint, w := llm.Start(t), flashtest.New(t)
	w.Env = append(w.Env, "TEST_LLM_KEY="+llm.Key)
	w.Write(w.In("flash.toml"), fmt.Sprintf(`
features.artifacts = true
model = {base_url = %q, name = "scripted", api_key_env = "TEST_LLM_KEY", timeout = "1h", max_time = "1h"}
`, endpoint.URL))
	w.Import("sales.csv", "region,amount\nEast,1\nWest,2\nWest,4\n")
	agent := w.Stdio(mcptest.Modern)
	ontology := mcptest.Call[engine.List[engine.Resource]](agent, "dfc_ontologies", nil).Items[0].ID
	send := func(args mcptest.Args) task {
		args["contractVersion"], args["ontologyId"] = "ontology-agent-task-v1", ontology
		return mcptest.Call[task](agent, taskTool, args)
	}
	start := func(mode, key string) task {
		return send(mcptest.Args{"action": "start", "mode": mode, "instruction": "Count", "idempotencyKey": key})
	}
	end := func(r task) task {
		expect.Eventually(t, "the task ends", func() bool {
			r = send(mcptest.Args{"action": "status", "runId": r.RunID})
			return r.Status != "RUNNING"
		})
		return r
	}
	count := llm.Calls("dfc_table", `{"action": "query", "sql": "SELECT COUNT(*) FROM sales"}`)

	// Half a call, a tool that writes and the task's own tool are refused, and the task goes on.
	endpoint.Play(llm.Calls("dfc_table", `{"action": "que`), llm.Calls("dfc_artifact_submit", `{}`),
		llm.Calls(taskTool, `{}`), count, llm.Echoes)
	counted := end(start("QUERY", "count"))
	expect.Equal(t, counted.codes(), []string{"INVALID_ARGUMENT", "INVALID_ARGUMENT", "INVALID_ARGUMENT", ""})
	answer := expect.Decode[engine.TableResult](t, counted.Answer)
	expect.Equal(t, []string{counted.Status, expect.Grid(answer)}, []string{"COMPLETED", "3"})
	expect.Equal(t, counted.ToolCalls[3].Receipts[0].ID, answer.Receipt.ID)
	expect.Equal(t, strings.Contains(endpoint.Requests()[0], `"name":"dfc_artifact`), false)

	endpoint.Play(
		llm.Calls("dfc_artifact_context", `{"artifactType": "VIEW_SPEC", "instruction": "count"}`),
		callsWithLast(t, "dfc_artifact_submit",
			mcptest.Args{"artifactType": "VIEW_SPEC", "instruction": "count", "clientRequestId": "a"},
			map[string]string{"contextHash": "contextHash", "candidate": "example"}),
		callsWithLast(t, "dfc_artifact_plan", mcptest.Args{"idempotencyKey": "plan"},
			map[string]string{"proposalId": "proposalId", "candidateHash": "candidateHash"}),
		callsWithLast(t, "dfc_artifact_apply", mcptest.Args{},
			map[string]string{"planId": "planId", "planHash": "planHash"}),
		llm.Echoes)
	authored := end(start("AUTHORING", "author"))
	expect.Equal(t, authored.codes(), []string{"", "", "", "APPROVAL_REQUIRED"})
	plan := mcptest.Args{"planId": authored.ToolCalls[2].Receipts[0].ID}
	expect.Equal(t, mcptest.Call[mcptest.Args](agent, "dfc_artifact_status", plan)["status"], "PENDING_APPROVAL")

	endpoint.Play(count, llm.Hangs, llm.Echoes)
	running := start("QUERY", "killed")
	endpoint.AwaitRequests(2)
	killed := w.OwnerPID()
	expect.OK(t, syscall.Kill(killed, syscall.SIGKILL))
	expect.Eventually(t, "another owner starts", func() bool { return w.OwnerPID() != killed })
	agent.Query("SELECT 1") // a read finds the new owner, where a write would not be sent twice
	expect.Equal(t, end(running).Status, "INTERRUPTED")
	resumed := end(start("QUERY", "killed"))
	expect.Equal(t, []any{resumed.RunID, resumed.Status, len(resumed.ToolCalls)}, []any{running.RunID, "COMPLETED", 1})
}
