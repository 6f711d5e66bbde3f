package ingest

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// An input is one file of a table, one sheet of it, or a chunk of its rows: what to call it in messages,
// where to read it, and how.
type input struct {
	name, path string
	catalog.FileReading
	folders     []source.FolderColumn
	fingerprint store.InputFile
	// chunk is set for rows that were copied from a database.
	chunk *store.Part
}

// content identifies the input's bytes, and any reading of its own.
func (in input) content() string { return in.fingerprint.SHA256 + in.fingerprint.Reading }

// whole names the file as a place in a message.
func (in input) whole() phrase.Phrase { return phrase.From(in.name) }

// inputOf returns the input of a file in the workspace, as a reader reads it.
func (s *Service) inputOf(reader catalog.Reader, reading catalog.FileReading, file store.InputFile) input {
	in := input{name: reading.File, path: s.path(reading.File), FileReading: reading, fingerprint: file}
	if reader.FolderColumns {
		in.folders = source.FolderColumns(reading.File)
	}
	if reading.Kind == catalog.KindAuto {
		in.Kind = source.KindOf(reading.File)
	}
	in.fingerprint.Reading = ""
	if !reader.IsUsual(reading) || len(in.folders) > 0 {
		in.fingerprint.Reading = hashOf(reading.Kind, reading.ReadOptions, in.folders)
	}
	return in
}

// inputsOf returns the inputs that a reader makes of files.
func (s *Service) inputsOf(reader catalog.Reader, files []store.InputFile) []input {
	byPath := map[string]store.InputFile{}
	for _, file := range files {
		byPath[file.Path] = file
	}
	readings := reader.ReadingsOf(engine.Map(files, func(file store.InputFile) string { return file.Path })...)
	readings = slices.DeleteFunc(readings, func(r catalog.FileReading) bool {
		return r.Kind == catalog.KindAuto && !source.IsTableAmong(r.File)
	})
	return engine.Map(readings, func(r catalog.FileReading) input { return s.inputOf(reader, r, byPath[r.File]) })
}

// fingerprints describes a source's inputs as they are now. A file with the size and time of a known one is not read.
func (s *Service) fingerprints(declaration catalog.Source, known []store.InputFile) ([]store.InputFile, error) {
	paths, err := source.Match(s.Root, declaration)
	if err != nil {
		return nil, err
	}
	files, err := source.Fingerprints(s.Root, paths, known)
	return fingerprintsOf(s.inputsOf(declaration.Reader, files)), err
}

// listInputs lists the version's inputs in the order that a later run will, with staged files in place of their copies.
func (v *versionBuild) listInputs() ([]input, error) {
	isStaged := func(path string) bool { return v.staged[path] != nil }
	paths, err := source.MatchWith(v.service.Root, v.source, slices.Collect(maps.Keys(v.staged)))
	if err != nil {
		return nil, err
	}
	known := v.known
	if v.rereads {
		known = nil
	}
	onDisk, err := source.Fingerprints(v.service.Root, slices.DeleteFunc(slices.Clone(paths), isStaged), known)
	if err != nil {
		return nil, err
	}
	files := engine.Map(paths, func(path string) (file store.InputFile) {
		if isStaged(path) {
			return v.staged[path].InputFile
		}
		file, onDisk = onDisk[0], onDisk[1:]
		return file
	})
	return engine.Map(v.service.inputsOf(v.source.Reader, files), v.fromStage), nil
}

// fromStage has an input read from its staged copy, if it has one.
func (v *versionBuild) fromStage(in input) input {
	if staged := v.staged[in.File]; staged != nil {
		in.name, in.path = filepath.ToSlash(staged.name), staged.path
	}
	return in
}

// checkUnchanged refuses a build during which one of the files that it read was written to. A file is read more than
// once, so its rows could else be those of neither the old content nor the new.
func (v *versionBuild) checkUnchanged() error {
	for _, in := range v.files {
		isShared := in.path == v.service.path(in.File) // nobody else writes a staged copy
		if !isShared || !v.touched[in.path] {
			continue
		}
		hash, err := source.HashFile(in.path)
		if err != nil || hash != in.fingerprint.SHA256 || !isAsNoted(in.path, in.fingerprint) {
			return message.Error(engine.CodeFileUnavailable, "parts/changed_while_read", in.name).Retry()
		}
	}
	return nil
}

func isAsNoted(path string, noted store.InputFile) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() == noted.Size && info.ModTime().Equal(noted.Modified)
}

func hashOf(parts ...any) string {
	data, _ := json.Marshal(parts) // plain data always marshals
	return engine.SHA256(data)
}
