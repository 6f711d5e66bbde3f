// Package catalog reads and writes what a workspace declares in catalog/*.yaml.
package catalog

import (
	"cmp"
	"slices"
	"strings"
)

// Version is the only file version that this build reads.
const Version = 1

// A Catalog is the content of the five files, keyed by file stem.
type Catalog struct {
	Ontologies OntologiesFile `json:"ontologies"`
	Pipelines  PipelinesFile  `json:"pipelines"`
	Processors ProcessorsFile `json:"processors"`
	Metrics    MetricsFile    `json:"metrics"`
	Dashboards DashboardsFile `json:"dashboards"`
	// Hash identifies the exact bytes of the files that it was read from.
	Hash string `json:"-"`
}

// OntologiesFile is ontologies.yaml.
type OntologiesFile struct {
	Version    int        `json:"version"`
	Ontologies []Ontology `json:"ontologies"`
}

// PipelinesFile is pipelines.yaml.
type PipelinesFile struct {
	Version     int          `json:"version"`
	Connections []Connection `json:"connections,omitempty"`
	Sources     []Source     `json:"sources"`
}

// An Ontology groups tables, the links between them, and knowledge bases.
type Ontology struct {
	ID          string `json:"id"`
	Description string `json:"description,omitempty"`
	Links       Links  `json:"links,omitempty"`

	Filters []NamedFilter `json:"filters,omitempty"`
	Views   []View        `json:"views,omitempty"`

	KnowledgeBases []KnowledgeBase `json:"knowledge_bases,omitempty"`
}

// A Link joins two columns of an ontology, each written table.column.
// One that leads to None joins nothing, and stops a link from being guessed there.
type Link struct {
	From        string `json:"from,omitempty"`
	To          string `json:"to"`
	Cardinality string `json:"cardinality,omitempty"`
}

// Cardinalities lists the values of Link.Cardinality.
var Cardinalities = []string{"many_to_one", "one_to_one", "one_to_many", "many_to_many"}

// A Source declares one table.
type Source struct {
	ID string `json:"id"`
	// Name is the table's name where it differs from ID, as when two ontologies each have a "sales".
	Name        string `json:"name,omitempty"`
	Ontology    string `json:"ontology,omitempty"`
	Description string `json:"description,omitempty"`
	Reader      Reader `json:"reader"`
	TableNote   `json:",inline"`
	Columns     map[string]ColumnNote `json:"columns,omitempty"`
	Refresh     string                `json:"refresh,omitempty"`
	Retain      string                `json:"retain,omitempty"`
	Transforms  []Transform           `json:"transforms,omitempty"`
}

// DefaultOntology holds the sources that name no other.
const DefaultOntology = "default"

// New returns a catalog that declares nothing.
func New() Catalog {
	var c Catalog
	for _, f := range c.files() {
		*f.version = Version
	}
	return c
}

// TableName is the name that queries use.
func (s Source) TableName() string { return cmp.Or(s.Name, s.ID) }

// OntologyName is the ontology that the table belongs to.
func (s Source) OntologyName() string { return cmp.Or(s.Ontology, DefaultOntology) }

// Source finds a source by id, or returns nil.
func (c *Catalog) Source(id string) *Source {
	return pick(c.Pipelines.Sources, func(s Source) bool { return strings.EqualFold(s.ID, id) })
}

// Table finds the source of an ontology's table, or returns nil.
func (c *Catalog) Table(ontology, name string) *Source {
	return pick(c.Pipelines.Sources, func(s Source) bool {
		return strings.EqualFold(s.OntologyName(), ontology) && strings.EqualFold(s.TableName(), name)
	})
}

// Ontology finds an ontology by id, or returns nil.
func (c *Catalog) Ontology(id string) *Ontology {
	return pick(c.Ontologies.Ontologies, func(o Ontology) bool { return strings.EqualFold(o.ID, id) })
}

// LinkEnd splits one end of a link into its source and column, or returns nil.
// Table and column names may both hold dots, so every split is tried.
func (c *Catalog) LinkEnd(ontology, end string) (source *Source, column string) {
	for i, r := range end {
		if r != '.' {
			continue
		}
		source = c.Table(ontology, end[:i])
		if source != nil {
			return source, end[i+1:]
		}
	}
	return nil, ""
}

func pick[T any](items []T, match func(T) bool) *T {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return &items[i]
	}
	return nil
}
