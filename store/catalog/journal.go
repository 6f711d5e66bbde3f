package catalog

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// ErrJournalDamaged reports an interrupted apply that cannot be undone.
var ErrJournalDamaged = errors.New(journalPath + " is damaged")

// A WriteError reports a file that an apply could not replace.
type WriteError struct {
	File  string
	Cause error
}

func (e *WriteError) Error() string { return fmt.Sprintf("write %s: %v", e.File, e.Cause) }

func (e *WriteError) Unwrap() error { return e.Cause }

// A journal lists the files that an apply changes. While it is on disk, the apply has not happened.
type journal struct {
	Files  []journalEntry `json:"files"`
	SHA256 string         `json:"sha256"`
}

type journalEntry struct {
	Stem string `json:"stem"`
	// Before is nil for a file that did not exist. After is nil in a journal of format 1.
	Before []byte `json:"before"`
	After  []byte `json:"after"`
}

func (j journal) digest() string {
	data, _ := json.Marshal(j.Files) // texts and bytes always encode
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// readBytes returns a catalog file as it is on disk, or nil if there is none.
func readBytes(root, stem string) ([]byte, error) {
	data, err := os.ReadFile(filepath.Join(root, relativePath(stem)))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// replace changes several files as one.
//
//  1. Save the old and the new bytes of those that change in the journal, and sync it.
//  2. Replace each file whole.
//  3. Sync them, and delete the journal. Until then, rollBack puts the old bytes back.
func replace(root string, before, after map[string][]byte) error {
	var undo journal
	for _, stem := range slices.Sorted(maps.Keys(after)) {
		if bytes.Equal(after[stem], before[stem]) {
			continue
		}
		onDisk, err := readBytes(root, stem) // with its byte order mark, in its own encoding
		if err != nil {
			return err
		}
		undo.Files = append(undo.Files, journalEntry{Stem: stem, Before: onDisk, After: after[stem]})
	}
	if len(undo.Files) == 0 {
		return nil
	}
	if err := undo.save(root); err != nil {
		return err
	}
	for _, file := range undo.Files {
		if err := writeFile(filepath.Join(root, relativePath(file.Stem)), file.After); err != nil {
			return &WriteError{File: relativePath(file.Stem), Cause: err}
		}
	}
	return closeJournal(root)
}

func (j journal) save(root string) error {
	j.SHA256 = j.digest()
	data, err := json.Marshal(j)
	if err != nil {
		return fmt.Errorf("encode the catalog's journal: %w", err)
	}
	if err := os.MkdirAll(filepath.Join(root, "catalog"), 0o755); err != nil {
		return err
	}
	if err := writeFile(filepath.Join(root, journalPath), data); err != nil {
		return fmt.Errorf("write %s: %w", journalPath, err)
	}
	return SyncDir(filepath.Join(root, "state"))
}

func decodeJournal(data []byte) (undo journal, err error) {
	if json.Unmarshal(data, &undo) == nil && undo.SHA256 == undo.digest() {
		return undo, nil
	}
	// Format 1 kept only the old bytes, by stem.
	var before map[string][]byte
	err = json.Unmarshal(data, &before)
	undo = journal{}
	for _, f := range new(Catalog).files() {
		if text, isListed := before[f.stem]; isListed {
			undo.Files = append(undo.Files, journalEntry{Stem: f.stem, Before: text})
		}
	}
	if err != nil || len(undo.Files) != len(before) {
		return journal{}, ErrJournalDamaged
	}
	return undo, nil
}

// rollBack restores every file that it can. It keeps the journal only if one is left.
func rollBack(root string) error {
	data, err := os.ReadFile(filepath.Join(root, journalPath))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	undo, err := decodeJournal(data)
	for _, file := range undo.Files {
		if failure := file.restore(root); failure != nil {
			err = errors.Join(err, fmt.Errorf("restore %s: %w", relativePath(file.Stem), failure))
		}
	}
	if err != nil {
		return err
	}
	return closeJournal(root)
}

// restore leaves alone a file that the apply never reached, and one that a person has edited since.
func (e journalEntry) restore(root string) error {
	present, err := readBytes(root, e.Stem)
	isTheApplys := bytes.Equal(present, e.After)
	if e.After == nil {
		isTheApplys = !bytes.Equal(present, e.Before)
	}
	path := filepath.Join(root, relativePath(e.Stem))
	switch {
	case err != nil || !isTheApplys:
		return err
	case e.Before == nil:
		return os.Remove(path)
	}
	return writeFile(path, e.Before)
}

// removeUnfinished deletes what a killed writeFile has left, which is named as its file is, with a dot and a number.
func removeUnfinished(root string) {
	paths := []string{journalPath}
	for _, f := range new(Catalog).files() {
		paths = append(paths, relativePath(f.stem))
	}
	for _, whole := range paths {
		dir, name := path.Split(whole)
		left, _ := fs.Glob(os.DirFS(root), dir+"."+name+"[0-9]*") // the pattern is valid
		for _, file := range left {
			_ = os.Remove(filepath.Join(root, file)) // one that stays does no harm
		}
	}
}

func closeJournal(root string) error {
	removeUnfinished(root)
	if err := SyncDir(filepath.Join(root, "catalog")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Remove(filepath.Join(root, journalPath)); err != nil {
		return err
	}
	return SyncDir(filepath.Join(root, "state"))
}
