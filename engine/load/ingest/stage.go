package ingest

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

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
	if err := os.MkdirAll(s.path(incomingDir), 0o755); err != nil {
		return nil, err
	}
	staged := &stagedFile{origin: origin, path: filepath.Join(s.path(incomingDir), filepath.Base(origin))}
	to, err := os.Create(staged.path)
	if err != nil {
		return nil, err
	}
	err = withInput(ctx, input{name: filepath.Base(origin), path: origin}, "Copying", progress, func(from io.Reader) (err error) {
		staged.sha256, err = copyHashing(to, from)
		return err
	})
	if err := errors.Join(err, to.Sync(), to.Close()); err != nil {
		staged.discard()
		return nil, err
	}
	return staged, nil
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

func originKey(sourceID, path string) string { return strings.ToLower(sourceID) + "\x00" + path }

// attach decides where the staged file will live, and makes the source read it.
func (s *Service) attach(c *catalog.Catalog, declaration *catalog.Source, staged *stagedFile, req ImportRequest) error {
	reader := &declaration.Reader
	current, err := reader.Files.Match(s.Root)
	if err != nil {
		return err
	}
	earlier, _, err := store.Origins.Load(s.DB, originKey(declaration.ID, staged.origin))
	if err != nil {
		return err
	}
	if staged.inPlace {
		earlier = store.Origin{Copy: staged.copy, SHA256: staged.sha256}
	}
	again := slices.Contains(current, earlier.Copy) || slices.Contains(reader.Files, earlier.Copy)
	if req.Append && !again {
		if err := s.refuseTwin(declaration, current, staged); err != nil {
			return err
		}
	}

	switch kind := source.KindOf(staged.origin); {
	case len(reader.Files) == 0 && !declaration.IsLive() || req.Replace:
		*reader, current = catalog.Reader{Kind: kind}, nil
	case !again && !req.Append:
		return message.Error(engine.CodeNameTaken, "ingest/table_already_exists", declaration.TableName())
	case kind != reader.Kind:
		return message.Error(CodeUnsupported, "ingest/table_read_from", declaration.TableName(), reader.Kind, kind)
	}
	reader.ReadOptions = overlay(reader.ReadOptions, req.Options)

	// With --append, a path whose content has changed is one more part, not a correction of the earlier one.
	supersedes := again && (!req.Append || earlier.SHA256 == staged.sha256)
	if !staged.inPlace {
		if staged.copy, err = s.placeFor(c, declaration, staged, earlier, supersedes); err != nil {
			return err
		}
	}
	if at := slices.Index(reader.Files, earlier.Copy); supersedes && at >= 0 {
		reader.Files[at] = staged.copy
	} else if !slices.Contains(current, staged.copy) {
		reader.Files = append(reader.Files, staged.copy)
	}
	return nil
}

func (s *Service) refuseTwin(declaration *catalog.Source, current []string, staged *stagedFile) error {
	dir, err := s.DB.Directory()
	if err != nil {
		return err
	}
	table, _ := dir.TableOf(declaration.ID)
	parts, err := source.Fingerprints(s.Root, current, table.Current.Inputs)
	if i := slices.IndexFunc(parts, func(part store.InputFile) bool { return part.SHA256 == staged.sha256 }); i >= 0 {
		return message.Error(engine.CodeNameTaken, "ingest/table_already_holds", declaration.TableName(), parts[i].Path)
	}
	return err
}

// placeFor finds a path in data/ that overwrites nothing of the user's and that no other source would pick up.
func (s *Service) placeFor(c *catalog.Catalog, declaration *catalog.Source, staged *stagedFile, earlier store.Origin, supersedes bool) (string, error) {
	holds := func(path, hash string) bool {
		found, err := source.HashFile(s.path(path))
		return errors.Is(err, fs.ErrNotExist) || found == hash || found == staged.sha256
	}
	claimed := func(path string) bool {
		return slices.ContainsFunc(c.Pipelines.Sources, func(other catalog.Source) bool {
			return other.ID != declaration.ID && slices.ContainsFunc(other.Reader.Files, func(pattern string) bool {
				return pattern == path || doublestar.MatchUnvalidated(pattern, path)
			})
		})
	}
	if supersedes && holds(earlier.Copy, earlier.SHA256) && !claimed(earlier.Copy) {
		return earlier.Copy, nil
	}
	if supersedes && len(declaration.Reader.Files) > 0 && !slices.Contains(declaration.Reader.Files, earlier.Copy) {
		return "", message.Error(engine.CodeNameTaken, "ingest/edited_shared_since", earlier.Copy)
	}
	name := strings.ToValidUTF8(filepath.Base(staged.origin), "_")
	for n, path := 2, store.DataDir+"/"+name; n < maxNamesakes; n, path = n+1, fmt.Sprintf("%s/imports/%d/%s", store.DataDir, n, name) {
		if holds(path, staged.sha256) && !claimed(path) {
			return path, nil
		}
	}
	return "", message.Error(engine.CodeNameTaken, "ingest/wherever_put_data", name)
}

// keep moves a staged file to its place, remembers where it came from, and returns its fingerprint.
func (s *Service) keep(sourceID string, staged *stagedFile) (store.InputFile, error) {
	target := s.path(staged.copy)
	if !staged.inPlace {
		if err := errors.Join(os.MkdirAll(filepath.Dir(target), 0o755), os.Rename(staged.path, target), catalog.SyncDir(filepath.Dir(target))); err != nil {
			return store.InputFile{}, err
		}
	}
	info, err := os.Stat(target)
	if err != nil {
		return store.InputFile{}, err
	}
	return store.InputFile{Path: staged.copy, Size: info.Size(), Modified: info.ModTime(), SHA256: staged.sha256}, s.DB.Update(func(tx *store.Tx) error {
		return store.Origins.Put(tx, originKey(sourceID, staged.origin), store.Origin{Copy: staged.copy, SHA256: staged.sha256})
	})
}
