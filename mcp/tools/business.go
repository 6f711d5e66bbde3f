package tools

import (
	"context"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/business"
)

type systemArgs struct {
	SystemID string `json:"systemId" required:"true"`
}

func (s adapters) businessTools() []*Tool {
	const planTool, statusTool = "dfb_action_plan", "dfb_action_status"
	read, act := needs(engine.ScopeBusinessRead), needs(engine.ScopeBusinessAction)
	status := does(unnamed, nil, s.actionStatus)
	status.anyOf = needs(engine.ScopeBusinessRead, engine.ScopeBusinessAction)
	return []*Tool{{
		Name:        "dfb_systems",
		title:       "List business systems",
		description: "Lists the systems that you may use, with your roles. The other tools take an id as systemId.",
		actions:     []action{does(unnamed, read, s.listSystems)},
	}, {
		Name:  "dfb_system_describe",
		title: "Read a system's contract",
		description: "Gives the releaseId and three hashes that a plan needs, " +
			"and your objects, queries and commands, each command with its payloadSchema.",
		actions: []action{does(unnamed, read, s.describeSystem)},
	}, {
		Name:        "dfb_query",
		title:       "List records",
		description: "Lists the records of a published query, oldest first, optionally in one state. It takes no SQL.",
		actions:     []action{does(unnamed, read, s.queryRecords)},
	}, {
		Name:        "dfb_record",
		title:       "Read a record",
		description: "Gives a record, the commands that you may run on it, and a page of its history, oldest first.",
		actions:     []action{does(unnamed, read, s.readRecord)},
	}, {
		Name:  "dfb_work_items",
		title: "List what waits for you",
		description: "Lists plans that your user may approve at their approvalUrl (kind APPROVAL, " +
			"showing the record as it would become), then records that you may move on (kind RECORD).",
		actions: []action{does(unnamed, read, s.listWorkItems)},
	}, {
		Name:     planTool,
		title:    "Plan a command",
		Writes:   true,
		additive: true,
		description: "Checks a command and makes an immutable plan, whose summary shows the record before and after; " +
			"no record changes. If it is PENDING_APPROVAL, give the user its approvalUrl.",
		recovery: recovery{planTool, []string{
			"systemId", "releaseId", "releaseHash", "canonicalIrHash", "agentManifestHash",
			"commandType", "planIdempotencyKey", "payload", "recordId", "expectedRecordVersion",
		}},
		actions: []action{does(unnamed, act, s.planAction)},
	}, {
		Name:  statusTool,
		title: "Read a plan's status",
		description: "Tells where a plan of this connection stands, " +
			"with the approvalToken once it is approved. Read it after any timeout.",
		actions: []action{status},
	}, {
		Name:     "dfb_action_execute",
		title:    "Execute a plan",
		Writes:   true,
		recovery: recovery{statusTool, []string{"planId"}},
		description: "Applies a READY plan of this connection, once; " +
			"a repeat gives the same receipt. Only APPLIED means that it took effect.",
		actions: []action{does(unnamed, act, s.executeAction)},
	}}
}

func (s adapters) actionStatus(_ context.Context, caller engine.Caller, ref business.PlanRef) (any, error) {
	return s.Business.Status(caller, ref)
}

func (s adapters) listSystems(_ context.Context, caller engine.Caller, paging engine.Paging) (any, error) {
	return s.Business.Systems(caller, paging)
}

func (s adapters) describeSystem(_ context.Context, caller engine.Caller, args systemArgs) (any, error) {
	return s.Business.Describe(caller, args.SystemID)
}

func (s adapters) queryRecords(_ context.Context, caller engine.Caller, req business.QueryRequest) (any, error) {
	return s.Business.Query(caller, req)
}

func (s adapters) readRecord(_ context.Context, caller engine.Caller, req business.RecordRequest) (any, error) {
	return s.Business.Record(caller, req)
}

func (s adapters) listWorkItems(_ context.Context, caller engine.Caller, req business.WorkRequest) (any, error) {
	return s.Business.WorkItems(caller, req)
}

func (s adapters) planAction(ctx context.Context, caller engine.Caller, req business.PlanRequest) (any, error) {
	return s.Business.Plan(ctx, caller, req)
}

func (s adapters) executeAction(_ context.Context, caller engine.Caller, req business.ExecuteRequest) (any, error) {
	return s.Business.Execute(caller, req)
}
