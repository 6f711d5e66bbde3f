package ingest

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

const (
	// incomingDir is inside data/, so that keeping a staged file is a rename on one file system.
	incomingDir  = store.DataDir + "/.incoming"
	maxNamesakes = 10_000
)

// A stagedFile is an imported file on its way into data/.
type stagedFile struct {
	origin string
	// path is where its bytes can be read now, and copy where they will be, relative to the workspace.
	path, copy string
	sha256     string
	// inPlace marks a file that was in data/ already.
	inPlace bool
}

func (f *stagedFile) discard() {
	if !f.inPlace {
		_ = os.RemoveAll(filepath.Dir(f.path)) // the next start clears what is left
	}
}

func (s *Service) stage(ctx context.Context, origin string, progress engine.Reporter) (*stagedFile, error) {
	if info, err := os.Stat(origin); err != nil || !info.Mode().IsRegular() {
		return nil, message.Error(engine.CodeFileUnavailable, "ingest/not_regular_file", origin)
	}
	if relative, inside := s.insideData(origin); inside {
		hash, err := source.HashFile(origin)
		return &stagedFile{origin: origin, path: origin, copy: relative, sha256: hash, inPlace: true}, err
	}
	staged := &stagedFile{origin: origin, path: filepath.Join(s.path(incomingDir), filepath.Base(origin))}
	if err := staged.copyIn(ctx, progress); err != nil {
		staged.discard()
		return nil, fmt.Errorf("copy %s into data/: %w", filepath.Base(origin), err)
	}
	return staged, nil
}

// copyIn copies the file from its origin, syncs it and notes its hash.
func (f *stagedFile) copyIn(ctx context.Context, progress engine.Reporter) error {
	if err := os.MkdirAll(filepath.Dir(f.path), 0o755); err != nil {
		return err
	}
	to, err := os.Create(f.path)
	if err != nil {
		return err
	}
	origin := input{name: filepath.Base(f.origin), path: f.origin}
	err = withInput(ctx, origin, "progress/copying", progress, func(from io.Reader) (err error) {
		f.sha256, err = copyHashing(to, from)
		return err
	})
	return errors.Join(err, to.Sync(), to.Close())
}

// copyHashing returns the hash of what it copies. Hashing is the slower part, and has a core of its own.
func copyHashing(to io.Writer, from io.Reader) (string, error) {
	const blockBytes = 1 << 20
	copied, toHash := io.Pipe()
	digest := sha256.New()
	var hashing sync.WaitGroup
	hashing.Go(func() { _, _ = io.CopyBuffer(digest, copied, make([]byte, blockBytes)) }) // neither end can fail
	_, err := io.CopyBuffer(io.MultiWriter(to, toHash), from, make([]byte, blockBytes))
	err = errors.Join(err, toHash.Close())
	hashing.Wait()
	return hex.EncodeToString(digest.Sum(nil)), err
}

func (s *Service) insideData(path string) (relative string, inside bool) {
	data, errData := filepath.EvalSymlinks(s.path(store.DataDir))
	folder, errFolder := filepath.EvalSymlinks(filepath.Dir(path))
	within, err := filepath.Rel(data, filepath.Join(folder, filepath.Base(path)))
	return store.DataDir + "/" + within, errors.Join(errData, errFolder, err) == nil && filepath.IsLocal(within)
}

// keep moves a staged file to its place, remembers where it came from, and returns its fingerprint.
func (s *Service) keep(sourceID string, staged *stagedFile) (store.InputFile, error) {
	target := s.path(staged.copy)
	if !staged.inPlace {
		folder := filepath.Dir(target)
		err := errors.Join(os.MkdirAll(folder, 0o755), os.Rename(staged.path, target), catalog.SyncDir(folder))
		if err != nil {
			return store.InputFile{}, fmt.Errorf("move the imported file to %s: %w", staged.copy, err)
		}
	}
	info, err := os.Stat(target)
	if err != nil {
		return store.InputFile{}, err
	}
	origin := store.Origin{Copy: staged.copy, SHA256: staged.sha256}
	err = s.DB.Update(func(tx *store.Tx) error {
		return store.Origins.Put(tx, originKey(sourceID, staged.origin), origin)
	})
	return store.InputFile{Path: staged.copy, Size: info.Size(), Modified: info.ModTime(), SHA256: staged.sha256}, err
}
