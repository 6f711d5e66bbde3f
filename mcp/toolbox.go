package mcp

import (
	"bytes"
	"context"

	"github.com/go-json-experiment/json"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/agent"
)

// Tools implements agent.Toolbox. A task cannot delegate further.
func (f *Front) Tools(caller engine.Caller) (tools []agent.Tool, advice string, err error) {
	rights, err := f.access.Rights(caller)
	if err != nil {
		return nil, "", err
	}
	for _, t := range f.servers.tools {
		if t.isVisible(caller, rights) && t.name != agentTool {
			parameters, _ := json.Marshal(inputSchema(t.usableActions(rights)), json.Deterministic(true)) // a schema always marshals
			tools = append(tools, agent.Tool{Name: t.name, Description: t.description, Parameters: parameters, Writes: t.writes})
		}
	}
	return tools, f.servers.instructions(caller, rights), nil
}

// Call implements agent.Toolbox, for a tool that Tools has listed. The engine checks the scopes of each action itself.
func (f *Front) Call(ctx context.Context, caller engine.Caller, name string, given []byte) (result []byte, isError bool) {
	var m message
	if len(bytes.TrimSpace(given)) > 0 {
		m.Params.Arguments = given
	}
	rights, _ := f.access.Rights(caller) // they only word an error here
	return f.servers.outcome(f.servers.tool(name), &call{request: ctx, caller: caller, rights: rights, arguments: m.arguments()})
}
