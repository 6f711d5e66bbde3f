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
	// Cascade also removes the table's processors, their metrics and the tiles of those.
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
		if processors := c.ProcessorsOf(id); len(processors) > 0 && !req.Cascade {
			return message.Error(engine.CodeInvalidArgument, "ingest/table_has_processors",
				processors[0].ID, removal.Name)
		}
		removeAnalytics(c, id)
		ontology := c.Ontology(removal.Ontology)
		ontology.Links = slices.DeleteFunc(ontology.Links, func(link catalog.Link) bool {
			from, _ := c.LinkEnd(ontology.ID, link.From)
			to, _ := c.LinkEnd(ontology.ID, link.To)
			return from.ID == id || to.ID == id
		})
		c.Pipelines.Sources = slices.DeleteFunc(c.Pipelines.Sources, func(other catalog.Source) bool {
			return other.ID == id
		})
		_, err = s.Apply(snapshot.Hash, *c)
		return err
	})
	return removal, err
}

// removeAnalytics removes a source's processors, their metrics, the tiles of those, and the dashboards left empty.
func removeAnalytics(c *catalog.Catalog, sourceID string) {
	c.Processors.Processors = slices.DeleteFunc(c.Processors.Processors, func(p catalog.Processor) bool {
		return strings.EqualFold(p.Source, sourceID)
	})
	c.Metrics.Metrics = slices.DeleteFunc(c.Metrics.Metrics, func(m catalog.Metric) bool {
		return c.Processor(m.Processor) == nil
	})
	lostItsMetric := func(t catalog.Tile) bool { return t.Query == nil && c.Metric(t.Metric) == nil }
	var kept []catalog.Dashboard
	for _, dashboard := range c.Dashboards.Dashboards {
		before, after := 0, 0
		for i, page := range dashboard.Pages {
			before += len(page.Tiles)
			dashboard.Pages[i].Tiles = slices.DeleteFunc(page.Tiles, lostItsMetric)
			after += len(dashboard.Pages[i].Tiles)
		}
		if after > 0 || before == 0 {
			kept = append(kept, dashboard)
		}
	}
	c.Dashboards.Dashboards = kept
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
