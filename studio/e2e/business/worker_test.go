package business

import (
	"crypto/rand"
	"maps"
	"strings"
	"testing"

	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

const (
	path     = "/mcp/business"
	planTool = "dfb_action_plan"
	status   = "dfb_action_status"
	execute  = "dfb_action_execute"
)

const returns = `version: 1
id: returns
name: Returns desk
roles: [clerk, manager]
objects:
  - {key: refund, fields: {order_no: VARCHAR, amount: "DECIMAL(18,2)"}, states: [requested, paid]}
queries:
  - {key: refunds, object: refund, roles: [clerk, manager]}
commands:
  - {type: request_refund, object: refund, creates: requested, payload: [order_no, amount],
     require: amount > 0, roles: [clerk], risk: LOW}
  - {type: pay_refund, object: refund, from: [requested], to: paid, roles: [clerk], risk: HIGH,
     approval: {roles: [manager]}}
`

// ledger is a second system, of which some tests need only the name.
var ledger = strings.NewReplacer("id: returns", "id: ledger", "Returns desk", "Ledger").Replace(returns)

// A reply holds the fields of every business result that the tests read.
type reply struct {
	PlanID, Status, ApprovalToken, RiskClass, RecordID, State, Kind, ID string
	User, ApprovedBy, ImportedFrom                                      string

	RequiresApproval bool
	Version, Total   int
	Fields           map[string]any
	Items, History   []reply
}

func (r reply) order() mcptest.Args {
	return mcptest.Args{"planId": r.PlanID, "approvalToken": r.ApprovalToken}
}

func with(args mcptest.Args, pairs ...any) mcptest.Args {
	args = maps.Clone(args)
	for ; len(pairs) > 0; pairs = pairs[2:] {
		args[pairs[0].(string)] = pairs[1]
	}
	return args
}

// team serves the system returns, in which each user holds a role.
func team(t *testing.T, roles map[string]string) (*flashtest.Workspace, *flashtest.Server) {
	t.Parallel()
	w := flashtest.New(t)
	w.Run("init")
	server := w.Serve()
	w.Run("system", "publish", w.Write("returns.yaml", returns))
	for user, role := range roles {
		w.AddUser(user)
		w.Run("allow", user, "--system", "returns", "--role", role)
	}
	return w, server
}

func approve(w *flashtest.Workspace, plan reply, user string) flashtest.Outcome {
	return w.Feed(flashtest.Password+"\n", "approve", plan.PlanID, "--user", user, "--password-stdin")
}

// A worker is an agent that has read one system's release.
type worker struct {
	*mcptest.Agent
	system, pin mcptest.Args
}

func workerOf(agent *mcptest.Agent, id string) worker {
	d := worker{Agent: agent, system: mcptest.Args{"systemId": id}, pin: mcptest.Args{"systemId": id}}
	described := mcptest.Call[mcptest.Args](agent, "dfb_system_describe", d.system)
	for _, name := range []string{"releaseId", "releaseHash", "canonicalIrHash", "agentManifestHash"} {
		d.pin[name] = described[name]
	}
	return d
}

func connect(w *flashtest.Workspace, server *flashtest.Server, user, id string) worker {
	return workerOf(server.Agent(mcptest.Modern, path, w.Token(user, "--system", id)), id)
}

func (d worker) creating(command string, payload mcptest.Args) mcptest.Args {
	return with(d.pin, "commandType", command, "planIdempotencyKey", rand.Text(), "payload", payload)
}

func (d worker) changing(command, id string, version int, payload mcptest.Args) mcptest.Args {
	return with(d.creating(command, payload), "recordId", id, "expectedRecordVersion", version)
}

func (d worker) call(tool string, args mcptest.Args) reply {
	d.T.Helper()
	return mcptest.Call[reply](d.Agent, tool, args)
}

// do plans and executes what needs no approval, and returns the record's id.
func (d worker) do(args mcptest.Args) string {
	d.T.Helper()
	return d.call(execute, d.call(planTool, args).order()).RecordID
}

func (d worker) status(plan reply) reply {
	return d.call(status, mcptest.Args{"planId": plan.PlanID})
}

func (d worker) record(id string) reply { return d.call("dfb_record", with(d.system, "recordId", id)) }

func (d worker) query(key string, pairs ...any) reply {
	return d.call("dfb_query", with(with(d.system, pairs...), "queryKey", key))
}
