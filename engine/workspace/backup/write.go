// Package backup writes a whole workspace to one archive, and makes a workspace from one.
package backup

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
	"github.com/otflash/flash/store/whole"
)

// The ways in which a backup or restore is refused.
var (
	CodeInvalid  = engine.Invalid.Code("BACKUP_INVALID")
	CodeOccupied = engine.Invalid.Code("WORKSPACE_EXISTS")
)

// manifestName is an archive's first entry.
const manifestName = "flash-backup.json"

// parts are what a workspace is made of. Of state/, the index and caches are left out, since they are built again.
var parts = []string{store.DataDir, store.SettingsFile, store.StateDir, store.CatalogDir}

// A Manifest describes an archive.
type Manifest struct {
	Format    int       `json:"format"`
	CreatedAt time.Time `json:"createdAt"`
}

// A Summary tells what was written.
type Summary struct {
	Manifest
	File  string `json:"file"`
	Files int    `json:"files"`
	Bytes int64  `json:"bytes"`
	// Notes say what was left undone.
	Notes []phrase.Phrase `json:"notes,omitempty"`
}

type writer struct {
	ctx      context.Context
	core     trust.Core
	archive  *tar.Writer
	progress engine.Reporter
	summary  Summary
}

// Write saves a workspace as a gzipped tar file, which appears whole or not at all. It refuses a damaged workspace, and
// needs no room on that one's disk. Queries go on meanwhile, but nothing may change the catalog or the tables.
func Write(ctx context.Context, core trust.Core, file string, progress engine.Reporter) (Summary, error) {
	if err := checkTarget(core.Root, file); err != nil {
		return Summary{}, err
	}
	if err := core.Audit.Flush(); err != nil && !errors.Is(err, syscall.ENOSPC) {
		return Summary{}, fmt.Errorf("flush the audit log before a backup: %w", err)
	}
	if err := core.DB.Check(); err != nil {
		return Summary{}, err
	}
	manifest := Manifest{Format: store.Format(), CreatedAt: core.Now().UTC()}
	w := &writer{ctx: ctx, core: core, progress: progress, summary: Summary{Manifest: manifest, File: file}}
	if err := w.pack(); errors.Is(err, syscall.ENOSPC) {
		return Summary{}, message.Error(engine.CodeDiskFull, "backup/target_full", file).Retry()
	} else if err != nil {
		return Summary{}, fmt.Errorf("write %s: %w", file, err)
	}
	err := core.DB.Update(func(tx *store.Tx) error {
		return tx.Audit(store.AuditEntry{Time: core.Now(), Action: "workspace.backup", Subject: filepath.Base(file)})
	})
	if errors.Is(err, syscall.ENOSPC) {
		w.summary.Notes = append(w.summary.Notes, phrase.Of("backup/not_audited"))
		return w.summary, nil
	}
	return w.summary, err
}

// pack writes the archive.
func (w *writer) pack() error {
	out, err := whole.Create(w.summary.File, 0o600)
	if err != nil {
		return err
	}
	defer out.Discard()

	packed, _ := gzip.NewWriterLevel(out, gzip.BestSpeed) // the level is valid
	w.archive = tar.NewWriter(packed)
	err = cmp.Or(w.addManifest(), w.addState())
	for _, name := range []string{store.SettingsFile, store.CatalogDir, store.DataDir} {
		if err == nil {
			err = w.add(name, filepath.Join(w.core.Root, name), nil)
		}
	}
	if err == nil {
		err = w.addTables()
	}
	if err := cmp.Or(err, w.archive.Close(), packed.Close()); err != nil {
		return err
	}
	return out.Finish()
}

// addState first copies the store to the backup's disk, since changes to it may have to wait while it is read.
func (w *writer) addState() error {
	state, err := whole.Create(w.summary.File+".state", 0o600)
	if err != nil {
		return err
	}
	defer state.Discard()
	size, err := w.core.DB.WriteTo(state)
	if err != nil {
		return err
	}
	header := &tar.Header{Name: store.StateFile, Size: size, Mode: 0o600, ModTime: w.summary.CreatedAt}
	return w.addEntry(header, io.NewSectionReader(state, 0, size))
}

