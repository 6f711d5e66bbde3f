package schema

import (
	"slices"
	"sort"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// A LeftLink stays a guess, since declaring it would change how two tables are joined.
type LeftLink struct {
	From   string        `json:"from"`
	To     string        `json:"to"`
	Reason phrase.Phrase `json:"reason"`
}

// guessedLinks lists those that start at the chosen tables.
func (c choice) guessedLinks() []meaning.Link {
	return slices.DeleteFunc(slices.Clone(c.model.Links), func(link meaning.Link) bool {
		return link.Origin != meaning.Guessed || !slices.Contains(c.tables, link.From.Table)
	})
}

func declarationOf(link meaning.Link) catalog.Link {
	return catalog.Link{From: link.From.Path(), To: link.To.Path(), Cardinality: link.Cardinality}
}

// A join is how two tables are joined now. It has no way if they have several, and the asker must choose.
type join struct {
	from, to string
	way      string
}

func (c choice) joins() (joins []join) {
	for i, from := range c.model.Tables {
		for _, to := range c.model.Tables[i+1:] {
			way, refusal := c.model.Way(from, to, "")
			if !engine.HasCode(refusal, meaning.CodeNoLink) {
				joins = append(joins, join{from.Name, to.Name, wayText(way)})
			}
		}
	}
	return joins
}

func (j join) changesIn(model *meaning.Model) bool {
	way, _ := model.Way(model.Table(j.from), model.Table(j.to), "") // a refusal has no way
	return wayText(way) != j.way
}

// declaring returns the model as it would be with some links declared.
func (c choice) declaring(links []meaning.Link) *meaning.Model {
	view := *c.model.View
	view.Ontology.Links = slices.Concat(view.Ontology.Links, engine.Map(links, declarationOf))
	return meaning.Of(&view)
}

// safeLinks parts the guessed links into those that can be declared together without changing a join, and the rest.
// A join can change, since declared links are tried before guessed ones, and by the shortest way.
func (c choice) safeLinks() (safe []meaning.Link, left []LeftLink) {
	safe = c.guessedLinks()
	if len(safe) == 0 {
		return nil, nil
	}
	type suspect struct {
		link    meaning.Link
		changed join
	}
	var suspects []suspect
	joins, model := c.joins(), c.declaring(safe)
	// Leaving a link out can change a join that has been looked at, so go round until a round leaves none out.
	for known := -1; known < len(suspects); {
		known = len(suspects)
		for _, j := range joins {
			for len(safe) > 0 && j.changesIn(model) {
				at := sort.Search(len(safe)-1, func(i int) bool { return j.changesIn(c.declaring(safe[:i+1])) })
				suspects = append(suspects, suspect{safe[at], j})
				safe = slices.Delete(safe, at, at+1)
				model = c.declaring(safe)
			}
		}
	}
	// A link may have done harm only together with one that was left out after it.
	for known := -1; known < len(safe); {
		known, left = len(safe), nil
		for _, s := range suspects {
			if slices.Contains(safe, s.link) {
				continue
			}
			model = c.declaring(append(slices.Clip(safe), s.link))
			likeliestFirst := append([]join{s.changed}, joins...)
			if at := slices.IndexFunc(likeliestFirst, func(j join) bool { return j.changesIn(model) }); at >= 0 {
				left = append(left, leave(s.link, likeliestFirst[at]))
			} else {
				safe = append(safe, s.link)
			}
		}
	}
	return safe, left
}

func leave(link meaning.Link, changed join) LeftLink {
	left := LeftLink{From: link.From.Path(), To: link.To.Path()}
	left.Reason = phrase.Of("schema/way_would_change", changed.from, changed.to, changed.way)
	if changed.way == "" {
		left.Reason = phrase.Of("schema/way_would_be_chosen", changed.from, changed.to)
	}
	return left
}

// Sentence tells which link is left, and why.
func (l LeftLink) Sentence() phrase.Phrase {
	return phrase.Of("schema/link_left", l.From, l.To, l.Reason)
}

func wayText(way meaning.Way) string {
	return strings.Join(engine.Map(way, func(l meaning.Link) string {
		return l.From.Path() + " = " + l.To.Path()
	}), ", ")
}
