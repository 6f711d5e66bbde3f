package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"github.com/otflash/flash/store/catalog"
)

// A file of the tables that the state file does not know is taken for what a crash left, and deleted. But an earlier
// copy of the state file, or another workspace's, does not know the good ones either. So NewestFile names the latest
// file that was in use, and a state file has to know that one.

// ErrNotTheLatest reports a state file that knows less than the one that it has replaced.
var ErrNotTheLatest = errors.New(StateFile + " does not know the newest file of the tables")

// CheckNewest returns ErrNotTheLatest if the state file is not the one that last used the tables' files.
func (f *Files) CheckNewest() error {
	newest := f.markedNewest()
	if _, err := os.Stat(filepath.Join(f.root, newest)); newest == "" || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	_, isKnown, err := fileSums.Load(f.db, newest)
	if err == nil && !isKnown {
		return ErrNotTheLatest
	}
	return err
}

// markedNewest takes a mark that is missing or damaged for none.
func (f *Files) markedNewest() string {
	content, _ := os.ReadFile(filepath.Join(f.root, NewestFile))
	if name, isOfTables := strings.CutPrefix(string(content), TablesDir+"/"); !isOfTables || name == "" {
		return ""
	}
	return string(content)
}

// markNewest must be given only files whose checksums are stored, and stay so.
func (f *Files) markNewest(files []string) error {
	var newest string
	var latest time.Time
	for _, file := range files {
		if info, err := os.Stat(filepath.Join(f.root, file)); err == nil && info.ModTime().After(latest) {
			newest, latest = file, info.ModTime()
		}
	}
	if newest == f.markedNewest() {
		return nil
	}
	// Where no mark can be written, as on a full disk, none is better than one that is no longer true.
	path := filepath.Join(f.root, NewestFile)
	if renameio.WriteFile(path, []byte(newest), 0o600, renameio.WithTempDir(filepath.Join(f.root, TempDir))) != nil {
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	return catalog.SyncDir(filepath.Dir(path))
}
