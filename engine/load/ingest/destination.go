package ingest

import (
	"path/filepath"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

func unknownKind(path string) error {
	return message.Error(CodeUnsupported, "load/unknown_kind", filepath.Base(path), source.KnownExtensions())
}

// sourceFor returns the source of the table that a file goes to, which is a new one if the catalog has none.
func sourceFor(c *catalog.Catalog, ontology, name string) (none catalog.Source, err error) {
	ontology, err = ontologyFor(c, ontology, name)
	if err != nil {
		return none, err
	}
	if problem := catalog.NameProblem(name); !problem.IsZero() {
		return none, message.Error(engine.CodeInvalidArgument, "load/bad_name", name, problem)
	}
	if problem := catalog.NameProblem(ontology); !problem.IsZero() {
		return none, message.Error(engine.CodeInvalidArgument, "load/bad_ontology_name", ontology, problem)
	}
	if declared := c.Ontology(ontology); declared != nil {
		ontology = declared.ID
	}
	if declaration := c.Table(ontology, name); declaration != nil {
		return *declaration, nil
	}
	taken := map[string]bool{}
	for _, other := range c.Pipelines.Sources {
		taken[strings.ToLower(other.ID)] = true
	}
	declaration := catalog.Source{ID: engine.UniqueName(name, taken), Ontology: ontology}
	if declaration.ID != name {
		declaration.Name = name
	}
	return declaration, nil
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
