package schema

import (
	"cmp"
	"context"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/store/catalog"
)

// Written counts the guesses that have become declarations.
type Written struct {
	Ontology string `json:"ontology"`
	// Tables counts those that got a key, a title or a time.
	Tables  int `json:"tables"`
	Columns int `json:"columns"`
	Links   int `json:"links"`
	// Left are the links that stay guesses.
	Left []LeftLink `json:"left,omitempty"`
}

// WriteGuesses declares in the catalog what is guessed of an ontology, or of the one table that is named.
// Every answer is the same afterwards. Only an admin sees every guess, so the caller must be one.
func (s *Service) WriteGuesses(
	ctx context.Context, caller engine.Caller, ontology engine.OntologyRef, table string,
) (written Written, err error) {
	if _, err := s.Access.Admin(caller); err != nil {
		return Written{}, err
	}
	err = s.ingest.Exclusive(ctx, func() error {
		// A declaration that was typed since the last run must win too.
		if err := s.ingest.Declare(); err != nil {
			return err
		}
		view, err := s.Access.View(caller, ontology, engine.ScopeMetadata)
		if err != nil {
			return err
		}
		chosen := everything(meaning.Of(view), false)
		if table != "" {
			chosen, err = chosen.about(table)
		}
		if err != nil {
			return err
		}
		links, left := chosen.safeLinks()
		_, err = s.ingest.Amend(func(c *catalog.Catalog) { written = chosen.declareIn(c, links) })
		written.Left = left
		return err
	})
	if err != nil || written.Tables+written.Columns+written.Links == 0 {
		return written, err
	}
	return written, s.Audit.Record(caller.Audit(s.Now(), "catalog.write_guesses", written.Ontology))
}

func (c choice) declareIn(files *catalog.Catalog, links []meaning.Link) Written {
	written := Written{Ontology: c.model.View.Ontology.Name}
	// A table is served until the next run, though its source may be gone from the files.
	sourceOf := func(t *meaning.Table) *catalog.Source { return files.Table(written.Ontology, t.Name) }
	for _, table := range c.tables {
		source := sourceOf(table)
		if source == nil {
			continue
		}
		if declareTable(source, table) {
			written.Tables++
		}
		for _, column := range table.Columns {
			if declareColumn(source, column) {
				written.Columns++
			}
		}
	}
	for _, link := range links {
		if sourceOf(link.From.Table) != nil && sourceOf(link.To.Table) != nil {
			ontology := files.Ontology(written.Ontology)
			ontology.Links = append(ontology.Links, declarationOf(link))
			written.Links++
		}
	}
	return written
}

// declareTable reports whether it added anything. A column called none stays a guess, as the word would undo it.
func declareTable(source *catalog.Source, table *meaning.Table) (added bool) {
	described := describeTable(table)
	if table.Guessed.Key && !catalog.Names(described.Key).IsNone() {
		source.Key, added = described.Key, true
	}
	if table.Guessed.Title && !catalog.IsNone(described.Title) {
		source.Title, added = described.Title, true
	}
	if table.Guessed.Time && !catalog.IsNone(described.Time) {
		source.Time, added = described.Time, true
	}
	return added
}

// declareColumn reports whether it added anything.
func declareColumn(source *catalog.Source, column *meaning.Column) (added bool) {
	guess, name := column.Guessed, NoteKey(*source, column.Name)
	if cmp.Or(string(guess.Role), guess.Aggregate, guess.Format, guess.Entity, guess.Title) == "" {
		return false
	}
	note := source.Columns[name]
	note.Role, note.Aggregate = cmp.Or(note.Role, guess.Role), cmp.Or(note.Aggregate, guess.Aggregate)
	note.Format, note.Entity = cmp.Or(note.Format, guess.Format), cmp.Or(note.Entity, guess.Entity)
	note.Title = cmp.Or(note.Title, guess.Title)
	if source.Columns == nil {
		source.Columns = map[string]catalog.ColumnNote{}
	}
	source.Columns[name] = note
	return true
}
