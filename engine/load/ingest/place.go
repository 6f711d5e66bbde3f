package ingest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

const maxNamesakes = 10_000

func isGone(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// placeOver gives a file that comes again the place of its earlier copy, unless the user has edited that.
func (a *attachment) placeOver(staged *stagedFile, earlier store.Origin) error {
	switch {
	case staged.Path != "":
	case a.isFree(earlier.Copy, staged, earlier.SHA256):
		staged.Path = earlier.Copy
	case !slices.Contains(a.reader.Files, earlier.Copy):
		return message.Error(engine.CodeNameTaken, "ingest/copy_was_edited", earlier.Copy)
	default:
		if err := a.placeAnew(staged, store.Origin{}); err != nil {
			return err
		}
		a.reader.Add(staged.Path, a.reader.Drop(earlier.Copy))
	}
	a.staged[staged.Path] = staged
	return nil
}

// placeAnew finds a path in data/ that overwrites nothing of the user's and that no other source would pick up.
func (a *attachment) placeAnew(staged *stagedFile, earlier store.Origin) error {
	replacesOwnCopy := a.replaced.Reads(earlier.Copy) && !a.reader.Reads(earlier.Copy)
	if staged.Path == "" && replacesOwnCopy && a.isFree(earlier.Copy, staged, earlier.SHA256) {
		staged.Path = earlier.Copy
	}
	name := strings.ToValidUTF8(filepath.ToSlash(staged.name), "_")
	if staged.isOfFolder {
		name = path.Join(folderNameOf(a.source.ID), name)
	}
	for n := 1; staged.Path == ""; n++ {
		place := fmt.Sprintf("%s/imports/%d/%s", store.DataDir, n, name)
		if n == 1 {
			place = store.DataDir + "/" + name
		}
		if n == maxNamesakes {
			return message.Error(engine.CodeNameTaken, "ingest/no_free_place", name)
		}
		// A pattern of the source's own may have picked up a namesake, which is then one of its files.
		isHeld := slices.ContainsFunc(a.held, func(in input) bool { return in.File == place })
		if !isHeld && a.isFree(place, staged, "") {
			staged.Path = place
		}
	}
	a.staged[staged.Path] = staged
	return nil
}

// folderNameOf makes a folder's name of a source's id, which may hold any character.
var folderNameOf = strings.NewReplacer("/", "_", `\`, "_", ".", "_", "=", "_").Replace

// isFree reports whether a path has no file, or one with the staged content or that of Flash's own earlier copy.
func (a *attachment) isFree(place string, staged *stagedFile, copyHash string) bool {
	isOthers := slices.ContainsFunc(a.catalog.Pipelines.Sources, func(other catalog.Source) bool {
		return other.ID != a.source.ID && other.Reader.Files.Cover(place)
	})
	if isOthers || a.staged[place] != nil {
		return false
	}
	info, err := os.Stat(a.service.path(place))
	if err != nil || copyHash == "" && info.Size() != staged.Size {
		return errors.Is(err, fs.ErrNotExist)
	}
	found, err := source.HashFile(a.service.path(place))
	return err == nil && (found == copyHash || found == staged.SHA256)
}
