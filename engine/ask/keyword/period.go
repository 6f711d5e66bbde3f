package keyword

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
)

var (
	quarterFirst = regexp.MustCompile(`^q([1-4]) ?(\d{4})`)
	quarterLast  = regexp.MustCompile(`^(\d{4})(?:[- ]?q([1-4])|年第?([1-4一二三四])(?:季度|季|四半期))`)
	// Both of these have the groups year, month, day and time of day.
	dashedDate = regexp.MustCompile(`^(\d{4})[-/](\d\d?)(?:[-/](\d\d?)( \d\d:\d\d:\d\d)?)?`)
	hanDate    = regexp.MustCompile(`^(\d{4}) ?年(?: ?(\d\d?) ?月份?(?: ?(\d\d?) ?[日号])?)?()`)
	yearNumber = regexp.MustCompile(`^(19|20|21)\d\d$`)

	hanDigits = strings.NewReplacer("一", "1", "二", "2", "三", "3", "四", "4")
)

// A grain is a length of period, as the typed query names it.
type grain string

const (
	grainHour    grain = "hour"
	grainDay     grain = "day"
	grainWeek    grain = "week"
	grainMonth   grain = "month"
	grainQuarter grain = "quarter"
	grainYear    grain = "year"
)

// grains gives the grain of each unit and frequency.
var grains = map[keywordID]grain{
	kwHourly: grainHour,
	kwDay:    grainDay, kwDaily: grainDay,
	kwWeek: grainWeek, kwWeekly: grainWeek,
	kwMonth: grainMonth, kwMonthly: grainMonth,
	kwQuarter: grainQuarter, kwQuarterly: grainQuarter,
	kwYear: grainYear, kwYearly: grainYear,
}

// periodAt reads the date that starts a folded text, as the typed query spells it.
func periodAt(text string) (period, written string) {
	if match := quarterFirst.FindStringSubmatch(text); match != nil {
		return match[2] + "-Q" + match[1], match[0]
	}
	if match := quarterLast.FindStringSubmatch(text); match != nil {
		return match[1] + "-Q" + hanDigits.Replace(match[2]+match[3]), match[0]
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
func grainOf(period string) grain {
	switch {
	case strings.Contains(period, "Q"):
		return grainQuarter
	case !strings.Contains(period, "-"):
		return grainYear
	case strings.Count(period, "-") == 1:
		return grainMonth
	}
	return grainDay
}

// spelled writes the day, month, quarter or year that starts at a time. A week has no spelling.
func spelled(start time.Time, unit grain) string {
	switch unit {
	case grainYear:
		return start.Format("2006")
	case grainQuarter:
		return fmt.Sprintf("%d-Q%d", start.Year(), (start.Month()+2)/3)
	case grainMonth:
		return start.Format("2006-01")
	}
	return start.Format(time.DateOnly)
}

// withPeriods turns relative dates and named parts of years into periods.
func withPeriods(tokens []token, now time.Time) []token {
	var out []token
	rest := &cursor{tokens: tokens}
	for rest.more() {
		out = append(out, takeRelative(rest, now))
	}
	return withSharedYears(withYears(out))
}

// withYears joins a part of a year to the year beside it, and a month to its day.
func withYears(tokens []token) (out []token) {
	rest := &cursor{tokens: tokens}
	for rest.more() {
		joined, length := dateAt(rest)
		words := engine.Map(tokens[rest.at:rest.at+length], func(t token) string { return t.text })
		joined.text = strings.Join(words, " ")
		out = append(out, joined)
		rest.at += length
	}
	return out
}

// dateAt reads the next few tokens as one period, and says how many. If they are none, it gives the next token.
func dateAt(c *cursor) (date token, length int) {
	first, second, third := c.peek(0), c.peek(1), c.peek(2)
	// The number after one of these is an amount, and no day.
	isAmount := c.peek(-1).is(kwTop, kwBottom, kwEqual, kwNotEqual, kwGreater, kwLess)
	switch {
	case first.isYear() && second.kind == kindMonth && !third.isYear(): // last year Q1
		return second.within(first.value), 2
	case first.isDay() && second.kind == kindMonth && third.isYear() && !isAmount: // 5 March 2025
		return second.within(third.value).onDay(first.value), 3
	case first.kind != kindMonth:
		return first, 1
	case second.isYear(): // March 2025
		return first.within(second.value), 2
	case second.isDay() && third.isYear(): // March 5 2025
		return first.within(third.value).onDay(second.value), 3
	case second.isDay() && third.is(kwAnd) && c.peek(3).isYear(): // March 5, 2025
		return first.within(c.peek(3).value).onDay(second.value), 4
	}
	return first, 1
}

// withSharedYears gives the year that a range or a list names once to all of its parts: "January to March 2025".
func withSharedYears(tokens []token) []token {
	const before, after = -1, 1
	borrowYear := func(at, side int) {
		here := &cursor{tokens: tokens, at: at}
		isJoined, other := here.peek(side).is(kwTo, kwAnd, kwOr, kwCompare), here.peek(2*side)
		if tokens[at].kind == kindMonth && isJoined && other.kind == kindPeriod {
			tokens[at] = tokens[at].within(other.value[:len("2006")])
		}
	}
	for at := range tokens {
		borrowYear(at, before)
	}
	for at := range slices.Backward(tokens) {
		borrowYear(at, after)
	}
	return tokens
}

// halves gives the first and the last day of each half of a year, which the typed query has no spelling for.
var halves = map[string]struct{ first, last string }{"H1": {"-01-01", "-06-30"}, "H2": {"-07-01", "-12-31"}}

// within makes a period of a part of a year.
func (t token) within(year string) token {
	if half, isHalf := halves[t.value]; isHalf {
		return token{sense: sense{kind: kindPeriod, value: year + half.first}, through: year + half.last, text: t.text}
	}
	return token{sense: sense{kind: kindPeriod, value: fmt.Sprintf("%s-%02s", year, t.value)}, text: t.text}
}

// onDay narrows a month to one of its days.
func (t token) onDay(day string) token {
	t.value += fmt.Sprintf("-%02s", day)
	return t
}

func (t token) isYear() bool { return t.isPeriod() && len(t.value) == len("2006") }

func (t token) isDay() bool { return t.kind == kindNumber && len(t.value) <= 2 }

// isPeriod reports a period, or a number that can be a year.
func (t token) isPeriod() bool {
	return t.kind == kindPeriod || t.kind == kindNumber && yearNumber.MatchString(t.value)
}
