package metric

import (
	"time"

	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/store/catalog"
)

// A distance is whole months or else whole days.
type distance struct{ months, days int }

func stepOf(grain string) distance {
	return map[string]distance{
		"day": {days: 1}, "week": {days: 7}, "month": {months: 1}, "quarter": {months: 3}, "year": {months: 12},
	}[grain]
}

// lengthOf counts a period of whole months in months, and any other in days.
func lengthOf(p typed.Period) distance {
	if typed.StartsPeriod(p.Start, "month") && typed.StartsPeriod(p.End, "month") {
		return distance{months: 12*(p.End.Year()-p.Start.Year()) + int(p.End.Month()-p.Start.Month())}
	}
	return distance{days: Days(p)}
}

func (d distance) times(n int) distance { return distance{n * d.months, n * d.days} }

func (d distance) leastDays() int { return 28*d.months + d.days }

func (d distance) after(start time.Time) time.Time { return start.AddDate(0, d.months, d.days) }

// before is the same day that much earlier. Where that month has no such day, it is the first of the next.
func (d distance) before(day time.Time) (_ time.Time, exists bool) {
	earlier := day.AddDate(0, -d.months, -d.days)
	if d.months == 0 || earlier.Day() == day.Day() {
		return earlier, true
	}
	return earlier.AddDate(0, 0, 1-earlier.Day()), false
}

// earlier moves a period back. Whole months stay whole, and March 1 to 30 becomes all of February.
func (d distance) earlier(p typed.Period) typed.Period {
	start, _ := d.before(p.Start)
	end, _ := d.before(p.End)
	return typed.Period{Start: start, End: end}
}

// movesWhole reports whether it takes each period of a grain onto another.
func (d distance) movesWhole(grain string) bool {
	if d.months > 0 {
		return typed.MovesWhole(catalog.Shift{Count: d.months, Grain: "month"}, grain)
	}
	return typed.MovesWhole(catalog.Shift{Count: d.days, Grain: "day"}, grain)
}

// Days counts those of a period of whole days.
func Days(p typed.Period) int { return int((p.End.Unix() - p.Start.Unix()) / (24 * 60 * 60)) }

// LastDay is that of a period of whole days.
func LastDay(p typed.Period) time.Time { return p.End.AddDate(0, 0, -1) }

// wholeDays widens a period to the days that it touches.
func wholeDays(p typed.Period) typed.Period {
	return typed.Period{
		Start: typed.PeriodHolding(p.Start, "day").Start,
		End:   typed.PeriodHolding(p.End.Add(-time.Nanosecond), "day").End,
	}
}

func dayText(day time.Time) string { return day.Format(time.DateOnly) }

func dayOf(cell any) (_ time.Time, isDay bool) {
	text, _ := cell.(string)
	day, err := time.Parse(time.DateOnly, text)
	return day, err == nil
}

func sooner(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
