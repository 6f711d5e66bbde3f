package meaning

import (
	"cmp"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

// A metricBinder binds the catalog's metrics, each once, after those that it names.
type metricBinder struct {
	*Model
	bound map[string]*Metric
}

func (b *metricBinder) bind(declared catalog.Metric) *Metric {
	if metric := b.bound[declared.ID]; metric != nil {
		return metric
	}
	// Whoever meets the metric before it is finished has come around in a circle.
	b.bound[declared.ID] = &Metric{Problem: invalid("meaning/metric_circle", declared.ID)}
	metric := &Metric{Metric: declared, Size: len(declared.Expression) + len(declared.Filter)}
	formula, err := b.formulaOf(metric)
	if err == nil && metric.Size <= MaxFormulaBytes {
		formula, err = b.narrowed(formula, declared)
	}
	metric.setFormula(formula, err)
	b.bound[declared.ID] = metric
	return metric
}

// TableOfSource finds the table that a source makes, or returns nil.
func (m *Model) TableOfSource(id string) *Table {
	if source := m.Catalog().Source(id); source != nil {
		return m.Table(source.TableName())
	}
	return nil
}

func (b *metricBinder) formulaOf(metric *Metric) (sql.Expr, error) {
	if processor := b.Catalog().Processor(metric.Processor); processor != nil {
		return b.overStates(metric, *processor)
	}
	source := b.TableOfSource(metric.Source)
	if metric.Source != "" && source == nil {
		return nil, RunRequired(metric.Source, metric.ID)
	}
	expr, err := sql.ParseExpr(metric.Expression)
	if err != nil {
		return nil, err
	}
	return sql.TryRewrite(expr, func(part sql.Expr) (sql.Expr, error) {
		if name, isName := part.(*sql.Name); isName {
			return b.otherMetric(metric, name, source)
		}
		if !readsOtherRows(part) {
			return nil, nil
		}
		call, isCall := part.(*sql.Call)
		switch {
		case !isCall || call.Over != nil:
			return nil, invalid("meaning/metric_not_plain")
		case source == nil:
			return nil, invalid("meaning/aggregate_needs_source", call.Name)
		}
		return b.aggregateOf(source, call)
	})
}

func (b *metricBinder) otherMetric(metric *Metric, name *sql.Name, source *Table) (sql.Expr, error) {
	declared := b.Catalog().Metric(name.Column)
	isColumn := source != nil && (name.Table != "" || source.Column(name.Column) != nil)
	if isColumn && (declared == nil || declared.ID == metric.ID || name.Table != "") {
		return nil, invalid("meaning/column_outside_aggregate", name.Column)
	}
	if declared == nil {
		// The ids may be of hidden metrics, but only admins are shown a Problem.
		ids := engine.Map(b.Catalog().Metrics.Metrics, func(m catalog.Metric) string { return m.ID })
		return nil, invalid("meaning/no_other_metric", name.Column, message.Suggest(name.Column, ids))
	}
	other := b.bind(*declared)
	metric.Size += other.Size
	return other.Formula, other.Problem
}

func (b *metricBinder) overStates(metric *Metric, processor catalog.Processor) (sql.Expr, error) {
	table := b.TableOfSource(processor.Source)
	if table == nil {
		return nil, RunRequired(processor.Source, metric.ID)
	}
	date := table.Time
	if processor.Time != nil {
		date = b.DateOf(table, processor.Time.Column)
	}
	states := map[string]sql.Expr{}
	return Bind(metric.Expression, func(name *sql.Name) (sql.Expr, error) {
		if known := states[strings.ToLower(name.Column)]; known != nil {
			return known, nil
		}
		declared, err := StateNamed(processor, name.Column)
		if err != nil {
			return nil, err
		}
		formula, err := b.State(table, declared)
		if err != nil {
			return nil, RunRequired(processor.Source, metric.ID) // it was checked on the columns that a run gives
		}
		for _, a := range LeavesOf[*Aggregate](formula) {
			a.Time = date
		}
		states[strings.ToLower(name.Column)] = formula
		return formula, nil
	})
}

// narrowed puts a metric's filter, time and over_time on every aggregate beneath it.
func (b *metricBinder) narrowed(formula sql.Expr, declared catalog.Metric) (sql.Expr, error) {
	if declared.Filter == "" && declared.Time == "" && declared.OverTime == "" {
		return formula, nil
	}
	copies := map[*Aggregate]*Aggregate{}
	return sql.TryRewrite(formula, func(part sql.Expr) (_ sql.Expr, err error) {
		a, isAggregate := part.(*Aggregate)
		if !isAggregate {
			return nil, nil
		}
		if copies[a] == nil {
			copies[a], err = b.narrow(*a, declared)
		}
		return copies[a], err
	})
}

func (b *metricBinder) narrow(a Aggregate, declared catalog.Metric) (*Aggregate, error) {
	usual := cmp.Or(b.TableOfSource(declared.Source), a.Table)
	valueOf := b.valuesAt(a.Table, usual)
	if declared.Filter != "" {
		where, err := b.filterAt(a.Table, usual, declared.Filter)
		if err != nil {
			return nil, err
		}
		if a.Where != nil {
			where = &sql.Operation{Op: "AND", Args: []sql.Expr{a.Where, where}}
		}
		a.Where = where
	}
	if declared.Time != "" {
		a.Time = b.DateOf(usual, declared.Time)
	}
	if declared.OverTime == "" {
		return &a, nil
	}
	if a.Time == nil || !b.Reaches(a.Table, a.Time.Table) {
		return nil, message.Error(CodeNoTime, "meaning/level_needs_time", declared.ID)
	}
	a.OverTime, a.Per = declared.OverTime, nil
	for _, path := range declared.Per {
		name := &sql.Name{Column: path}
		if linked := b.Column(path); linked != nil && usual.Column(path) == nil {
			name = &sql.Name{Table: linked.Table.Name, Column: linked.Name}
		}
		value, err := valueOf(name)
		if err != nil {
			return nil, err
		}
		a.Per = append(a.Per, value.(*Value))
	}
	return &a, nil
}

// filterAt binds a metric's filter for the rows of home. It is SQL, or the id of a named filter.
func (m *Model) filterAt(home, usual *Table, text string) (sql.Expr, error) {
	if named := m.Filter(text); named != nil && usual.Column(text) == nil && !m.Hides(usual, text) {
		usual, text = named.Table, named.Expression
	}
	return Bind(text, m.valuesAt(home, usual))
}

// A Filter is a named condition on a table's rows.
type Filter struct {
	catalog.NamedFilter
	Table *Table
	// Test is an expression over Values.
	Test sql.Expr
}

// Filters lists the named filters that read nothing hidden.
func (m *Model) Filters() []*Filter { return m.filters() }

// Filter finds a named filter without regard to case, or returns nil.
func (m *Model) Filter(name string) *Filter {
	for _, filter := range m.Filters() {
		if strings.EqualFold(filter.ID, name) {
			return filter
		}
	}
	return nil
}

func (m *Model) bindFilters() (filters []*Filter) {
	for _, ontology := range m.Catalog().Ontologies.Ontologies {
		for _, declared := range ontology.Filters {
			table := m.TableOfSource(declared.Source)
			if table == nil {
				continue
			}
			if test, err := m.RowValue(table, declared.Expression); err == nil {
				filters = append(filters, &Filter{NamedFilter: declared, Table: table, Test: test})
			}
		}
	}
	return filters
}
