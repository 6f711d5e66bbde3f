package ingest

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

func originKey(sourceID, path string) string { return strings.ToLower(sourceID) + "\x00" + path }

// attach decides where the staged file will live, and makes the source read it.
//
//  1. Find the copy that an earlier import made of the same path. If the source still reads it, the file comes again.
//  2. A new source, or one to replace, starts without files. Any other takes only a file that comes again or is
//     appended, and only one of its own kind.
//  3. A file that comes again takes the place of its earlier copy. Any other is added to the source's files.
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
		*reader = catalog.Reader{Kind: kind}
		current = nil
	case !again && !req.Append:
		return message.Error(engine.CodeNameTaken, "ingest/name_taken", declaration.TableName())
	case kind != reader.Kind:
		return message.Error(CodeUnsupported, "ingest/other_kind", declaration.TableName(), reader.Kind, kind)
	}
	reader.ReadOptions = overlay(reader.ReadOptions, req.Options)

	// With --append, a path whose content has changed is one more part, not a correction of the earlier one.
	supersedes := again && (!req.Append || earlier.SHA256 == staged.sha256)
	if !staged.inPlace {
		staged.copy, err = s.placeFor(c, declaration, staged, earlier, supersedes)
		if err != nil {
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
	for _, part := range parts {
		if part.SHA256 == staged.sha256 {
			return message.Error(engine.CodeNameTaken, "ingest/appended_twice", declaration.TableName(), part.Path)
		}
	}
	return err
}

// placeFor finds a path in data/ that overwrites nothing of the user's and that no other source would pick up.
func (s *Service) placeFor(
	c *catalog.Catalog, declaration *catalog.Source, staged *stagedFile, earlier store.Origin, supersedes bool,
) (string, error) {
	// A path is free if it has no file, or one whose content is known to be Flash's copy or is what would replace it.
	isFree := func(path, copyHash string) bool {
		found, err := source.HashFile(s.path(path))
		isOwn := errors.Is(err, fs.ErrNotExist) || found == copyHash || found == staged.sha256
		return isOwn && !isReadByAnother(c, declaration, path)
	}
	if supersedes && isFree(earlier.Copy, earlier.SHA256) {
		return earlier.Copy, nil
	}
	if supersedes && len(declaration.Reader.Files) > 0 && !slices.Contains(declaration.Reader.Files, earlier.Copy) {
		return "", message.Error(engine.CodeNameTaken, "ingest/copy_was_edited", earlier.Copy)
	}
	name := strings.ToValidUTF8(filepath.Base(staged.origin), "_")
	path := store.DataDir + "/" + name
	for n := 2; n < maxNamesakes; n++ {
		if isFree(path, staged.sha256) {
			return path, nil
		}
		path = fmt.Sprintf("%s/imports/%d/%s", store.DataDir, n, name)
	}
	return "", message.Error(engine.CodeNameTaken, "ingest/no_free_place", name)
}

func isReadByAnother(c *catalog.Catalog, own *catalog.Source, path string) bool {
	return slices.ContainsFunc(c.Pipelines.Sources, func(other catalog.Source) bool {
		return other.ID != own.ID && other.Reader.Files.Cover(path)
	})
}
