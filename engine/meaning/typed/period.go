package typed

import (
	"regexp"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

// A Period is the times from start up to but not including end.
type Period struct{ Start, End time.Time }

var quarterText = regexp.MustCompile(`^(\d{4})-?[Qq]([1-4])$`)

// parsePeriod reads a year, a quarter, a month, a day or an instant as all of the time that it covers.
func parsePeriod(text string) (Period, bool) {
	if match := quarterText.FindStringSubmatch(text); match != nil {
		year, err := time.Parse("2006", match[1])
		start := year.AddDate(0, 3*int(match[2][0]-'1'), 0)
		return Period{start, start.AddDate(0, 3, 0)}, err == nil
	}
	if year, err := time.Parse("2006", text); err == nil {
		return Period{year, year.AddDate(1, 0, 0)}, true
	}
	if month, err := time.Parse("2006-01", text); err == nil {
		return Period{month, month.AddDate(0, 1, 0)}, true
	}
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return Period{day, day.AddDate(0, 0, 1)}, true
	}
	start, err := time.Parse(time.DateTime, strings.Replace(text, "T", " ", 1))
	if strings.Contains(text, ".") {
		return Period{start, start.Add(time.Microsecond)}, err == nil
	}
	return Period{start, start.Add(time.Second)}, err == nil
}

func timeLiteral(at time.Time) string {
	if last := time.Date(9999, 12, 31, 23, 59, 59, 999999000, time.UTC); at.After(last) {
		at = last
	}
	return sql.QuoteString(strings.TrimSuffix(at.Format(time.DateTime+".999999"), " 00:00:00"))
}

// PeriodsOf reads the values of a filter on a date. field names it in a refusal.
func PeriodsOf(field string, values []catalog.Scalar) ([]Period, error) {
	periods := make([]Period, len(values))
	for i, value := range values {
		period, valid := parsePeriod(strings.TrimSpace(string(value)))
		if !valid {
			return nil, invalid("typed/not_a_date", value, field)
		}
		periods[i] = period
	}
	return periods, nil
}

func periodCondition(subject string, op catalog.Op, field string, values []catalog.Scalar) (string, error) {
	periods, err := PeriodsOf(field, values)
	if err != nil {
		return "", err
	}
	from := func(at time.Time) string { return subject + " >= " + timeLiteral(at) }
	before := func(at time.Time) string { return subject + " < " + timeLiteral(at) }
	switch first := periods[0]; op {
	case catalog.OpLess:
		return before(first.Start), nil
	case catalog.OpAtMost:
		return before(first.End), nil
	case catalog.OpGreater:
		return from(first.End), nil
	case catalog.OpAtLeast:
		return from(first.Start), nil
	case catalog.OpBetween:
		periods = []Period{{first.Start, periods[1].End}}
	}
	ranges := engine.Map(periods, func(p Period) string { return from(p.Start) + " AND " + before(p.End) })
	within := "(" + strings.Join(ranges, " OR ") + ")"
	if op == catalog.OpNotEqual || op == catalog.OpNotIn {
		return "NOT " + within, nil
	}
	return within, nil
}

// StartsPeriod reports whether a period of the grain starts at the time.
func StartsPeriod(at time.Time, grain string) bool {
	onHour := at.Equal(at.Truncate(time.Hour))
	midnight := onHour && at.Hour() == 0
	switch grain {
	case "hour":
		return onHour
	case "day":
		return midnight
	case "week":
		return midnight && at.Weekday() == time.Monday
	}
	return midnight && at.Day() == 1 && int(at.Month()-1)%grainMonths[grain] == 0
}

// CutsBetween reports whether a filter on a date keeps or drops each period of a grain as a whole.
func CutsBetween(filter catalog.Filter, grain string) bool {
	operator, values, _ := filter.Test()
	op := operator.Op
	periods, err := PeriodsOf(filter.Field, values)
	if err != nil || operator.MatchesText {
		return false
	}
	for i, p := range periods {
		usesStart := op != catalog.OpAtMost && op != catalog.OpGreater && (op != catalog.OpBetween || i == 0)
		usesEnd := op != catalog.OpAtLeast && op != catalog.OpLess && (op != catalog.OpBetween || i == 1)
		if usesStart && !StartsPeriod(p.Start, grain) || usesEnd && !StartsPeriod(p.End, grain) {
			return false
		}
	}
	return true
}
