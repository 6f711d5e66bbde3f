package approval

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// A turn answers one request to the scripted endpoint. last is the conversation's last message.
type turn func(w http.ResponseWriter, r *http.Request, last string)

type script struct {
	sync.Mutex
	turns    []turn
	requests []string
}

func (s *script) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var request struct{ Messages []struct{ Content string } }
	s.Lock()
	if json.Unmarshal(body, &request) != nil || len(s.turns) == 0 || r.URL.Path != "/v1/chat/completions" || r.Header.Get("Authorization") != "Bearer sk-test" {
		s.Unlock()
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	next := s.turns[0]
	s.turns, s.requests = s.turns[1:], append(s.requests, string(body))
	s.Unlock()
	next(w, r, request.Messages[len(request.Messages)-1].Content)
}

func (s *script) play(turns ...turn) {
	s.Lock()
	defer s.Unlock()
	s.turns, s.requests = turns, nil
}

func (s *script) heard() []string {
	s.Lock()
	defer s.Unlock()
	return s.requests
}

func says(message flashtest.Args) turn {
	return func(w http.ResponseWriter, _ *http.Request, _ string) {
		_ = json.NewEncoder(w).Encode(flashtest.Args{"choices": []flashtest.Args{{"message": message}}})
	}
}

func calls(tool, arguments string) turn {
	return says(flashtest.Args{"content": nil, "tool_calls": []flashtest.Args{{"id": "c", "type": "function", "function": flashtest.Args{"name": tool, "arguments": arguments}}}})
}

// follows calls a tool with arguments made of the last result.
func follows(t *testing.T, tool string, arguments func(reply) flashtest.Args) turn {
	return func(w http.ResponseWriter, r *http.Request, last string) {
		text, _ := json.Marshal(arguments(expect.Decode[reply](t, last)))
		calls(tool, string(text))(w, r, last)
	}
}

func echoes(w http.ResponseWriter, r *http.Request, last string) {
	says(flashtest.Args{"content": last})(w, r, last)
}
func hangs(_ http.ResponseWriter, r *http.Request, _ string) { <-r.Context().Done() }
func throttles(w http.ResponseWriter, _ *http.Request, _ string) {
	w.Header().Set("Retry-After", "0")
	w.WriteHeader(http.StatusTooManyRequests)
}

type run struct {
	RunID, Status, Answer string
	Resumable, Withheld   bool
	Error                 engine.Error
	ToolCalls             []struct {
		ErrorCode string
		Receipts  []struct{ Kind, ID string }
	}
}

func (r run) codes() (codes []string) {
	for _, call := range r.ToolCalls {
		codes = append(codes, call.ErrorCode)
	}
	return codes
}

