package cell

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/phrase"
)

// Seconds is the unit of a column of durations. Hours could not hold 0:20:00 exactly.
const Seconds = "seconds"

var (
	namesDuration = regexp.MustCompile(`(?i)duration|elapsed|worked|spent|length|dauer|durée|duraci|durata|时长|工时|耗时|` +
		`\b(avg|average|total|talk|wait|hold|handle|run|watch|moving|over|down|up)\W*time\b|\btime on\b|\bhours\b`)
	namesTime = regexp.MustCompile(`(?i)time|zeit|start|end|时间`)
)

// A clockProfile counts a column's texts that are written h:mm:ss, as durations and times of day both are.
type clockProfile struct {
	count, longest, sum int
	// other is the first text that is not.
	other Sample
}

// scanClock returns the seconds of a value such as 25:30:00.
func scanClock(value string) (seconds int, ok bool) {
	const tail = len(":30:00")
	if len(value) <= tail || len(value) > 2*tail+1 || value[len(value)-3] != ':' {
		return 0, false
	}
	unsigned := strings.TrimPrefix(value, "-")
	hours, rest := cutDigits(unsigned)
	minutes, rest := cutAfter(rest, ":")
	last, rest := cutAfter(rest, ":")
	if hours == "" || len(minutes) != 2 || len(last) != 2 || rest != "" || minutes[0] > '5' || last[0] > '5' {
		return 0, false
	}
	seconds = (atoi(hours)*60+atoi(minutes))*60 + atoi(last)
	if unsigned != value {
		seconds = -seconds
	}
	return seconds, true
}

// IsClock reports whether a value is written h:mm:ss.
func IsClock(value string) bool {
	_, ok := scanClock(value)
	return ok
}

// addClock takes in a value that is written h:mm:ss, and reports whether it is.
func (p *Profile) addClock(value string, line int) bool {
	seconds, ok := scanClock(strings.TrimSpace(value))
	if ok {
		p.clock.count++
		p.clock.sum += seconds
		p.clock.longest = max(p.clock.longest, seconds)
		p.counts[Text]++
		p.firsts[Text].keepFirst(value, line)
	}
	return ok
}

// IsTotalDuration reports whether value is the sum of the column's durations so far.
func (p *Profile) IsTotalDuration(value string) bool {
	seconds, ok := scanClock(value)
	return ok && p.clock.count > 1 && seconds == p.clock.sum
}

// readClocks makes seconds of a column of durations. Times of day stay text, as no type holds them.
func (p *Profile) readClocks(r *Reading, hints Hints) {
	const day = 24 * 60 * 60
	words := wordsOf(hints.Header)
	r.Unit = Seconds
	// A timetable writes a train after midnight as 25:10:00.
	if hints.IsElapsed || namesDuration.MatchString(words) || p.clock.longest > day && !namesTime.MatchString(words) {
		r.Kind, r.Whole = sql.BigInt, len(strconv.Itoa(p.clock.longest))
	} else {
		r.Or = sql.BigInt
		r.NotTyped, r.Why = p.firsts[Text], phrase.Of("cell/time_of_day")
	}
	r.note("cell/in_seconds")
}
