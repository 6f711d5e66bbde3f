package knowledge

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/index"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
)

// pageBytes bounds the text of one page of a long document.
const pageBytes = 32 << 10

// A Place names a passage by its evidenceId, or a document and perhaps a passage by their ids.
type Place struct {
	EvidenceID string   `json:"evidenceId" doc:"From a search hit; preferred."`
	DocumentID store.ID `json:"documentId"`
	ChunkID    string   `json:"chunkId"`
}

// A Detail is text that was read. Page, PageCount and HasMore are set for a document.
type Detail struct {
	Evidence
	Page      int  `json:"page,omitzero"`
	PageCount int  `json:"pageCount,omitzero"`
	HasMore   bool `json:"hasMore"`
	// OriginalURL is where a person who is signed in opens the file, at the passage's page.
	OriginalURL string           `json:"originalUrl,omitempty"`
	Warnings    []engine.Warning `json:"warnings,omitempty"`
	Untrusted
}

// Chunk returns one whole passage.
func (s *Service) Chunk(caller engine.Caller, ref engine.OntologyRef, place Place) (Detail, error) {
	return s.detail(caller, ref, place, true, func(r Reader, c Chunk) (Detail, error) {
		return Detail{Evidence: r.Evidence(c)}, nil
	})
}

// Document returns a page, from 1, of a document's text. A text of one page is complete.
func (s *Service) Document(caller engine.Caller, ref engine.OntologyRef, place Place, page int) (Detail, error) {
	return s.detail(caller, ref, place, false, func(r Reader, c Chunk) (Detail, error) {
		pages, err := r.pagesOf(c.Doc)
		if err != nil {
			return Detail{}, err
		}
		return pageOf(c.Doc, pages, page)
	})
}

func (r Reader) pagesOf(doc Document) ([][]index.Passage, error) {
	all, err := passages.List(r.tx, doc.ID.Key())
	return paginate(all), err
}

func pageOf(doc Document, pages [][]index.Passage, page int) (Detail, error) {
	page = max(page, 1)
	if page > len(pages) {
		return Detail{}, message.Error(engine.CodeInvalidArgument, "knowledge/no_page", page, doc.Name, len(pages))
	}
	limitations := slices.Clone(doc.Gaps)
	if len(pages) > 1 {
		limitations = append(limitations, phrase.Of("knowledge/one_page_of_many", page, len(pages)))
	}
	evidence := joined(doc, pages[page-1], limitations...)
	return Detail{Evidence: evidence, Page: page, PageCount: len(pages), HasMore: page < len(pages)}, nil
}

// PageContext returns what surrounds a passage: the rest of its printed page, or else its two neighbours.
func (s *Service) PageContext(caller engine.Caller, ref engine.OntologyRef, place Place) (Detail, error) {
	return s.detail(caller, ref, place, true, func(r Reader, c Chunk) (Detail, error) {
		var around []index.Passage
		const reach = pageBytes / index.MaxPassageBytes / 2
		for n := max(c.Number-reach, 0); n <= c.Number+reach && n < c.Doc.Passages; n++ {
			other, err := r.Chunk(c.Doc, n)
			if err != nil {
				return Detail{}, err
			}
			isNeighbour := c.Number-1 <= n && n <= c.Number+1
			if other.Page == c.Page && (c.Page > 0 || isNeighbour) {
				around = append(around, other.Passage)
			}
		}
		evidence := joined(c.Doc, around, phrase.Of("knowledge/context_only"))
		evidence.Source.Page = c.Page
		return Detail{Evidence: evidence}, nil
	})
}

func (s *Service) detail(
	caller engine.Caller, ref engine.OntologyRef, place Place, needsChunk bool,
	describe func(Reader, Chunk) (Detail, error),
) (detail Detail, err error) {
	view, err := s.Access.View(caller, ref, engine.ScopeKnowledge)
	if err != nil {
		return detail, err
	}
	var shown []Document
	err = s.Read(caller, view, "knowledge.read", func(r Reader) (string, error) {
		c, err := r.locate(place, needsChunk)
		if err != nil {
			return view.Ontology.Name, err
		}
		detail, err = describe(r, c)
		shown = append(shown, c.Doc)
		if c.Doc.Confirmation == nil {
			detail.OriginalURL = s.URL() + OriginalPath(view.Ontology.ID, detail.Source)
		}
		return c.Doc.Label() + ", content " + detail.ContentSHA256, err
	})
	detail.Untrusted, detail.Warnings = UntrustedText, s.Staleness(view, shown...)
	return detail, err
}

func (r Reader) locate(place Place, needsChunk bool) (c Chunk, err error) {
	switch {
	case place.EvidenceID != "":
		c, err = r.chunkOfEvidence(place.EvidenceID)
		otherDocument := place.DocumentID != 0 && place.DocumentID != c.Doc.ID
		otherChunk := place.ChunkID != "" && place.ChunkID != c.ID() && place.ChunkID != c.placeInDocument()
		if err == nil && (otherDocument || otherChunk) {
			err = message.Error(engine.CodeInvalidArgument, "knowledge/two_passages_named")
		}
	case place.DocumentID == 0 || needsChunk && place.ChunkID == "":
		err = message.Error(engine.CodeInvalidArgument, "knowledge/no_passage_named")
	case place.ChunkID != "":
		c, err = r.chunkByID(place.DocumentID, place.ChunkID)
	default:
		c.Doc, err = r.Document(place.DocumentID)
	}
	return c, err
}

func paginate(all []index.Passage) (pages [][]index.Passage) {
	for _, passage := range all {
		if last := len(pages) - 1; last >= 0 && passage.End()-pages[last][0].Start <= pageBytes {
			pages[last] = append(pages[last], passage)
		} else {
			pages = append(pages, []index.Passage{passage})
		}
	}
	return pages
}

// joined is the evidence of passages that follow one another.
func joined(doc Document, run []index.Passage, limitations ...phrase.Phrase) Evidence {
	text := strings.Join(engine.Map(run, func(p index.Passage) string { return p.Text }), "")
	return newEvidence(doc, run[0].Start, text, limitations...)
}
