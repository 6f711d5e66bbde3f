package knowledge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otflash/flash/store/catalog"
)

// A Namesake is a document that has, or had until it was removed, the name that a file would get.
type Namesake struct {
	Ontology, KnowledgeBase, Name string
	IsRemoved                     bool
}

// Namesakes finds those of a file in the knowledge bases that a request leaves open. It lists removed
// ones only if there are no others.
func (s *Service) Namesakes(req ImportRequest, file string) ([]Namesake, error) {
	snapshot, err := catalog.Load(s.Root)
	if err != nil {
		return nil, err
	}
	bases, err := s.basesOf(&snapshot.Catalog)
	if err != nil {
		return nil, err
	}
	all, err := s.allDocuments()
	if err != nil {
		return nil, err
	}
	var served, removed []Namesake
	name, named := cmp.Or(req.Name, nameOf(file)), byName(all)
	for _, b := range bases {
		if !b.fits(req.Ontology, req.KnowledgeBase) {
			continue
		}
		if doc := named[keyOf(b.record.ID, name)]; doc.ID != 0 {
			served = append(served, Namesake{Ontology: b.ontology, KnowledgeBase: b.ID, Name: doc.Name})
			continue
		}
		members, err := s.removedMembers(b)
		if err != nil {
			return nil, err
		}
		if at := slices.IndexFunc(members, func(m member) bool { return strings.EqualFold(m.name, name) }); at >= 0 {
			removed = append(removed, Namesake{b.ontology, b.ID, members[at].name, true})
		}
	}
	if len(served) > 0 {
		return served, nil
	}
	return removed, nil
}

// removedMembers lists the files that a base excludes by their very paths, as a removal leaves them.
func (s *Service) removedMembers(b base) ([]member, error) {
	excluded := b.Exclude
	if len(excluded) == 0 {
		return nil, nil
	}
	b.Exclude = nil
	members, err := s.members(b)
	return slices.DeleteFunc(members, func(m member) bool { return !slices.Contains(excluded, m.path) }), err
}

// HasFiles reports whether any knowledge base of an ontology has a file to read.
func (s *Service) HasFiles(ontology catalog.Ontology) (bool, error) {
	for _, declared := range ontology.KnowledgeBases {
		if members, err := s.members(base{KnowledgeBase: declared}); err != nil || len(members) > 0 {
			return err == nil, err
		}
	}
	return false, nil
}
