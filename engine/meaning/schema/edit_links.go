package schema

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// Links lists those that the files declare, with those that only stop a guess.
func (d Declarations) Links() catalog.Links {
	if ontology := d.Files.Ontology(d.ontologyName()); ontology != nil {
		return ontology.Links
	}
	return nil
}

// putLink declares a link in place of any between the same columns, and of a stop on guessing from its start.
func (d Declarations) putLink(link catalog.Link) {
	ontology := d.Files.Ontology(d.ontologyName())
	ontology.Links = append(slices.DeleteFunc(ontology.Links, func(old catalog.Link) bool {
		return hasEnds(old, link.From, link.To) || hasEnds(old, link.To, link.From) ||
			hasEnds(old, link.From, catalog.None)
	}), link)
}

func hasEnds(link catalog.Link, from, to string) bool {
	return strings.EqualFold(link.From, from) && strings.EqualFold(link.To, to)
}

// SetLink declares a link. One that leads to catalog.None stops a guess.
type SetLink catalog.Link

func (e SetLink) audited() (action, subject string) {
	return "catalog.set_link", e.From + " → " + e.To
}

func (e SetLink) applyTo(d Declarations) error {
	link := catalog.Link(e)
	for _, end := range []string{link.From, link.To} {
		if d.Model.Column(end) == nil && (end == link.From || !link.StopsGuess()) {
			return message.Error(engine.CodeInvalidArgument, "editing/no_column", end)
		}
	}
	if from, to := d.Model.Column(link.From), d.Model.Column(link.To); from == to {
		return message.Error(engine.CodeInvalidArgument, "editing/link_to_itself")
	} else if to != nil && !areAlike(from, to) {
		return message.Error(engine.CodeInvalidArgument, "editing/link_of_unlike_types",
			from.Path(), from.Type, to.Path(), to.Type)
	}
	d.putLink(link)
	return nil
}

// areAlike lets a number meet a text, since an export often has a key as the one in a table and the other in the next.
func areAlike(a, b *meaning.Column) bool {
	isDateAndNumber := a.Type.IsTemporal() && b.Type.IsNumeric() || a.Type.IsNumeric() && b.Type.IsTemporal()
	return !isDateAndNumber
}

// AcceptLink declares a guessed link, unless that would change how two tables are joined.
type AcceptLink struct{ From, To string }

func (e AcceptLink) audited() (action, subject string) {
	return "catalog.set_link", e.From + " → " + e.To
}

func (e AcceptLink) applyTo(d Declarations) error {
	all := everything(d.Model, false)
	guessed := all.guessedLinks()
	at := slices.IndexFunc(guessed, func(link meaning.Link) bool { return hasEnds(declarationOf(link), e.From, e.To) })
	if at < 0 {
		return message.Error(engine.CodeInvalidArgument, "editing/no_link", e.From)
	}
	after := all.declaring(guessed[at : at+1])
	for _, j := range all.joins() {
		if j.changesIn(after) {
			return message.Error(engine.CodeInvalidArgument, "editing/link_left", leave(guessed[at], j).Sentence())
		}
	}
	d.putLink(declarationOf(guessed[at]))
	return nil
}

// RemoveLink takes a declared link, or a stop on a guess, out of the catalog.
type RemoveLink struct{ From, To string }

func (e RemoveLink) audited() (action, subject string) {
	return "catalog.remove_link", e.From + " → " + e.To
}

func (e RemoveLink) applyTo(d Declarations) error {
	ontology := d.Files.Ontology(d.ontologyName())
	at := slices.IndexFunc(ontology.Links, func(link catalog.Link) bool { return hasEnds(link, e.From, e.To) })
	if at < 0 {
		return message.Error(engine.CodeInvalidArgument, "editing/no_link", e.From)
	}
	ontology.Links = slices.Delete(ontology.Links, at, at+1)
	return nil
}
