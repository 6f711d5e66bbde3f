package tools

import (
	"context"

	"github.com/go-json-experiment/json"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/agent"
)

// Tools implements agent.Toolbox. A task cannot delegate further.
func (s *Set) Tools(caller engine.Caller) (usable []agent.Tool, advice string, err error) {
	rights, err := s.adapters.Access.Rights(caller)
	if err != nil {
		return nil, "", err
	}
	for _, t := range s.All {
		if !t.IsVisible(caller, rights) || t.Name == agentTool {
			continue
		}
		// It always marshals.
		parameters, _ := json.Marshal(inputSchema(t.usableActions(rights)), json.Deterministic(true))
		usable = append(usable, agent.Tool{
			Name: t.Name, Description: t.description, Parameters: parameters, Writes: t.Writes,
		})
	}
	return usable, s.Instructions(caller, rights), nil
}

// Call implements agent.Toolbox, for a tool that Tools has listed. The engine checks the scopes of each action itself.
func (s *Set) Call(ctx context.Context, caller engine.Caller, name string, given []byte) (result []byte, isError bool) {
	rights, _ := s.adapters.Access.Rights(caller) // they only word an error here
	return s.Run(ctx, s.Find(name), Call{Caller: caller, Rights: rights, Arguments: ParseArguments(given)})
}
