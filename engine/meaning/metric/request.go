package metric

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/engine"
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
	Having  []catalog.Filter
	OrderBy []catalog.Order
	Top     *catalog.Top
	// Compare is previous_period or previous_year.
	Compare string
	MaxRows int
}

// A Selection chooses rows. Start and End are periods such as 2025-03 or 2025-03-01, and both are included.
type Selection struct {
	Filters    []catalog.Filter
	Start, End string
}

// typed turns a request into a typed query without its measures.
// The first metric's time column stands for that of each.
func (r Request) typed(metrics []bound) (q catalog.Query, since *catalog.Shift, err error) {
	q = catalog.Query{Filters: slices.Clone(r.Filters), Having: r.Having, Order: r.OrderBy, Top: r.Top}
	first := metrics[0]
	timeAt := -1
	for _, name := range r.GroupBy {
		if column := first.table.Column(name); column != nil {
			name = column.Name
		}
		if first.hasTime() && name == first.time.Name {
			timeAt = len(q.Dimensions)
		}
		q.Dimensions = append(q.Dimensions, catalog.Dimension{Field: name})
	}
	if r.Grain+r.Start+r.End+r.Compare != "" || timeAt >= 0 {
		if i := slices.IndexFunc(metrics, func(b bound) bool { return !b.hasTime() }); i >= 0 {
			return q, nil, message.Error(CodeNoTime, "metric/no_time", metrics[i].ID)
		}
	}
	if timeAt < 0 && r.Grain != "" {
		timeAt, q.Dimensions = 0, slices.Insert(q.Dimensions, 0, catalog.Dimension{Field: first.time.Name})
	}
	if timeAt >= 0 {
		q.Dimensions[timeAt].Grain = cmp.Or(r.Grain, first.processor.Time.Finest())
	}
	var span typed.Period
	for _, end := range []struct{ op, name, value string }{{">=", "start", r.Start}, {"<=", "end", r.End}} {
		if end.value == "" {
			continue
		}
		periods, err := typed.PeriodsOf(end.name, []catalog.Scalar{catalog.Scalar(end.value)})
		if err != nil {
			return q, nil, err
		}
		span.End = periods[0].End
		if end.name == "start" {
			span.Start = periods[0].Start
		}
		value := catalog.Scalar(end.value)
		q.Filters = append(q.Filters, catalog.Filter{Field: first.time.Name, Op: catalog.Op(end.op), Value: &value})
	}
	if r.End != "" && !span.Start.Before(span.End) {
		return q, nil, message.Error(engine.CodeInvalidArgument, "metric/start_after_end", r.Start, r.End)
	}
	since, err = r.shift(first.time.Name, timeAt >= 0, span)
	return q, since, err
}

func (r Request) shift(column string, byTime bool, span typed.Period) (*catalog.Shift, error) {
	switch {
	case r.Compare == "":
		return nil, nil
	case r.Compare != "previous_period" && r.Compare != "previous_year" || !byTime && (r.Start == "" || r.End == ""):
		return nil, message.Error(engine.CodeInvalidArgument, "metric/bad_comparison")
	case r.Compare == "previous_year":
		return &catalog.Shift{Field: column, Grain: "year"}, nil
	case byTime:
		return &catalog.Shift{Field: column}, nil
	case typed.StartsPeriod(span.Start, "month") && typed.StartsPeriod(span.End, "month"):
		months := 12*(span.End.Year()-span.Start.Year()) + int(span.End.Month()-span.Start.Month())
		return &catalog.Shift{Field: column, Grain: "month", Count: months}, nil
	case typed.StartsPeriod(span.Start, "day") && typed.StartsPeriod(span.End, "day"):
		days := int((span.End.Unix() - span.Start.Unix()) / (24 * 60 * 60))
		return &catalog.Shift{Field: column, Grain: "day", Count: days}, nil
	}
	return nil, message.Error(engine.CodeInvalidArgument, "metric/comparison_needs_days")
}
