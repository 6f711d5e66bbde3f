package operations

import (
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/otflash/flash/studio/flashtest"
)

// openReturnsDesk returns a clerk's agent, and a way to make the arguments that plan an order's refund.
func openReturnsDesk(w *Workspace) (clerk *Agent, refund func(order string) Args) {
	w.Run("system", "publish", Path("testdata/top3/en/systems/returns.yaml"))
	w.Run("allow", "admin", "--system", "returns", "--role", "clerk")
	clerk = w.Stdio(Modern, "--endpoint", "business")
	described := Call[Args](clerk, "dfb_system_describe", Args{"systemId": "returns"})
	return clerk, func(order string) Args {
		request := Args{"commandType": "request_refund", "planIdempotencyKey": order, "payload": Args{"order_no": order, "amount": 1}}
		for _, name := range []string{"systemId", "releaseId", "releaseHash", "canonicalIrHash", "agentManifestHash"} {
			request[name] = described[name]
		}
		return request
	}
}

// attempt makes a call that may fail in any way, and then returns nil.
func attempt(agent *Agent, tool string, args Args) Args {
	result, err := agent.CallTool(agent.T.Context(), &sdk.CallToolParams{Name: tool, Arguments: args})
	if err != nil || result.IsError {
		return nil
	}
	return result.StructuredContent.(Args)
}
