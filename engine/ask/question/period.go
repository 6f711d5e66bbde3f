package question

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/store/catalog"
)

// A period is a stretch of time as it was said. What was not said is zero.
type period struct {
	year, half, quarter, month, day int
	// more is how many further months or years follow the first: 9 for a decade.
	more int
	// relative is one that is counted from today, as the typed query spells it.
	relative string
}

func (p period) lacksYear() bool { return p.relative == "" && p.year == 0 }

func (p period) isYear() bool { return p.year != 0 && p == period{year: p.year, relative: p.relative} }

// grain is the period's own length, or "" for one that no grain has.
func (p period) grain() string {
	switch {
	case p.more > 0:
		return ""
	case p.relative == "today" || p.relative == "yesterday" || p.day != 0:
		return "day"
	case p.relative != "":
		_, grain, _ := strings.Cut(p.relative, " ")
		if slices.Contains(catalog.Grains, grain) {
			return grain
		}
		return ""
	case p.month != 0:
		return "month"
	case p.quarter != 0:
		return "quarter"
	case p.half != 0:
		return ""
	}
	return "year"
}

func (p period) isWholeYears() bool { return period{year: p.year, more: p.more} == p || p.isYear() }

// values spells the period as one value of a filter or, where none says it, as its parts.
func (p period) values() []string {
	switch {
	case p.more > 0 && p.month != 0:
		rest := period{year: p.year, month: p.month + 1, more: p.more - 1}
		return append(period{year: p.year, month: p.month}.values(), rest.values()...)
	case p.more > 0:
		return append(period{year: p.year}.values(), period{year: p.year + 1, more: p.more - 1}.values()...)
	case p.relative != "":
		return []string{p.relative}
	case p.day != 0:
		return []string{fmt.Sprintf("%04d-%02d-%02d", p.year, p.month, p.day)}
	case p.month != 0:
		return []string{fmt.Sprintf("%04d-%02d", p.year, p.month)}
	case p.quarter != 0:
		return []string{fmt.Sprintf("%04d-Q%d", p.year, p.quarter)}
	case p.half != 0:
		return []string{fmt.Sprintf("%04d-Q%d", p.year, 2*p.half-1), fmt.Sprintf("%04d-Q%d", p.year, 2*p.half)}
	}
	return []string{strconv.Itoa(p.year)}
}

func (p period) String() string { return strings.Join(p.values(), "..") }

// times returns the times that the period covers, and whether it is one that the calendar has.
func (p period) times(now time.Time) (typed.Period, bool) {
	all, err := typed.PeriodsOf("", scalars(p.values()), now)
	if err != nil {
		return typed.Period{}, false
	}
	return typed.Period{Start: all[0].Start, End: all[len(all)-1].End}, true
}

// periodWords are the words that periods are written with.
type periodWords struct {
	months, quarters, halves phrases[int]
	grains, relative         phrases[string]
	// patterns hold words and slots.
	patterns *[][]string
}

func newPeriodWords() periodWords {
	return periodWords{
		months: phrases[int]{}, quarters: phrases[int]{}, halves: phrases[int]{},
		grains: phrases[string]{}, relative: phrases[string]{}, patterns: new([][]string),
	}
}

var slotOrWords = regexp.MustCompile(`\{\w+\}|[^{]+`)

func (p periodWords) add(file wordFile) {
	addNumbered(p.months, file.Periods.Months, 1, 1)
	addNumbered(p.quarters, file.Periods.Quarters, 1, 1)
	addNumbered(p.halves, file.Periods.Halves, 1, 1)
	for grain, lists := range file.Grains {
		for _, spelling := range listed(lists[0]) {
			p.grains[keyOf(spelling)] = grain
		}
	}
	for value, list := range file.Relative {
		for _, spelling := range listed(list) {
			p.relative[keyOf(spelling)] = value
		}
	}
	for _, written := range listed(file.Periods.Patterns) {
		var pattern []string
		for _, piece := range slotOrWords.FindAllString(written, -1) {
			if piece[0] == '{' {
				pattern = append(pattern, piece)
			} else {
				pattern = append(pattern, strings.Fields(keyOf(piece))...)
			}
		}
		*p.patterns = append(*p.patterns, pattern)
	}
}

// endsWith reports a word that ends a period, such as 年.
func (p periodWords) endsWith(w word) bool { return w.isHan() && p.grains[w.folded+" "] != "" }

