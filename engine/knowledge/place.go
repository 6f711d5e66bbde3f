package knowledge

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

const (
	wholeFolder = "/**"
	globMarks   = `*?[]{}\`
	// maxNamesakes bounds the search for a free folder.
	maxNamesakes = 1000
)

var unsafeInFolderName = regexp.MustCompile(`[^\pL\pN_-]+`)

// A placement is where an imported file lives in the workspace, with a pattern that reads it there.
type placement struct {
	path, pattern string
	// inPlace marks a file that was in data/ already, and occupied a path that has a file.
	inPlace, occupied bool
}

// placeFor overwrites nothing of the user's, and puts nothing where another knowledge base's readers would get it.
func (j *importJob) placeFor(file File, name string, b base, c *change) (placement, error) {
	if place, inside := j.inData(file); inside && j.req.Name == "" {
		return place, nil
	}
	folder := j.folderOf(b)
	place := placement{path: folder + "/" + name + filepath.Ext(file.Path), pattern: folder + wholeFolder}
	if former := c.before.File.Path; c.before.Origin != "" && path.Ext(former) == filepath.Ext(file.Path) {
		place.path = former
	}
	for _, other := range j.bases {
		isOther := other.ontology != b.ontology || other.ID != b.ID
		if isOther && other.Reads(place.path) && place.path != c.before.File.Path {
			return place, message.Error(engine.CodeNameTaken, "knowledge/other_base_would_read", other.ID, place.path)
		}
	}
	present, err := os.ReadFile(j.path(place.path))
	if err != nil {
		return place, ignoreAbsent(err)
	}
	place.occupied = true
	hash := engine.SHA256(present)
	isOwnCopy := hash == c.after.File.SHA256 || hash == c.before.OriginSHA256
	if !isOwnCopy && !j.req.Replace {
		return place, message.Error(engine.CodeNameTaken, "knowledge/would_overwrite", place.path)
	}
	return place, nil
}

func ignoreAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (j *importJob) inData(file File) (placement, bool) {
	relative := func(absolute string) (string, bool) {
		within, err := filepath.Rel(j.path(store.DataDir), absolute)
		return path.Join(store.DataDir, filepath.ToSlash(within)), err == nil && filepath.IsLocal(within)
	}
	at, inside := relative(file.Path)
	place := placement{path: at, pattern: at, inPlace: true}
	folder, below := relative(file.Folder)
	if below && folder != store.DataDir && !strings.ContainsAny(folder, globMarks) {
		place.pattern = folder + wholeFolder
	}
	return place, inside
}

// folderOf returns the folder that a base reads whole, or else a new one named after it.
func (j *importJob) folderOf(b base) string {
	for _, pattern := range b.Files {
		if folder, whole := strings.CutSuffix(pattern, wholeFolder); whole && !strings.ContainsAny(folder, globMarks) {
			return folder
		}
	}
	first := store.DataDir + "/" + unsafeInFolderName.ReplaceAllString(b.ID, "_")
	folder := first
	for n := 2; n < maxNamesakes; n++ {
		if j.isFree(folder) {
			return folder
		}
		folder = first + "_" + strconv.Itoa(n)
	}
	return first
}

// isFree reports whether a folder neither exists nor is read by a knowledge base.
func (j *importJob) isFree(folder string) bool {
	_, err := os.Lstat(j.path(folder))
	reads := func(b base) bool { return slices.Contains(b.Files, folder+wholeFolder) }
	return err != nil && !slices.ContainsFunc(j.bases, reads)
}

// write does not sync a new copy: a folder has thousands, and their text is safe in the store.
func (p placement) write(root string, data []byte) error {
	target := filepath.Join(root, p.path)
	switch {
	case p.inPlace:
		return nil
	case p.occupied:
		if present, err := os.ReadFile(target); err == nil && slices.Equal(present, data) {
			return nil
		}
		return renameio.WriteFile(target, data, 0o644, renameio.WithTempDir(filepath.Dir(target)))
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(target, data, 0o644); err != nil {
		return errors.Join(err, ignoreAbsent(os.Remove(target)))
	}
	return nil
}
