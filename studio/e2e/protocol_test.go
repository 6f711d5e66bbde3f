package e2e

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func TestStdoutCarriesOnlyJSONRPC(t *testing.T) {
	t.Parallel()
	w := flashtest.Sample(t, "en")
	cmd := w.Command("stdio")
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	expect.Equal(t, cmd.Start(), nil)
	answers := bufio.NewScanner(stdout)
	for line, want := range map[string]string{
		"not json": "-32700",
		"[]":       "-32600",
		`{"jsonrpc":"2.0","id":1,"method":"nope"}`:                  "-32601",
		strings.Repeat("x", 2<<20):                                  "REQUEST_TOO_LARGE",
		mcptest.CallMessage("dfc_etl", `{"action":"capabilities"}`): "ETL_NOT_INCLUDED_IN_OT_FLASH",
	} {
		_, _ = io.WriteString(stdin, "\n"+line+"\n")
		answers.Scan()
		expect.Equal(t, expect.Decode[map[string]any](t, answers.Text())["jsonrpc"], "2.0")
		expect.Contains(t, answers.Text(), want)
	}
	expect.Equal(t, stdin.Close(), nil)
	expect.Equal(t, answers.Scan(), false)
	expect.Equal(t, cmd.Wait(), nil)

	expect.Contains(t, w.Feed(mcptest.CallMessage("dfc_ontologies", "{}"), "stdio").Stdout, "retail")
	refused := w.Try("stdio", "--user", "nobody", "--json")
	expect.Equal(t, fmt.Sprint(refused.Exit, refused.Stdout), "1")
}
