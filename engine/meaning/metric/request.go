package metric

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// MaxMetrics is the most metrics that one query may ask for.
const MaxMetrics = 20

// A Request asks for metrics.
type Request struct {
	Metrics []string
	GroupBy []string
	// Grain groups by the metrics' time, as naming that column in GroupBy does.
	Grain string
	Selection
	Has     []catalog.Has
	Having  []catalog.Filter
	OrderBy []catalog.Order
	Top     *catalog.Top
	// Compare is previous_period or previous_year.
	Compare string
	MaxRows int
}

// A Selection chooses rows. Start and End are periods such as 2025-03 or "last month", and both are included.
type Selection struct {
	Filters    []catalog.Filter
	Start, End string
}

// A translation turns a Request into the typed query.
type translation struct {
	Request
	model   *meaning.Model
	metrics []*meaning.Metric
	query   catalog.Query
	// time is the field that the grain, start, end and comparison are about.
	time string
}

func (r Request) translate(model *meaning.Model, now time.Time) (catalog.Query, error) {
	if len(r.Metrics) == 0 || len(r.Metrics) > MaxMetrics {
		return catalog.Query{}, message.Error(engine.CodeInvalidArgument, "metric/count", MaxMetrics)
	}
	t := translation{Request: r, model: model, time: catalog.OwnTime}
	t.query = catalog.Query{Has: r.Has, Having: r.Having, Order: r.OrderBy, Top: r.Top}
	for _, id := range r.Metrics {
		found, err := model.Metric(id)
		if err != nil {
			return t.query, err
		}
		t.metrics = append(t.metrics, found)
	}
	byTime, err := t.addDimensions()
	if err != nil {
		return t.query, err
	}
	t.query.Filters = engine.Map(r.Filters, t.filter)
	span, err := t.addSpan(now)
	if err != nil {
		return t.query, err
	}
	since, err := t.shift(byTime, span)
	for _, metric := range t.metrics {
		if since != nil && isDate(metric) {
			return t.query, message.Error(engine.CodeInvalidArgument, "metric/date_compared", metric.ID)
		}
		t.addMeasures(metric.ID, since)
	}
	return t.query, err
}

// isDate reports a metric that is the first or the last of a column's dates.
func isDate(metric *meaning.Metric) bool {
	only, isBare := metric.Formula.(*meaning.Aggregate)
	if !isBare || only.Function != meaning.Min && only.Function != meaning.Max {
		return false
	}
	value, isColumn := only.Args[0].(*meaning.Value)
	return isColumn && value.Column.Type.IsTemporal()
}

func (t *translation) addMeasures(id string, since *catalog.Shift) {
	t.query.Measures = append(t.query.Measures, catalog.Measure{Name: id, Metric: id})
	if since == nil {
		return
	}
	for _, show := range []string{"previous", "change", "growth"} {
		t.query.Measures = append(t.query.Measures,
			catalog.Measure{Name: id + "_" + show, Show: show, Of: id, Since: since})
	}
}

func (t *translation) everyAggregate(holds func(*meaning.Aggregate) bool) bool {
	fails := func(a *meaning.Aggregate) bool { return !holds(a) }
	return !slices.ContainsFunc(t.metrics, func(m *meaning.Metric) bool {
		return slices.ContainsFunc(m.Aggregates, fails)
	})
}

// namesTime reports whether a field is the first metric's date.
func (t *translation) namesTime(field string) bool {
	date := t.metrics[0].Time()
	if date == nil {
		return false
	}
	home := t.metrics[0].Aggregates[0].Table
	isBare := strings.EqualFold(field, date.Name) && (date.Table == home || home.Column(field) == nil)
	return isBare && !t.model.Hides(home, field) || strings.EqualFold(field, date.Path())
}

// namedTime is the field that the first metric's date means once it is named. That is the very column if the rows of
// every metric have it, as a refund has its order's date. Otherwise, and for processors, it is each metric's own.
func (t *translation) namedTime() string {
	date := t.metrics[0].Time()
	areStates := t.everyAggregate(func(a *meaning.Aggregate) bool { return a.OfProcessor })
	if !areStates && t.everyAggregate(func(a *meaning.Aggregate) bool { return t.model.Reaches(a.Table, date.Table) }) {
		return date.Path()
	}
	return catalog.OwnTime
}

