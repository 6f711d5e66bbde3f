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
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// killDuring kills the owner a moment after a call is sent. It returns the data of the call's protocol error, if any.
func (d *author) killDuring(owner int, tool string, args mcptest.Args, after time.Duration) string {
	killed := make(chan error)
	time.AfterFunc(after, func() { killed <- syscall.Kill(owner, syscall.SIGKILL) })
	_, err := d.CallTool(d.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: args})
	expect.OK(d.t, <-killed)
	expect.Eventually(d.t, "the owner has gone", func() bool { return d.OwnerPID() != owner })
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return string(refusal.Data)
	}
	return ""
}

func newUnattended(t *testing.T) *author {
	t.Parallel()
	w := flashtest.Sample(t, "en")
	w.Run("policy", "retail", "--publish", "auto")
	return &author{Workspace: w, t: t, Agent: w.Stdio(mcptest.Modern)}
}

func TestAKillAtAnyStepLeavesATruthfulStatus(t *testing.T) {
	d, random := newUnattended(t), rand.New(rand.NewPCG(1, 1))
	// Whenever a kill comes, all that follows must hold.
	moment := func() time.Duration { return time.Duration(random.IntN(12_000)) * time.Microsecond }
	const rounds = 3
	for round := range rounds {
		name := fmt.Sprint("view", round)
		submission := d.submission(view, countView(name, "sales"))
		if round == 0 {
			d.killDuring(d.OwnerPID(), "dfc_artifact_submit", submission, moment())
		}
		proposal := d.call("dfc_artifact_submit", submission)
		if round == 0 {
			d.killDuring(d.OwnerPID(), "dfc_artifact_plan", proposal.planning(), moment())
		}
		before := d.call("dfc_artifact_status", mcptest.Args{"proposalId": proposal.ProposalID})
		plan := d.plan(proposal)
		if before.Status != "PROPOSED" && before.PlanID != plan.PlanID {
			t.Errorf("the same key gave %s and then %s", before.PlanID, plan.PlanID)
		}
		d.killDuring(d.OwnerPID(), "dfc_artifact_apply", plan.applying(), moment())
		_, exists := d.resources("answers")[name]
		expect.Equal(t, d.status(plan).Status, map[bool]string{true: "APPLIED", false: "READY"}[exists])
		expect.Equal(t, d.call("dfc_artifact_apply", plan.applying()).ArtifactVersion, "1")
	}
	expect.Equal(t, len(d.resources("answers")), rounds)
	audit := d.Run("audit", "--limit", "1000")
	for _, action := range []string{"artifact.submit", "plan.create", "plan.apply"} {
		expect.Equal(t, strings.Count(audit, action), rounds)
	}
}

func TestAnApplyThatIsCutOffSaysHowToLearnItsOutcome(t *testing.T) {
	d := newUnattended(t)
	plan := d.plan(d.submit(view, countView("sales", "sales")))
	// A stopped owner never answers. If it is killed before the call has reached it, the next owner does,
	// and so the test tries again with a later kill.
	var refusal string
	for after := 20 * time.Millisecond; refusal == "" && after < time.Minute; after *= 2 {
		d.status(plan) // which starts an owner if there is none
		owner := d.OwnerPID()
		expect.OK(t, syscall.Kill(owner, syscall.SIGSTOP))
		refusal = d.killDuring(owner, "dfc_artifact_apply", plan.applying(), after)
	}
	expect.Contains(t, refusal,
		"MCP_OPERATION_OUTCOME_UNKNOWN", `"outcome":"UNKNOWN"`, `"retryable":false`,
		`"nextAction":"READ_ORIGINAL_STATUS"`, `"recoveryTool":"dfc_artifact_status"`,
		`"recoveryArguments":{"planId":"`+plan.PlanID)
	expect.Equal(t, d.call("dfc_artifact_apply", plan.applying()).ArtifactVersion, "1")
}
