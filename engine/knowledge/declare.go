package knowledge

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/index/extract"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// A base is a knowledge base as the catalog declares it, with its record; that has no id until it is declared.
type base struct {
	catalog.KnowledgeBase
	ontology string
	record   store.KnowledgeBase
}

func (s *Service) basesOf(c *catalog.Catalog) (bases []base, err error) {
	dir, err := s.DB.Directory()
	if err != nil {
		return nil, err
	}
	for _, declared := range c.Ontologies.Ontologies {
		ontology, _ := dir.OntologyNamed(declared.ID)
		for _, k := range declared.KnowledgeBases {
			record := store.KnowledgeBase{
				OntologyID:  ontology.ID,
				Name:        k.ID,
				Description: k.Description,
				Enabled:     k.IsEnabled(),
			}
			for _, stored := range dir.KnowledgeBases {
				if !stored.Confirmed && stored.OntologyID == ontology.ID && strings.EqualFold(stored.Name, k.ID) {
					record.ID = stored.ID
				}
			}
			bases = append(bases, base{KnowledgeBase: k, ontology: declared.ID, record: record})
		}
	}
	return bases, nil
}

// Declare copies the catalog's knowledge bases and their switches into the store, whose ontologies
// must be declared already. It removes nothing.
func (s *Service) Declare() error {
	snapshot, err := catalog.Load(s.Root)
	if err != nil {
		return err
	}
	_, err = s.declare(&snapshot.Catalog)
	return err
}

func (s *Service) declare(c *catalog.Catalog) ([]base, error) {
	bases, err := s.basesOf(c)
	if err != nil {
		return nil, err
	}
	dir, err := s.DB.Directory()
	isOutdated := func(b base) bool { return !slices.Contains(dir.KnowledgeBases, b.record) }
	if err != nil || !slices.ContainsFunc(bases, isOutdated) {
		return bases, err
	}
	return bases, s.DB.Update(func(tx *store.Tx) (err error) {
		for i := range bases {
			record := &bases[i].record
			if record.ID == 0 {
				record.ID, err = tx.NextID()
				if err != nil {
					return err
				}
			}
			if err := store.KnowledgeBases.Put(tx, record.ID.Key(), *record); err != nil {
				return err
			}
		}
		return nil
	})
}

// A member is a file of a knowledge base, by its path in the workspace, with the name that it gives its document.
type member struct{ path, name string }

// members lists a base's documents. Each is named by its path below the pattern's fixed folder, less the extension.
func (s *Service) members(b base) (members []member, err error) {
	seen := map[string]bool{}
	for _, pattern := range b.Files {
		paths, err := catalog.Patterns{pattern}.Match(s.Root)
		if err != nil {
			return nil, err
		}
		folder, _ := doublestar.SplitPattern(pattern)
		for _, file := range paths {
			within := strings.TrimPrefix(file, folder+"/")
			if file == pattern {
				within = path.Base(file)
			}
			if !seen[file] && extract.IsDocument(file) && !isHidden(within) && !b.Exclude.Cover(file) {
				seen[file] = true
				members = append(members, member{path: file, name: nameOf(within)})
			}
		}
	}
	return members, nil
}

func nameOf(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }

// isHidden also holds for the lock file that Word keeps beside an open document.
func isHidden(file string) bool {
	return strings.Contains("/"+file, "/.") || strings.HasPrefix(path.Base(file), "~$")
}

// Issues finds the knowledge bases whose patterns match no file, or give two files one name.
func (s *Service) Issues(c *catalog.Catalog) (issues []catalog.Issue) {
	for i, ontology := range c.Ontologies.Ontologies {
		for j, declared := range ontology.KnowledgeBases {
			at := fmt.Sprintf("ontologies.ontologies[%d].knowledge_bases[%d].files", i, j)
			members, err := s.members(base{KnowledgeBase: declared})
			if err != nil || len(members) == 0 && len(declared.Exclude) == 0 {
				issues = append(issues,
					catalog.NewIssue(at, "knowledge/no_document_matches", message.Commas(declared.Files)))
			}
			named := map[string]string{}
			for _, m := range members {
				if other := named[strings.ToLower(m.name)]; other != "" {
					issues = append(issues, catalog.NewIssue(at, "knowledge/two_files_one_name", other, m.path, m.name))
				}
				named[strings.ToLower(m.name)] = m.path
			}
		}
	}
	return issues
}
