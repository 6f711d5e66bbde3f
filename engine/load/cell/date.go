package cell

import (
	"strings"
	"time"
	"unicode"
)

// An Order is the order of a date's day, month and year.
type Order uint8

// The orders.
const (
	DMY Order = iota
	MDY
	YMD
)

// orderNames lists each Order's name.
var orderNames = []string{"dmy", "mdy", "ymd"}

// centuryPivot is the first two-digit year that is read as 19xx, as in POSIX.
const centuryPivot = 69

var months = func() map[string]int {
	byName := map[string]int{}
	for i, names := range []string{
		"jan january januar jän janv janvier ene enero gen gennaio janeiro",
		"feb february februar févr février febrero febbraio fev fevereiro",
		"mar march mär mrz märz mars marzo março",
		"apr april avr avril abr abril aprile",
		"may mai mayo mag maggio maio",
		"jun june juni juin junio giu giugno junho",
		"jul july juli juil juillet julio lug luglio julho",
		"aug august août ago agosto",
		"sep sept september septembre septiembre set settembre setembro",
		"oct october okt oktober octobre octubre ott ottobre out outubro",
		"nov november novembre noviembre novembro",
		"dec december dez dezember déc décembre dic diciembre dicembre dezembro",
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = i + 1
		}
	}
	return byName
}()

var weekdays = setOf(
	"mon", "monday", "tue", "tues", "tuesday", "wed", "wednesday", "thu", "thur", "thurs", "thursday",
	"fri", "friday", "sat", "saturday", "sun", "sunday",
)

// A stamp is a date's text taken apart, before its three parts are given an order.
type stamp struct {
	parts, widths [3]int
	// order holds when settled is set: by a month's name, or by a year of four digits in front.
	order           Order
	settled, dotted bool
	// prose marks a date written as in a sentence, with its month first and in full.
	prose bool

	clock            time.Duration
	fraction         string
	hasTime, hasZone bool
	offset           time.Duration
}

func cutWord(text string) (word, rest string) {
	rest = strings.TrimLeftFunc(text, func(r rune) bool { return unicode.Is(unicode.Latin, r) })
	return strings.ToLower(text[:len(text)-len(rest)]), rest
}

// scanStamp takes apart any weekday, three parts of which one may be a month's name, and any time of day.
func scanStamp(text string) (s stamp, ok bool) {
	if len(text) < len("1/2/24") {
		return s, false
	}
	if !isDigit(text[0]) {
		if word, rest := cutWord(text); weekdays[word] {
			text = strings.TrimLeft(rest, "., ")
		}
	}
	var gaps [2]string
	monthAt := -1
	for i := range 3 {
		digits, rest := cutDigits(text)
		s.parts[i] = atoi(digits)
		s.widths[i] = len(digits)
		if digits == "" {
			var word string
			word, rest = cutWord(text)
			if months[word] == 0 || monthAt >= 0 || i == 2 {
				return s, false
			}
			monthAt = i
			s.parts[i] = months[word]
			s.prose = i == 0 && len(word) > 3 && word != "sept"
		}
		text = rest
		if i < 2 {
			gaps[i], text = cutGap(text)
		}
	}
	if !s.settle(monthAt, gaps) {
		return s, false
	}
	if text == "" {
		return s, true
	}
	return s, s.scanTime(strings.TrimPrefix(strings.TrimPrefix(text, "日"), "일"))
}

// cutGap splits off what stands between two parts of a date.
func cutGap(text string) (gap, rest string) {
	if len(text) > 1 && isDigit(text[1]) && !isDigit(text[0]) {
		return text[:1], text[1:]
	}
	rest = text
	for _, ordinal := range [...]string{"st ", "nd ", "rd ", "th ", "st,", "nd,", "rd,", "th,", " de "} {
		rest = strings.TrimPrefix(rest, ordinal)
	}
	rest = strings.TrimLeft(rest, " -/.,年月년월")
	return strings.TrimSpace(text[:len(text)-len(rest)]), rest
}

