package flashtest

import (
	"os"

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
