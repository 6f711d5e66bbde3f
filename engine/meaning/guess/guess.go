// Package guess works out what tables mean from their names, and proves it on their rows: keys, links, titles,
// default dates, flags, which numbers add up, and things that have no table.
//
// A name proposes and the rows decide. A guess that stands is kept for as long as the rows bear it out,
// even if a better one comes along, so that the same words keep meaning the same figure.
package guess

import (
	"cmp"
	"context"
	"log/slog"
	"reflect"
	"slices"

	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// An Effort says how much a revision does. Each does all that the one before it does.
type Effort int

// The efforts.
const (
	// Uphold guesses what changed tables say of themselves, and drops the links that no longer hold.
	Uphold Effort = iota
	// Seek also looks for links from and to the tables that are new or have changed.
	Seek
	// Retry also takes up the tables whose proofs failed before.
	Retry
	// SeekAll also looks for links between unchanged tables, for when one that was in their way has gone.
	SeekAll
)

// An Ontology is what guesses are made of.
type Ontology struct {
	// Tables have their current versions and their standing guesses.
	Tables   []store.Table
	Declared []catalog.Link
	// Before may hold the tables with the versions that their standing guesses were proved on.
	Before []store.Table
	// Root is the workspace's folder, and Rows runs DuckDB SQL that may read the files in it.
	Root string
	Rows func(ctx context.Context, query string) ([][]any, error)
	// Check fails unless those files are whole.
	Check func(files ...string) error
}

// A revision is one pass over an ontology.
type revision struct {
	Ontology
	ctx    context.Context
	tables []*table
	byID   map[store.ID]*table
}

// Revise brings an ontology's guesses in line with its tables, and returns the tables whose Guess has changed.
// It reads only the rows that a change calls for. It cannot fail: what it could not prove it does not guess.
func Revise(ctx context.Context, ontology Ontology, effort Effort) (changed []store.Table) {
	r := &revision{Ontology: ontology, ctx: ctx, byID: map[store.ID]*table{}}
	for _, stored := range ontology.Tables {
		t := newTable(stored)
		r.tables, r.byID[t.ID] = append(r.tables, t), t
	}
	// If time runs out, it does so on the largest.
	bySize := func(a, b *table) int { return cmp.Compare(a.Current.Rows, b.Current.Rows) }
	for _, t := range slices.SortedStableFunc(slices.Values(r.tables), bySize) {
		if t.Guess.Version != t.Current.Number || effort >= Retry && t.Guess.Failed {
			r.guessTable(t)
		}
	}
	for _, t := range r.tables {
		r.keepLinks(t)
	}
	if effort >= Seek {
		r.seek(effort)
	}
	for i, t := range r.tables {
		if t.failure != nil {
			t.Guess.Failed = true
			// The failure can quote a row, which logs never hold.
			slog.Warn("a table's guesses were not all proved; `flash run` tries again", "source", t.SourceID)
		}
		if !reflect.DeepEqual(t.Guess, ontology.Tables[i].Guess) {
			changed = append(changed, t.Table)
		}
	}
	return changed
}

// guessTable makes the guesses that need no other table.
func (r *revision) guessTable(t *table) {
	standing := t.Guess
	if standing.Failed || standing.NamesOnly {
		standing.Columns = nil // they were made without the rows
	}
	t.isReproved = true
	t.Guess = store.Guess{
		Version:   t.Current.Number,
		NamesOnly: !t.hasFile(),
		Columns:   map[string]catalog.ColumnNote{},
		Links:     standing.Links,
	}
	t.Guess.Key = r.guessKey(t, standing.Key)
	t.Guess.Title = r.guessTitle(t, standing.Title)
	t.Guess.Time, t.Guess.TimeVia = t.guessTime(standing)
	r.guessRoles(t, standing.Columns)
	r.guessEntities(t, standing.Columns)
	t.head = nil // so that memory does not grow with the number of tables
}

// seek makes the guesses that lead from one table to another.
func (r *revision) seek(effort Effort) {
	var newTables []*table
	for _, t := range r.tables {
		place := t.OntologyID.String() + "/" + t.Name
		if t.Guess.Sought != place || effort == SeekAll {
			t.Guess.Sought = place
			newTables = append(newTables, t)
		}
	}
	if len(newTables) > 0 {
		r.seekLinks(newTables)
	}
	for _, t := range r.tables {
		if t.Guess.Time == "" && t.holdsParts() {
			t.Guess.TimeVia = r.guessTimeVia(t)
		}
	}
}