// settle reports whether the parts and the gaps between them make a date, and notes its order if that shows.
// monthAt is the part that was a month's name, or -1.
func (s *stamp) settle(monthAt int, gaps [2]string) bool {
	first, last := s.widths[0], s.widths[2]
	yearFirst := first == 4 && last <= 2
	mayEndInYear := first <= 2 && (last == 2 || last == 4)
	if s.widths[1] > 2 || !yearFirst && !mayEndInYear {
		return false
	}
	asian := gaps == [2]string{"年", "月"} || gaps == [2]string{"년", "월"}
	s.settled = yearFirst || asian || monthAt >= 0
	s.dotted = gaps[0] == "."
	switch {
	case yearFirst || asian:
		s.order = YMD
	case monthAt == 0:
		s.order = MDY
	}
	if monthAt >= 0 || asian {
		return true
	}
	// 1.2.10 is a version, and 1-2-10 a part number.
	padded := first == 4 || last == 4 || gaps[0] == "/" || first == 2 && s.widths[1] == 2
	return padded && gaps[0] == gaps[1] && (gaps[0] == "-" || gaps[0] == "/" || s.dotted)
}

func (s *stamp) scanTime(text string) bool {
	if text == "" {
		return true
	}
	hours, text := cutDigits(strings.TrimLeft(strings.TrimPrefix(text, "T"), ", "))
	minutes, text := cutAfter(text, ":")
	seconds, text := cutAfter(text, ":")
	if seconds != "" {
		s.fraction, text = cutAfter(text, ".,")
	}
	hour := atoi(hours)
	text = strings.ToUpper(strings.TrimSpace(text))
	if strings.HasPrefix(text, "AM") || strings.HasPrefix(text, "PM") {
		if hour < 1 || hour > 12 {
			return false
		}
		hour %= 12
		if text[0] == 'P' {
			hour += 12
		}
		text = strings.TrimSpace(text[2:])
	}
	s.hasTime = true
	s.clock = time.Duration((hour*60+atoi(minutes))*60+atoi(seconds)) * time.Second
	wellFormed := hours != "" && len(hours) <= 2 && len(minutes) == 2 && (len(seconds) == 2 || seconds == "")
	inRange := hour < 24 && atoi(minutes) < 60 && atoi(seconds) < 60
	return wellFormed && inRange && s.scanZone(text)
}

// cutAfter splits off the digits after one of the separators, if text starts so.
func cutAfter(text, separators string) (digits, rest string) {
	if len(text) < 2 || !isDigit(text[1]) || strings.IndexByte(separators, text[0]) < 0 {
		return "", text
	}
	return cutDigits(text[1:])
}

func (s *stamp) scanZone(text string) bool {
	s.hasZone = text != ""
	if !s.hasZone || text == "Z" {
		return true
	}
	text = strings.TrimPrefix(strings.TrimPrefix(text, "UTC"), "GMT")
	if text == "" {
		return true
	}
	hours, rest := cutAfter(text, "+-")
	minutes, rest := cutAfter(rest, ":")
	if len(hours) == 4 && minutes == "" {
		hours, minutes = hours[:2], hours[2:]
	}
	s.offset = time.Duration(atoi(hours)*60+atoi(minutes)) * time.Minute
	if text[0] == '-' {
		s.offset = -s.offset
	}
	wellFormed := hours != "" && len(hours) <= 2 && len(minutes) <= 2 && rest == ""
	return wellFormed && atoi(hours) <= 14 && atoi(minutes) < 60
}

// A day is a date in the calendar.
type day struct{ year, month, day int }

// partPlaces says, for each order, which of a stamp's parts is which.
var partPlaces = [...]struct{ year, month, day int }{DMY: {2, 1, 0}, MDY: {2, 0, 1}, YMD: {0, 1, 2}}

// under reads the stamp's date in an order, unless the stamp has its own.
func (s *stamp) under(order Order) (day, bool) {
	if s.settled {
		order = s.order
	}
	at := partPlaces[order]
	d := day{s.parts[at.year], s.parts[at.month], s.parts[at.day]}
	switch width := s.widths[at.year]; {
	case width == 2 && d.year < centuryPivot:
		d.year += 2000
	case width == 2:
		d.year += 1900
	case width != 4:
		return d, false
	}
	valid := d.year > 0 && 1 <= d.month && d.month <= 12 && d.day >= 1 && s.widths[at.day] <= 2
	return d, valid && (d.day <= 28 || d.midnight().Day() == d.day)
}

func (d day) midnight() time.Time {
	return time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC)
}
