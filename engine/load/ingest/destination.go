package ingest

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// sourceFor finds the source that a file goes to, adding it and its ontology to c if they are new.
func sourceFor(c *catalog.Catalog, req ImportRequest, path string) (*catalog.Source, error) {
	if source.KindOf(path) == "" {
		return nil, message.Error(CodeUnsupported, "load/unknown_kind", filepath.Base(path), source.KnownExtensions())
	}
	name := cmp.Or(req.Name, source.TableNameOf(path))
	ontology, err := ontologyFor(c, req.Ontology, name)
	if err != nil {
		return nil, err
	}
	if problem := catalog.NameProblem(name); !problem.IsZero() {
		return nil, message.Error(engine.CodeInvalidArgument, "load/bad_name", name, problem)
	}
	if problem := catalog.NameProblem(ontology); !problem.IsZero() {
		return nil, message.Error(engine.CodeInvalidArgument, "load/bad_ontology_name", ontology, problem)
	}
	if c.Ontology(ontology) == nil {
		c.Ontologies.Ontologies = append(c.Ontologies.Ontologies, catalog.Ontology{ID: ontology})
	}
	if declaration := c.Table(ontology, name); declaration != nil {
		return declaration, nil
	}
	taken := map[string]bool{}
	for _, other := range c.Pipelines.Sources {
		taken[strings.ToLower(other.ID)] = true
	}
	declaration := catalog.Source{ID: engine.UniqueName(name, taken), Ontology: c.Ontology(ontology).ID}
	if declaration.ID != name {
		declaration.Name = name
	}
	c.Pipelines.Sources = append(c.Pipelines.Sources, declaration)
	return c.Source(declaration.ID), nil
}

// ontologyFor chooses the named ontology, else the one that has the table, else the only one, else the default.
func ontologyFor(c *catalog.Catalog, named, table string) (string, error) {
	if named != "" {
		return named, nil
	}
	if c.Table(catalog.DefaultOntology, table) == nil {
		declaration, err := findSource(c, "", table)
		if engine.HasCode(err, engine.CodeOntologyRequired) {
			return "", err
		}
		if err == nil {
			return declaration.OntologyName(), nil
		}
	}
	if all := c.Ontologies.Ontologies; len(all) == 1 {
		return all[0].ID, nil
	}
	return catalog.DefaultOntology, nil
}
