package business

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// attempt is a call that may fail in any way, from any goroutine.
func (d desk) attempt(tool string, args flashtest.Args) (result reply, text string) {
	if answer, err := d.CallTool(d.T.Context(), &sdk.CallToolParams{Name: tool, Arguments: args}); err == nil {
		text = answer.Content[0].(*sdk.TextContent).Text
		_ = json.Unmarshal([]byte(text), &result)
	}
	return result, text
}

func TestEachActionTakesEffectOnce(t *testing.T) {
	w, server := team(t, "ledger", ledger, "admin", "teller")
	token := w.Token("admin", "--system", "ledger")
	d := sitAt(server.Agent(flashtest.Modern, path, token), "ledger")
	race := func(plans ...reply) map[string]int {
		var all sync.WaitGroup
		var mu sync.Mutex
		outcomes := map[string]int{}
		for i := range 50 {
			all.Go(func() {
				result, text := d.attempt(execute, plans[i%len(plans)].order())
				mu.Lock()
				defer mu.Unlock()
				if strings.Contains(text, "BUSINESS_RECORD_VERSION_STALE") {
					outcomes["stale"]++
				} else {
					outcomes[result.Receipt.ReceiptID]++
				}
			})
		}
		all.Wait()
		return outcomes
	}
	opening := d.call(planTool, d.creating("open", flashtest.Args{"owner": "one"}))
	expect.Equal(t, race(opening), map[string]int{d.status(opening).Receipt.ReceiptID: 50})
	id := d.status(opening).RecordID
	winner, loser := d.call(planTool, d.changing("book", id, 1, flashtest.Args{"last": "1"})), d.call(planTool, d.changing("book", id, 1, flashtest.Args{"last": "2"}))
	outcomes := race(winner, loser)
	if d.status(loser).Status == "APPLIED" {
		winner, loser = loser, winner
	}
	expect.Equal(t, outcomes, map[string]int{d.status(winner).Receipt.ReceiptID: 25, "stale": 25})
	expect.Equal(t, []any{d.status(loser).Status, d.record(id).Fields, len(d.record(id).History), d.query("accounts").Total}, []any{"CONFLICT", winner.Summary.After.Fields, 2, 1})

	// Each writer goes on until the kill, and keeps every request with the record that was acknowledged for it.
	type action struct {
		request  flashtest.Args
		recordID string
	}
	var writers sync.WaitGroup
	var acknowledged atomic.Int32
	sent := make([][]action, 6)
	for writer := range sent {
		writers.Go(func() {
			for {
				request := d.creating("open", flashtest.Args{"owner": fmt.Sprint(writer, "/", len(sent[writer]))})
				plan, _ := d.attempt(planTool, request)
				done, _ := d.attempt(execute, plan.order())
				if sent[writer] = append(sent[writer], action{request, done.RecordID}); done.Status != "APPLIED" {
					return
				}
				if acknowledged.Add(1) == 30 {
					_ = syscall.Kill(server.PID, syscall.SIGKILL)
				}
			}
		})
	}
	writers.Wait()
	server.Stop()
	d.Agent = w.Serve().Agent(flashtest.Modern, path, token)
	total := 1
	for _, actions := range sent {
		for _, a := range actions {
			owner := a.request["payload"].(flashtest.Args)["owner"]
			if total++; a.recordID != "" {
				expect.Equal(t, d.record(a.recordID).Fields["owner"], owner)
			}
			expect.Equal(t, d.record(d.do(a.request)).Fields["owner"], owner)
		}
	}
	expect.Equal(t, []any{acknowledged.Load() >= 30, d.query("accounts").Total, d.query("accounts", "state", "open").Total}, []any{true, total, total})
	applied := 0
	for _, entry := range expect.Decode[struct{ Items []flashtest.Args }](t, w.Run("audit", "--json", "--limit", "1000")).Items {
		if entry["action"] == "plan.apply" && entry["errorCode"] == nil {
			applied++
		}
	}
	expect.Equal(t, applied, total+1)
	w.Run("audit", "--verify")
}