// addTables fails on a damaged file that answers come from. Any other is only history, and is left out.
func (w *writer) addTables() error {
	dir, err := w.core.DB.Directory()
	if err != nil {
		return err
	}
	isCurrent := map[string]bool{}
	for _, table := range dir.Tables {
		for _, file := range table.Current.Files() {
			isCurrent[file] = true
		}
	}
	files, err := w.core.Stored.List()
	if err != nil {
		return err
	}
	files = slices.AppendSeq(files, maps.Keys(isCurrent))
	slices.Sort(files)
	for _, file := range slices.Compact(files) {
		err := w.core.Stored.Reread(file)
		if _, isDamaged := errors.AsType[*store.DamagedFileError](err); isDamaged && !isCurrent[file] {
			w.summary.Notes = append(w.summary.Notes, phrase.Of("backup/left_out", file))
			continue
		}
		if err == nil {
			err = w.add(file, filepath.Join(w.core.Root, file), nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkTarget refuses a file that the next backup would hold, or that has something else in it.
func checkTarget(root, file string) error {
	folder, err := filepath.EvalSymlinks(filepath.Dir(file))
	if err != nil {
		return err
	}
	for _, part := range parts {
		own, err := filepath.EvalSymlinks(filepath.Join(root, part))
		if within, _ := filepath.Rel(own, folder); err == nil && filepath.IsLocal(within) {
			return message.Error(engine.CodeInvalidArgument, "backup/inside_workspace", file, part)
		}
	}
	if info, err := os.Stat(file); err != nil || info.Mode().IsRegular() && info.Size() == 0 {
		return nil //nolint:nilerr // there is nothing to lose
	}
	if err := read(file, func(Manifest, *tar.Reader, io.Reader) error { return nil }); err != nil {
		return message.Error(engine.CodeInvalidArgument, "backup/would_overwrite", file)
	}
	return nil
}

func (w *writer) addManifest() error {
	content, err := json.Marshal(w.summary.Manifest)
	if err != nil {
		return fmt.Errorf("encode the backup's manifest: %w", err)
	}
	header := &tar.Header{Name: manifestName, Size: int64(len(content)), Mode: 0o600, ModTime: w.summary.CreatedAt}
	if err := w.archive.WriteHeader(header); err != nil {
		return err
	}
	_, err = w.archive.Write(content)
	return err
}

// add follows links, as sources do. above holds the folders around this one, which a link must not lead back to.
func (w *writer) add(name, from string, above []fs.FileInfo) error {
	info, err := os.Stat(from)
	isSame := func(other fs.FileInfo) bool { return os.SameFile(info, other) }
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil || w.ctx.Err() != nil:
		return cmp.Or(err, w.ctx.Err())
	case info.Mode().IsRegular():
		return w.addFile(name, from, info)
	case !info.IsDir() || slices.ContainsFunc(above, isSame):
		return nil
	}
	entries, err := os.ReadDir(from)
	for i := 0; i < len(entries) && err == nil; i++ {
		err = w.add(path.Join(name, entries[i].Name()), filepath.Join(from, entries[i].Name()), append(above, info))
	}
	return err
}

func (w *writer) addFile(name, from string, info fs.FileInfo) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	header := &tar.Header{Name: name, Size: info.Size(), Mode: int64(info.Mode().Perm()), ModTime: info.ModTime()}
	return w.addEntry(header, file)
}

func (w *writer) addEntry(header *tar.Header, content io.Reader) error {
	w.progress(engine.Progress{Step: phrase.Of("progress/saving", header.Name)})
	header.Format = tar.FormatPAX
	if err := w.archive.WriteHeader(header); err != nil {
		return err
	}
	w.summary.Files++
	w.summary.Bytes += header.Size
	_, err := io.CopyN(w.archive, content, header.Size)
	if errors.Is(err, io.EOF) {
		return message.Error(engine.CodeFileUnavailable, "backup/file_changed", header.Name).Retry()
	}
	return err
}
