package operations

import (
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// connectClerk returns a clerk's agent, and a way to make the arguments that plan an order's refund.
func connectClerk(w *flashtest.Workspace) (clerk *mcptest.Agent, refund func(order string) mcptest.Args) {
	w.Run("system", "publish", expect.Path("testdata/top3/en/systems/returns.yaml"))
	w.Run("allow", "admin", "--system", "returns", "--role", "clerk")
	clerk = w.Stdio(mcptest.Modern, "--endpoint", "business")
	described := mcptest.Call[mcptest.Args](clerk, "dfb_system_describe", mcptest.Args{"systemId": "returns"})
	return clerk, func(order string) mcptest.Args {
		request := mcptest.Args{
			"commandType": "request_refund", "planIdempotencyKey": order,
			"payload": mcptest.Args{"order_no": order, "amount": 1},
		}
		for _, name := range []string{"systemId", "releaseId", "releaseHash", "canonicalIrHash", "agentManifestHash"} {
			request[name] = described[name]
		}
		return request
	}
}

// attempt makes a call that may fail in any way, and then returns nil.
func attempt(agent *mcptest.Agent, tool string, args mcptest.Args) mcptest.Args {
	result, err := agent.CallTool(agent.T.Context(), &sdk.CallToolParams{Name: tool, Arguments: args})
	if err != nil || result.IsError {
		return nil
	}
	return result.StructuredContent.(mcptest.Args)
}
