package knowledge

import (
	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// A RemoveRequest names a document, and where it is if two have that name.
type RemoveRequest struct{ Name, Ontology, KnowledgeBase string }

// Remove stops serving a document. Its file, which is returned, stays in data/ and is excluded in the catalog.
func (s *Service) Remove(req RemoveRequest, by engine.Actor) (removed DocumentReport, file string, err error) {
	snapshot, err := catalog.Load(s.Root)
	if err != nil {
		return removed, "", err
	}
	bases, err := s.basesOf(&snapshot.Catalog)
	if err != nil {
		return removed, "", err
	}
	all, err := s.allDocuments()
	if err != nil {
		return removed, "", err
	}
	var holders []base
	named := byName(all)
	for _, b := range bases {
		if b.fits(req.Ontology, req.KnowledgeBase) && named[keyOf(b.record.ID, req.Name)].ID != 0 {
			holders = append(holders, b)
		}
	}
	if len(holders) == 0 {
		names := engine.Map(all, func(d Document) string { return d.Name })
		return removed, "", message.Error(CodeDocumentNotFound, "knowledge/no_document",
			req.Name, message.Suggest(req.Name, names))
	}
	if len(holders) > 1 {
		places := engine.Map(holders, func(b base) phrase.Phrase {
			return phrase.Of("knowledge/base_in_ontology", b.ID, b.ontology)
		})
		return removed, "", message.Error(engine.CodeInvalidArgument, "knowledge/document_in_several_bases",
			message.Both(places), req.Name)
	}
	b := holders[0]
	doc := named[keyOf(b.record.ID, req.Name)]
	_, err = s.amend(func(c *catalog.Catalog) {
		declared := c.Ontology(b.ontology).KnowledgeBase(b.ID)
		if declared != nil && declared.Reads(doc.File.Path) {
			declared.Exclude = append(declared.Exclude, doc.File.Path)
		}
	})
	if err != nil {
		return removed, "", err
	}
	return reportOn(doc, b), doc.File.Path, s.commit([]*change{{before: doc, by: by}})
}
