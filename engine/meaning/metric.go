package meaning

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// The ways in which a metric cannot be answered.
var (
	CodeMetricNotFound = engine.NotFound.Code("METRIC_NOT_FOUND")
	CodeNoTime         = engine.Invalid.Code("METRIC_HAS_NO_TIME")
	CodeRunRequired    = engine.Invalid.Code("DATA_RUN_REQUIRED")
)

// MaxFormulaBytes bounds a formula once the metrics and measures that it names are written out.
const MaxFormulaBytes = sql.MaxQueryBytes

// A Metric is a reviewed figure: one of the catalog's, or a measure of a published model.
type Metric struct {
	// Metric is the declaration. A published measure is described in the same words.
	catalog.Metric
	// Formula is an expression over Aggregates, which lists each of those once.
	Formula    sql.Expr
	Aggregates []*Aggregate
	// Problem says why the metric cannot be answered. Only admins are shown such a one.
	Problem error
	// Publication is nil for one of the catalog's.
	Publication *Publication
	// Size is about the length of the expression, with the metrics that it names written out.
	Size int
}

// A Publication says where a measure was published.
type Publication struct {
	Ref             *store.Ref
	Domain, Release store.ID
}

// Time is the default date of the metric's first aggregate, or nil if any of them has none.
func (m *Metric) Time() *Column {
	if len(m.Aggregates) == 0 || slices.ContainsFunc(m.Aggregates, func(a *Aggregate) bool { return a.Time == nil }) {
		return nil
	}
	return m.Aggregates[0].Time
}

// Tables lists the tables whose rows the metric aggregates.
func (m *Metric) Tables() (tables []*Table) {
	for _, a := range m.Aggregates {
		if !slices.Contains(tables, a.Table) {
			tables = append(tables, a.Table)
		}
	}
	return tables
}

func (m *Metric) setFormula(formula sql.Expr, problem error) {
	if problem == nil && m.Size > MaxFormulaBytes {
		problem = invalid("meaning/formula_too_large", MaxFormulaBytes>>10)
	}
	if problem != nil {
		m.Problem = message.WithoutPosition(problem)
		return
	}
	m.Formula = formula
	for _, a := range LeavesOf[*Aggregate](formula) {
		if !slices.Contains(m.Aggregates, a) {
			m.Aggregates = append(m.Aggregates, a)
		}
	}
	if m.Aggregates == nil {
		m.Problem = invalid("meaning/no_aggregate")
	}
}

// Metrics lists the catalog's metrics, and then the published measures.
func (m *Model) Metrics() []*Metric { return m.metrics() }

func (m *Model) bindMetrics() []*Metric {
	b := &metricBinder{Model: m, bound: map[string]*Metric{}}
	all := engine.Map(m.Catalog().Metrics.Metrics, b.bind)
	all = append(all, m.publishedMetrics()...)
	return slices.DeleteFunc(all, func(metric *Metric) bool {
		return metric.Problem != nil && (m.View.User.Role != store.RoleAdmin || metric.Publication != nil)
	})
}

// Metric finds a metric that can be answered, by its id or else by a label or synonym that only it has.
// A hidden one is told exactly as a missing one.
func (m *Model) Metric(name string) (*Metric, error) {
	ids := engine.Map(m.Metrics(), func(metric *Metric) string { return metric.ID })
	found := slices.DeleteFunc(slices.Clone(m.Metrics()), func(metric *Metric) bool {
		return name == "" || !strings.EqualFold(metric.Label, name) && engine.IndexFold(metric.Synonyms, name) < 0
	})
	if at := engine.IndexFold(ids, name); at >= 0 {
		found = m.Metrics()[at : at+1]
	}
	if len(found) != 1 {
		return nil, message.Error(CodeMetricNotFound, "meaning/no_metric", name, message.Suggest(name, ids))
	}
	return found[0], found[0].Problem
}

// RunRequired is the refusal of a metric whose source has not been run since it was declared.
func RunRequired(source, metric string) error {
	return message.Error(CodeRunRequired, "meaning/run_required", source, metric)
}
