package cell

import (
	"regexp"
	"strings"

	"github.com/otflash/flash/store/phrase"
)

// These match texts that people take for numbers or dates, though no type holds them as they are.
var (
	nearlyNumber = regexp.MustCompile(`^(?:[<>≤≥~≈]=? ?)?[-+−]?\p{Sc}?\d[\d.,' ]*` +
		`(?:[kKMB*†‰%+万亿]|bn|mn| ?[°µ][A-Za-z]?| ?(?i:kg|mg|g|t|lbs?|oz|km|cm|mm|m|mi|ft|ml|l|kwh|kw|[kmgt]b|ms|s|sec|` +
		`min|mins|h|hrs?|hours|days?|pcs|cr|dr)[²³]?| \p{Han}{1,2}|h ?\d+ ?m(?:in)?(?: ?\d+ ?s)?|m ?\d+ ?s)?$|` +
		`^P(?:\d+D)?T(?:[\d.]+[HMS])+$`)
	nearlyDate = regexp.MustCompile(`^(?:\d{4}[-/ ]?(?:[-/]\d\d?|[QqHWM]\d\d?)|(?:[Qq][1-4]|\d\d?)[-/. ](?:19|20)\d\d|` +
		`\d{4}年\d\d?月|\d{1,4}[-/.]\d\d?[-/.]\d{4}\b.*|\d{4}[-/.]\d\d?[-/.]\d\d?\b.*|\d{8}[T ]\d\d.*)$`)
	nearlyClock  = regexp.MustCompile(`^[<-]?\d+:\d\d(:\d\d)?([.,]\d+)?$`)
	side         = regexp.MustCompile(`^(?i:dr|cr)\.?$`)
	monthAndYear = regexp.MustCompile(`^(\pL+)\.?[- ](?:\d\d|\d{4})$`)
)

// nameNearlyTyped tells of a column of text whose first and last examined texts both look like numbers or dates.
func (p *Profile) nameNearlyTyped(r *Reading) {
	isDate := func(value string) bool {
		month := monthAndYear.FindStringSubmatch(value)
		return nearlyDate.MatchString(value) || month != nil && months[strings.ToLower(month[1])] > 0
	}
	first := p.firsts[Text]
	switch {
	case isDate(first.Value) && isDate(p.lastText):
		r.NotTyped, r.Why = first, phrase.Of("cell/nearly_a_date")
	case nearlyClock.MatchString(first.Value) && nearlyClock.MatchString(p.lastText):
		r.NotTyped, r.Why = first, phrase.Of("cell/nearly_a_duration")
	case side.MatchString(first.Value) && side.MatchString(p.lastText):
		r.NotTyped, r.Why = first, phrase.Of("cell/holds_the_signs")
	case nearlyNumber.MatchString(first.Value) && nearlyNumber.MatchString(p.lastText):
		r.NotTyped, r.Why = first, phrase.Of("cell/nearly_a_number")
	}
}
