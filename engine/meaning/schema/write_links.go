package schema

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// guessedLinks lists those that start at the chosen tables.
func (c choice) guessedLinks() []meaning.Link {
	return slices.DeleteFunc(slices.Clone(c.model.Links), func(link meaning.Link) bool {
		return link.Origin != meaning.Guessed || !slices.Contains(c.tables, link.From.Table)
	})
}

func declarationOf(link meaning.Link) catalog.Link {
	return catalog.Link{From: link.From.Path(), To: link.To.Path(), Cardinality: link.Cardinality}
}

// checkWays refuses to declare links if two tables would then be joined by another way than now, or by none.
// That can happen, since declared links are tried first and by the shortest way. For the
// same reason a pair that is ambiguous now can get a way, and each of those is returned.
func (c choice) checkWays() (settled []phrase.Phrase, _ error) {
	links, view := c.guessedLinks(), *c.model.View
	if len(links) == 0 {
		return nil, nil
	}
	view.Ontology.Links = slices.Concat(view.Ontology.Links, engine.Map(links, declarationOf))
	declared := meaning.Of(&view)
	for i, from := range c.model.Tables {
		for _, to := range c.model.Tables[i+1:] {
			before, refusal := c.model.Way(from, to, "")
			if engine.HasCode(refusal, meaning.CodeNoLink) {
				continue
			}
			after, _ := declared.Way(declared.Table(from.Name), declared.Table(to.Name), "") // none is a change too
			switch {
			case refusal == nil && wayText(before) != wayText(after):
				return nil, message.Error(engine.CodeInvalidArgument, "schema/way_would_change",
					from.Name, to.Name, wayText(before))
			case refusal != nil && after != nil && len(settled) < message.MaxListedNames:
				settled = append(settled, phrase.Of("schema/way_settled", from.Name, to.Name, wayText(after)))
			}
		}
	}
	return settled, nil
}

func wayText(way meaning.Way) string {
	return strings.Join(engine.Map(way, func(l meaning.Link) string {
		return l.From.Path() + " = " + l.To.Path()
	}), ", ")
}