func TestDelegatedTasks(t *testing.T) {
	const tool, count = "dfc_ontology_agent", `{"action": "query", "sql": "SELECT COUNT(*) FROM sales"}`
	endpoint := new(script)
	server := httptest.NewServer(endpoint)
	t.Cleanup(server.Close)
	w := flashtest.New(t)
	w.Env = append(w.Env, "TEST_MODEL_KEY=sk-test")
	settings := fmt.Sprintf("features.artifacts = true\n[model]\nbase_url = %q\nname = 'scripted'\napi_key_env = 'TEST_MODEL_KEY'\nmax_steps = 6\n", server.URL+"/v1")
	w.Write(w.In("flash.toml"), settings)
	w.Run("demo", "--once", "--lang", "en")
	w.Run("user", "add", "ana", "--role", "author")
	w.Run("allow", "ana", "--ontology", "retail")
	agent := w.Stdio(flashtest.Modern, "--user", "ana")
	base := flashtest.Args{"contractVersion": "ontology-agent-task-v1", "ontologyId": flashtest.Call[engine.List[engine.Resource]](agent, "dfc_ontologies", nil).Items[0].ID}
	starting := func(mode string, turns ...turn) flashtest.Args {
		endpoint.play(turns...)
		return with(base, "action", "start", "mode", mode, "instruction", "列出当前可查询的表，并说明各表用途", "idempotencyKey", newKey())
	}
	about := func(action string, r run) flashtest.Args { return with(base, "action", action, "runId", r.RunID) }
	end := func(r run) run {
		expect.Eventually(t, "the run ends", func() bool {
			r = flashtest.Call[run](agent, tool, about("status", r))
			return r.Status != "RUNNING" && r.Status != "CANCEL_REQUESTED"
		})
		return r
	}
	finish := func(start flashtest.Args) run { return end(flashtest.Call[run](agent, tool, start)) }
	waitFor := func(requests int) {
		expect.Eventually(t, "the model is asked", func() bool { return len(endpoint.heard()) == requests })
	}

	start := starting("QUERY", throttles, calls("dfc_table", `{"action": "que`), calls("dfc_artifact_submit", `{}`), calls(tool, `{}`), calls("dfc_table", count), echoes)
	first := finish(start)
	expect.Equal(t, first.codes(), []string{"INVALID_ARGUMENT", "INVALID_ARGUMENT", "INVALID_ARGUMENT", ""})
	answer := expect.Decode[engine.TableResult](t, first.Answer)
	expect.Equal(t, []string{first.Status, expect.Grid(answer), first.ToolCalls[3].Receipts[0].ID}, []string{"COMPLETED", expect.Grid(agent.Query("SELECT COUNT(*) FROM sales")), answer.Receipt.ID})
	expect.Equal(t, strings.Contains(endpoint.heard()[0], `"name":"dfc_artifact`), false)
	expect.Equal(t, flashtest.Call[run](agent, tool, start).Answer, first.Answer)
	agent.Refused("IDEMPOTENCY_KEY_REUSED", tool, with(start, "instruction", "another"))
	agent.Refused("INVALID_ARGUMENT", tool, with(about("status", first), "mode", "QUERY"))
	agent.Refused("INVALID_ARGUMENT", tool, with(start, "idempotencyKey", "-1"))
	agent.Refused("INVALID_ARGUMENT", tool, with(start, "instruction", strings.Repeat("长", 16001)))
	narrow := w.Stdio(flashtest.Modern, "--user", "ana", "--client", "other", "--scope", "ontology.metadata:read")
	narrow.Refused("AGENT_RUN_NOT_FOUND", tool, about("status", first))
	narrow.Refused("INSUFFICIENT_SCOPE", tool, with(start, "mode", "AUTHORING"))

	brief := flashtest.Args{"artifactType": view, "instruction": "count"}
	authored := finish(starting("AUTHORING", calls("dfc_artifact_context", `{"artifactType": "VIEW_SPEC", "instruction": "count"}`),
		follows(t, "dfc_artifact_submit", func(r reply) flashtest.Args {
			return with(brief, "contextHash", r.ContextHash, "candidate", r.Example, "clientRequestId", "a")
		}), follows(t, "dfc_artifact_plan", reply.planning), follows(t, "dfc_artifact_apply", reply.applying), echoes))
	expect.Equal(t, authored.codes(), []string{"", "", "", "APPROVAL_REQUIRED"})
	expect.Equal(t, flashtest.Call[reply](agent, "dfc_artifact_status", flashtest.Args{"planId": authored.ToolCalls[2].Receipts[0].ID}).Status, "PENDING_APPROVAL")

	again := calls("dfc_ontologies", "")
	expect.Equal(t, finish(starting("QUERY", again, again, again, again, again, again, echoes)).Error.Code, "AGENT_BUDGET_EXHAUSTED")
	start = starting("QUERY", throttles, throttles, throttles, throttles, echoes)
	failed := finish(start)
	expect.Equal(t, []any{failed.Error.Code, failed.Resumable, finish(start).Status}, []any{engine.Code("MODEL_UNAVAILABLE"), true, "COMPLETED"})

	running := flashtest.Call[run](agent, tool, starting("QUERY", hangs))
	waitFor(1)
	expect.Equal(t, flashtest.Call[run](agent, tool, about("cancel", running)).Status, "CANCEL_REQUESTED")
	expect.Equal(t, end(running).Status, "CANCELLED")

	start = starting("QUERY", calls("dfc_table", count), hangs, hangs, echoes)
	running = flashtest.Call[run](agent, tool, start)
	waitFor(2)
	w.Write(w.In("flash.toml"), settings+"timeout = '1s'\nmax_time = '4s'\n")
	pid := w.OwnerPID()
	_ = syscall.Kill(pid, syscall.SIGKILL)
	expect.Eventually(t, "another owner starts", func() bool { now := w.OwnerPID(); return now != pid && now != 0 })
	agent.Query("SELECT 1")
	expect.Equal(t, end(running).Status, "INTERRUPTED")
	resumed := finish(start)
	expect.Equal(t, []any{resumed.RunID, resumed.Status, len(resumed.ToolCalls)}, []any{running.RunID, "COMPLETED", 1})
	expect.Equal(t, finish(starting("QUERY", hangs, hangs, hangs, hangs)).Error.Code, "AGENT_BUDGET_EXHAUSTED")

	w.Run("disallow", "ana", "--ontology", "retail", "--table", "sales")
	withheld := end(first)
	expect.Equal(t, []any{withheld.Withheld, withheld.Answer}, []any{true, ""})
}
