// Package cell reads values as people spell them, and finds the one type and
// spelling that fit every value of a column.
package cell

import (
	"strings"

	"golang.org/x/text/width"
)

// Exact starts a number that its file stores as a number, so that its point is surely a decimal
// point. No text can be mistaken for it, as a text file that holds this byte is refused.
const Exact = "\x00"

// A Class is what a value is by its looks alone.
type Class uint8

// The classes.
const (
	Blank Class = iota
	Missing
	Number
	Date
	Boolean
	Text
)

const longestMarker = len("#VALUE!!")

// missingMarkers stand for no value in a column of numbers, dates or booleans. In text they stay
// as typed: NA is also Namibia.
var missingMarkers = setOf("na", "n/a", "n.a.", "#n/a", "<na>", "null", "(null)", "nil", "none", "nan", "nat", `\n`, "missing", "k.a.",
	"-", "--", "---", "–", "—", "/", ".", "..", "...", "…", ":", "?", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#nv", "无")

func setOf(words ...string) map[string]bool {
	set := map[string]bool{}
	for _, word := range words {
		set[word] = true
	}
	return set
}

// Plain returns a value as the user sees it.
func Plain(value string) string { return strings.TrimPrefix(value, Exact) }

// ClassOf classifies one value.
func ClassOf(value string) Class {
	var p Profile
	return p.Add(value, 0)
}

// tidy trims a value, and narrows one that is typed in full-width digits.
func tidy(value string) string {
	if value = strings.TrimSpace(value); value != "" && value[0] == "０"[0] {
		return width.Narrow.String(value)
	}
	return value
}

func isMissing(value string) bool {
	return len(value) <= longestMarker && !isDigit(value[0]) && missingMarkers[strings.ToLower(value)] || value == "0000-00-00" || value == "0000-00-00 00:00:00"
}

func isBoolean(value string) bool {
	return strings.EqualFold(value, "true") || strings.EqualFold(value, "false")
}

func isDigit(c byte) bool { return c-'0' < 10 }

// cutDigits splits off the digits that text starts with.
func cutDigits(text string) (digits, rest string) {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return text[:n], text[n:]
}

func atoi(digits string) (n int) {
	for i := range len(digits) {
		n = n*10 + int(digits[i]-'0')
	}
	return n
}
