package backup_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/engine/workspace/backup"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func namesIn(dir string) []string { return engine.Map(expect.Must(os.ReadDir(dir)), os.DirEntry.Name) }

func TestABackupHasNoHiddenFileAtAnyStep(t *testing.T) {
	w := enginetest.Open(t)
	w.Import("t.csv", "n\n1\n")
	dir := t.TempDir()
	expect.Must(backup.Write(t.Context(), w.Core, filepath.Join(dir, "b.tar.gz"), func(engine.Progress) {
		for _, name := range namesIn(dir) {
			expect.Equal(t, filepath.Ext(name), ".unfinished")
		}
		expect.Equal(t, len(namesIn(w.In("state/tmp"))), 0)
	}))
	expect.Equal(t, namesIn(dir), []string{"b.tar.gz"})
}

func TestWhatAKilledRestoreLeftIsClearedOrElseRefused(t *testing.T) {
	w := enginetest.Open(t)
	w.Import("t.csv", "n\n1\n")
	file, before := backUp(w), namesIn(w.Root)
	w.Write(w.In("restore.unfinished/workspace/data/t.csv"), "n\n")
	w.Write(w.In(".restore_of_format_1/data/t.csv"), "n\n")
	w.Restart()
	expect.Equal(t, namesIn(w.Root), before)

	w.Write(w.In("restore.unfinished/switching"), "")
	expect.Refused(t, engine.CodeWorkspaceDamaged, workspace.CheckState(w.Root))
	restoreOver(t, w, file, backup.RestoreOptions{})
	expect.Equal(t, w.Rows(w.Admin, "SELECT n FROM t"), "1")
}
