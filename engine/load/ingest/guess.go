package ingest

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/guess"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
)

// startGuessTime bounds the guessing at a start, for which every client waits. The next import or run does the rest.
const startGuessTime = 15 * time.Second

// guessWith revises the guesses as if the tables in next were published. It adds the others whose guesses change.
func (c *change) guessWith(
	ctx context.Context, dir *store.Directory, next map[store.ID]store.Table, effort guess.Effort,
) {
	tables := slices.DeleteFunc(slices.Clone(dir.Tables), func(t store.Table) bool { return next[t.ID].ID != 0 })
	isTouched := map[store.ID]bool{}
	for _, v := range c.ready {
		tables = append(tables, next[v.TableID])
		isTouched[next[v.TableID].OntologyID] = true
	}
	c.scratch.progress(engine.Progress{Step: phrase.Of("guess/guessing")})
	for _, ontology := range dir.Ontologies {
		if !isTouched[ontology.ID] {
			continue
		}
		revised := c.ontologyToGuess(ontology, tables, c.scratch.rows)
		revised.Before = dir.Tables
		for _, changed := range guess.Revise(ctx, revised, effort) {
			next[changed.ID] = changed
		}
	}
}

// ontologyToGuess takes those of the tables that are in an ontology.
func (s *Service) ontologyToGuess(
	ontology store.Ontology, tables []store.Table, rows func(context.Context, string) ([][]any, error),
) guess.Ontology {
	own := slices.DeleteFunc(slices.Clone(tables), func(t store.Table) bool { return t.OntologyID != ontology.ID })
	return guess.Ontology{Tables: own, Declared: ontology.Links, Root: s.Root, Rows: rows, Check: s.Stored.Check}
}

// guessAll revises the guesses of every ontology. Where nothing has changed, it reads no rows and writes nothing.
func (s *Service) guessAll(ctx context.Context, effort guess.Effort, b *build) error {
	dir, err := s.DB.Directory()
	if err != nil {
		return err
	}
	rows := func(ctx context.Context, query string) ([][]any, error) {
		b.progress(engine.Progress{Step: phrase.Of("guess/guessing")})
		return b.rows(ctx, query)
	}
	var changed []store.Table
	for _, ontology := range dir.Ontologies {
		changed = append(changed, guess.Revise(ctx, s.ontologyToGuess(ontology, dir.Tables, rows), effort)...)
	}
	if len(changed) == 0 {
		return nil
	}
	return s.DB.Update(func(tx *store.Tx) (err error) {
		for _, table := range changed {
			err = errors.Join(err, store.Tables.Put(tx, table.ID.Key(), table))
		}
		return err
	})
}

// guessAlone is guessAll for a job that has no scratch folder.
func (s *Service) guessAlone(ctx context.Context, effort guess.Effort) error {
	b, err := s.newBuild(s.path(store.TempDir), engine.Silent)
	if err != nil {
		return err
	}
	defer b.discard()
	return s.guessAll(ctx, effort, b)
}

// guessAtStart makes the guesses that are missing before the first call, so that it is answered as the second is.
func (s *Service) guessAtStart() {
	ctx, cancel := context.WithTimeout(context.Background(), startGuessTime)
	defer cancel()
	warnOfGuesses(s.guessAlone(ctx, guess.Seek))
}

// effortAfter is how hard a job that changed tables looks for their links at its end.
func effortAfter(removed []string) guess.Effort {
	if len(removed) > 0 {
		return guess.SeekAll
	}
	return guess.Retry
}

// warnOfGuesses keeps a failure to guess from failing the work that it is part of.
func warnOfGuesses(err error) {
	if err != nil {
		slog.Warn("guesses were left as they were; `flash run` tries again", "error", err)
	}
}
