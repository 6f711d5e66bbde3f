package backup_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/workspace/backup"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

func write(w *enginetest.Workspace, file string) error {
	return expect.Failure(backup.Write(w.T.Context(), w.Core, file, engine.Silent))
}

func backUp(w *enginetest.Workspace) string {
	file := filepath.Join(w.Outside, "backup.tar.gz")
	expect.OK(w.T, write(w, file))
	return file
}

func restore(t *testing.T, file, root string, options backup.RestoreOptions) (backup.Restored, error) {
	return backup.Restore(t.Context(), file, root, options, enginetest.Start)
}

// restoreOver replaces a workspace with a backup, and opens it again.
func restoreOver(t *testing.T, w *enginetest.Workspace, file string, options backup.RestoreOptions) backup.Restored {
	expect.OK(t, w.Close())
	options.Replace = true
	done := expect.Must(restore(t, file, w.Root, options))
	w.Restart()
	return done
}

func contentOf(path string) string { return string(expect.Must(os.ReadFile(path))) }

func TestARestoredWorkspaceIsAsItWasAndTheReplacedOneIsKept(t *testing.T) {
	w := enginetest.Open(t)
	w.Import("t.csv", "n\n1\n")
	w.Import("policy.md", "Returns are free.")
	saved := expect.Must(w.TryQuery(w.Admin, "SELECT n FROM t"))
	file := backUp(w)
	w.Import("t.csv", "n\n2\n")

	done := restoreOver(t, w, file, backup.RestoreOptions{})
	expect.Equal(t, contentOf(filepath.Join(done.MovedTo, "data/t.csv")), "n\n2\n")
	expect.Equal(t, w.Rows(w.Admin, "SELECT n FROM t"), "1")
	expect.OK(t, w.Query.Replay(t.Context(), saved))
	expect.Must(w.Audit.Verify())
	expect.Equal(t, expect.Must(w.Ingest.Status())[0].Freshness, ingest.Fresh)
	found := expect.Must(w.Knowledge.Search(t.Context(), w.Admin, enginetest.Only,
		knowledge.SearchRequest{Query: "returns"}))
	expect.Equal(t, len(found.Hits), 1)
}

func TestARestoreEndsSessionsAndOnRequestGrants(t *testing.T) {
	w := enginetest.Open(t)
	expect.OK(t, w.DB.Update(func(tx *store.Tx) error {
		return errors.Join(
			store.Sessions.Put(tx, "cookie", store.Session{}),
			store.Grants.Put(tx, "remote", store.Grant{ID: "remote", UserID: w.Admin.UserID}),
		)
	}))
	file := backUp(w)
	isRevoked := func() bool {
		grant, _, err := store.Grants.Load(w.DB, "remote")
		expect.OK(t, err)
		return !grant.RevokedAt.IsZero()
	}

	expect.Equal(t, restoreOver(t, w, file, backup.RestoreOptions{}).ActiveGrants, 1)
	expect.Equal(t, isRevoked(), false)
	_, hasSession, err := store.Sessions.Load(w.DB, "cookie")
	expect.OK(t, err)
	expect.Equal(t, hasSession, false)

	// The admin's local Grant is the second.
	expect.Equal(t, restoreOver(t, w, file, backup.RestoreOptions{RevokeGrants: true}).RevokedGrants, 2)
	expect.Equal(t, isRevoked(), true)
}

func TestABackupReplacesOnlyAnEarlierOneOutsideTheWorkspace(t *testing.T) {
	w := enginetest.Open(t)
	expect.OK(t, write(w, backUp(w)))
	notes := w.Write("notes.txt", "mine")
	expect.Refused(t, engine.CodeInvalidArgument, write(w, notes))
	expect.Equal(t, contentOf(notes), "mine")
	expect.Refused(t, engine.CodeInvalidArgument, write(w, w.In("data/backup.tar.gz")))
}

func TestARestoreLeavesAWorkspaceInItsWayAlone(t *testing.T) {
	w := enginetest.Open(t)
	expect.Refused(t, backup.CodeOccupied, expect.Failure(restore(t, backUp(w), w.Root, backup.RestoreOptions{})))
}

func TestABackupFollowsLinksButNotInCircles(t *testing.T) {
	w := enginetest.Open(t)
	expect.OK(t, os.Symlink(filepath.Dir(w.Write("elsewhere/t.csv", "n\n1\n")), w.In("data/linked")))
	expect.OK(t, os.Symlink(w.In("data"), w.In("data/circle")))
	root := t.TempDir()
	expect.Must(restore(t, backUp(w), root, backup.RestoreOptions{}))
	expect.Equal(t, contentOf(filepath.Join(root, "data/linked/t.csv")), "n\n1\n")
	expect.Equal(t, len(expect.Must(os.ReadDir(filepath.Join(root, "data")))), 1)
}

// archive packs a manifest of the format, and an empty file of each name.
func archive(t *testing.T, format int, names ...string) string {
	var packed bytes.Buffer
	stream := gzip.NewWriter(&packed)
	out := tar.NewWriter(stream)
	manifest := fmt.Appendf(nil, `{"format": %d}`, format)
	expect.OK(t, out.WriteHeader(&tar.Header{Name: "flash-backup.json", Size: int64(len(manifest))}))
	expect.Must(out.Write(manifest))
	for _, name := range names {
		expect.OK(t, out.WriteHeader(&tar.Header{Name: name}))
	}
	expect.OK(t, errors.Join(out.Close(), stream.Close()))
	return packed.String()
}

func TestWhatIsNoWholeBackupLeavesNothingBehind(t *testing.T) {
	w := enginetest.Open(t)
	whole := contentOf(backUp(w))
	for name, c := range map[string]struct {
		content string
		code    engine.Code
		says    string
	}{
		"cut short":        {whole[:len(whole)/2], backup.CodeInvalid, "not a whole backup"},
		"a wrong checksum": {whole[:len(whole)-6] + "abcdef", backup.CodeInvalid, "checksum"},
		"no archive":       {"not an archive", backup.CodeInvalid, "not a whole backup"},
		"no state":         {archive(t, 1, "data/t.csv"), backup.CodeInvalid, "it has no state/flash.db"},
		"a foreign file":   {archive(t, 1, "data/../notes.txt"), backup.CodeInvalid, "no part of a workspace"},
		"a newer format":   {archive(t, 999), engine.CodeWorkspaceTooNew, "format 999"},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			_, err := restore(t, w.Write("damaged", c.content), root, backup.RestoreOptions{})
			expect.Contains(t, expect.Refused(t, c.code, err).Message, c.says)
			expect.Equal(t, len(expect.Must(os.ReadDir(root))), 0)
		})
	}
}
