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
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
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
}

type writer struct {
	ctx      context.Context
	archive  *tar.Writer
	progress engine.Reporter
	summary  Summary
}

// Write saves a workspace as a gzipped tar file, which appears whole or not at all.
// Queries go on meanwhile, but nothing may change the catalog or the tables.
func Write(ctx context.Context, core trust.Core, file string, progress engine.Reporter) (Summary, error) {
	if err := checkTarget(core.Root, file); err != nil {
		return Summary{}, err
	}
	state := filepath.Join(core.Root, store.TempDir, engine.NewID("backup"))
	defer os.Remove(state)
	if err := core.Audit.Flush(); err != nil {
		return Summary{}, fmt.Errorf("flush the audit log before a backup: %w", err)
	}
	if err := core.DB.CopyTo(state); err != nil {
		return Summary{}, fmt.Errorf("copy the workspace's state: %w", err)
	}
	manifest := Manifest{Format: store.Format(), CreatedAt: core.Now().UTC()}
	w := &writer{ctx: ctx, progress: progress, summary: Summary{Manifest: manifest, File: file}}
	if err := w.pack(core.Root, state); err != nil {
		return Summary{}, fmt.Errorf("write %s: %w", file, err)
	}
	return w.summary, core.DB.Update(func(tx *store.Tx) error {
		return tx.Audit(store.AuditEntry{Time: core.Now(), Action: "workspace.backup", Subject: filepath.Base(file)})
	})
}

// pack writes the archive, with state in the place of the live state file.
func (w *writer) pack(root, state string) error {
	file := w.summary.File
	out, err := renameio.NewPendingFile(file, renameio.WithPermissions(0o600), renameio.WithTempDir(filepath.Dir(file)))
	if err != nil {
		return err
	}
	defer out.Cleanup() //nolint:errcheck // it does nothing once the file is in place

	packed, _ := gzip.NewWriterLevel(out, gzip.BestSpeed) // the level is valid
	w.archive = tar.NewWriter(packed)
	err = cmp.Or(w.addManifest(), w.add(store.StateFile, state, nil))
	for _, name := range []string{store.SettingsFile, store.CatalogDir, store.DataDir, store.TablesDir} {
		if err == nil {
			err = w.add(name, filepath.Join(root, name), nil)
		}
	}
	if err := errors.Join(err, w.archive.Close(), packed.Close()); err != nil {
		return err
	}
	return out.CloseAtomicallyReplace()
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
	w.progress(engine.Progress{Step: phrase.Of("progress/saving", name)})
	header := &tar.Header{
		Name:    name,
		Size:    info.Size(),
		Mode:    int64(info.Mode().Perm()),
		ModTime: info.ModTime(),
		Format:  tar.FormatPAX,
	}
	if err := w.archive.WriteHeader(header); err != nil {
		return err
	}
	w.summary.Files++
	w.summary.Bytes += info.Size()
	_, err = io.CopyN(w.archive, file, info.Size())
	if errors.Is(err, io.EOF) {
		return message.Error(engine.CodeFileUnavailable, "backup/file_changed", name).Retry()
	}
	return err
}
