package catalog

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxNameLength = 128

// A Validator finds the issues that need more than the files to see, such as a column that a table lacks.
type Validator func(*Catalog) []Issue

// Check finds the issues that show in the files alone.
func (c *Catalog) Check() []Issue {
	var issues []Issue
	for _, f := range c.files() {
		if *f.version != Version {
			issues = append(issues, NewIssue(f.stem+".version", "catalog/file_needs_version", Version))
		}
	}
	return slices.Concat(issues, c.checkOntologies(), c.checkKnowledgeBases(), c.checkSources(), c.checkProcessors(), c.checkMetrics(), c.checkDashboards())
}

func (c *Catalog) checkOntologies() []Issue {
	issues := checkIDs("ontologies.ontologies", c.Ontologies.Ontologies, func(o Ontology) string { return o.ID })
	for i, ontology := range c.Ontologies.Ontologies {
		for j, link := range ontology.Links {
			path := fmt.Sprintf("ontologies.ontologies[%d].links[%d]", i, j)
			for _, end := range []string{link.From, link.To} {
				if source, _ := c.LinkEnd(ontology.ID, end); source == nil {
					issues = append(issues, NewIssue(path, "catalog/not_table_column", end, ontology.ID))
				}
			}
			if !slices.Contains(Cardinalities, link.Cardinality) {
				issues = append(issues, NewIssue(path+".cardinality", "catalog/cardinality_one", strings.Join(Cardinalities, ", ")))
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
		if problem := NameProblem(source.Name); source.Name != "" && problem != "" {
			issues = append(issues, NewIssue(path+".name", "catalog/name", problem))
		}
		if first := c.Table(source.OntologyName(), source.TableName()); !strings.EqualFold(first.ID, source.ID) {
			issues = append(issues, NewIssue(path, "catalog/source_already_makes", first.ID, source.TableName()))
		}
		issues = append(issues, source.checkReader(path)...)
		issues = append(issues, source.checkProcessing(path)...)
	}
	return issues
}

func (p Patterns) check(path string) []Issue {
	if len(p) == 0 {
		return []Issue{NewIssue(path, "catalog/files_missing_give")}
	}
	var issues []Issue
	for _, pattern := range p {
		if !fs.ValidPath(pattern) || !strings.HasPrefix(pattern, "data/") {
			issues = append(issues, NewIssue(path, "catalog/not_inside_workspace", pattern))
		}
	}
	return issues
}

func checkIDs[T any](path string, items []T, idOf func(T) string) []Issue {
	var issues []Issue
	seen := map[string]bool{}
	for i, item := range items {
		id, at := idOf(item), fmt.Sprintf("%s[%d].id", path, i)
		if problem := NameProblem(id); problem != "" {
			issues = append(issues, NewIssue(at, "catalog/id", problem))
		} else if seen[strings.ToLower(id)] {
			issues = append(issues, NewIssue(at, "catalog/id_used_twice", id))
		}
		seen[strings.ToLower(id)] = true
	}
	return issues
}

// NameProblem says why name cannot name a catalog object, or returns "".
func NameProblem(name string) string {
	switch {
	case name == "":
		return "is missing"
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return "holds a control character or invalid UTF-8"
	case strings.TrimSpace(name) != name:
		return "begins or ends with a space"
	case utf8.RuneCountInString(name) > maxNameLength:
		return fmt.Sprintf("is longer than %d characters", maxNameLength)
	}
	return ""
}
