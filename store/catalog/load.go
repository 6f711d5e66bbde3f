package catalog

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/goccy/go-yaml"

	"github.com/otflash/flash/store/phrase"
)

// A Snapshot is a catalog as it was read, with the text that it came from.
type Snapshot struct {
	Catalog
	// texts holds the files that exist, by stem.
	texts map[string][]byte
}

type file struct {
	stem    string
	content any
	version *int
}

const ontologiesStem = "ontologies"

func (c *Catalog) files() []file {
	return []file{
		{ontologiesStem, &c.Ontologies, &c.Ontologies.Version},
		{"pipelines", &c.Pipelines, &c.Pipelines.Version},
		{"processors", &c.Processors, &c.Processors.Version},
		{"metrics", &c.Metrics, &c.Metrics.Version},
		{"dashboards", &c.Dashboards, &c.Dashboards.Version},
	}
}

func relativePath(stem string) string { return "catalog/" + stem + ".yaml" }

// Load reads and checks the catalog of the workspace at root. An absent catalog
// is an empty one; a partial or invalid one is an *Error.
func Load(root string) (Snapshot, error) {
	texts, err := readTexts(root)
	if err != nil {
		return Snapshot{}, err
	}
	return parse(texts)
}

// readTexts returns the files that exist, by stem.
func readTexts(root string) (map[string][]byte, error) {
	texts := map[string][]byte{}
	for _, f := range new(Catalog).files() {
		text, err := os.ReadFile(filepath.Join(root, relativePath(f.stem)))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		var issues []Issue
		texts[f.stem], issues = AsText(f.stem, text)
		if len(issues) > 0 {
			return nil, Snapshot{}.Reject(issues)
		}
	}
	return texts, nil
}

func parse(texts map[string][]byte) (Snapshot, error) {
	snapshot := Snapshot{Catalog: New(), texts: texts}
	var issues, missing []Issue
	digest, present := sha256.New(), 0
	for _, f := range snapshot.files() {
		text, exists := texts[f.stem]
		if f.stem != ontologiesStem && exists {
			present++
		} else if f.stem != ontologiesStem {
			missing = append(missing, Issue{Path: f.stem, Message: phrase.Of("catalog/file_missing")})
		}
		if !exists {
			continue
		}
		_, _ = fmt.Fprintf(digest, "%s %d\n%s", f.stem, len(text), text)
		*f.version = 0
		if err := yaml.UnmarshalWithOptions(text, f.content, yaml.Strict()); err != nil {
			issues = append(issues, SyntaxIssue(f.stem, err))
		}
	}
	snapshot.Hash = hex.EncodeToString(digest.Sum(nil))
	if present > 0 {
		issues = append(issues, missing...)
	}
	if len(issues) == 0 {
		snapshot.declareDefaultOntology()
		issues = snapshot.Check()
	}
	return snapshot, snapshot.Reject(issues)
}

// declareDefaultOntology lets a catalog of sources do without ontologies.yaml.
func (s *Snapshot) declareDefaultOntology() {
	if _, declared := s.texts[ontologiesStem]; declared {
		return
	}
	for _, source := range s.Pipelines.Sources {
		if s.Ontology(source.OntologyName()) == nil {
			s.Ontologies.Ontologies = append(s.Ontologies.Ontologies, Ontology{ID: source.OntologyName()})
		}
	}
}
