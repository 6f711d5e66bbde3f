package ingest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// A TableReport tells what became of one table.
type TableReport struct {
	Name     string   `json:"name"`
	Ontology string   `json:"ontology"`
	ID       store.ID `json:"id"`
	Version  store.ID `json:"version"`
	Rows     int64    `json:"rows"`
	// Live marks a table that is queried in place, whose rows are not counted.
	Live bool `json:"live,omitzero"`
	// Unchanged is set when the current version was kept.
	Unchanged bool           `json:"unchanged,omitzero"`
	Columns   []ColumnReport `json:"columns"`
	// ReadFiles counts the files that were read, and BuiltRollups the rollups that were computed; the others were kept.
	ReadFiles    int `json:"readFiles"`
	BuiltRollups int `json:"builtRollups"`
	Rollups      int `json:"rollups"`
	// Decisions says, in sentences, how the files were read.
	Decisions []string `json:"decisions,omitempty"`
}

// A ColumnReport is a column and the type that it was given.
type ColumnReport struct {
	Name string `json:"name"`
	Type string `json:"sqlDataType"`
}

func reportOn(source catalog.Source, version store.TableVersion) TableReport {
	return TableReport{
		Name: source.TableName(), Ontology: source.OntologyName(), ID: version.TableID, Version: version.Number, Rows: version.Rows, Rollups: len(version.Rollups), Live: version.Live != "",
		Columns: engine.Map(version.Columns, func(c store.Column) ColumnReport { return ColumnReport{Name: c.Name, Type: c.Type} }),
	}
}

// publish moves a version's new files into place and then switches the table to it.
// Until that one commit, readers and a crash both find the old version whole.
func (s *Service) publish(ctx context.Context, c *catalog.Catalog, source catalog.Source, made *making) (TableReport, error) {
	dir, err := s.DB.Directory()
	if err != nil {
		return TableReport{}, err
	}
	version := made.TableVersion
	version.Recipe, version.CreatedAt = s.recipe(source), s.Now()
	for scratch, file := range made.moves {
		if err := errors.Join(catalog.SyncDir(scratch), os.Rename(scratch, s.path(file))); err != nil {
			return TableReport{}, err
		}
	}
	if err := catalog.SyncDir(s.path(store.TablesDir)); err != nil {
		return TableReport{}, err
	}
	if s.options.Doris != nil {
		if _, err := s.options.Doris.Copy(ctx, version, made.progress); err != nil {
			return TableReport{}, err
		}
	}
	err = s.DB.Update(func(tx *store.Tx) error {
		ontologies, err := declareIn(tx, dir, c)
		if err != nil {
			return err
		}
		table, exists := dir.TableOf(source.ID)
		if exists {
			err = s.retire(tx, table.Current)
		} else {
			table.ID, err = tx.NextID()
		}
		if err != nil {
			return err
		}
		version.TableID, version.Number = table.ID, table.Current.Number+1
		table.Current = version
		if err := store.Tables.Put(tx, table.ID.Key(), describeTable(table, source, ontologies[strings.ToLower(source.OntologyName())])); err != nil {
			return err
		}
		if err := store.Builds.Put(tx, table.ID.Key(), made.record); err != nil {
			return err
		}
		return tx.Audit(store.AuditEntry{Time: s.Now(), Action: "table.publish", Subject: fmt.Sprintf("%s version %s", source.TableName(), version.Number)})
	})
	report := reportOn(source, version)
	report.Decisions, report.ReadFiles, report.BuiltRollups = made.decided(), len(made.opened), made.builtRollups
	return report, err
}

func (s *Service) retire(tx *store.Tx, version store.TableVersion) error {
	version.RetiredAt = s.Now()
	return store.RetiredVersions.Put(tx, version.Key(), version)
}

// Sweep deletes the versions that are past their retention.
func (s *Service) Sweep(ctx context.Context) error { return s.Exclusive(ctx, s.sweep) }

// sweep forgets the versions past their retention, then deletes every file that no version refers to.
func (s *Service) sweep() error {
	dir, err := s.DB.Directory()
	if err != nil {
		return err
	}
	kept, anyExpired := map[string]bool{}, false
	keep := func(files ...string) {
		for _, file := range files {
			kept[filepath.Base(file)] = true
		}
	}
	for _, table := range dir.Tables {
		keep(table.Current.Files()...)
	}
	cutoff := s.Now().Add(-s.options.Retention)
	expired := func(v store.TableVersion) bool {
		// A source that no longer keeps rows does not keep its old ones either.
		unwanted := v.HasRows() && slices.ContainsFunc(dir.Tables, func(t store.Table) bool { return t.ID == v.TableID && !t.Current.HasRows() })
		return unwanted || v.RetiredAt.Before(cutoff)
	}
	err = s.DB.View(func(tx *store.Tx) error {
		return errors.Join(store.RetiredVersions.Each(tx, "", func(_ string, version store.TableVersion) error {
			if anyExpired = anyExpired || expired(version); !expired(version) {
				keep(version.Files()...)
			}
			return nil
		}), store.Builds.Each(tx, "", func(_ string, record store.Build) error {
			for _, unit := range record.Units {
				for _, partial := range unit.Partials {
					keep(partial.File)
				}
			}
			return nil
		}))
	})
	if err == nil && anyExpired {
		err = s.DB.Update(func(tx *store.Tx) error { return store.RetiredVersions.DeleteWhere(tx, "", expired) })
	}
	if err == nil && s.options.Doris != nil {
		err = s.options.Doris.Sweep(func(file string) bool { return kept[filepath.Base(file)] })
	}
	if err != nil {
		return err
	}
	files, err := fs.Glob(os.DirFS(s.path(store.TablesDir)), "version_*.parquet")
	for _, file := range files {
		if !kept[file] {
			err = errors.Join(err, os.Remove(filepath.Join(s.path(store.TablesDir), file)))
		}
	}
	return err
}
