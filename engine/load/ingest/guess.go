package ingest

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/guess"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// startGuessTime bounds the guessing at a start, for which every client waits. The next import or run does the rest.
const startGuessTime = 15 * time.Second

// guessWith revises the guesses of a table's ontology as if the table, with its next version, were published.
// It returns the table, and the others whose guesses change with it. A new table has no id yet.
func (s *Service) guessWith(
	ctx context.Context, dir *store.Directory, c *catalog.Catalog, source catalog.Source, table store.Table, b *build,
	effort guess.Effort,
) (_ store.Table, others []store.Table) {
	ontology, _ := dir.OntologyNamed(source.OntologyName())
	if declared := c.Ontology(source.OntologyName()); declared != nil {
		ontology.Links = declared.Links
	}
	table = describeTable(table, source, ontology.ID)
	tables := slices.DeleteFunc(slices.Clone(dir.Tables), func(other store.Table) bool { return other.ID == table.ID })
	b.progress(engine.Progress{Step: phrase.Of("guess/guessing")})
	for _, changed := range s.revise(ctx, ontology, append(tables, table), b.rows, effort) {
		if changed.ID == table.ID {
			table = changed
		} else {
			others = append(others, changed)
		}
	}
	return table, others
}

// revise revises the guesses of those tables that are in an ontology.
func (s *Service) revise(
	ctx context.Context, ontology store.Ontology, tables []store.Table,
	rows func(context.Context, string) ([][]any, error), effort guess.Effort,
) []store.Table {
	own := slices.DeleteFunc(slices.Clone(tables), func(t store.Table) bool { return t.OntologyID != ontology.ID })
	return guess.Revise(ctx, guess.Ontology{Tables: own, Declared: ontology.Links, Root: s.Root, Rows: rows}, effort)
}

// putGuesses stores the tables' guesses. newID is for the links that lead to a table which had no id.
func putGuesses(tx *store.Tx, tables []store.Table, newID store.ID) error {
	for _, revised := range tables {
		table, _, err := store.Tables.Get(tx, revised.ID.Key())
		if err != nil {
			return err
		}
		table.Guess = revised.Guess
		table.Guess.Links = slices.Clone(table.Guess.Links)
		for i, link := range table.Guess.Links {
			if link.ToTable == 0 {
				table.Guess.Links[i].ToTable = newID
			}
		}
		if err := store.Tables.Put(tx, table.ID.Key(), table); err != nil {
			return err
		}
	}
	return nil
}

// guessAll revises the guesses of every ontology. Where nothing has changed, it reads no rows and writes nothing.
func (s *Service) guessAll(ctx context.Context, effort guess.Effort, progress engine.Reporter) error {
	dir, err := s.DB.Directory()
	if err != nil {
		return err
	}
	b, err := s.newBuild(s.path(store.TempDir), catalog.Reader{}, progress)
	if err != nil {
		return err
	}
	defer b.discard()
	rows := func(ctx context.Context, query string) ([][]any, error) {
		progress(engine.Progress{Step: phrase.Of("guess/guessing")})
		return b.rows(ctx, query)
	}
	var changed []store.Table
	for _, ontology := range dir.Ontologies {
		changed = append(changed, s.revise(ctx, ontology, dir.Tables, rows, effort)...)
	}
	if len(changed) == 0 {
		return nil
	}
	return s.DB.Update(func(tx *store.Tx) error { return putGuesses(tx, changed, 0) })
}

// guessAtStart makes the guesses that are missing before the first call, so that it is answered as the second is.
func (s *Service) guessAtStart() {
	ctx, cancel := context.WithTimeout(context.Background(), startGuessTime)
	defer cancel()
	warnOfGuesses(s.guessAll(ctx, guess.Seek, engine.Silent))
}

// finishGuesses ends a job that changed tables, by looking for their links.
func (s *Service) finishGuesses(ctx context.Context, report *Report, progress engine.Reporter) {
	effort := guess.Retry
	if len(report.Removed) > 0 {
		effort = guess.SeekAll
	}
	warnOfGuesses(s.guessAll(ctx, effort, progress))
}

// warnOfGuesses keeps a failure to guess from failing the work that it is part of.
func warnOfGuesses(err error) {
	if err != nil {
		slog.Warn("guesses were left as they were; `flash run` tries again", "error", err)
	}
}
