package ingest

import (
	"context"
	"errors"
	"os"
	"path"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
)

// isWhole reports whether stored files are as they were written. Nothing is built on one that is not.
func (s *Service) isWhole(files ...string) bool {
	return !slices.Contains(files, "") && s.Stored.Check(files...) == nil
}

func (s *Service) isDamaged(part store.Part) bool { return !s.isWhole(part.File) }

// keepChecksums leaves a checksum for each file in use, given by name, and for no other.
func (s *Service) keepChecksums(inUse map[string]bool, dir *store.Directory, retained []store.TableVersion) error {
	hashes := map[string]string{}
	for name := range inUse {
		hashes[path.Join(store.TablesDir, name)] = ""
	}
	current := engine.Map(dir.Tables, func(table store.Table) store.TableVersion { return table.Current })
	for _, version := range slices.Concat(current, retained) {
		for _, part := range version.Parts {
			hashes[part.File] = part.SHA256
		}
	}
	return s.Stored.Keep(hashes)
}

// A DamagedFile is a stored file that is not as it was written.
type DamagedFile struct {
	File string
	// Table is the zero TableRequest for a file that only earlier versions and later builds use.
	Table TableRequest
}

// CheckFiles reads every stored file of the tables. It returns the damaged ones, and how many there are in all.
func (s *Service) CheckFiles(
	ctx context.Context, progress engine.Reporter,
) (damaged []DamagedFile, count int, err error) {
	err = s.Exclusive(ctx, func() error {
		files, tableOf, err := s.storedFiles()
		count = len(files)
		for i := 0; i < count && err == nil; i++ {
			progress(engine.Progress{Step: phrase.Of("doctor/checking_files"), Done: int64(i), Total: int64(count)})
			err = s.Stored.Reread(files[i])
			if _, isDamaged := errors.AsType[*store.DamagedFileError](err); isDamaged {
				damaged, err = append(damaged, DamagedFile{File: files[i], Table: tableOf[files[i]]}), nil
			}
			err = errors.Join(err, ctx.Err())
		}
		return err
	})
	return damaged, count, err
}

// storedFiles also tells the table of each file that a current version is made of.
func (s *Service) storedFiles() (files []string, tableOf map[string]TableRequest, err error) {
	dir, err := s.DB.Directory()
	if err != nil {
		return nil, nil, err
	}
	files, err = s.Stored.List()
	tableOf = map[string]TableRequest{}
	for _, ontology := range dir.Ontologies {
		for _, table := range dir.Tables {
			if table.OntologyID != ontology.ID {
				continue
			}
			for _, file := range table.Current.Files() {
				files, tableOf[file] = append(files, file), TableRequest{Name: table.Name, Ontology: ontology.Name}
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files), tableOf, err
}

// DropDamaged forgets the replaced versions that are damaged, and deletes the damaged files that no current version is
// made of. The next build does without them.
func (s *Service) DropDamaged(ctx context.Context) error {
	return s.Exclusive(ctx, func() error {
		files, tableOf, err := s.storedFiles()
		if err != nil {
			return err
		}
		var damaged []string
		for _, file := range files {
			err := s.Stored.Check(file)
			if _, isDamaged := errors.AsType[*store.DamagedFileError](err); isDamaged && tableOf[file].Name == "" {
				damaged = append(damaged, file)
			}
		}
		isDamaged := func(file string) bool { return slices.Contains(damaged, file) }
		err = s.DB.Update(func(tx *store.Tx) error {
			retired, err := store.RetiredVersions.List(tx, "")
			for _, version := range retired {
				if key := version.Key(); slices.ContainsFunc(version.Files(), isDamaged) {
					err = errors.Join(err, store.RetiredVersions.Delete(tx, key), store.RestorePoints.Delete(tx, key))
				}
			}
			for _, file := range damaged {
				// The file goes first, or one without a checksum would be given a new one.
				err = errors.Join(err, os.RemoveAll(s.path(file)), s.Stored.Forget(tx, file))
			}
			return err
		})
		return errors.Join(err, s.sweep())
	})
}
