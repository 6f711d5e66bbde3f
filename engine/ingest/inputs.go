package ingest

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/metric"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

func hashOf(parts ...any) string {
	data, _ := json.Marshal(parts) // plain data always marshals
	return engine.SHA256(data)
}

// reading identifies everything but a file's bytes that decides what is read from it.
func (s *Service) reading(source catalog.Source) string {
	return hashOf(source.Reader.Kind, source.Reader.ReadOptions, s.options.DuckDB.TimeZone)
}

// recipe identifies everything but the files that decides a version's rows.
func (s *Service) recipe(source catalog.Source) string {
	return hashOf(s.reading(source), source.Transforms)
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

// hasRows reports whether a version was made from these inputs, in the way that the source now declares.
func (s *Service) hasRows(version store.TableVersion, source catalog.Source, inputs []store.InputFile) bool {
	return version.Recipe == s.recipe(source) && slices.EqualFunc(version.Inputs, inputs, func(a, b store.InputFile) bool { return a.SHA256 == b.SHA256 })
}

// isCurrent reports whether ingesting the inputs again would give the table's present version.
func (s *Service) isCurrent(c *catalog.Catalog, table store.Table, source catalog.Source, inputs []store.InputFile) bool {
	version := table.Current
	if !s.hasRows(version, source, inputs) || (version.File == "") != (source.Retain == catalog.RetainAggregates) || slices.ContainsFunc(version.Files(), s.isLost) {
		return false
	}
	return metric.HasRollups(c, source, version)
}

func (s *Service) isLost(file string) bool {
	_, err := os.Stat(s.path(file))
	return file == "" || err != nil
}

// IsStale reports whether a source's files or transforms have changed since a version was made. It is
// asked on every metric query, so a file that was touched is hashed only once.
func (s *Service) IsStale(source catalog.Source, version store.TableVersion) bool {
	key, started := version.Key()+s.recipe(source)+strings.Join(source.Reader.Files, "\x00"), time.Now()
	last, _ := s.looks.Get(key)
	if started.Before(last.until) {
		return last.stale
	}
	paths, err := s.matchFiles(source)
	var inputs []store.InputFile
	if err == nil {
		inputs, err = s.fingerprints(paths, slices.Concat(version.Inputs, last.inputs))
	}
	now := look{inputs: inputs, stale: err != nil || !s.hasRows(version, source, inputs)}
	if len(paths) > manyFiles {
		now.until = time.Now().Add(time.Second)
	}
	s.looks.Add(key, now)
	return now.stale
}

// manyFiles is the number of files above which a source is looked at only once a second.
const manyFiles = 100

// A look is what IsStale last found.
type look struct {
	inputs []store.InputFile
	stale  bool
	until  time.Time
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
