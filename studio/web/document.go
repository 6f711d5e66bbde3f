package web

import (
	"iter"
	"strings"

	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/studio/rest"
)

type documentPage struct {
	knowledge.Detail
	Base     string
	ontology store.ID
	// Passage is the one that a search led to.
	Passage *knowledge.Detail
	Pager   pager
}

// Lines are those of the text, with their ends.
func (p documentPage) Lines() iter.Seq[string] { return strings.Lines(p.Content) }

// Original is the address of the file, at the source's page.
func (p documentPage) Original(source knowledge.Source) string {
	return knowledge.OriginalPath(p.ontology, source)
}

func (s *Studio) showDocument(v *visit) (err error) {
	var p documentPage
	p.Detail, err = s.Knowledge.Document(v.caller, v.ontology(), knowledge.Place{DocumentID: v.id()}, v.paging().Page)
	if err != nil {
		return err
	}
	if chunk := v.Value("passage"); chunk != "" {
		passage, err := s.Knowledge.Chunk(v.caller, v.ontology(), knowledge.Place{DocumentID: v.id(), ChunkID: chunk})
		if err != nil {
			return err
		}
		p.Passage = &passage
	}
	p.Base, p.Pager = baseName(v.view, p.Source.KnowledgeID), pager{v.paging().Page, p.HasMore}
	p.ontology = v.view.Ontology.ID
	return v.page("document", p)
}

func (s *Studio) sendOriginal(v *visit) error {
	original, err := s.Knowledge.Original(v.caller, v.ontology(), v.id(), idOf(v.Value("version")))
	if err == nil {
		rest.SendOriginal(v.w, v.r, original)
	}
	return err
}
