package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func TestClientsShareAWorkspaceWhileItChanges(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Dir = filepath.Join(w.Dir, strings.Repeat("deep [it's] a=b/", 10))
	w.Import("t.csv", numbers(1000))
	w.StopOwner(syscall.SIGTERM)
	first, second, third := w.Stdio(mcptest.Modern), w.Stdio(mcptest.Legacy), w.Stdio(mcptest.Modern)
	expect.Equal(t, first.Close(), nil)

	var readers sync.WaitGroup
	var done atomic.Bool
	for _, agent := range []*mcptest.Agent{second, third} {
		readers.Go(func() {
			for i := 0; !done.Load(); i++ {
				if got := expect.Grid(agent.Query(fmt.Sprintf("SELECT COUNT(*), SUM(n) FROM t WHERE n > -%d",
					i))); got != "1000|500500" && got != "2000|2001000" {
					t.Errorf("a reader saw %s", got)
				}
				time.Sleep(5 * time.Millisecond)
			}
		})
	}
	w.Import("t.csv", numbers(2000))
	server := w.Serve()
	expect.Equal(t, w.OwnerPID(), server.PID)
	w.Refused("ALREADY_SERVING", "serve", "--listen", "127.0.0.1:0")
	w.Import("t.csv", numbers(1000))
	server.Stop()
	w.Import("t.csv", numbers(2000))
	done.Store(true)
	readers.Wait()

	expect.Equal(t, expect.Grid(third.Query("SELECT COUNT(*) FROM t")), "2000")
	expect.Equal(t, errors.Join(second.Close(), third.Close()), nil)
	expect.Eventually(t, "the idle owner exits", func() bool { return !w.Owned() })
}

func TestKillDuringAnImportLosesNothing(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Import("t.csv", numbers(10))
	w.Write("t.csv", numbers(50_000))
	for _, delay := range []time.Duration{0, 30, 100, 300} {
		owner, cmd := w.OwnerPID(), w.Command("import", "t.csv")
		expect.Equal(t, cmd.Start(), nil)
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		expect.Eventually(t, "the import writes or ends", func() bool {
			_, err := os.Stat(w.In("data/.incoming"))
			return err == nil || len(ended) > 0
		})
		time.Sleep(delay * time.Millisecond) // the kill may strike at any step, and each must leave a whole table
		_ = syscall.Kill(owner, syscall.SIGKILL)
		acknowledged := <-ended == nil
		if got := expect.Grid(w.Query("SELECT COUNT(*) FROM t")); got != "50000" && (acknowledged || got != "10") {
			t.Fatalf("after a kill at %d ms the table has %s rows", delay, got)
		}
		w.Run("validate")
	}
	w.Run("import", "t.csv")
	expect.Equal(t, expect.Grid(w.Query("SELECT COUNT(*) FROM t")), "50000")
}

func TestNothingIsWrittenWithoutAWorkspace(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	agent, server := w.Stdio(mcptest.Modern), w.Serve("--enable-authoring")
	expect.Equal(t, mcptest.Call[engine.List[engine.Resource]](agent, "dfc_ontologies", nil).Total, 0)
	expect.Eventually(t, "the token is printed", func() bool { return strings.Contains(server.Log(), "flash_") })
	w.Refused("WORKSPACE_NOT_FOUND", "query", "SELECT 1")
	_, err := os.Stat(w.Dir)
	expect.Equal(t, os.IsNotExist(err), true)

	w.Import("t.csv", "a\n7\n")
	expect.Equal(t, expect.Grid(agent.Query("SELECT a FROM t")), "7")
	expect.Eventually(t, "serve takes over", func() bool { return w.OwnerPID() == server.PID })
}

const endless = "SELECT MAX(a.n * b.n % (c.n + d.n)) FROM t a, t b, t c, t d"

func TestSlowQueriesStopAndDoNotBlockQuickOnes(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Write(w.In("flash.toml"), "query.max_concurrent = 1\nquery.timeout = '1h'\n")
	w.Import("t.csv", numbers(2000))
	server, token := w.Serve(), w.Token("admin")
	for i, agent := range []*mcptest.Agent{
		w.Stdio(mcptest.Modern), w.Stdio(mcptest.Legacy),
		server.Agent(mcptest.Modern, "/mcp", token), server.Agent(mcptest.Legacy, "/mcp", token),
	} {
		ctx, cancel := context.WithCancel(t.Context())
		server.AwaitWork(func() {
			_, _ = agent.CallTool(ctx, &sdk.CallToolParams{Name: "dfc_table", Arguments: mcptest.SQL(endless)})
		})
		expect.Equal(t, expect.Grid(agent.Query(fmt.Sprint("SELECT ", i))), strconv.Itoa(i))
		cancel()
		// An export needs the one ordinary lane, so it ends only if the engine has stopped.
		w.Run("query", "SELECT 1", "--output", "one.csv")
	}
}

func TestTimeoutAndSettings(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Import("t.csv", numbers(2000))
	server := w.Serve()
	w.Write(w.In("flash.toml"), "[query]\ntimeuot = '1s'\n")
	expect.Contains(t, w.Try("status").Stderr, "flash.toml has changed")
	server.Stop()
	expect.Contains(t, w.Refused("SETTINGS_INVALID", "status").Message, "query.timeuot", `"query.timeout"`)
	w.Write(w.In("flash.toml"), "")
	w.Run("status")
	w.Write(w.In("flash.toml"), "[query]\ntimeout = '300ms'\n")
	expect.Contains(t, w.Refused("QUERY_TIMEOUT", "query", endless).Message, "300ms")
	expect.Equal(t, w.Try("query").Exit, 2)
	expect.Equal(t, w.Try("frobnicate").Exit, 2)
}
