package metric

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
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

// typed turns a request into a typed query without its measures. The first metric's time column stands for that of each.
func (r Request) typed(metrics []bound) (q catalog.Query, since *catalog.Shift, err error) {
	q = catalog.Query{Filters: slices.Clone(r.Filters), Having: r.Having, Order: r.OrderBy, Top: r.Top}
	first := metrics[0]
	timeAt := -1
	for _, name := range r.GroupBy {
		if column := first.table.Column(name); column != nil {
			name = column.Name
		}
		if first.hasTime() && name == first.time.name {
			timeAt = len(q.Dimensions)
		}
		q.Dimensions = append(q.Dimensions, catalog.Dimension{Field: name})
	}
	if r.Grain+r.Start+r.End+r.Compare != "" || timeAt >= 0 {
		if i := slices.IndexFunc(metrics, func(b bound) bool { return !b.hasTime() }); i >= 0 {
			return q, nil, engine.Errorf(CodeNoTime, "Metric %q has no time, so it takes no grain, start, end or compare.", metrics[i].ID).Remedy("Leave those out, or give its processor a `time`.")
		}
	}
	if timeAt < 0 && r.Grain != "" {
		timeAt, q.Dimensions = 0, slices.Insert(q.Dimensions, 0, catalog.Dimension{Field: first.time.name})
	}
	if timeAt >= 0 {
		q.Dimensions[timeAt].Grain = cmp.Or(r.Grain, first.processor.Time.Finest())
	}
	var span period
	for _, end := range []struct{ op, name, value string }{{">=", "start", r.Start}, {"<=", "end", r.End}} {
		if end.value == "" {
			continue
		}
		periods, err := periodsOf(end.name, []catalog.Scalar{catalog.Scalar(end.value)})
		if err != nil {
			return q, nil, err
		}
		if span.end = periods[0].end; end.name == "start" {
			span.start = periods[0].start
		}
		q.Filters = append(q.Filters, catalog.Filter{Field: first.time.name, Op: end.op, Value: new(catalog.Scalar(end.value))})
	}
	if r.End != "" && !span.start.Before(span.end) {
		return q, nil, invalid("start, %s, is after end, %s.", r.Start, r.End).Remedy("Swap them.")
	}
	since, err = r.shift(first.time.name, timeAt >= 0, span)
	return q, since, err
}

func (r Request) shift(column string, byTime bool, span period) (*catalog.Shift, error) {
	switch {
	case r.Compare == "":
		return nil, nil
	case r.Compare != "previous_period" && r.Compare != "previous_year" || !byTime && (r.Start == "" || r.End == ""):
		return nil, invalid("compare is previous_period or previous_year, and needs a grain, or both start and end.").Remedy("Say which period to compare.")
	case r.Compare == "previous_year":
		return &catalog.Shift{Field: column, Grain: "year"}, nil
	case byTime:
		return &catalog.Shift{Field: column}, nil
	case startsPeriod(span.start, "month") && startsPeriod(span.end, "month"):
		return &catalog.Shift{Field: column, Grain: "month", Count: 12*(span.end.Year()-span.start.Year()) + int(span.end.Month()-span.start.Month())}, nil
	case startsPeriod(span.start, "day") && startsPeriod(span.end, "day"):
		return &catalog.Shift{Field: column, Grain: "day", Count: int((span.end.Unix() - span.start.Unix()) / (24 * 60 * 60))}, nil
	}
	return nil, invalid("previous_period needs start and end to be whole days.").Remedy("Give them as dates.")
}

func startsPeriod(at time.Time, grain string) bool {
	onHour := at.Equal(at.Truncate(time.Hour))
	switch midnight := onHour && at.Hour() == 0; grain {
	case "hour":
		return onHour
	case "day":
		return midnight
	case "week":
		return midnight && at.Weekday() == time.Monday
	default:
		return midnight && at.Day() == 1 && int(at.Month()-1)%grainMonths[grain] == 0
	}
}

// cutsBetween reports whether a filter on a date keeps or drops each period of a grain as a whole.
func cutsBetween(filter catalog.Filter, grain string) bool {
	op, values := operatorOf(filter)
	periods, err := periodsOf(filter.Field, values)
	if err != nil || strings.Contains(op, "contains") || strings.HasSuffix(op, "_with") {
		return false
	}
	for i, p := range periods {
		usesStart := op != "<=" && op != ">" && (op != "between" || i == 0)
		usesEnd := op != ">=" && op != "<" && (op != "between" || i == 1)
		if usesStart && !startsPeriod(p.start, grain) || usesEnd && !startsPeriod(p.end, grain) {
			return false
		}
	}
	return true
}
