// Package source finds the files that a table is made of, and tells their kinds and whether they have changed.
// It also says what Flash asks of a database and of a bucket; the packages below it answer.
package source

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// Fingerprints describes the files at paths. One with the size and time of a known file is not read again.
func Fingerprints(root string, paths []string, known []store.InputFile) ([]store.InputFile, error) {
	byPath := map[string]store.InputFile{}
	for _, file := range known {
		byPath[file.Path] = file
	}
	files := make([]store.InputFile, len(paths))
	for i, path := range paths {
		info, err := os.Stat(filepath.Join(root, path))
		if err != nil {
			return nil, err
		}
		files[i] = store.InputFile{Path: path, Size: info.Size(), Modified: info.ModTime()}
		if before := byPath[path]; before.Size == info.Size() && before.Modified.Equal(info.ModTime()) {
			files[i].SHA256 = before.SHA256
			continue
		}
		files[i].SHA256, err = HashFile(filepath.Join(root, path))
		if err != nil {
			return nil, fmt.Errorf("hash %s: %w", path, err)
		}
	}
	return files, nil
}

// HashFile returns the SHA-256 of a file's content, in hex.
func HashFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	digest := sha256.New()
	_, err = io.Copy(digest, file)
	return hex.EncodeToString(digest.Sum(nil)), errors.Join(err, file.Close())
}

// Match lists a source's files.
// A path that names nothing is an error, or a deleted part would shrink the totals in silence.
func Match(root string, declared catalog.Source) ([]string, error) {
	return MatchWith(root, declared, nil)
}

// MatchWith is Match as it will be once the files at the coming paths have arrived.
func MatchWith(root string, declared catalog.Source, coming []string) (paths []string, err error) {
	isTaken := map[string]bool{}
	for _, path := range declared.Reader.Exclude {
		isTaken[path] = true
	}
	for _, pattern := range declared.Reader.Files {
		found := []string{pattern}
		if !slices.Contains(coming, pattern) {
			found, err = matchOne(root, pattern, coming)
		}
		if err != nil || len(found) == 0 {
			return nil, message.Error(engine.CodeFileUnavailable, "source/no_file_matches",
				pattern, declared.ID).Because(err)
		}
		for _, path := range found {
			if !isTaken[path] && (declared.Reader.Kind != catalog.KindAuto || IsTableAmong(path)) {
				isTaken[path] = true
				paths = append(paths, path)
			}
		}
	}
	if len(paths) == 0 && len(declared.Reader.Files) > 0 {
		return nil, message.Error(engine.CodeFileUnavailable, "source/no_file_matches",
			declared.Reader.Files[0], declared.ID)
	}
	return paths, nil
}

func matchOne(root, pattern string, coming []string) ([]string, error) {
	found, err := catalog.Patterns{pattern}.Match(root)
	if len(found) == 1 && found[0] == pattern {
		return found, err
	}
	for _, path := range coming {
		if (catalog.Patterns{pattern}).Cover(path) {
			found = append(found, path)
		}
	}
	slices.Sort(found)
	return found, err
}