// The numbers that are taken for years.
const firstYear, lastYear = 1500, 2200

// matchPeriods adds the periods that start at a place.
func (m *matcher) matchPeriods(from int) {
	m.periods.relative.at(m.words, from, func(to int, value string) {
		m.add(from, to, sense{kind: kindPeriod, period: period{relative: value, year: m.yearOf(value)}})
	})
	for _, pattern := range *m.periods.patterns {
		fill := periodFill{matcher: m, at: from, count: 1}
		if !slices.ContainsFunc(pattern, fill.misses) && fill.isValid() {
			m.add(from, fill.at, sense{kind: kindPeriod, period: fill.period, cost: fill.cost})
		}
	}
}

// yearOf returns the year that a relative period is, or 0.
func (m *matcher) yearOf(relative string) int {
	return map[string]int{"this year": m.now.Year(), "last year": m.now.Year() - 1}[relative]
}

// A periodFill fills the slots of a pattern with the words at a place.
type periodFill struct {
	*matcher
	period
	at    int
	count int
	cost  float64
	// hasDigits tells 2024 from "last year".
	hasDigits bool
}

// misses takes the words for one piece of a pattern, and reports whether there are none.
func (f *periodFill) misses(piece string) bool {
	if f.at == len(f.words) {
		return true
	}
	start := f.at
	switch piece {
	case "{y}":
		f.takeYear()
	case "{m}":
		f.month = f.takeDigits(1, 12)
	case "{d}":
		f.day = f.takeDigits(1, 31)
	case "{part}":
		f.takePart()
	case "{n}":
		if value, to := f.numbers.numberAt(f.words, f.at); value != nil && value.IsInt() && value.Num().IsInt64() {
			f.count, f.at = int(value.Num().Int64()), to
		}
	case "{unit}":
		var grain string
		f.at, grain = f.periods.grains.longest(f.words, f.at)
		f.relative = fmt.Sprintf("last %d %s", f.count, grain)
		if f.count > 1 {
			f.relative += "s"
		}
	case "{opening}", "{closing}":
		f.takeRun(piece == "{closing}")
	case "{decade}":
		// "The 1900s" may be a century.
		if f.takeYear(); !f.hasDigits || f.year%10 != 0 || f.year%100 == 0 {
			return true
		}
		f.more = 9
	case f.words[f.at].folded:
		f.at++
	}
	return f.at == start
}

func (f *periodFill) takeDigits(least, most int) int {
	number, err := strconv.Atoi(f.words[f.at].folded)
	if err != nil || number < least || number > most {
		return 0
	}
	f.at++
	return number
}

func (f *periodFill) takeYear() {
	f.year = f.takeDigits(firstYear, lastYear)
	f.hasDigits = f.year != 0
	if to, value := f.periods.relative.longest(f.words, f.at); !f.hasDigits && f.yearOf(value) != 0 {
		f.year, f.at = f.yearOf(value), to
	}
}

// takeRun takes the unit of "the first 2 months" or "the last 3 quarters" of a year.
func (f *periodFill) takeRun(isAtEnd bool) {
	to, grain := f.periods.grains.longest(f.words, f.at)
	months := f.count * map[string]int{"month": 1, "quarter": 3}[grain]
	if months < 1 || months > 12 || f.count > 12 {
		return
	}
	f.at, f.month, f.more = to, 1, months-1
	if isAtEnd {
		f.month = 13 - months
	}
}

func (f *periodFill) takePart() {
	start := f.at
	if f.at, f.month = f.periods.months.longest(f.words, start); f.at > start {
		return
	}
	if f.at, f.quarter = f.periods.quarters.longest(f.words, start); f.at > start {
		return
	}
	f.at, f.half = f.periods.halves.longest(f.words, start)
}

func (f *periodFill) isValid() bool {
	if f.day != 0 && f.month == 0 || f.isYear() && !f.hasDigits {
		return false
	}
	inAnyYear := f.period
	if f.lacksYear() {
		inAnyYear.year = 2000
	}
	_, exists := inAnyYear.times(f.now)
	return exists
}

func scalars(texts []string) []catalog.Scalar {
	all := make([]catalog.Scalar, len(texts))
	for i, text := range texts {
		all[i] = catalog.Scalar(text)
	}
	return all
}
