package business_test

import (
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/change/business"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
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

// An office is a workspace with one published system.
type office struct {
	*enginetest.Workspace
	system string
}

func openOffice(t *testing.T, definition string) office {
	t.Parallel()
	o := office{Workspace: enginetest.Open(t)}
	o.system = expect.Must(o.publish(definition)).SystemID
	return o
}

func (o office) publish(definition string) (business.Summary, error) {
	return o.Business.Publish(business.File{Name: "system.yaml", Text: []byte(definition)})
}

// A worker is a user's agent that has read the system's release.
type worker struct {
	office
	caller engine.Caller
	pin    business.Pin
}

// hire adds a user with roles in the system.
func (o office) hire(name string, roles ...string) worker {
	o.AddUser(name, store.RoleReader)
	for _, role := range roles {
		o.Allow(name, access.Permission{System: o.system, Role: role})
	}
	caller := o.Connect(access.LocalClient{User: name, Endpoint: engine.EndpointBusiness})
	return worker{o, caller, expect.Must(o.Business.Describe(caller, o.system)).Pin}
}

func (o office) approve(action business.Action, user string) error {
	return expect.Failure(o.Plans.Decide(o.User(user), approval.Verdict{ID: action.ID, Approve: true}))
}

// creating takes its payload as JSON.
func (w worker) creating(command, payload string) business.PlanRequest {
	req := business.PlanRequest{SystemID: w.system, Pin: w.pin, Command: command, Key: engine.NewID("key")}
	expect.OK(w.T, json.Unmarshal([]byte(payload), &req.Payload))
	return req
}

func (w worker) changing(command, id string, version int, payload string) business.PlanRequest {
	req := w.creating(command, payload)
	req.RecordID, req.Version = id, version
	return req
}

func (w worker) plan(req business.PlanRequest) (business.Action, error) {
	return w.Business.Plan(w.T.Context(), w.caller, req)
}

func (w worker) status(action business.Action) business.Action {
	return expect.Must(w.Business.Status(w.caller, business.PlanRef{PlanID: action.ID}))
}

func (w worker) execute(action business.Action) (business.Action, error) {
	return w.Business.Execute(w.caller, business.ExecuteRequest{
		PlanRef: business.PlanRef{PlanID: action.ID}, Token: action.ApprovalToken,
	})
}

// do plans and executes what needs no approval, and returns the record's id.
func (w worker) do(req business.PlanRequest) string {
	return expect.Must(w.execute(expect.Must(w.plan(req)))).RecordID
}

func (w worker) tryRecord(id string) (business.Detail, error) {
	return w.Business.Record(w.caller, business.RecordRequest{SystemID: w.system, RecordID: id})
}

func (w worker) record(id string) business.Detail { return expect.Must(w.tryRecord(id)) }

func (w worker) tryList(query, state string) (engine.List[business.Record], error) {
	return w.Business.Query(w.caller, business.QueryRequest{SystemID: w.system, Query: query, State: state})
}

func (w worker) count(query, state string) int { return expect.Must(w.tryList(query, state)).Total }

func (w worker) work() engine.List[business.WorkItem] {
	return expect.Must(w.Business.WorkItems(w.caller, business.WorkRequest{SystemID: w.system}))
}
