package meaning

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// SourcePrefix starts an object's sourceAssetRef, which ends in a table's id.
const SourcePrefix = "table:"

// objectOf finds an object of a published model and its table. The table is nil if it is hidden or gone.
func (m *Model) objectOf(published store.Model, name string) (store.ModelObject, *Table) {
	at := slices.IndexFunc(published.Objects, func(o store.ModelObject) bool { return strings.EqualFold(o.Name, name) })
	if at < 0 {
		return store.ModelObject{}, nil
	}
	var id store.ID
	_ = id.UnmarshalJSON([]byte(strings.TrimPrefix(published.Objects[at].Source, SourcePrefix))) // no table has id 0
	table := m.byID[id]
	if table != nil && !table.KeepsRows() {
		table = nil
	}
	return published.Objects[at], table
}

// columnOf finds the column behind a property. It is nil if that is hidden, is gone or has another family of types now.
func (m *Model) columnOf(published store.Model, of store.PropertyOf) *Column {
	object, table := m.objectOf(published, of.Object)
	at := slices.IndexFunc(object.Properties, func(p store.Property) bool {
		return strings.EqualFold(p.Name, of.Property)
	})
	if table == nil || at < 0 {
		return nil
	}
	column := table.Column(object.Properties[at].SourceField)
	declared, _ := sql.ParseType(object.Properties[at].Type) // a stored type always parses
	if column == nil || !SameFamily(column.Type, declared) {
		return nil
	}
	return column
}

// SameFamily reports whether two types are both numbers, dates, booleans or texts.
func SameFamily(a, b sql.Type) bool {
	return a.IsNumeric() && b.IsNumeric() || a.IsTemporal() && b.IsTemporal() || a.Kind == b.Kind
}

// OfRelease returns the model that has only the links and the measures of one release or candidate.
func OfRelease(view *access.View, published store.Model) *Model {
	m := withTables(view)
	m.whole = sync.OnceValue(func() *Model { return OfRelease(view.Whole(), published) })
	for _, link := range m.linksOf(published) {
		m.addLink(link)
	}
	m.metrics = sync.OnceValue(func() []*Metric { return m.measuresOf(store.Release{Model: published}) })
	m.filters = func() []*Filter { return nil }
	return m
}

// publishedMetrics binds the measures of the current releases. One whose name is already a metric's, or an earlier
// model's measure's, goes by model.measure. That holds for every caller, so that an id never means two figures.
func (m *Model) publishedMetrics() (metrics []*Metric) {
	taken, seen := map[string]bool{}, map[store.Ref]bool{}
	for _, declared := range m.Catalog().Metrics.Metrics {
		taken[strings.ToLower(declared.ID)] = true
	}
	for _, release := range m.View.Releases {
		for _, metric := range m.alongLinksOf(release.Model).measuresOf(release) {
			if ref := *metric.Publication.Ref; !seen[ref] {
				seen[ref] = true
				if taken[strings.ToLower(metric.ID)] {
					metric.Synonyms = append(slices.Clone(metric.Synonyms), metric.ID)
					metric.ID = release.Model.Name + "." + metric.ID
				}
				metric.ID = engine.UniqueName(metric.ID, taken)
				metrics = append(metrics, metric)
			}
		}
	}
	return metrics
}

// alongLinksOf returns the same tables with only a published model's links, which its measures were defined along.
func (m *Model) alongLinksOf(published store.Model) *Model {
	own := Model{View: m.View, Tables: m.Tables, byName: m.byName, byID: m.byID}
	for _, link := range m.linksOf(published) {
		own.addLink(link)
	}
	own.whole = sync.OnceValue(func() *Model { return m.whole().alongLinksOf(published) })
	return &own
}

