package ingest

import (
	"context"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// A RemoveRequest names a table, and its ontology where two have a table of that name.
type RemoveRequest struct {
	Name     string `json:"name"`
	Ontology string `json:"ontology,omitempty"`
	// Cascade also removes what needs the table: processors, metrics, named filters, views and tiles.
	Cascade bool `json:"cascade,omitzero"`
}

// A Removal tells what was removed and which files were left in data/.
type Removal struct {
	Name      string   `json:"name"`
	Ontology  string   `json:"ontology"`
	KeptFiles []string `json:"keptFiles"`
}

// Remove takes a table and its links out of the catalog and stops serving it. Its files stay.
func (s *Service) Remove(ctx context.Context, req RemoveRequest) (removal Removal, err error) {
	err = s.Exclusive(ctx, func() error {
		snapshot, err := s.loadCatalog()
		if err != nil {
			return err
		}
		c := &snapshot.Catalog
		source, err := findSource(c, req.Ontology, req.Name)
		if err != nil {
			return err
		}
		id := source.ID
		removal = Removal{Name: source.TableName(), Ontology: source.OntologyName(), KeptFiles: source.Reader.Files}
		if err := s.removeDependents(c, *source, req.Cascade); err != nil {
			return err
		}
		ontology := c.Ontology(removal.Ontology)
		ontology.Links = slices.DeleteFunc(ontology.Links, func(link catalog.Link) bool {
			return slices.ContainsFunc(link.Ends(), func(end string) bool {
				table, _ := c.LinkEnd(ontology.ID, end)
				return table.ID == id
			})
		})
		connections := connectionsInUse(c)
		c.Pipelines.Sources = slices.DeleteFunc(c.Pipelines.Sources, func(other catalog.Source) bool {
			return other.ID == id
		})
		dropAbandoned(c, connections)
		_, err = s.Apply(snapshot.Hash, *c)
		return err
	})
	return removal, err
}

// removeDependents takes out of the catalog what needs a source, or else refuses unless that is allowed.
func (s *Service) removeDependents(c *catalog.Catalog, source catalog.Source, isAllowed bool) error {
	if processors := c.ProcessorsOf(source.ID); len(processors) > 0 && !isAllowed {
		return message.Error(engine.CodeInvalidArgument, "ingest/table_has_processors",
			processors[0].ID, source.TableName())
	}
	dependents, err := s.newCascade(c, source)
	if err != nil {
		return err
	}
	dependents.run()
	if removed := dependents.removed; len(removed) > 0 && !isAllowed {
		return message.Error(engine.CodeInvalidArgument, "remove/table_is_needed",
			source.TableName(), message.Commas(removed[:min(len(removed), message.MaxListedNames)]))
	}
	if isAllowed {
		dependents.removeTiles()
	}
	return nil
}

// findSource finds a source by its table's name, or else by its id.
func findSource(c *catalog.Catalog, ontology, name string) (*catalog.Source, error) {
	var matches []*catalog.Source
	var names []string
	for i, source := range c.Pipelines.Sources {
		if ontology == "" || strings.EqualFold(source.OntologyName(), ontology) {
			names = append(names, source.TableName())
			if strings.EqualFold(source.TableName(), name) {
				matches = append(matches, &c.Pipelines.Sources[i])
			}
		}
	}
	switch byID := c.Source(name); {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		ontologies := engine.Map(matches, func(s *catalog.Source) string { return s.OntologyName() })
		listed := message.Both(message.Quoted(ontologies))
		return nil, message.Error(engine.CodeOntologyRequired, "ingest/table_in_several_ontologies", listed, name)
	case byID != nil && ontology == "":
		return byID, nil
	}
	return nil, message.Error(CodeNoSource, "ingest/no_table", name, message.Suggest(name, names))
}
