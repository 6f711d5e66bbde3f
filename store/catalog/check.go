package catalog

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/otflash/flash/store/phrase"
)

const maxNameLength = 128

// A Validator finds the issues that need more than the files to see, such as a column that a table lacks.
type Validator func(*Catalog) []Issue

// Check finds the issues that show in the files alone.
func (c *Catalog) Check() []Issue {
	var issues []Issue
	for _, f := range c.files() {
		if *f.version != Version {
			issues = append(issues, NewIssue(f.stem+".version", "catalog/needs_version", Version))
		}
	}
	return slices.Concat(
		issues,
		c.checkOntologies(),
		c.checkViews(),
		c.checkKnowledgeBases(),
		c.checkConnections(),
		c.checkSources(),
		c.checkProcessors(),
		c.checkMetrics(),
		c.checkNamedFilters(),
		c.checkDashboards(),
	)
}

func (c *Catalog) checkOntologies() []Issue {
	issues := checkIDs("ontologies.ontologies", c.Ontologies.Ontologies, func(o Ontology) string { return o.ID })
	for i, ontology := range c.Ontologies.Ontologies {
		for j, link := range ontology.Links {
			path := fmt.Sprintf("ontologies.ontologies[%d].links[%d]", i, j)
			for _, end := range link.Ends() {
				if source, _ := c.LinkEnd(ontology.ID, end); source == nil {
					issues = append(issues, NewIssue(path, "catalog/bad_link_end", end, ontology.ID))
				}
			}
			if !link.StopsGuess() {
				issues = append(issues, oneOf(path, "cardinality", link.Cardinality, Cardinalities)...)
			}
		}
	}
	return issues
}

func (c *Catalog) checkSources() []Issue {
	issues := checkIDs("pipelines.sources", c.Pipelines.Sources, func(s Source) string { return s.ID })
	for i, source := range c.Pipelines.Sources {
		path := fmt.Sprintf("pipelines.sources[%d]", i)
		if c.Ontology(source.OntologyName()) == nil {
			issues = append(issues, NewIssue(path+".ontology", "catalog/ontology_not_declared", source.OntologyName()))
		}
		if problem := NameProblem(source.Name); source.Name != "" && !problem.IsZero() {
			issues = append(issues, NewIssue(path+".name", "catalog/bad_name", problem))
		}
		if first := c.Table(source.OntologyName(), source.TableName()); !strings.EqualFold(first.ID, source.ID) {
			issues = append(issues, NewIssue(path, "catalog/table_made_twice", first.ID, source.TableName()))
		}
		if source.IsCopied() {
			issues = append(issues, c.checkCopy(source, path)...)
		} else {
			issues = append(issues, source.checkReader(path)...)
		}
		issues = append(issues, source.checkProcessing(path)...)
		issues = append(issues, source.checkNotes(path)...)
	}
	return issues
}

func (p Patterns) check(path string) []Issue {
	if len(p) == 0 {
		return []Issue{NewIssue(path, "catalog/files_missing")}
	}
	var issues []Issue
	for _, pattern := range p {
		if !fs.ValidPath(pattern) || !strings.HasPrefix(pattern, "data/") {
			issues = append(issues, NewIssue(path, "catalog/outside_data", pattern))
		}
	}
	return issues
}

func checkIDs[T any](path string, items []T, idOf func(T) string) []Issue {
	var issues []Issue
	seen := map[string]bool{}
	for i, item := range items {
		id := idOf(item)
		at := fmt.Sprintf("%s[%d].id", path, i)
		if problem := NameProblem(id); !problem.IsZero() {
			issues = append(issues, NewIssue(at, "catalog/bad_id", problem))
		} else if seen[strings.ToLower(id)] {
			issues = append(issues, NewIssue(at, "catalog/id_used_twice", id))
		}
		seen[strings.ToLower(id)] = true
	}
	return issues
}

// IsName reports whether name can name a catalog object.
func IsName(name string) bool { return NameProblem(name).IsZero() }

// NameProblem says what is wrong with the first of names that cannot name a catalog object, in words that
// continue "The name…". It is zero if all of them can.
func NameProblem(names ...string) phrase.Phrase {
	for _, name := range names {
		switch {
		case name == "":
			return phrase.Of("catalog/name_missing")
		case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
			return phrase.Of("catalog/name_unprintable")
		case strings.TrimSpace(name) != name:
			return phrase.Of("catalog/name_padded")
		case utf8.RuneCountInString(name) > maxNameLength:
			return phrase.Of("catalog/name_too_long", maxNameLength)
		}
	}
	return phrase.Phrase{}
}
