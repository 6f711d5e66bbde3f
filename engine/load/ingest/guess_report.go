package ingest

import (
	"cmp"
	"context"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// Guesses are those of a table that are in force, since the catalog does not say otherwise.
type Guesses struct {
	Key   []string `json:"key,omitempty"`
	Title string   `json:"title,omitempty"`
	// Time is a column, or table.column of the table that dates the rows.
	Time string `json:"time,omitempty"`
	// Links lead from the table, or to its new version from a table that has none.
	Links   []GuessedLink   `json:"links,omitempty"`
	Columns []GuessedColumn `json:"columns,omitempty"`
}

// A GuessedLink has its ends as table.column.
type GuessedLink struct {
	From        string `json:"from"`
	To          string `json:"to"`
	Cardinality string `json:"cardinality"`
}

// A GuessedColumn is what was guessed of one column, in the catalog's words.
type GuessedColumn struct {
	Name      string       `json:"name"`
	Role      catalog.Role `json:"role,omitempty"`
	Aggregate string       `json:"aggregate,omitempty"`
	Format    string       `json:"format,omitempty"`
	Entity    string       `json:"entity,omitempty"`
	Title     string       `json:"title,omitempty"`
}

// adminModels returns the model that an admin has of each ontology.
func (s *Service) adminModels() (models []*meaning.Model, _ error) {
	dir, err := s.DB.Directory()
	if err != nil {
		return nil, err
	}
	admin := slices.IndexFunc(dir.Users, func(u store.User) bool { return u.Role == store.RoleAdmin })
	for i := 0; admin >= 0 && i < len(dir.Ontologies); i++ {
		view, err := s.Access.ViewAt(dir.Users[admin].ID, dir.Ontologies[i].ID, nil)
		if err != nil {
			return nil, err
		}
		models = append(models, meaning.Of(view))
	}
	return models, nil
}

// modelsBeforeJob returns what reportGuesses compares with. A model does not change with the store.
func (s *Service) modelsBeforeJob() []*meaning.Model {
	models, err := s.adminModels()
	warnOfGuesses(err)
	return models
}

// reportGuesses adds to a report the guesses that an admin's model has of each table, and those that it has lost.
func (s *Service) reportGuesses(ctx context.Context, report *Report, before []*meaning.Model, b *build) error {
	models, err := s.adminModels()
	if err != nil {
		return err
	}
	isNew := map[store.ID]bool{}
	for _, table := range report.Tables {
		isNew[table.ID] = !table.Unchanged
	}
	for _, model := range models {
		for i, reported := range report.Tables {
			if table := model.TableWithID(reported.ID); table != nil {
				report.Tables[i].Guesses = guessesOf(model, table, isNew)
			}
		}
	}
	report.Losses, err = s.findLosses(ctx, before, models, b)
	return err
}

func guessesOf(model *meaning.Model, table *meaning.Table, isNew map[store.ID]bool) (g Guesses) {
	if table.Guessed.Key {
		g.Key = engine.Map(table.Key, func(c *meaning.Column) string { return c.Name })
	}
	if table.Guessed.Title {
		g.Title = table.Title.Name
	}
	if table.Guessed.Time && table.Time.Table == table {
		g.Time = table.Time.Name
	} else if table.Guessed.Time {
		g.Time = table.Time.Path()
	}
	for _, link := range model.Links {
		comesWithTable := link.To.Table == table && isNew[table.ID] && !isNew[link.From.Table.ID]
		if link.Origin == meaning.Guessed && (link.From.Table == table || comesWithTable) {
			g.Links = append(g.Links, GuessedLink{link.From.Path(), link.To.Path(), link.Cardinality})
		}
	}
	for _, c := range table.Columns {
		note := c.Guessed
		guessed := GuessedColumn{c.Name, note.Role, note.Aggregate, note.Format, note.Entity, note.Title}
		if guessed != (GuessedColumn{Name: c.Name}) {
			g.Columns = append(g.Columns, guessed)
		}
	}
	return g
}

// Sentences tells the guesses briefly: a line for the table, one for its links and one for its columns.
func (g Guesses) Sentences() (sentences []phrase.Phrase) {
	var ofTable, links []phrase.Phrase
	if g.Key != nil {
		ofTable = append(ofTable, phrase.Of("guess/key", message.Commas(g.Key)))
	}
	if g.Title != "" {
		ofTable = append(ofTable, phrase.Of("guess/title", g.Title))
	}
	if g.Time != "" {
		ofTable = append(ofTable, phrase.Of("guess/time", g.Time))
	}
	for _, link := range g.Links {
		links = append(links, phrase.Of("guess/link", link.From, link.To))
	}
	for _, parts := range [][]phrase.Phrase{ofTable, links, g.ofColumns()} {
		if len(parts) > 0 {
			sentences = append(sentences, phrase.Of("guess/guessed", phrase.List("guess/between", parts)))
		}
	}
	return sentences
}

// maxNamed is the most columns that one part of a sentence names.
const maxNamed = 8

func (g Guesses) ofColumns() (parts []phrase.Phrase) {
	names := map[string][]string{}
	for _, c := range g.Columns {
		use := cmp.Or(c.Aggregate, string(c.Role))
		names[use] = append(names[use], c.Name)
	}
	for _, use := range []struct {
		name    string
		message phrase.ID
	}{
		{"sum", "guess/summed"}, {"avg", "guess/averaged"}, {catalog.None, "guess/not_added"},
		{string(catalog.RoleDimension), "guess/no_measures"}, {string(catalog.RoleFlag), "guess/flags"},
	} {
		found := names[use.name]
		listed := message.Commas(found[:min(len(found), maxNamed)])
		if len(found) > maxNamed {
			listed = phrase.Of("ingest/and_more", listed, len(found)-maxNamed)
		}
		if len(found) > 0 {
			parts = append(parts, phrase.Of(use.message, listed))
		}
	}
	for _, c := range g.Columns {
		if c.Entity != "" && c.Title != "" {
			parts = append(parts, phrase.Of("guess/named_entity", c.Entity, c.Name, c.Title))
		} else if c.Entity != "" {
			parts = append(parts, phrase.Of("guess/entity", c.Entity, c.Name))
		}
	}
	return parts
}
