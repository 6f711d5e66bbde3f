package web

import (
	"html/template"
	"slices"
	"strings"

	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/studio/rest"
)

type documentPage struct {
	knowledge.Reading
	Base     string
	ontology store.ID
	Pager    pager
}

// Rendered is a Markdown document's text, with the passage that a search led to marked.
func (p documentPage) Rendered() (template.HTML, error) {
	if p.Found == nil {
		return markdown(p.Content, 0, 0)
	}
	return markdown(p.Content, p.Found.Source.Start-p.Source.Start, p.Found.Source.End-p.Source.Start)
}

// A stretch is one passage of a plain text.
type stretch struct {
	// Source is set where a printed page starts.
	Source  *knowledge.Source
	Lines   []textLine
	IsFound bool
}

type textLine struct {
	Text      string
	IsHeading bool
}

// Stretches are any other document's text.
func (p documentPage) Stretches() (all []stretch) {
	for i, passage := range p.Passages {
		next := stretch{IsFound: p.Found != nil && p.Found.Source.Start == passage.Start}
		if passage.Page > 0 && (i == 0 || p.Passages[i-1].Page != passage.Page) {
			next.Source = new(p.Source)
			next.Source.Page = passage.Page
		}
		for line := range strings.Lines(passage.Text) {
			next.Lines = append(next.Lines, textLine{line, slices.Contains(passage.Headings, strings.TrimSpace(line))})
		}
		all = append(all, next)
	}
	return all
}

// Original is the address of the file, at the source's page.
func (p documentPage) Original(source knowledge.Source) string {
	return knowledge.OriginalPath(p.ontology, source)
}

func (s *Studio) showDocument(v *visit) error {
	place := knowledge.Place{DocumentID: v.id(), ChunkID: v.Value("passage")}
	reading, err := s.Knowledge.Open(v.caller, v.ontology(), place, v.number("page"))
	if err != nil {
		return err
	}
	return v.page("document", documentPage{
		Reading: reading, Base: baseName(v.view, reading.Source.KnowledgeID), ontology: v.view.Ontology.ID,
		Pager: pager{reading.Page, reading.HasMore},
	})
}

func (s *Studio) sendOriginal(v *visit) error {
	original, err := s.Knowledge.Original(v.caller, v.ontology(), v.id(), idOf(v.Value("version")))
	if err == nil {
		rest.SendOriginal(v.w, v.r, original)
	}
	return err
}
