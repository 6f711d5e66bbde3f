package operations

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func TestEveryCommandRefusesADamagedStateFileAndARestoreIsTheWayOut(t *testing.T) {
	t.Parallel()
	w := flashtest.Sample(t, "en")
	const count = "SELECT COUNT(*) FROM sales"
	rows := expect.Grid(w.Query(count))
	w.Run("backup", "saved.tar.gz")
	w.StopOwner(syscall.SIGTERM)
	path, tables := w.In("state/flash.db"), expect.Must(filepath.Glob(w.In("state/tables/*")))
	whole := w.ReadFile(path)
	for says, content := range map[string]string{
		"is missing": "", "is empty": "", "is cut short": whole[:20_000],
		"has damaged pages": whole[:2*os.Getpagesize()] + strings.Repeat("\x00", len(whole)),
	} {
		if w.Write(path, content); says == "is missing" {
			expect.OK(t, os.Remove(path))
		}
		for _, command := range [][]string{
			{"audit", "--verify"}, {"init"}, {"import", w.Write("t.csv", "n\n1\n")}, {"demo", "--once", "--lang", "en"},
			{"serve", "--listen", "127.0.0.1:0"}, {"stdio"}, {"doctor", "--repair"},
		} {
			outcome := w.Try(command...)
			expect.Equal(t, outcome.Exit, 1)
			expect.Contains(t, outcome.Stderr, says, "flash restore")
		}
		left, _ := os.ReadFile(path)
		expect.Equal(t, string(left) == content, true)
		expect.Equal(t, expect.Must(filepath.Glob(w.In("state/tables/*"))), tables)
	}
	w.Run("restore", "saved.tar.gz", "--replace")
	expect.Equal(t, expect.Grid(w.Query(count)), rows)
}

func TestTheDoctorFindsAndRepairsAndCompactKeepsEverything(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Import("t.csv", "n\n20\n22\n")
	w.Run("doctor")
	part := expect.Must(filepath.Glob(w.In("state/tables/*.parquet")))[0]
	w.Write(part, strings.Replace(w.ReadFile(part), "\x16", "\x17", 1))
	w.Refused(engine.CodeTableDamaged, "query", "SELECT SUM(n) FROM t")
	w.Refused(engine.CodeTableDamaged, "backup", "saved.tar.gz")
	found := w.Try("doctor")
	expect.Equal(t, found.Exit, 1)
	expect.Contains(t, found.Stdout, "a file of the table t", "--repair")
	expect.Contains(t, w.Run("doctor", "--repair"), "Repaired")
	done := expect.Decode[workspace.Compacted](t, w.Run("compact", "--json"))
	expect.Equal(t, done.BytesAfter < done.BytesBefore, true)
	w.StopOwner(syscall.SIGKILL)
	expect.Equal(t, expect.Grid(w.Query("SELECT SUM(n) FROM t")), "42")
	w.Run("doctor")
}

func TestAFileOfAliasesIsRefusedWhereverYAMLIsRead(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Import("t.csv", "n\n1\n")
	aliases := "a0: &a0 [x, x]\n"
	for i := 1; i < 22; i++ { // more would take the machine down, should this ever fail
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	const says = "stand for more than"
	author := w.Stdio(mcptest.Modern, "--enable-authoring")
	draft := mcptest.Call[mcptest.Args](author, "catalog_draft_create", mcptest.Args{"samplePath": "data/t.csv"})
	refusal, _ := author.Try("catalog_draft_update", mcptest.Args{
		"draftId": draft["draftId"], "expectedRevision": draft["revision"],
		"sections": mcptest.Args{"metrics": aliases},
	})
	expect.Contains(t, refusal, says)
	expect.Contains(t, w.Try("system", "publish", w.Write("system.yaml", aliases)).Stderr, says)
	w.Write(w.In("catalog/metrics.yaml"), aliases)
	expect.Contains(t, w.Try("validate").Stderr, says)
	expect.OK(t, os.WriteFile(w.In("catalog/metrics.yaml"), []byte("version: 1\n"), 0o600))
}

func TestACallOnAStoppedOwnerEndsAndTheNextWorksOnceItGoesOn(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Import("t.csv", "n\n1\n")
	agent, owner := w.Stdio(mcptest.Modern), w.OwnerPID()
	expect.OK(t, syscall.Kill(owner, syscall.SIGSTOP))
	resume := func() { _ = syscall.Kill(owner, syscall.SIGCONT) }
	defer resume()
	command := make(chan flashtest.Outcome)
	go func() { command <- w.Try("status") }()
	expect.Equal(t, attempt(agent, "dfc_table", mcptest.SQL("SELECT n FROM t")), nil)
	expect.Contains(t, (<-command).Stderr, "does not answer")
	resume()
	expect.Eventually(t, "it answers", func() bool {
		return attempt(agent, "dfc_table", mcptest.SQL("SELECT n FROM t")) != nil
	})
}

func TestAWorkspaceThatIsMovedWhileServedSaysSo(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Import("t.csv", "n\n1\n")
	server := w.Serve()
	agent := server.Agent(mcptest.Modern, "/mcp", w.Token("admin"))
	move := func() {
		expect.OK(t, os.Rename(w.Dir, w.Dir+"2"))
		w.Dir += "2"
	}
	expect.Equal(t, server.Do("GET", "/healthz", "").Status, http.StatusOK)
	move()
	expect.Equal(t, server.Do("GET", "/healthz", "").Status, http.StatusServiceUnavailable)
	agent.Refused(engine.CodeWorkspaceMoved, "dfc_table", mcptest.SQL("SELECT n FROM t"))
	w.Refused(engine.CodeWorkspaceMoved, "status")
	server.Stop()
	w.Run("status")
	move() // a detached owner gives way
	expect.Equal(t, expect.Grid(w.Query("SELECT n FROM t")), "1")
}

func TestAWorkspaceOnAFullDiskIsBackedUpToAnother(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	disk := mountSmallDisk(w)
	w.Import("t.csv", "n\n1\n")
	w.Run("compact") // so that the state file has no room within it either
	w.StopOwner(syscall.SIGTERM)
	_ = os.WriteFile(filepath.Join(disk, "filler"), make([]byte, smallDiskBytes), 0o600) // as much as fits
	w.Run("backup", "saved.tar.gz")
	restored := flashtest.New(t)
	restored.Run("restore", filepath.Join(w.Outside, "saved.tar.gz"))
	expect.Equal(t, expect.Grid(restored.Query("SELECT n FROM t")), "1")
}
