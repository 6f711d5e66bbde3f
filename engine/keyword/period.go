package keyword

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	quarterFirst = regexp.MustCompile(`^q([1-4]) ?(\d{4})`)
	quarterLast  = regexp.MustCompile(`^(\d{4})(?:[- ]?q([1-4])|年第?([1-4一二三四])(?:季度|季|四半期))`)
	dashedDate   = regexp.MustCompile(`^(\d{4})[-/](\d\d?)(?:[-/](\d\d?)( \d\d:\d\d:\d\d)?)?`)
	hanDate      = regexp.MustCompile(`^(\d{4}) ?年(?: ?(\d\d?) ?月份?(?: ?(\d\d?) ?[日号])?)?()`)
	yearNumber   = regexp.MustCompile(`^(19|20|21)\d\d$`)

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

// withPeriods turns relative dates and named months into periods.
func withPeriods(tokens []token, now time.Time) (out []token) {
	p := &cursor{tokens: tokens}
	for p.more() {
		t := p.take()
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
		switch back := slices.Index([]string{"this", "previous"}, relation); {
		case t.kind == kindKeyword && back >= 0:
			span(periodStart(now, unit, -back), periodStart(now, unit, 1-back).AddDate(0, 0, -1), 0)
		case (t.is("last") || p.peek(0).is("last")) && count.kind == kindNumber && n > 0 && n <= 10_000 && p.peek(1).is(units...):
			span(periodStart(now, p.peek(1).value, 1-n), now, 2)
		case t.kind == kindMonth && p.peek(0).kind == kindNumber && p.peek(0).isPeriod():
			t.text, t.sense = t.text+" "+p.peek(0).text, sense{kind: kindPeriod, value: fmt.Sprintf("%s-%02s", p.take().value, t.value)}
		}
		out = append(out, t)
	}
	return out
}

func (t token) isPeriod() bool {
	return t.kind == kindPeriod || t.kind == kindNumber && yearNumber.MatchString(t.value)
}
