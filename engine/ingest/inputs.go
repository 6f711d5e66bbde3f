package ingest

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// recipe identifies everything but the files that decides a version's content.
func (s *Service) recipe(source catalog.Source) string {
	data, _ := json.Marshal([]any{source.Reader.Kind, source.Reader.ReadOptions, s.options.DuckDB.TimeZone}) // plain data always marshals
	return engine.SHA256(data)
}

// fingerprints describes the files at paths. One with the size and time of a known file is not read again.
func (s *Service) fingerprints(paths []string, known []store.InputFile) ([]store.InputFile, error) {
	byPath := map[string]store.InputFile{}
	for _, file := range known {
		byPath[file.Path] = file
	}
	files := make([]store.InputFile, len(paths))
	for i, path := range paths {
		info, err := os.Stat(s.path(path))
		if err != nil {
			return nil, err
		}
		files[i] = store.InputFile{Path: path, Size: info.Size(), Modified: info.ModTime()}
		if before := byPath[path]; before.Size == info.Size() && before.Modified.Equal(info.ModTime()) {
			files[i].SHA256 = before.SHA256
		} else if files[i].SHA256, err = hashFile(s.path(path)); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// isCurrent reports whether ingesting the inputs again would give the table's present version.
func (s *Service) isCurrent(table store.Table, source catalog.Source, inputs []store.InputFile) bool {
	if _, err := os.Stat(s.path(table.Current.File)); err != nil || table.Current.Recipe != s.recipe(source) {
		return false
	}
	return slices.EqualFunc(table.Current.Inputs, inputs, func(a, b store.InputFile) bool { return a.SHA256 == b.SHA256 })
}

func hashFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	digest := sha256.New()
	_, err = io.Copy(digest, file)
	return hex.EncodeToString(digest.Sum(nil)), errors.Join(err, file.Close())
}

// matchFiles lists a source's files. A path that names nothing is an error, or a deleted part would shrink the totals in silence.
func (s *Service) matchFiles(source catalog.Source) ([]string, error) {
	for _, pattern := range source.Reader.Files {
		if found, err := (catalog.Patterns{pattern}).Match(s.Root); err != nil || len(found) == 0 {
			return nil, engine.Errorf(engine.CodeFileUnavailable, "No file matches %s, which source %q reads.", pattern, source.ID).Because(err).
				Remedy("Restore the file, correct `files` in catalog/pipelines.yaml, or remove the table with `flash remove`.")
		}
	}
	return source.Reader.Files.Match(s.Root)
}
