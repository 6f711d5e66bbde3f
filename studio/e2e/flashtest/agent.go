package flashtest

import (
	"os"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/otflash/flash/mcp/mcptest"
)

// Stdio connects to a new `flash stdio`.
func (w *Workspace) Stdio(protocol string, flags ...string) *mcptest.Agent {
	w.T.Helper()
	cmd := w.Command(append([]string{"stdio"}, flags...)...)
	cmd.Stderr = os.Stderr
	return mcptest.Connect(w.T, &sdk.CommandTransport{Command: cmd}, protocol)
}

// TEMPORARY aliases.
const (
	Modern = mcptest.Modern
	Legacy = mcptest.Legacy
)

type (
	Args     = mcptest.Args
	Agent    = mcptest.Agent
	Response = mcptest.Response
)

func Connect(t testing.TB, transport sdk.Transport, protocol string) *Agent {
	return mcptest.Connect(t, transport, protocol)
}
func Call[T any](a *Agent, tool string, args Args) T {
	a.T.Helper()
	return mcptest.Call[T](a, tool, args)
}
func SQL(sql string) Args { return mcptest.SQL(sql) }
