package keyword

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
)

var (
	quarterFirst = regexp.MustCompile(`^q([1-4]) ?(\d{4})`)
	quarterLast  = regexp.MustCompile(`^(\d{4})(?:[- ]?q([1-4])|年第?([1-4一二三四])(?:季度|季|四半期))`)
	dashedDate   = regexp.MustCompile(`^(\d{4})[-/](\d\d?)(?:[-/](\d\d?)( \d\d:\d\d:\d\d)?)?`)
	hanDate      = regexp.MustCompile(`^(\d{4}) ?年(?: ?(\d\d?) ?月份?(?: ?(\d\d?) ?[日号])?)?()`)
	yearNumber   = regexp.MustCompile(`^(19|20|21)\d\d$`)

	// comparisonsOfNumbers keep the number after them from being a day.
	comparisonsOfNumbers = []string{"top", "bottom", "eq", "ne", "gt", "lt"}

	units  = []string{"day", "week", "month", "quarter", "year"}
	grains = map[string]string{"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month", "quarterly": "quarter", "yearly": "year"}
)

// periodAt reads the date that starts a folded text, as the typed query spells it.
func periodAt(text string) (period, written string) {
	if match := quarterFirst.FindStringSubmatch(text); match != nil {
		return match[2] + "-Q" + match[1], match[0]
	}
	if match := quarterLast.FindStringSubmatch(text); match != nil {
		return match[1] + "-Q" + strings.NewReplacer("一", "1", "二", "2", "三", "3", "四", "4").Replace(match[2]+match[3]), match[0]
	}
	for _, pattern := range []*regexp.Regexp{dashedDate, hanDate} {
		if match := pattern.FindStringSubmatch(text); match != nil {
			period = match[1]
			for _, part := range match[2:4] {
				if part != "" {
					period += fmt.Sprintf("-%02s", part)
				}
			}
			return period + match[4], match[0]
		}
	}
	return "", ""
}

// grainOf names the length of a period that periodAt has spelled.
func grainOf(period string) string {
	if strings.Contains(period, "Q") {
		return "quarter"
	}
	return []string{"year", "month", "day"}[min(strings.Count(period, "-"), 2)]
}

