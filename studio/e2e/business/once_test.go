package business

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
)

// attempt is a call that may fail in any way, from any goroutine.
func (d worker) attempt(tool string, args mcptest.Args) (result reply) {
	if answer, err := d.CallTool(d.T.Context(), &sdk.CallToolParams{Name: tool, Arguments: args}); err == nil {
		_ = json.Unmarshal([]byte(answer.Content[0].(*sdk.TextContent).Text), &result)
	}
	return result
}

// An action is a request that was sent, with the record that was acknowledged for it, if one was.
type action struct {
	order, recordID string
	request         mcptest.Args
}

// requestUntilCutOff requests refunds until one is not acknowledged.
func (d worker) requestUntilCutOff(writer int, acknowledge func()) (sent []action) {
	for {
		order := fmt.Sprint(writer, "/", len(sent))
		request := d.creating("request_refund", mcptest.Args{"order_no": order, "amount": 1})
		done := d.attempt(execute, d.attempt(planTool, request).order())
		sent = append(sent, action{order, done.RecordID, request})
		if done.Status != "APPLIED" {
			return sent
		}
		acknowledge()
	}
}

func TestEachActionTakesEffectOnceAcrossAKill(t *testing.T) {
	w, server := team(t, map[string]string{"ana": "clerk"})
	token := w.Token("ana", "--system", "returns")
	d := workerOf(server.Agent(mcptest.Modern, path, token), "returns")
	var acknowledged atomic.Int32
	killAtThirty := func() {
		if count := acknowledged.Add(1); count == 30 {
			_ = syscall.Kill(server.PID, syscall.SIGKILL)
		}
	}
	var writers sync.WaitGroup
	sent := make([][]action, 6)
	for writer := range sent {
		writers.Go(func() { sent[writer] = d.requestUntilCutOff(writer, killAtThirty) })
	}
	writers.Wait()
	server.Stop()
	expect.Equal(t, acknowledged.Load() >= 30, true)

	d.Agent = w.Serve().Agent(mcptest.Modern, path, token)
	actions := slices.Concat(sent...)
	for _, a := range actions {
		if a.recordID != "" {
			expect.Equal(t, d.record(a.recordID).Fields["order_no"], any(a.order))
		}
		expect.Equal(t, d.record(d.do(a.request)).Fields["order_no"], any(a.order))
	}
	expect.Equal(t, d.query("refunds").Total, len(actions))
	expect.Equal(t, d.query("refunds", "state", "requested").Total, len(actions))
	logged := expect.Decode[struct{ Items []mcptest.Args }](t, w.Run("audit", "--json", "--limit", "1000")).Items
	isOther := func(entry mcptest.Args) bool { return entry["action"] != "plan.apply" || entry["errorCode"] != nil }
	expect.Equal(t, len(slices.DeleteFunc(logged, isOther)), len(actions))
	w.Run("audit", "--verify")
}
