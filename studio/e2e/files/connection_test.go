package files

import (
	"compress/gzip"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/engine/workspace/enginetest/servers"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// inAnotherShell returns the same workspace, for commands that have more variables.
func inAnotherShell(w *flashtest.Workspace, variables ...string) *flashtest.Workspace {
	other := *w
	other.Env = slices.Concat(w.Env, variables)
	return &other
}

func TestADatabaseIsKeptFreshByAnOwnerThatNeverHadItsPassword(t *testing.T) {
	t.Parallel()
	db, w := servers.StartPostgres(t), flashtest.New(t)
	t.Cleanup(db.Kill)
	// The grants are those of the manual.
	db.Do(t, "postgres", `CREATE TABLE users (id INT PRIMARY KEY, hash TEXT); INSERT INTO users VALUES (1, 'no-copy');
		CREATE ROLE flash LOGIN PASSWORD $$`+servers.Password+`$$; GRANT CONNECT ON DATABASE postgres TO flash;
		GRANT USAGE ON SCHEMA public TO flash; GRANT SELECT ON ALL TABLES IN SCHEMA public TO flash`)
	w.Run("init")
	server := w.Serve("--enable-authoring")
	args := []string{
		"import", "postgres://flash@" + db.Address + "/postgres", "--password-env", "SHOP_PASSWORD",
		"--leave-out", "users.hash", "--refresh", "1s",
	}
	w.Refused(source.CodeSignIn, args...)
	inAnotherShell(w, "SHOP_PASSWORD=wrong").Refused(source.CodeSignIn, args...)
	expect.Contains(t, inAnotherShell(w, "SHOP_PASSWORD="+servers.Password).Run(args...), "users: 1 row")

	db.Do(t, "postgres", "INSERT INTO users VALUES (2, 'no-copy')")
	expect.Eventually(t, "the copy is refreshed", func() bool {
		return expect.Grid(w.Query("SELECT * FROM users ORDER BY id")) == "1; 2"
	})
	w.Run("status", "--check")

	// No tool adds a source, or points one elsewhere.
	w.Write(w.In("data/sample.csv"), "n\n1\n")
	agent := w.Stdio(mcptest.Modern, "--enable-authoring")
	draft := mcptest.Call[mcptest.Args](agent, "catalog_draft_create", mcptest.Args{"samplePath": "data/sample.csv"})
	pipelines := draft["catalog"].(map[string]any)["pipelines"].(map[string]any)
	pipelines["connections"].([]any)[0].(map[string]any)["leave_out"] = []string{}
	agent.Refused("DRAFT_READER_BOUND", "catalog_draft_update", mcptest.Args{
		"draftId": draft["draftId"], "expectedRevision": draft["revision"],
		"sections": mcptest.Args{"pipelines": pipelines},
	})

	db.Kill()
	expect.Eventually(t, "the source is failing", func() bool { return w.Try("status", "--check").Exit == 1 })
	expect.Contains(t, w.Run("status"), "stale", "failing", "SOURCE_UNAVAILABLE")
	expect.Contains(t, w.Query("SELECT id FROM users").Warnings[0].Message, "out of date")
	w.Run("backup", "backup.tar.gz")
	unpacked := expect.Must(gzip.NewReader(strings.NewReader(w.ReadFile(w.Outside + "/backup.tar.gz"))))
	kept := string(expect.Must(io.ReadAll(unpacked))) + server.Log() + w.Run("audit", "--json") + w.Run("status", "--json")
	expect.Contains(t, kept, "SHOP_PASSWORD")
	expect.Equal(t, strings.Contains(kept, "s3cret") || strings.Contains(kept, "no-copy"), false)
}

func TestABucketIsReadWithTheKeysOfTheShellThatAsks(t *testing.T) {
	t.Parallel()
	store, w := servers.StartS3(t), flashtest.New(t)
	store.Put(t, "lake/sales/1.csv", "n\n1,5\n")
	w.Env = append(w.Env, "HOME="+t.TempDir(), "AWS_EC2_METADATA_DISABLED=true", "AWS_ACCESS_KEY_ID=")
	withKeys := inAnotherShell(w, "AWS_ACCESS_KEY_ID="+servers.AccessKey, "AWS_SECRET_ACCESS_KEY="+servers.Password)
	withKeys.Run("import", "s3://lake/sales", "--name", "t", "--endpoint", store.Endpoint,
		"--delimiter", ";", "--decimal", ",")
	w.StopOwner(syscall.SIGTERM)

	store.Put(t, "lake/sales/2.csv", "n\n2,25\n")
	w.Serve()
	expect.Equal(t, []int{w.Try("run").Exit, w.Try("status", "--check").Exit}, []int{1, 1})
	withKeys.Run("run", "t")
	w.Run("status", "--check")
	expect.Equal(t, expect.Grid(w.Query("SELECT SUM(n) FROM t")), "3.75")
}

func TestAFileThatFailsARunIsFailingUntilItIsMended(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Import("t.csv", "a,b\n1,2\n")
	w.Write(w.In("data/t.csv"), "a,b\n1,2\n3,4,5,6\n7,8\n")
	w.Run("status", "--check")
	expect.Equal(t, []int{w.Try("run").Exit, w.Try("status", "--check").Exit}, []int{1, 1})
	expect.Contains(t, w.Run("status"), "Last error of t", "line 3")
	w.Write(w.In("data/t.csv"), "a,b\n1,2\n")
	w.Run("status", "--check")
	expect.OK(t, os.Remove(w.In("data/t.csv")))
	expect.Equal(t, w.Try("status", "--check").Exit, 1)
}
