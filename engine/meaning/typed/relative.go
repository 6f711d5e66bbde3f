package typed

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// MaxCountedPeriods is the largest N of "last N days".
const MaxCountedPeriods = 10_000

const relativeGrain = `(day|week|month|quarter|year)`

var (
	neighbourText = regexp.MustCompile(`^(this|last|previous|next) ` + relativeGrain + `$`)
	countedText   = regexp.MustCompile(`^last (\d{1,5}) ` + relativeGrain + `s?$`)
	toDateText    = regexp.MustCompile(`^` + relativeGrain + ` to date$`)

	dayNames   = strings.NewReplacer("today", "this day", "yesterday", "last day", "tomorrow", "next day", "_", " ")
	neighbours = map[string]int{"this": 0, "last": -1, "previous": -1, "next": 1}
)

// RelativePeriod reads a period that is counted from now:
//
//   - "today" and "yesterday", and "this", "last" or "next" with a grain, are whole periods.
//   - "last 6 months" starts with a whole month and ends today, in the sixth.
//     "last 1 month" starts on the day after today's date a month ago.
//   - "year to date" ends today too.
func RelativePeriod(written string, now time.Time) (Period, bool) {
	written = usualSpelling(written)
	tomorrow := periodStart(now, "day", 1)
	if match := neighbourText.FindStringSubmatch(written); match != nil {
		n := neighbours[match[1]]
		return Period{periodStart(now, match[2], n), periodStart(now, match[2], n+1)}, true
	}
	if match := toDateText.FindStringSubmatch(written); match != nil {
		return Period{periodStart(now, match[1], 0), tomorrow}, true
	}
	match := countedText.FindStringSubmatch(written)
	if match == nil {
		return Period{}, false
	}
	n, _ := strconv.Atoi(match[1]) // it is a few digits
	start := periodStart(now, match[2], 1-n)
	if n == 1 {
		start = oneBefore(now, match[2])
	}
	return Period{start, tomorrow}, n >= 1 && n <= MaxCountedPeriods && start.Year() >= 1
}

func usualSpelling(written string) string {
	return strings.Join(strings.Fields(dayNames.Replace(strings.ToLower(written))), " ")
}

// RelativeLength says how many periods of which grain a RelativePeriod is of, though the last may not be over.
func RelativeLength(written string) (count int, grain string, isRelative bool) {
	written = usualSpelling(written)
	if match := neighbourText.FindStringSubmatch(written); match != nil {
		return 1, match[2], true
	}
	if match := toDateText.FindStringSubmatch(written); match != nil {
		return 1, match[1], true
	}
	if match := countedText.FindStringSubmatch(written); match != nil {
		count, _ = strconv.Atoi(match[1]) // it is a few digits
		return count, match[2], true
	}
	return 0, "", false
}

// PeriodHolding returns the day, week, month, quarter or year that a time is in.
func PeriodHolding(at time.Time, grain string) Period {
	return Period{periodStart(at, grain, 0), periodStart(at, grain, 1)}
}

// periodStart returns the first day of the period that is n after the one that holds now.
func periodStart(now time.Time, grain string, n int) time.Time {
	year, month, day := now.Date()
	switch grain {
	case "day":
		day += n
	case "week":
		sinceMonday := (int(now.Weekday()) + 6) % 7
		day += 7*n - sinceMonday
	default:
		months := time.Month(grainMonths[grain])
		month += time.Month(n)*months - (month-1)%months
		day = 1
	}
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// oneBefore returns the day after the same date a period earlier.
func oneBefore(now time.Time, grain string) time.Time {
	switch grain {
	case "day":
		return periodStart(now, "day", 0)
	case "week":
		return periodStart(now, "day", -6)
	}
	months := grainMonths[grain]
	dayAfter := periodStart(now, "month", -months).AddDate(0, 0, now.Day())
	// That month may be too short to have the date.
	if nextMonth := periodStart(now, "month", 1-months); nextMonth.Before(dayAfter) {
		return nextMonth
	}
	return dayAfter
}
