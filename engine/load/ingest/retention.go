package ingest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

// retire keeps a replaced version, for the queries that still read it and for replays of their receipts.
func (s *Service) retire(tx *store.Tx, version store.TableVersion) error {
	version.RetiredAt = s.Now()
	version.Inputs = nil // a replay needs none, and each of a long table's versions would list them all
	return store.RetiredVersions.Put(tx, version.Key(), version)
}

// Sweep deletes the versions that are past their retention.
func (s *Service) Sweep(ctx context.Context) error { return s.Exclusive(ctx, s.sweep) }

// sweep forgets the versions past their retention, then deletes every file that nothing refers to.
func (s *Service) sweep() error {
	dir, err := s.DB.Directory()
	if err != nil {
		return err
	}
	retained, err := s.forgetExpired(dir)
	if err != nil {
		return fmt.Errorf("forget old table versions: %w", err)
	}
	inUse, err := s.filesInUse(dir, retained)
	if err != nil {
		return err
	}
	if s.options.Doris != nil {
		if err := s.options.Doris.Sweep(func(file string) bool { return inUse[filepath.Base(file)] }); err != nil {
			return err
		}
	}
	if err := s.keepChecksums(inUse, dir, retained); err != nil {
		return err
	}
	folder := s.path(store.TablesDir)
	files, err := fs.Glob(os.DirFS(folder), "version_*")
	for _, file := range files {
		if !inUse[file] {
			err = errors.Join(err, os.Remove(filepath.Join(folder, file)))
		}
	}
	return err
}

// forgetExpired returns the retired versions that are left. It writes only if there is one to forget.
func (s *Service) forgetExpired(dir *store.Directory) (retired []store.TableVersion, err error) {
	keepsNoRows := map[store.ID]bool{}
	for _, table := range dir.Tables {
		keepsNoRows[table.ID] = !table.Current.HasRows()
	}
	cutoff := s.Now().Add(-s.options.Retention)
	isExpired := func(version store.TableVersion) bool {
		// A source that no longer keeps rows does not keep its old ones either.
		return version.RetiredAt.Before(cutoff) || version.HasRows() && keepsNoRows[version.TableID]
	}
	err = s.DB.View(func(tx *store.Tx) error {
		retired, err = store.RetiredVersions.List(tx, "")
		return err
	})
	if err != nil || !slices.ContainsFunc(retired, isExpired) {
		return retired, err
	}
	err = s.DB.Update(func(tx *store.Tx) (err error) {
		for _, version := range retired {
			if isExpired(version) {
				key := version.Key()
				err = errors.Join(err, store.RetiredVersions.Delete(tx, key), store.RestorePoints.Delete(tx, key))
			}
		}
		return err
	})
	return slices.DeleteFunc(retired, isExpired), err
}

// filesInUse returns the names of the files of current and retained versions, and of those that builds can reuse.
func (s *Service) filesInUse(dir *store.Directory, retained []store.TableVersion) (map[string]bool, error) {
	inUse := map[string]bool{}
	current := engine.Map(dir.Tables, func(table store.Table) store.TableVersion { return table.Current })
	for _, version := range slices.Concat(current, retained) {
		for _, file := range slices.AppendSeq(version.Files(), maps.Values(version.Overwritten)) {
			inUse[filepath.Base(file)] = true
		}
	}
	var builds []store.Build
	err := s.DB.View(func(tx *store.Tx) (err error) {
		builds, err = store.Builds.List(tx, "")
		return err
	})
	for _, record := range builds {
		for _, chunk := range record.Copy.Chunks {
			inUse[filepath.Base(chunk.File)] = true
		}
		for _, unit := range record.Units {
			for _, partial := range unit.Partials {
				inUse[filepath.Base(partial.File)] = true
			}
		}
	}
	return inUse, err
}
