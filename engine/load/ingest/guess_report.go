package ingest

import (
	"cmp"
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

// reportGuesses gives each report the guesses that an admin's model has of its table.
func (s *Service) reportGuesses(reports []TableReport) error {
	dir, err := s.DB.Directory()
	if err != nil {
		return err
	}
	admin := slices.IndexFunc(dir.Users, func(u store.User) bool { return u.Role == store.RoleAdmin })
	isNew := map[store.ID]bool{}
	for _, report := range reports {
		isNew[report.ID] = !report.Unchanged
	}
	models := map[string]*meaning.Model{}
	for i, report := range reports {
		if models[report.Ontology] == nil && admin >= 0 {
			ontology, _ := dir.OntologyNamed(report.Ontology)
			view, err := s.Access.ViewAt(dir.Users[admin].ID, ontology.ID, nil)
			if err != nil {
				return err
			}
			models[report.Ontology] = meaning.Of(view)
		}
		if model := models[report.Ontology]; model != nil && model.TableWithID(report.ID) != nil {
			reports[i].Guesses = guessesOf(model, model.TableWithID(report.ID), isNew)
		}
	}
	return nil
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
