package metric

import (
	"maps"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// The ways in which a metric cannot be answered.
var (
	CodeNotFound    = engine.NotFound.Code("METRIC_NOT_FOUND")
	CodeNoTime      = engine.Invalid.Code("METRIC_HAS_NO_TIME")
	CodeNoRollup    = engine.Invalid.Code("ROLLUP_MISSING")
	CodeRunRequired = engine.Invalid.Code("DATA_RUN_REQUIRED")
)

// A bound is a metric as one user may see it.
type bound struct {
	catalog.Metric
	processor catalog.Processor
	source    catalog.Source
	// table is nil where the source has not been run since the metric was declared.
	table *access.Table
	// states holds those that the expression reads, by lower-case name.
	states map[string]state
	// time is the processor's time column, if it has one and the user may read it.
	time typed.Field
}

func declared(view *access.View) *catalog.Catalog { return &view.Ontology.Analytics.Catalog }

// tableOf finds a source's table, with or without rows, or returns nil.
func tableOf(view *access.View, source catalog.Source) *access.Table {
	for i, table := range view.Aggregated {
		if strings.EqualFold(table.Name, source.TableName()) {
			return &view.Aggregated[i]
		}
	}
	return view.TableNamed(source.TableName())
}

// stateNamed finds a processor's state without regard to case.
func stateNamed(processor catalog.Processor, name string) (catalog.State, error) {
	names := slices.Sorted(maps.Keys(processor.States))
	if i := engine.IndexFold(names, name); i >= 0 {
		return processor.States[names[i]], nil
	}
	suggestion := message.Suggest(name, names)
	return catalog.State{}, message.Error(engine.CodeInvalidArgument, "metric/no_state", processor.ID, name, suggestion)
}

// bind fails where the user cannot read the metric's table, or a column that its states and their filters read.
func bind(view *access.View, metric catalog.Metric) (b bound, err error) {
	b = bound{Metric: metric, processor: *declared(view).Processor(metric.Processor), states: map[string]state{}}
	b.source = *declared(view).Source(b.processor.Source)
	table := tableOf(view, b.source)
	if table == nil {
		return b, runRequired(b)
	}
	// Only the names in the expression matter here, not the SQL that it gives.
	_, err = typed.Bind(metric.Expression, func(name string) (string, error) {
		found, err := stateNamed(b.processor, name)
		if err == nil {
			b.states[strings.ToLower(name)], err = bindState(found, table)
		}
		return "0", err
	})
	if err != nil {
		return b, err
	}
	b.table = table
	if b.processor.Time != nil {
		b.time, _ = typed.FieldOf(table, b.processor.Time.Column) // a hidden one is as none
	}
	return b, nil
}

func runRequired(b bound) error {
	return message.Error(CodeRunRequired, "metric/run_required", b.source.ID, b.ID)
}

// visible binds the metrics that the user may see. Only admins see those that wait for a run.
func visible(view *access.View, wanted func(catalog.Metric) bool) (metrics []bound) {
	for _, metric := range declared(view).Metrics.Metrics {
		if !wanted(metric) {
			continue
		}
		if b, err := bind(view, metric); err == nil || view.User.Role == store.RoleAdmin {
			metrics = append(metrics, b)
		}
	}
	return metrics
}

func every(catalog.Metric) bool { return true }

func named(id string) func(catalog.Metric) bool {
	return func(m catalog.Metric) bool { return strings.EqualFold(m.ID, id) }
}

// find binds a metric that can be answered. A hidden one is told exactly as a missing one.
func find(view *access.View, id string) (bound, error) {
	found := visible(view, named(id))
	switch {
	case len(found) == 0:
		known := engine.Map(visible(view, every), func(b bound) string { return b.ID })
		return bound{}, message.Error(CodeNotFound, "metric/not_found", id, message.Suggest(id, known))
	case found[0].table == nil:
		return bound{}, runRequired(found[0])
	}
	return found[0], nil
}

func (b bound) hasTime() bool { return b.time.Type.IsTemporal() }

func (b bound) keepsRows() bool { return b.table != nil && b.table.Version.HasRows() }
