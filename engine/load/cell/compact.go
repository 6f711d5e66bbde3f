package cell

import (
	"regexp"
	"strings"
	"time"

	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/phrase"
)

// A date without separators, such as 20310201, is also a number. Its column's name or the spread of its values decides.

const (
	compactDate     = "20060102"
	compactDateTime = "20060102150405"
	// enoughCompact is how many such values, over more than one month, are dates whatever their column is called.
	enoughCompact = 12
)

var (
	namesDate = regexp.MustCompile(`(?i)date|datum|fecha|giorno|posted|period|ymd|timestamp|日|날짜|时间|дата|` +
		`\b(day|dt|dat|data|time|tag|jour|dia|week|due|valuta|created|updated|born|dob|start|end|from|until)\b|tag$`)
	namesID  = regexp.MustCompile(`(?i)\b(id|key|sk|no|nr|num|number|code|ref|version)\b|号|码`)
	saysDate = regexp.MustCompile(`(?i)\bdate\b|datum|fecha|日期`)
	wordEnd  = regexp.MustCompile(`([a-z])([A-Z])`)
)

// wordsOf puts spaces between the words of a header such as order_date or OrderDate.
func wordsOf(header string) string {
	return strings.ReplaceAll(wordEnd.ReplaceAllString(header, "$1 $2"), "_", " ")
}

// NamesDate reports whether a header says that its column holds dates.
func NamesDate(header string) bool { return namesDate.MatchString(wordsOf(header)) }

// A compactProfile counts a column's numbers that are dates too.
type compactProfile struct {
	count, firstMonth  int
	hasMonths, hasTime bool
	// other is the first number that is no date.
	other Sample
}

func (p *compactProfile) add(value string, line int) {
	digits := digitsOf(tidy(value))
	if !isCompact(digits) {
		p.other.keepFirst(value, line)
		return
	}
	month := atoi(digits[:6])
	if p.count == 0 {
		p.firstMonth = month
	}
	p.count++
	p.hasMonths = p.hasMonths || month != p.firstMonth
	p.hasTime = p.hasTime || len(digits) > len(compactDate)
}

// digitsOf leaves out the .0 that a data frame gives to whole numbers in a column with gaps.
func digitsOf(value string) string { return strings.TrimSuffix(Plain(value), ".0") }

func isCompact(digits string) bool {
	if len(digits) != len(compactDate) && len(digits) != len(compactDateTime) {
		return false
	}
	_, err := time.Parse(compactDateTime[:len(digits)], digits)
	return err == nil && ("1900" <= digits && digits < "2101" || digits == "99991231")
}

// withSeparators spells a date without separators as any other. It returns another value as it is.
func withSeparators(value string) string {
	digits, rest := cutDigits(digitsOf(value))
	if rest != "" || len(digits) != len(compactDate) && len(digits) != len(compactDateTime) {
		return value
	}
	date := digits[:4] + "-" + digits[4:6] + "-" + digits[6:8]
	if len(digits) == len(compactDate) {
		return date
	}
	return date + " " + digits[8:10] + ":" + digits[10:12] + ":" + digits[12:]
}

// readCompact makes dates of a column of numbers that all are dates, or notes that they could be.
func (p *Profile) readCompact(r *Reading, hints Hints) {
	words := wordsOf(hints.Header)
	isNamed, isID := namesDate.MatchString(words), namesID.MatchString(words)
	switch {
	case r.Kind != sql.BigInt && r.Kind != sql.Decimal:
		return
	case p.compact.count == 0:
		if saysDate.MatchString(words) && !isID && r.Whole >= len("310201") {
			r.note("cell/numbers_for_dates")
		}
		return
	case p.compact.other.Value != "":
		if isNamed && !isID {
			r.note("cell/some_compact_dates", p.compact.other.Line)
		}
		return
	}
	r.Or = sql.Date
	if p.compact.hasTime {
		r.Or = sql.DateTime
	}
	if !isID && (isNamed || p.compact.hasMonths && p.compact.count >= enoughCompact) {
		r.Kind, r.Or = r.Or, r.Kind
	}
}

// CompactDateNote tells how a column of dates without separators is read in the type that it has.
func CompactDateNote(typ sql.Type) phrase.Phrase {
	if typ.IsTemporal() {
		return phrase.Of("cell/compact_dates")
	}
	return phrase.Of("cell/compact_numbers")
}
