package web

import (
	"slices"

	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/schema"
	"github.com/otflash/flash/store/catalog"
)

// A meaningPage lists an ontology's tables with their guesses, and its links.
type meaningPage struct {
	Tables []*meaning.Table
	// Declared are the catalog's links, and Others the published and the guessed ones.
	Declared      catalog.Links
	Others        []meaning.Link
	Cardinalities []string
	// Left are the links that stayed guesses when the rest were accepted.
	Left []schema.LeftLink
}

// Guesses counts what is guessed of a table: its key, title and date, and each column that has a guess.
func (*visit) Guesses(t *meaning.Table) (count int) {
	guessed := []bool{t.Guessed.Key, t.Guessed.Title, t.Guessed.Time}
	for _, c := range t.Columns {
		g := c.Guessed
		guessed = append(guessed, string(g.Role)+g.Aggregate+g.Format+g.Entity+g.Title != "")
	}
	return len(slices.DeleteFunc(guessed, func(isGuessed bool) bool { return !isGuessed }))
}

// IsGuess tells a guessed link from a published one.
func (meaningPage) IsGuess(link meaning.Link) bool { return link.Origin == meaning.Guessed }

// storedTables leaves out the views, whose meaning follows from their tables'.
func storedTables(model *meaning.Model) []*meaning.Table {
	return slices.DeleteFunc(slices.Clone(model.Tables), func(t *meaning.Table) bool { return t.IsView })
}

func (s *Studio) showMeaning(v *visit) error { return s.showMeaningWith(v, nil) }

func (s *Studio) showMeaningWith(v *visit, left []schema.LeftLink) error {
	d, err := s.Schema.Declarations(v.caller, v.ontology())
	if err != nil {
		return err
	}
	isListed := func(link meaning.Link) bool {
		return link.Origin == meaning.Declared || link.From.Table.IsView || link.To.Table.IsView
	}
	return v.page("meaning", meaningPage{
		Tables: storedTables(d.Model), Declared: d.Links(), Cardinalities: catalog.Cardinalities, Left: left,
		Others: slices.DeleteFunc(slices.Clone(d.Model.Links), isListed),
	})
}

func (s *Studio) changeMeaning(v *visit) error {
	var edit schema.Edit
	from, to := v.Value("from"), v.Value("to")
	switch v.Value("do") {
	case "accept_all":
		return s.acceptGuesses(v, "", s.showMeaning, v.In("meaning")+"?done=accepted")
	case "link":
		edit = schema.SetLink{From: from, To: to, Cardinality: v.Value("cardinality")}
	case "accept":
		edit = schema.AcceptLink{From: from, To: to}
	case "reject":
		edit = schema.SetLink{From: from, To: catalog.None}
	case "unlink":
		edit = schema.RemoveLink{From: from, To: to}
	default:
		return errNoPage
	}
	if err := s.Schema.Edit(v.r.Context(), v.caller, v.ontology(), edit); err != nil {
		return v.again(s.showMeaning, err)
	}
	return v.done(v.In("meaning"), "saved")
}

// acceptGuesses declares those of one table, or of all. Where a link stays a guess, the page of links says why.
func (s *Studio) acceptGuesses(v *visit, table string, form page, next string) error {
	written, err := s.Schema.WriteGuesses(v.r.Context(), v.caller, v.ontology(), table)
	switch {
	case err != nil:
		return v.again(form, err)
	case len(written.Left) > 0:
		v.address = v.In("meaning")
		return s.showMeaningWith(v, written.Left)
	}
	return v.redirect(next)
}
