package approval

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// killDuring kills the owner a moment after a call is sent, and returns the data of the call's protocol error, if it has one.
func (d *desk) killDuring(tool string, args flashtest.Args, frozen bool, after time.Duration) string {
	pid := d.OwnerPID()
	if frozen {
		_ = syscall.Kill(pid, syscall.SIGSTOP)
	}
	killed := make(chan error)
	time.AfterFunc(after, func() { killed <- syscall.Kill(pid, syscall.SIGKILL) })
	_, err := d.CallTool(d.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: args})
	if err := <-killed; err != nil {
		d.t.Fatal(err)
	}
	expect.Eventually(d.t, "the owner has gone", func() bool { return d.OwnerPID() != pid })
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return string(refusal.Data)
	}
	return ""
}

func TestAKillAtAnyStepLeavesATruthfulStatus(t *testing.T) {
	w := flashtest.Sample(t, "en")
	w.Run("policy", "retail", "--publish", "auto")
	d := &desk{Workspace: w, t: t, Agent: w.Stdio(flashtest.Modern)}
	random := rand.New(rand.NewPCG(1, 1))
	moment := func() time.Duration { return time.Duration(random.IntN(12_000)) * time.Microsecond }
	const rounds = 3
	for round := range rounds {
		name := fmt.Sprint("view", round)
		submission := d.submission(view, countView(name, "sales"))
		if round == 0 {
			d.killDuring("dfc_artifact_submit", submission, false, moment())
		}
		proposal := flashtest.Call[reply](d.Agent, "dfc_artifact_submit", submission)
		if round == 0 {
			d.killDuring("dfc_artifact_plan", proposal.planning(), false, moment())
		}
		before := flashtest.Call[reply](d.Agent, "dfc_artifact_status", flashtest.Args{"proposalId": proposal.ProposalID})
		plan := d.plan(proposal)
		if before.Status != "PROPOSED" && before.PlanID != plan.PlanID {
			t.Errorf("the same key gave %s and then %s", before.PlanID, plan.PlanID)
		}
		if round == 0 {
			expect.Contains(t, d.killDuring("dfc_artifact_apply", plan.applying(), true, time.Second), "MCP_OPERATION_OUTCOME_UNKNOWN", `"outcome":"UNKNOWN"`, `"retryable":false`,
				`"nextAction":"READ_ORIGINAL_STATUS"`, `"recoveryTool":"dfc_artifact_status"`, `"recoveryArguments":{"planId":"`+plan.PlanID)
		} else {
			d.killDuring("dfc_artifact_apply", plan.applying(), false, moment())
		}
		_, exists := d.resources("answers")[name]
		expect.Equal(t, d.status(plan).Status, map[bool]string{true: "APPLIED", false: "READY"}[exists])
		expect.Equal(t, flashtest.Call[reply](d.Agent, "dfc_artifact_apply", plan.applying()).ArtifactVersion, "1")
	}
	expect.Equal(t, len(d.resources("answers")), rounds)
	audit := w.Run("audit", "--limit", "1000")
	for _, action := range []string{"artifact.submit", "plan.create", "plan.apply"} {
		expect.Equal(t, strings.Count(audit, action), rounds)
	}
}
