package authoring

import (
	"strings"

	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// checkBounds refuses a draft that would read any file or database but its sample and what was read before,
// or that reaches outside the Grant.
func (d *draft) checkBounds(r reach) error {
	if given := d.catalog.Pipelines.Connections; len(given) > 0 && !same(given, d.before.Pipelines.Connections) {
		return message.Error(CodeReaderBound, "connection/not_in_a_draft")
	}
	for _, source := range d.catalog.Pipelines.Sources {
		if !d.mayRead(source) {
			return message.Error(CodeReaderBound, "authoring/source_files_bound", source.ID)
		}
		if r.excludes(source.OntologyName()) {
			return outsideGrant(source.OntologyName())
		}
	}
	for _, ontology := range d.catalog.Ontologies.Ontologies {
		if r.excludes(ontology.ID) {
			return outsideGrant(ontology.ID)
		}
		for _, base := range ontology.KnowledgeBases {
			before := d.before.Ontology(ontology.ID).KnowledgeBase(base.ID)
			if before == nil || !readSameFiles(base, *before) {
				return message.Error(CodeReaderBound, "authoring/knowledge_files_bound", base.ID)
			}
		}
	}
	rest := r.rest()
	for _, part := range sections {
		for _, id := range part.ids(&d.catalog) {
			if part.index(&rest, id) >= 0 {
				return outsideGrant(id)
			}
		}
	}
	return nil
}

// merged returns the whole catalog as it would be.
func (d *draft) merged(r reach) catalog.Catalog {
	whole, rest := r.base.Catalog, r.rest()
	for _, part := range sections {
		part.merge(&whole, &rest, &d.catalog)
	}
	return whole
}

// checkMerge refuses a draft that is valid by itself, but that would add to or take from an ontology outside the Grant.
// A metric over other metrics, or a dashboard, finds its ontology by names, which can mean more in the whole catalog.
func (d *draft) checkMerge(r reach) error {
	whole, before := d.merged(r), r.rest()
	after := whole.Within(r.excludes)
	for _, part := range sections {
		changes := part.compare(&before, &after)
		if len(changes.Added) > 0 {
			return outsideGrant(changes.Added[0])
		}
		if len(changes.Removed) > 0 {
			return message.Error(CodeOutsideGrant, "authoring/changes_others")
		}
	}
	return nil
}

// mayRead reports whether a source has the one reader that it may have: the sample's, or else the one that it had.
func (d *draft) mayRead(source catalog.Source) bool {
	if strings.EqualFold(source.ID, d.sourceID) {
		return same(source.Reader, d.reader)
	}
	before := d.before.Source(source.ID)
	return before != nil && same(source.Reader, before.Reader)
}

func readSameFiles(a, b catalog.KnowledgeBase) bool {
	return same(a.Files, b.Files) && same(a.Exclude, b.Exclude) && a.Encoding == b.Encoding
}

func outsideGrant(id string) error {
	return message.Error(CodeOutsideGrant, "authoring/outside_grant", id)
}
