package operations

import (
	"path/filepath"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/backup"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func TestABackupOfARunningWorkspaceRestoresWhole(t *testing.T) {
	t.Parallel()
	w := flashtest.Sample(t, "en")
	server := w.Serve()
	token := w.Token("admin")
	const total = "SELECT SUM(amount) FROM sales"
	agent := server.Agent(mcptest.Modern, "/mcp", token)
	saved, _ := agent.Try("dfc_table", mcptest.SQL(total))
	want := expect.Grid(agent.Query(total))
	file := filepath.Join(w.Outside, "backup.tar.gz")
	w.Run("backup", file)
	w.Refused(backup.CodeOccupied, "restore", file)

	copied := flashtest.New(t)
	expect.Contains(t, copied.Try("restore", file).Stderr, "--revoke-grants")
	restored := copied.Serve()
	agent = restored.Agent(mcptest.Modern, "/mcp", token)
	expect.Equal(t, expect.Grid(agent.Query(total)), want)
	found, _ := agent.Try("dfc_knowledge_search", mcptest.Args{"query": "returns"})
	expect.Contains(t, found, "evidenceId")
	copied.Run("verify", "--replay", w.Write("saved.json", saved))
	copied.Run("audit", "--verify")
	expect.Equal(t, strings.Contains(copied.Run("status"), "stale"), false)

	copied.Import("later.csv", "n\n1\n")
	restored.Stop()
	printed := copied.Run("restore", file, "--replace", "--revoke-grants", "--json")
	moved := expect.Decode[backup.Restored](t, printed).MovedTo
	expect.Equal(t, copied.ReadFile(filepath.Join(moved, "data/later.csv")), "n\n1\n")
	expect.Equal(t, copied.Serve().Do("GET", "/api/v1/metrics", "", "Authorization", "Bearer "+token).Status, 401)
}

// edit changes one record of a workspace that is not in use, as another program could.
func edit(w *flashtest.Workspace, bucket, key string, change func(string) string) {
	db, err := bolt.Open(w.In("state/flash.db"), 0o600, nil)
	expect.Equal(w.T, err, nil)
	defer db.Close()
	expect.Equal(w.T, db.Update(func(tx *bolt.Tx) error {
		records := tx.Bucket([]byte(bucket))
		return records.Put([]byte(key), []byte(change(string(records.Get([]byte(key))))))
	}), nil)
}

func TestANewerFormatIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Run("init")
	w.Serve().Stop()
	edit(w, "meta", "format", func(string) string { return "999" })
	before := w.ReadFile(w.In("state/flash.db"))
	w.Refused(engine.CodeWorkspaceTooNew, "import", w.Write("t.csv", "n\n1\n"))
	w.Refused(engine.CodeWorkspaceTooNew, "serve", "--listen", "127.0.0.1:0")
	expect.Equal(t, w.ReadFile(w.In("state/flash.db")) == before, true)
}
