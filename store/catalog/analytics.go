package catalog

import (
	"cmp"
	"slices"
	"strings"
)

// ProcessorsFile is processors.yaml.
type ProcessorsFile struct {
	Version    int         `json:"version"`
	Processors []Processor `json:"processors"`
}

// MetricsFile is metrics.yaml.
type MetricsFile struct {
	Version int      `json:"version"`
	Metrics []Metric `json:"metrics"`
}

// DashboardsFile is dashboards.yaml.
type DashboardsFile struct {
	Version    int         `json:"version"`
	Dashboards []Dashboard `json:"dashboards"`
}

// The values of Source.Retain.
const (
	RetainRows       = "rows"
	RetainAggregates = "aggregates"
)

// A Transform is one step from a source's files to its rows. transformKeys says which keys each kind takes.
type Transform struct {
	Kind       TransformKind `json:"kind"`
	Name       string        `json:"name,omitempty"`
	Expression string        `json:"expression,omitempty"`
	Column     string        `json:"column,omitempty"`
	Columns    []string      `json:"columns,omitempty"`
	To         string        `json:"to,omitempty"`
	Type       string        `json:"type,omitempty"`
	Value      *Scalar       `json:"value,omitempty"`
	Keep       string        `json:"keep,omitempty"`
}

// A TransformKind says what a Transform does.
type TransformKind string

// The kinds of Transform.
const (
	Derive     TransformKind = "derive"
	FilterRows TransformKind = "filter"
	Rename     TransformKind = "rename"
	Cast       TransformKind = "cast"
	Drop       TransformKind = "drop"
	Default    TransformKind = "default"
	Dedup      TransformKind = "dedup"
)

// The values of Transform.Keep, which says which of a dedup's duplicates stays.
const (
	KeepFirst = "first"
	KeepLast  = "last"
)

// A Processor declares a rollup: states kept for each group of a source's rows.
type Processor struct {
	ID          string           `json:"id"`
	Source      string           `json:"source"`
	Description string           `json:"description,omitempty"`
	GroupBy     []string         `json:"group_by"`
	Time        *Time            `json:"time,omitempty"`
	States      map[string]State `json:"states"`
}

// Time is the column that dates a processor's rows, and the finest period that is kept.
type Time struct {
	Column string `json:"column"`
	Grain  string `json:"grain,omitempty"`
}

// Finest is the grain, by default a day.
func (t Time) Finest() string { return cmp.Or(t.Grain, "day") }

// A State is an aggregate that can be merged across groups.
type State struct {
	Type   string `json:"type"`
	Column string `json:"column,omitempty"`
	// Filter is a SQL condition on the rows that count.
	Filter string `json:"filter,omitempty"`
	// Quantile is from 0 to 1, by default 0.5.
	Quantile Scalar `json:"quantile,omitempty"`
	// Sample makes a variance that of a sample rather than of the population.
	Sample bool `json:"sample,omitzero"`
}

// StateTypes lists the values of State.Type.
var StateTypes = []string{"count", "sum", "min", "max", "mean", "variance", "distinct", "quantile"}

// A Dashboard is pages of tiles.
type Dashboard struct {
	ID          string `json:"id" required:"true"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	// Ontology is by default that of the first metric.
	Ontology string `json:"ontology,omitempty"`
	Pages    []Page `json:"pages" required:"true"`
}

// A Page is a dashboard's tiles that are shown together.
type Page struct {
	ID    string `json:"id" required:"true"`
	Title string `json:"title,omitempty"`
	Tiles []Tile `json:"tiles" required:"true"`
}

// A Tile charts a metric, a typed Query or SQL.
type Tile struct {
	ID    string `json:"id" required:"true"`
	Title string `json:"title,omitempty"`
	Chart string `json:"chart" required:"true" enum:"kpi,bar,line,area,pie,table"`
	// Width is the tile's share of a row in the Studio. Without one, it follows from the chart.
	Width string `json:"width,omitempty" enum:"quarter,third,half,full"`

	Metric string `json:"metric,omitempty"`
	// X and Series are dimensions of the metric. X may be its time column, at Grain.
	X       string   `json:"x,omitempty"`
	Series  string   `json:"series,omitempty"`
	Grain   string   `json:"grain,omitempty" enum:"hour,day,week,month,quarter,year"`
	Filters []Filter `json:"filters,omitempty"`
	Top     int      `json:"top,omitzero"`

	Query *Query `json:"query,omitempty"`
	SQL   string `json:"sql,omitempty"`
}

// Charts lists the values of Tile.Chart.
var Charts = []string{"kpi", "bar", "line", "area", "pie", "table"}

// Widths lists the values of Tile.Width.
var Widths = []string{"quarter", "third", "half", "full"}

// Processor finds a processor by id, or returns nil.
func (c *Catalog) Processor(id string) *Processor {
	return pick(c.Processors.Processors, func(p Processor) bool { return strings.EqualFold(p.ID, id) })
}

// Metric finds a metric by id, or returns nil.
func (c *Catalog) Metric(id string) *Metric {
	return pick(c.Metrics.Metrics, func(m Metric) bool { return strings.EqualFold(m.ID, id) })
}

// ProcessorsOf lists a source's processors.
func (c *Catalog) ProcessorsOf(sourceID string) []Processor {
	readsOther := func(p Processor) bool { return !strings.EqualFold(p.Source, sourceID) }
	return slices.DeleteFunc(slices.Clone(c.Processors.Processors), readsOther)
}

// OntologyOfProcessor names a processor's ontology, or returns "" if a reference is broken.
func (c *Catalog) OntologyOfProcessor(p Processor) string {
	if source := c.Source(p.Source); source != nil {
		return source.OntologyName()
	}
	return ""
}

// OntologyOfDashboard names a dashboard's ontology.
func (c *Catalog) OntologyOfDashboard(d Dashboard) string {
	for _, page := range d.Pages {
		for _, tile := range page.Tiles {
			if metric := c.Metric(tile.Metric); metric != nil {
				return cmp.Or(d.Ontology, c.OntologyOfMetric(*metric))
			}
		}
	}
	if len(c.Ontologies.Ontologies) == 1 {
		return cmp.Or(d.Ontology, c.Ontologies.Ontologies[0].ID)
	}
	return cmp.Or(d.Ontology, DefaultOntology)
}

// Within returns the part of the catalog that belongs to the chosen ontologies.
func (c *Catalog) Within(chosen func(ontology string) bool) Catalog {
	part := New()
	part.Ontologies.Ontologies = those(c.Ontologies.Ontologies, func(o Ontology) string { return o.ID }, chosen)
	part.Pipelines.Sources = those(c.Pipelines.Sources, Source.OntologyName, chosen)
	for _, connection := range c.Pipelines.Connections {
		if part.Uses(connection) {
			part.Pipelines.Connections = append(part.Pipelines.Connections, connection)
		}
	}
	part.Processors.Processors = those(c.Processors.Processors, c.OntologyOfProcessor, chosen)
	part.Metrics.Metrics = those(c.Metrics.Metrics, c.OntologyOfMetric, chosen)
	part.Dashboards.Dashboards = those(c.Dashboards.Dashboards, c.OntologyOfDashboard, chosen)
	return part
}

func those[T any](items []T, ontologyOf func(T) string, chosen func(string) bool) []T {
	return slices.DeleteFunc(append([]T{}, items...), func(item T) bool { return !chosen(ontologyOf(item)) })
}
