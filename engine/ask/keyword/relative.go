package keyword

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/store/catalog"
)

// namedPeriods gives the periods that have a keyword, as the typed query spells them.
var namedPeriods = map[keywordID]struct {
	spelling string
	unit     grain
}{
	kwThisDay: {"today", grainDay}, kwPreviousDay: {"yesterday", grainDay},
	kwThisWeek: {"this week", grainWeek}, kwPreviousWeek: {"last week", grainWeek},
	kwThisMonth: {"this month", grainMonth}, kwPreviousMonth: {"last month", grainMonth},
	kwThisQuarter: {"this quarter", grainQuarter}, kwPreviousQuarter: {"last quarter", grainQuarter},
	kwThisYear: {"this year", grainYear}, kwPreviousYear: {"last year", grainYear},
}

// takeRelative takes the next token or, if they name a time from today, the next few as one period.
func takeRelative(rest *cursor, now time.Time) token {
	if period, isCounted := countedPeriods(rest, now); isCounted {
		period.text = rest.take().text + " " + rest.take().text + " " + rest.take().text
		return period
	}
	t := rest.take()
	named, isNamed := namedPeriods[t.keyword()]
	var period token
	switch {
	case t.is(kwYearToDate):
		period, _ = relativePeriod("year to date", grainWeek, now)
	case isNamed:
		period, _ = relativePeriod(named.spelling, named.unit, now)
	default:
		return t
	}
	period.text = t.text
	return period
}

// countedPeriods looks for "last 6 months", or for "6 last months" as some languages have it.
func countedPeriods(rest *cursor, now time.Time) (period token, found bool) {
	last, count := rest.peek(0), rest.peek(1)
	if !last.is(kwLast) {
		last, count = count, last
	}
	if !last.is(kwLast) || count.kind != kindNumber || !rest.peek(2).is(units...) {
		return token{}, false
	}
	n, _ := strconv.Atoi(count.value) // anything but a whole number is no count
	return relativePeriod(fmt.Sprintf("last %d %ss", n, grains[rest.peek(2).keyword()]), grainWeek, now)
}

// relativePeriod fixes a period at what it is now. One with the unit of a week, which has no spelling of its own,
// becomes a stretch of days.
func relativePeriod(spelling string, unit grain, now time.Time) (t token, isValid bool) {
	period, isValid := typed.RelativePeriod(spelling, now)
	t = token{sense: sense{kind: kindPeriod, value: spelled(period.Start, unit)}, relative: spelling}
	if unit == grainWeek {
		t.through = spelled(period.End.AddDate(0, 0, -1), grainDay)
	}
	return t, isValid
}

// A RelativeValue says that a date in a reading's filter stands for a period that is counted from today.
type RelativeValue struct {
	Table  string         `json:"table,omitempty"`
	Field  string         `json:"field"`
	Value  catalog.Scalar `json:"value"`
	Period catalog.Scalar `json:"period"`
}

// relativeValues finds the values of the query's filters on dates that only relative periods gave.
func (p *parser) relativeValues() (found []RelativeValue) {
	filters := slices.Clone(p.Filters)
	for _, m := range p.Measures {
		filters = append(filters, m.Filters...)
	}
	for _, filter := range filters {
		if column := p.filteredBy(filter); column != nil && !column.typ.IsTemporal() {
			continue
		}
		for i, value := range filter.Values {
			endsRange := i == 1 && filter.Op == catalog.OpBetween
			isEnd := endsRange || filter.Op == catalog.OpGreater || filter.Op == catalog.OpAtMost
			if period := p.periodGiving(string(value), isEnd); period != "" {
				found = append(found, RelativeValue{filter.Table, filter.Field, value, catalog.Scalar(period)})
			}
		}
	}
	return found
}

// periodGiving returns the relative period that starts, or ends, at a value. It returns none if that was typed too.
func (p *parser) periodGiving(value string, isEnd bool) (period string) {
	for _, t := range p.tokens {
		given := t.value
		if isEnd && t.through != "" {
			given = t.through
		}
		if given == value && t.relative == "" {
			return ""
		}
		if given == value {
			period = t.relative
		}
	}
	return period
}

// Lasting is the query to keep: its relative periods are counted from the day on which it runs.
func (r Reading) Lasting() catalog.Query {
	lasting := func(filters []catalog.Filter) []catalog.Filter {
		filters = slices.Clone(filters)
		for i, f := range filters {
			filters[i].Values = slices.Clone(f.Values)
			for _, relative := range r.Relative {
				at := slices.Index(filters[i].Values, relative.Value)
				if at >= 0 && f.Table == relative.Table && f.Field == relative.Field {
					filters[i].Values[at] = relative.Period
				}
			}
		}
		return filters
	}
	q := r.Query
	q.Filters = lasting(q.Filters)
	q.Measures = engine.Map(q.Measures, func(m catalog.Measure) catalog.Measure {
		m.Filters = lasting(m.Filters)
		return m
	})
	return q
}