// periodStart returns the first day of the period that is n after the one that holds now.
func periodStart(now time.Time, unit string, n int) time.Time {
	year, month, day := now.Date()
	switch unit {
	case "day":
		day += n
	case "week":
		day += 7*n - (int(now.Weekday())+6)%7
	case "month":
		month, day = month+time.Month(n), 1
	case "quarter":
		month, day = month-(month-1)%3+time.Month(3*n), 1
	case "year":
		year, month, day = year+n, 1, 1
	}
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// spelled writes the day, month, quarter or year that starts at a time. A week has no spelling.
func spelled(start time.Time, unit string) string {
	if unit == "quarter" {
		return fmt.Sprintf("%d-Q%d", start.Year(), (start.Month()+2)/3)
	}
	return start.Format(map[string]string{"day": time.DateOnly, "month": "2006-01", "year": "2006"}[unit])
}

// oneBefore returns the day after the same date a period earlier.
func oneBefore(now time.Time, unit string) time.Time {
	months := map[string]int{"month": 1, "quarter": 3, "year": 12}[unit]
	if months == 0 {
		return now.AddDate(0, 0, map[string]int{"week": -6}[unit])
	}
	if first, day := periodStart(now, "month", 1-months), periodStart(now, "month", -months).AddDate(0, 0, now.Day()); day.Before(first) {
		return day
	}
	return periodStart(now, "month", 1-months)
}

// withPeriods turns relative dates and named parts of years into periods.
func withPeriods(tokens []token, now time.Time) (out []token) {
	p := &cursor{tokens: tokens}
	for p.more() {
		t := p.take()
		dated := t.kind == kindPeriod
		span := func(from, through time.Time, words int) {
			for range words {
				t.text += " " + p.take().text
			}
			t.sense, t.through = sense{kind: kindPeriod, value: from.Format(time.DateOnly)}, through.Format(time.DateOnly)
		}
		relation, unit, _ := strings.Cut(t.value, "_")
		count := t
		if t.is("last") {
			count = p.peek(0)
		}
		n, _ := strconv.Atoi(count.value) // anything but a whole number is no count
		counted := (t.is("last") || p.peek(0).is("last")) && count.kind == kindNumber && n > 0 && n <= 10_000 && p.peek(1).is(units...)
		switch back := slices.Index([]string{"this", "previous"}, relation); {
		case t.kind == kindKeyword && back >= 0 && unit == "week":
			span(periodStart(now, unit, -back), periodStart(now, unit, 1-back).AddDate(0, 0, -1), 0)
		case t.kind == kindKeyword && back >= 0:
			t.sense = sense{kind: kindPeriod, value: spelled(periodStart(now, unit, -back), unit)}
		case t.is("ytd"):
			span(periodStart(now, "year", 0), now, 0)
		case counted && n == 1:
			span(oneBefore(now, p.peek(1).value), now, 2)
		case counted:
			span(periodStart(now, p.peek(1).value, 1-n), now, 2)
		}
		t.relative = t.kind == kindPeriod && !dated
		out = append(out, t)
	}
	return withSharedYears(withYears(out))
}

// withYears joins a part of a year to the year beside it, and a month to its day: "5 March 2025", "March 5, 2025", "last year Q1".
func withYears(tokens []token) (out []token) {
	p := &cursor{tokens: tokens}
	for p.more() {
		start := p.at
		t, day := p.take(), token{}
		switch {
		case t.isYear() && p.peek(0).kind == kindMonth && !p.peek(1).isYear():
			t = p.take().within(t.value)
		case t.isDay() && p.peek(0).kind == kindMonth && p.peek(1).isYear() && !p.peek(-2).is(comparisonsOfNumbers...):
			day, t = t, p.take()
			t = t.within(p.take().value)
		case t.kind == kindMonth && p.peek(0).isYear():
			t = t.within(p.take().value)
		case t.kind == kindMonth && p.peek(0).isDay() && (p.peek(1).isYear() || p.peek(1).is("and") && p.peek(2).isYear()):
			day = p.take()
			p.accept("and")
			t = t.within(p.take().value)
		}
		if day.value != "" {
			t.value += fmt.Sprintf("-%02s", day.value)
		}
		t.text = strings.Join(engine.Map(tokens[start:p.at], func(t token) string { return t.text }), " ")
		out = append(out, t)
	}
	return out
}

// withSharedYears gives the year that a range or a list names once to all of its parts: "January to March 2025".
func withSharedYears(tokens []token) []token {
	p := &cursor{tokens: tokens}
	lend := func(at, side int) {
		p.at = at
		if other := p.peek(2 * side); tokens[at].kind == kindMonth && p.peek(side).is("to", "and", "or", "compare") && other.kind == kindPeriod {
			tokens[at] = tokens[at].within(other.value[:4])
		}
	}
	for at := range tokens {
		lend(at, -1)
	}
	for at := range slices.Backward(tokens) {
		lend(at, 1)
	}
	return tokens
}

// within makes a period of a part of a year.
func (t token) within(year string) token {
	half := map[string][2]string{"H1": {"-01-01", "-06-30"}, "H2": {"-07-01", "-12-31"}}
	if days, isHalf := half[t.value]; isHalf {
		return token{sense: sense{kind: kindPeriod, value: year + days[0]}, through: year + days[1], text: t.text}
	}
	return token{sense: sense{kind: kindPeriod, value: fmt.Sprintf("%s-%02s", year, t.value)}, text: t.text}
}

func (t token) isYear() bool { return t.isPeriod() && len(t.value) == len("2006") }

func (t token) isDay() bool { return t.kind == kindNumber && len(t.value) <= 2 }

func (t token) isPeriod() bool {
	return t.kind == kindPeriod || t.kind == kindNumber && yearNumber.MatchString(t.value)
}
