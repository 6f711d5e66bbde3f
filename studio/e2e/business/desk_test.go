package business

import (
	"crypto/rand"
	"maps"
	"testing"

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

const ledger = `version: 1
id: ledger
name: Ledger
roles: [teller, chief, auditor]
objects:
  - {key: account, fields: {owner: VARCHAR, balance: "DECIMAL(38,2)", last: "DECIMAL(38,2)", due: DATE, vip: BOOLEAN},
     states: [open, closed]}
  - {key: memo, fields: {text: VARCHAR}, states: [kept]}
queries:
  - {key: accounts, object: account, roles: [teller, chief]}
  - {key: closed_accounts, object: account, states: [closed], roles: [auditor]}
commands:
  - {type: open, object: account, creates: open, payload: [owner], optional: [due, vip], set: {balance: 0.10},
     require: "owner <> 'nobody' AND COALESCE(due > '2020-01-01', TRUE) AND NOT COALESCE(vip, FALSE)",
     roles: [teller], risk: LOW}
  - type: book
    object: account
    from: [open]
    optional: [last]
    set: {balance: before.balance + last}
    require: COALESCE(balance, 0) >= 0
    roles: [teller]
    risk: MEDIUM
    approval: {roles: [chief], when: last > 100, not_requester: true}
  - {type: close, object: account, from: [open], to: closed, roles: [teller], risk: LOW}
  - {type: note, object: memo, creates: kept, payload: [text], roles: [teller], risk: LOW}
`

// A reply holds the fields of every business result that the tests read.
type reply struct {
	PlanID, Status, ApprovalToken, RiskClass, RecordID, State, Kind, ID string
	CommandType, User, ApprovedBy, ImportedFrom                         string
	RequiresApproval, HasMore                                           bool
	Version, Total                                                      int
	Fields                                                              map[string]any
	Items, History                                                      []reply
	Receipt                                                             struct{ ReceiptID string }
	Summary                                                             struct{ Before, After *reply }
}

func (r reply) order() flashtest.Args {
	return flashtest.Args{"planId": r.PlanID, "approvalToken": r.ApprovalToken}
}

func with(args flashtest.Args, pairs ...any) flashtest.Args {
	args = maps.Clone(args)
	for ; len(pairs) > 0; pairs = pairs[2:] {
		args[pairs[0].(string)] = pairs[1]
	}
	return args
}

// team serves a system, in which each user named in pairs holds the role that follows.
func team(t *testing.T, id, text string, pairs ...string) (*flashtest.Workspace, *flashtest.Server) {
	t.Parallel()
	w := flashtest.New(t)
	w.Run("init")
	server := w.Serve()
	w.Run("system", "publish", w.Write(id+".yaml", text))
	for added := map[string]bool{"admin": true}; len(pairs) > 0; pairs = pairs[2:] {
		if !added[pairs[0]] {
			w.AddUser(pairs[0])
		}
		added[pairs[0]] = true
		w.Run("allow", pairs[0], "--system", id, "--role", pairs[1])
	}
	return w, server
}

func approve(w *flashtest.Workspace, plan reply, user string) flashtest.Outcome {
	return w.Feed(flashtest.Password+"\n", "approve", plan.PlanID, "--user", user, "--password-stdin")
}

// A desk is an agent that has read one system's release.
type desk struct {
	*flashtest.Agent
	system, pin flashtest.Args
}

func sitAt(agent *flashtest.Agent, id string) desk {
	d := desk{Agent: agent, system: flashtest.Args{"systemId": id}, pin: flashtest.Args{"systemId": id}}
	described := flashtest.Call[flashtest.Args](agent, "dfb_system_describe", d.system)
	for _, name := range []string{"releaseId", "releaseHash", "canonicalIrHash", "agentManifestHash"} {
		d.pin[name] = described[name]
	}
	return d
}

func connect(w *flashtest.Workspace, server *flashtest.Server, user, id string) desk {
	return sitAt(server.Agent(flashtest.Modern, path, w.Token(user, "--system", id)), id)
}

func (d desk) creating(command string, payload flashtest.Args) flashtest.Args {
	return with(d.pin, "commandType", command, "planIdempotencyKey", rand.Text(), "payload", payload)
}

func (d desk) changing(command, id string, version int, payload flashtest.Args) flashtest.Args {
	return with(d.creating(command, payload), "recordId", id, "expectedRecordVersion", version)
}

func (d desk) call(tool string, args flashtest.Args) reply {
	d.T.Helper()
	return flashtest.Call[reply](d.Agent, tool, args)
}

// do plans and executes what needs no approval, and returns the record's id.
func (d desk) do(args flashtest.Args) string {
	d.T.Helper()
	return d.call(execute, d.call(planTool, args).order()).RecordID
}

func (d desk) status(plan reply) reply { return d.call(status, flashtest.Args{"planId": plan.PlanID}) }

func (d desk) record(id string) reply { return d.call("dfb_record", with(d.system, "recordId", id)) }

func (d desk) query(key string, pairs ...any) reply {
	return d.call("dfb_query", with(with(d.system, pairs...), "queryKey", key))
}
