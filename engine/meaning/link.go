package meaning

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// A Link joins two tables where a column of each is equal.
type Link struct {
	From, To    *Column
	Cardinality string
	Origin      Origin
}

// Reversed is the same link, followed from its other end.
func (l Link) Reversed() Link {
	from, to, _ := strings.Cut(l.Cardinality, "_to_")
	return Link{From: l.To, To: l.From, Cardinality: to + "_to_" + from, Origin: l.Origin}
}

// LeadsToOne reports whether a row at From has at most one row at To.
func (l Link) LeadsToOne() bool { return strings.HasSuffix(l.Cardinality, "_to_one") }

// Joins reports whether both links are between the same two columns, in either direction.
func (l Link) Joins(other Link) bool {
	return l.From == other.From && l.To == other.To || l.From == other.To && l.To == other.From
}

// Ends returns the link as results show it.
func (l Link) Ends() access.Link {
	end := func(c *Column) access.LinkEnd {
		return access.LinkEnd{TableID: c.Table.ID, Table: c.Table.Name, Column: c.Name}
	}
	return access.Link{From: end(l.From), To: end(l.To), Cardinality: l.Cardinality, Guessed: l.Origin == Guessed}
}

// LinkEnds lists the model's links as results show them.
func (m *Model) LinkEnds() []access.Link { return engine.Map(m.Links, Link.Ends) }

func (m *Model) addLinks() {
	for _, declared := range m.View.Ontology.Links {
		m.addLink(Link{From: m.Column(declared.From), To: m.Column(declared.To), Cardinality: declared.Cardinality})
	}
	for _, release := range m.View.Releases {
		for _, link := range m.linksOf(release.Model) {
			m.addLink(link)
		}
	}
	for _, table := range m.Tables {
		for _, guess := range table.Guess.Links {
			from, target := table.Column(guess.Column), m.byID[guess.ToTable]
			if from != nil && target != nil && m.mayGuessLink(from) {
				m.addLink(Link{
					From: from, To: target.Column(guess.ToColumn), Cardinality: guess.Cardinality, Origin: Guessed,
				})
			}
		}
	}
}

// addLink adds a link once, if both of its ends are visible.
func (m *Model) addLink(link Link) {
	if link.From != nil && link.To != nil && !slices.ContainsFunc(m.Links, link.Joins) {
		m.Links = append(m.Links, link)
	}
}

// mayGuessLink is false where the catalog says what a column leads to, or that it is no key.
func (m *Model) mayGuessLink(from *Column) bool {
	if role := from.DeclaredNote().Role; role != "" && role != catalog.RoleKey {
		return false
	}
	return !slices.ContainsFunc(m.View.Ontology.Links, func(declared catalog.Link) bool {
		referring := declared.From
		if declared.Cardinality == "one_to_many" {
			referring = declared.To
		}
		return declared.StopsGuess() && referring == "" || strings.EqualFold(referring, from.Path())
	})
}

// parentAt returns the table whose rows a column refers to, or nil.
func (m *Model) parentAt(column *Column) *Table {
	for _, link := range m.Links {
		for _, hop := range []Link{link, link.Reversed()} {
			if hop.From == column && hop.LeadsToOne() {
				return hop.To.Table
			}
		}
	}
	return nil
}

// linksOf lists the links of a published model whose ends are both visible.
func (m *Model) linksOf(published store.Model) (links []Link) {
	for _, link := range published.Links {
		from, to := m.columnOf(published, link.From), m.columnOf(published, link.To)
		if from != nil && to != nil {
			links = append(links, Link{From: from, To: to, Cardinality: link.Cardinality, Origin: Published})
		}
	}
	return links
}
