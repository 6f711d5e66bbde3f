package ingest

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/guess"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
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
	Decisions []phrase.Phrase `json:"decisions,omitempty"`
	Guesses   Guesses         `json:"guesses,omitzero"`
}

// A ColumnReport is a column and the type that it was given.
type ColumnReport struct {
	Name string `json:"name"`
	Type string `json:"sqlDataType"`
}

func reportOn(source catalog.Source, version store.TableVersion) TableReport {
	return TableReport{
		Name:     source.TableName(),
		Ontology: source.OntologyName(),
		ID:       version.TableID,
		Version:  version.Number,
		Rows:     version.Rows,
		Rollups:  len(version.Rollups),
		Live:     version.Live != "",
		Columns: engine.Map(version.Columns, func(c store.Column) ColumnReport {
			return ColumnReport{Name: c.Name, Type: c.Type}
		}),
	}
}

// publish moves a version's new files into place and then switches the table to it.
// Until that one commit, readers and a crash both find the old version whole.
// The guesses change in the same commit, so none is ever served for a version that disproves it.
func (s *Service) publish(
	ctx context.Context, c *catalog.Catalog, source catalog.Source, built *versionBuild, effort guess.Effort,
) (TableReport, error) {
	dir, err := s.DB.Directory()
	if err != nil {
		return TableReport{}, err
	}
	version := built.TableVersion
	version.Recipe = s.recipe(source)
	version.CreatedAt = s.Now()
	if err := s.moveIntoPlace(built.moves); err != nil {
		return TableReport{}, fmt.Errorf("store the new version of %s: %w", source.TableName(), err)
	}
	if s.options.Doris != nil {
		if _, err := s.options.Doris.Copy(ctx, version, built.progress); err != nil {
			return TableReport{}, err
		}
	}
	table, exists := dir.TableOf(source.ID)
	replaced := table.Current
	version.Number = replaced.Number + 1
	table.Current = version
	table, others := s.guessWith(ctx, dir, c, source, table, built.build, effort)
	built.progress(engine.Progress{Step: phrase.Of("guess/saving", source.TableName())})
	err = s.DB.Update(func(tx *store.Tx) error {
		ontologies, err := declareIn(tx, dir, c)
		if err != nil {
			return err
		}
		if exists {
			err = s.retire(tx, replaced)
		} else {
			table.ID, err = tx.NextID()
		}
		if err != nil {
			return err
		}
		version.TableID = table.ID
		table.Current = version
		subject := fmt.Sprintf("%s version %s", source.TableName(), version.Number)
		return errors.Join(
			store.Tables.Put(tx, table.ID.Key(), describeTable(table, source, ontologies.of(source))),
			putGuesses(tx, append(others, table), table.ID),
			store.Builds.Put(tx, table.ID.Key(), built.record),
			tx.Audit(store.AuditEntry{Time: s.Now(), Action: "table.publish", Subject: subject}),
		)
	})
	report := reportOn(source, version)
	report.Decisions = built.decided()
	report.ReadFiles = len(built.opened)
	report.BuiltRollups = built.builtRollups
	return report, err
}

// moveIntoPlace syncs each scratch file and gives it its place among the tables' files.
func (s *Service) moveIntoPlace(moves map[string]string) error {
	for scratch, file := range moves {
		if err := errors.Join(catalog.SyncDir(scratch), os.Rename(scratch, s.path(file))); err != nil {
			return err
		}
	}
	return catalog.SyncDir(s.path(store.TablesDir))
}