// measuresOf binds every measure of a release. One that reads what is hidden or gone has a Problem.
func (m *Model) measuresOf(release store.Release) (metrics []*Metric) {
	for _, measure := range release.Model.Measures {
		metric := &Metric{
			Metric: catalog.Metric{
				ID: measure.Name, Description: measure.Description, Unit: measure.Unit, Synonyms: measure.Synonyms,
				Expression: measure.Formula,
			},
			Publication: &Publication{Ref: measure.Ref, Domain: release.DomainID, Release: release.Number},
			Size:        len(measure.Formula) + 1,
		}
		if measure.Formula == "" {
			metric.Expression = spelled(measure)
			metric.setFormula(m.aggregateOfMeasure(release.Model, measure))
		} else {
			metric.setFormula(Bind(measure.Formula, metric.earlier(metrics)))
		}
		metrics = append(metrics, metric)
	}
	return metrics
}

// earlier binds the names in a measure's formula.
func (m *Metric) earlier(metrics []*Metric) func(*sql.Name) (sql.Expr, error) {
	return func(name *sql.Name) (sql.Expr, error) {
		at := slices.IndexFunc(metrics, func(other *Metric) bool { return strings.EqualFold(other.ID, name.Column) })
		if at < 0 {
			return nil, lost(m.ID)
		}
		m.Size += metrics[at].Size
		return metrics[at].Formula, metrics[at].Problem
	}
}

func lost(measure string) error {
	return message.Error(CodeMetricNotFound, "meaning/no_metric", measure, phrase.Phrase{})
}

func (m *Model) aggregateOfMeasure(published store.Model, measure store.Measure) (sql.Expr, error) {
	_, table := m.objectOf(published, measure.Object)
	if table == nil {
		return nil, lost(measure.Name)
	}
	property := func(name *sql.Name) (sql.Expr, error) {
		column := m.columnOf(published, store.PropertyOf{Object: measure.Object, Property: name.Column})
		if column == nil {
			return nil, lost(measure.Name)
		}
		return &Value{Column: column}, nil
	}
	value, err := EachRow, error(nil)
	switch {
	case measure.Property != "" && measure.Expression == "":
		value, err = property(&sql.Name{Column: measure.Property})
	case measure.Property == "" && measure.Expression != "":
		value, err = Bind(measure.Expression, property)
	case measure.Property != "" || measure.Aggregate != "count":
		err = invalid("meaning/field_or_expression", measure.Name)
	}
	if err != nil {
		return nil, err
	}
	a, err := NewAggregate(table, measure.Aggregate, value)
	if err != nil {
		return nil, err
	}
	a.Filters, err = m.conditionsOf(published, measure, table)
	return a, err
}

func (m *Model) conditionsOf(published store.Model, measure store.Measure, home *Table) ([]Condition, error) {
	var conditions []Condition
	for _, f := range measure.Filters {
		column := m.columnOf(published,
			store.PropertyOf{Object: cmp.Or(f.Object, measure.Object), Property: f.Property})
		if column == nil {
			return nil, lost(measure.Name)
		}
		way, err := m.Way(home, column.Table, "")
		if err != nil {
			return nil, err
		}
		filter := catalog.Filter{Field: column.Name, Op: f.Op, Value: f.Value, Values: f.Values}
		conditions = append(conditions, Condition{Way: way, Column: column, Filter: filter})
	}
	return conditions, nil
}

// spelled describes a measure that is no formula, in the words of its model.
func spelled(measure store.Measure) string {
	text := measure.Aggregate + "(" + cmp.Or(measure.Property, measure.Expression, "*") + ") of " + measure.Object
	conditions := engine.Map(measure.Filters, func(f store.ModelFilter) string {
		operator, values, _ := catalog.Filter{Op: f.Op, Value: f.Value, Values: f.Values}.Test()
		quoted := engine.Map(values, func(value catalog.Scalar) string { return sql.QuoteString(string(value)) })
		subject := strings.TrimPrefix(f.Object+"."+f.Property, ".")
		return strings.TrimSpace(subject + " " + string(operator.Op) + " " + strings.Join(quoted, ", "))
	})
	if len(conditions) == 0 {
		return text
	}
	return text + " where " + strings.Join(conditions, " and ")
}
