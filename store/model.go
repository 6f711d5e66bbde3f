package store

import (
	"time"

	"github.com/otflash/flash/store/catalog"
)

// A Model describes a business domain over an ontology's tables. Its elements refer to each other by name.
type Model struct {
	Name        string        `json:"name" required:"true"`
	Description string        `json:"description,omitempty"`
	Objects     []ModelObject `json:"objects,omitempty"`
	Links       []ModelLink   `json:"links,omitempty"`
	Measures    []Measure     `json:"measures,omitempty"`
}

// An Element is what objects, links and measures have in common. No two in a model share a name.
type Element struct {
	Name        string `json:"name" required:"true"`
	Description string `json:"description,omitempty"`
	Ref         *Ref   `json:"ref,omitempty" doc:"Given at publication; a candidate leaves it out."`
}

// A Ref names a published element exactly.
// Its RID lasts across releases, and RevisionID is the release that defined it.
type Ref struct {
	Kind       string `json:"kind" required:"true" enum:"PERSISTED"`
	RID        string `json:"rid" required:"true"`
	RevisionID string `json:"revisionId" required:"true"`
}

// A ModelObject is a kind of thing, with one row of a table for each.
type ModelObject struct {
	Element
	Source string `json:"sourceAssetRef,omitempty" required:"true" doc:"table:ID"`

	Fingerprint string `json:"bindingFingerprint,omitempty" doc:"From dfc_ontology_table_schema, for these fields or the whole table."`

	Key        []string   `json:"key,omitempty" required:"true" doc:"Properties that together are unique and never null."`
	Properties []Property `json:"properties" required:"true"`
}

// A Property is a column under its business name.
type Property struct {
	Name        string `json:"name" required:"true"`
	Description string `json:"description,omitempty"`
	Field
}

// A Field is a column with its type. Only a DECIMAL has a precision and a scale.
type Field struct {
	SourceField string `json:"sourceField,omitempty" required:"true"`
	Type        string `json:"type,omitempty" doc:"Detected if left out. DECIMAL needs precision and scale."`
	Precision   *int   `json:"precision,omitzero"`
	Scale       *int   `json:"scale,omitzero"`
}

// A ModelLink joins two objects where a property of each is equal.
type ModelLink struct {
	Element
	From        PropertyOf `json:"from" required:"true"`
	To          PropertyOf `json:"to" required:"true"`
	Cardinality string     `json:"cardinality" required:"true" enum:"many_to_one,one_to_one,one_to_many,many_to_many"`
}

// A PropertyOf names an object's property.
type PropertyOf struct {
	Object   string `json:"object" required:"true"`
	Property string `json:"property" required:"true"`
}

// A Measure aggregates an object's Property or Expression, or is a Formula over the measures before it.
type Measure struct {
	Element
	Unit       string   `json:"unit,omitempty"`
	Synonyms   []string `json:"synonyms,omitempty"`
	Object     string   `json:"object,omitempty"`
	Aggregate  string   `json:"aggregate,omitempty" enum:"sum,avg,min,max,count,distinct,median,stddev,variance"`
	Property   string   `json:"property,omitempty"`
	Expression string   `json:"expression,omitempty" doc:"SQL over the object's properties."`
	// Filters always hold for the measure, besides those of a query.
	Filters []ModelFilter `json:"filters,omitempty" doc:"Default filters, which always hold."`
	Formula string        `json:"formula,omitempty" doc:"SQL over earlier measures, in place of object and aggregate."`
}

// A ModelFilter is a condition on a property, by default one of the measure's own object.
type ModelFilter struct {
	Object string `json:"object,omitempty"`
	Condition
}

// A Condition is a catalog.Filter on a property.
type Condition struct {
	Property string           `json:"property" required:"true"`
	Op       catalog.Op       `json:"op,omitempty"`
	Value    *catalog.Scalar  `json:"value,omitempty"`
	Values   []catalog.Scalar `json:"values,omitempty"`
}

// A Release is a published Model, with the elements that it took from other releases. It never changes.
type Release struct {
	ID          string    `json:"id"`
	Hash        string    `json:"hash"`
	OntologyID  ID        `json:"ontologyId"`
	DomainID    ID        `json:"domainId"`
	Number      ID        `json:"number"`
	PublishedAt time.Time `json:"publishedAt"`
	Model       Model     `json:"model"`
}

// The buckets of models.
var (
	Releases = NewBucket[Release]("model_releases")
	// CurrentReleases holds each domain's latest release, by the domain's id.
	CurrentReleases = directoryBucket[Release]("model_domains")
)
