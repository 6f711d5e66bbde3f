package ingest

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/meaning/guess"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// An ImportRequest asks to copy files into the workspace, declare them and ingest them.
type ImportRequest struct {
	// Paths are absolute paths of files or folders.
	Paths    []string `json:"paths"`
	Ontology string   `json:"ontology,omitempty"`
	Name     string   `json:"name,omitempty"`
	// Replace or Append says what another file does to a table whose name is taken.
	Replace bool                `json:"replace,omitzero"`
	Append  bool                `json:"append,omitzero"`
	Options catalog.ReadOptions `json:"options"`
}

// Import imports each file as a table. A file that fails changes nothing.
func (s *Service) Import(ctx context.Context, req ImportRequest, progress engine.Reporter) (report Report, err error) {
	if err := checkOptions(req.Options); err != nil {
		return report, err
	}
	files, skipped, err := listTableFiles(req.Paths)
	if err != nil {
		return report, err
	}
	if req.Name != "" && len(files) > 1 && !req.Append {
		return report, message.Error(engine.CodeInvalidArgument, "ingest/one_name_for_many", len(files))
	}
	report.Skipped = skipped
	effort := guess.Seek
	if len(files) > 1 {
		effort = guess.Uphold // links wait for the last file, so that the order of the files does not choose them
	}
	err = s.Exclusive(ctx, func() error {
		imported, before := map[string]bool{}, s.modelsBeforeJob()
		for _, file := range files {
			table, err := s.importFile(ctx, req, file, imported, effort, progress)
			report.add(file, table, err)
		}
		s.finishGuesses(ctx, &report, progress)
		warnOfGuesses(s.reportGuesses(ctx, &report, before, false))
		return errors.Join(ctx.Err(), s.sweep())
	})
	return report, err
}

// listTableFiles expands folders, in which it passes over hidden files and lists those that are no tables.
func listTableFiles(paths []string) (files, skipped []string, err error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return nil, nil, message.Error(engine.CodeFileUnavailable, "ingest/cannot_read", path, errors.Unwrap(err))
		case !info.IsDir():
			files = append(files, path)
			continue
		}
		err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
			hidden := name != "." && strings.HasPrefix(filepath.Base(name), ".")
			switch {
			case err == nil && hidden && entry.IsDir():
				return fs.SkipDir
			case err != nil || hidden || entry.IsDir():
			case source.KindOf(name) == "":
				skipped = append(skipped, filepath.Join(path, name))
			default:
				files = append(files, filepath.Join(path, name))
			}
			return err
		})
		if err != nil {
			return nil, nil, err
		}
	}
	if len(files) == 0 {
		return nil, nil, message.Error(CodeUnsupported, "ingest/nothing_to_import",
			message.Commas(paths), source.KnownExtensions())
	}
	return files, skipped, nil
}

// importFile builds the table from a staged copy first, and only then touches data/ and the catalog.
// imported holds the sources that this import has already written.
func (s *Service) importFile(
	ctx context.Context, req ImportRequest, path string, imported map[string]bool, effort guess.Effort,
	progress engine.Reporter,
) (TableReport, error) {
	if err := ctx.Err(); err != nil {
		return TableReport{}, err
	}
	snapshot, err := s.loadCatalog()
	if err != nil {
		return TableReport{}, err
	}
	c := &snapshot.Catalog
	declaration, err := sourceFor(c, req, path)
	if err != nil {
		return TableReport{}, err
	}
	if imported[declaration.ID] {
		req.Replace = false // --replace speaks of earlier imports, not of this one's other files
	}
	staged, err := s.stage(ctx, path, progress)
	if err != nil {
		return TableReport{}, err
	}
	defer staged.discard()
	if err := s.attach(c, declaration, staged, req); err != nil {
		return TableReport{}, err
	}
	paths, inputs, err := s.inputsWith(*declaration, staged)
	if err != nil {
		return TableReport{}, err
	}
	proposed, err := snapshot.Propose(*c)
	if err != nil {
		return TableReport{}, err
	}
	fingerprints, err := s.fingerprintsWith(*declaration, paths, staged)
	if err != nil {
		return TableReport{}, err
	}
	version, err := s.buildVersion(ctx, proposed, *declaration, inputs, fingerprints, RunRequest{}, progress)
	if err != nil {
		return TableReport{}, err
	}
	defer version.discard()

	fingerprints[slices.Index(paths, staged.copy)], err = s.keep(declaration.ID, staged)
	if err != nil {
		return TableReport{}, err
	}
	if err := snapshot.ApplyProposed(s.Root, proposed, checkReaders); err != nil {
		return TableReport{}, err
	}
	imported[declaration.ID] = true
	version.Inputs = fingerprints
	return s.publish(ctx, &proposed.Catalog, *declaration, version, effort)
}

// fingerprintsWith describes a source's files, with the staged one in place of its copy.
func (s *Service) fingerprintsWith(
	declaration catalog.Source, paths []string, staged *stagedFile,
) ([]store.InputFile, error) {
	dir, err := s.DB.Directory()
	if err != nil {
		return nil, err
	}
	table, _ := dir.TableOf(declaration.ID)
	at := slices.Index(paths, staged.copy)
	others, err := source.Fingerprints(s.Root, slices.Delete(slices.Clone(paths), at, at+1), table.Current.Inputs)
	if err != nil {
		return nil, err
	}
	return slices.Insert(others, at, store.InputFile{Path: staged.copy, SHA256: staged.sha256}), nil
}

// inputsWith lists a source's files in the order that a later run will, with the staged file in place of its copy.
func (s *Service) inputsWith(
	declaration catalog.Source, staged *stagedFile,
) (paths []string, inputs []input, err error) {
	for _, pattern := range declaration.Reader.Files {
		matches := []string{pattern}
		if pattern != staged.copy {
			declaration.Reader.Files = catalog.Patterns{pattern}
			matches, err = source.Match(s.Root, declaration)
			if err != nil {
				return nil, nil, err
			}
		}
		for _, path := range matches {
			if !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	if !slices.Contains(paths, staged.copy) {
		paths = append(paths, staged.copy)
	}
	inputs = s.inputsAt(paths)
	inputs[slices.Index(paths, staged.copy)] = input{name: filepath.Base(staged.origin), path: staged.path}
	return paths, inputs, nil
}