func (t *translation) addDimensions() (byTime bool, err error) {
	first := t.metrics[0]
	timeAt := slices.IndexFunc(t.GroupBy, t.namesTime)
	for _, field := range t.GroupBy {
		t.query.Dimensions = append(t.query.Dimensions, catalog.Dimension{Field: t.spelled(field)})
	}
	if timeAt >= 0 {
		t.time = t.namedTime()
	}
	timeless := slices.IndexFunc(t.metrics, func(m *meaning.Metric) bool { return m.Time() == nil })
	needsTime := t.Grain+t.Start+t.End+t.Compare != "" || timeAt >= 0
	if needsTime && timeless >= 0 && t.time == catalog.OwnTime {
		return false, message.Error(meaning.CodeNoTime, "metric/no_time", t.metrics[timeless].ID)
	}
	if timeAt < 0 && t.Grain != "" {
		timeAt = 0
		t.query.Dimensions = slices.Insert(t.query.Dimensions, 0, catalog.Dimension{Field: first.Time().Name})
	}
	if timeAt >= 0 {
		d := &t.query.Dimensions[timeAt]
		*d = catalog.Dimension{Name: d.Field, Field: t.time, Grain: cmp.Or(t.Grain, finestGrain(t.model, first))}
	}
	return timeAt >= 0, nil
}

// finestGrain is the one that a metric's processor keeps, or else a day.
func finestGrain(model *meaning.Model, metric *meaning.Metric) string {
	if processor := model.Catalog().Processor(metric.Processor); processor != nil && processor.Time != nil {
		return processor.Time.Finest()
	}
	return "day"
}

// spelled gives a column the letter case that it has in its table.
func (t *translation) spelled(field string) string {
	if own := t.metrics[0].Aggregates[0].Table.Column(field); own != nil {
		return own.Name
	}
	if linked := t.model.Column(field); linked != nil {
		return linked.Path()
	}
	return field
}

func (t *translation) filter(f catalog.Filter) catalog.Filter {
	// A dashboard's filter names the table of one of its tiles.
	// A metric that is not linked to that takes its own column.
	named := t.model.Table(f.Table)
	isApart := func(a *meaning.Aggregate) bool {
		_, err := t.model.Way(a.Table, named, f.Via)
		return engine.HasCode(err, meaning.CodeNoLink) && a.Table.Column(f.Field) != nil
	}
	if named != nil && f.Via == "" && t.everyAggregate(isApart) {
		f.Table = ""
	}
	hasTime := func(a *meaning.Aggregate) bool { return a.Time != nil }
	if f.Table == "" && f.Via == "" && t.namesTime(f.Field) && t.everyAggregate(hasTime) {
		f.Field = t.namedTime()
	}
	return f
}

// addSpan filters by the start and the end, and returns the time between them.
func (t *translation) addSpan(now time.Time) (span typed.Period, err error) {
	if t.Start != "" {
		start, err := typed.PeriodsOf("start", []catalog.Scalar{catalog.Scalar(t.Start)}, now)
		if err != nil {
			return span, err
		}
		span = start[0]
	}
	if t.End != "" {
		end, err := typed.PeriodsOf("end", []catalog.Scalar{catalog.Scalar(t.End)}, now)
		if err != nil {
			return span, err
		}
		span.End = end[0].End
	}
	if t.End != "" && !span.Start.Before(span.End) {
		return span, message.Error(engine.CodeInvalidArgument, "metric/start_after_end", t.Start, t.End)
	}
	t.query.Filters = append(t.query.Filters, t.limitsOn(catalog.Dimension{Field: t.time})...)
	return span, nil
}

// limitsOn returns the start and the end as filters on a date.
func (s Selection) limitsOn(date catalog.Dimension) (filters []catalog.Filter) {
	limit := func(op catalog.Op, period catalog.Scalar) {
		if period != "" {
			filters = append(filters,
				catalog.Filter{Table: date.Table, Field: date.Field, Via: date.Via, Op: op, Value: &period})
		}
	}
	limit(catalog.OpAtLeast, catalog.Scalar(s.Start))
	limit(catalog.OpAtMost, catalog.Scalar(s.End))
	return filters
}

func (t *translation) shift(byTime bool, span typed.Period) (*catalog.Shift, error) {
	switch {
	case t.Compare == "":
		return nil, nil
	case t.Compare != "previous_period" && t.Compare != "previous_year" || !byTime && (t.Start == "" || t.End == ""):
		return nil, message.Error(engine.CodeInvalidArgument, "metric/bad_comparison")
	case t.Compare == "previous_year":
		return &catalog.Shift{Field: t.time, Grain: "year"}, nil
	case byTime:
		return &catalog.Shift{Field: t.time}, nil
	case typed.StartsPeriod(span.Start, "month") && typed.StartsPeriod(span.End, "month"):
		months := 12*(span.End.Year()-span.Start.Year()) + int(span.End.Month()-span.Start.Month())
		return &catalog.Shift{Field: t.time, Grain: "month", Count: months}, nil
	case typed.StartsPeriod(span.Start, "day") && typed.StartsPeriod(span.End, "day"):
		days := int((span.End.Unix() - span.Start.Unix()) / (24 * 60 * 60))
		return &catalog.Shift{Field: t.time, Grain: "day", Count: days}, nil
	}
	return nil, message.Error(engine.CodeInvalidArgument, "metric/comparison_needs_days")
}
