package tools

import (
	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/agent"
	"github.com/otflash/flash/engine/message"
)

const agentTool = "dfc_ontology_agent"

type taskContract struct {
	Contract string `json:"contractVersion" required:"true" enum:"ontology-agent-task-v1"`
}

type taskStartArgs struct {
	taskContract
	Keyed
	agent.Task
}

type taskArgs struct {
	taskContract
	NamedOntology
	RunID string `json:"runId" required:"true"`
}

func (s adapters) agentTools() []*Tool {
	scopes := needs(engine.ScopeMetadata)
	return []*Tool{{
		Name:   agentTool,
		title:  "Delegate a task",
		Writes: true,
		description: "Has the server's LLM do a task with your tools, in the background. " +
			"start again with the same key resumes it. Its answer proves nothing; its receipts do.",
		recovery: recovery{
			agentTool,
			[]string{"contractVersion", "action", "ontologyId", "runId", "mode", "instruction", "idempotencyKey"},
		},
		offered: func(engine.Caller) bool { return s.Agent != nil },
		actions: []action{
			strictly("start", scopes, 2*largeRequest, s.startTask),
			strictly("status", scopes, smallRequest, s.readTask),
			strictly("cancel", scopes, smallRequest, s.cancelTask),
		},
	}}
}

func (s adapters) startTask(caller engine.Caller, ontology engine.OntologyRef, args taskStartArgs) (agent.Run, error) {
	if args.Mode == "AUTHORING" && !s.Features.Artifacts {
		return agent.Run{}, message.Error(engine.CodeInvalidArgument, "tool/authoring_off")
	}
	return s.Agent.Start(caller, ontology, args.Key, args.Task)
}

func (s adapters) readTask(caller engine.Caller, ontology engine.OntologyRef, args taskArgs) (agent.Run, error) {
	return s.Agent.Status(caller, ontology, args.RunID)
}

func (s adapters) cancelTask(caller engine.Caller, ontology engine.OntologyRef, args taskArgs) (agent.Run, error) {
	return s.Agent.Cancel(caller, ontology, args.RunID)
}
