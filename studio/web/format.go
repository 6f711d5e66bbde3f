package web

import (
	"fmt"
	"html/template"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/otflash/flash/store/catalog"
)

// formats are the functions that templates can call. All return plain text, which the templates escape.
var formats = template.FuncMap{
	"add":       func(a, b int) int { return a + b },
	"bytes":     func(n int64) string { return humanize.IBytes(uint64(n)) },
	"headline":  headline,
	"has":       slices.Contains[[]string],
	"heading":   heading,
	"isNumeric": numericType.MatchString,
	"join":      strings.Join,
	"list":      func(items ...string) []string { return items },
	"isDate":    func(sqlType string) bool { return strings.HasPrefix(sqlType, "DATE") },
	"lower":     strings.ToLower,
	"minutes":   func(seconds int) int { return seconds / 60 },
	"yaml":      func(value any) string { return string(catalog.Render(value)) },
	"text":      text,
	"tone":      tone,
}

var (
	numericType = regexp.MustCompile(`INT|DECIMAL|DOUBLE|FLOAT`)
	headingLine = regexp.MustCompile(`^#{1,6} (.+)`)
	plainNumber = regexp.MustCompile(`^(-?)(\d+)(\.\d+)?$`)
)

func text(value any) string {
	if value == nil {
		return "—"
	}
	return fmt.Sprint(value)
}

// grouped puts commas into a number's text, which keeps every digit.
func grouped(value any) string {
	parts := plainNumber.FindStringSubmatch(text(value))
	if parts == nil {
		return text(value)
	}
	whole := parts[2]
	for at := len(whole) - 3; at > 0; at -= 3 {
		whole = whole[:at] + "," + whole[at:]
	}
	return parts[1] + whole + parts[3]
}

// headlineDigits is how many decimals a large figure keeps, not counting the zeros that lead a small one.
const headlineDigits = 4

// headline is grouped, but rounds a long fraction and says so.
func headline(value any) string {
	parts := plainNumber.FindStringSubmatch(text(value))
	if parts == nil {
		return text(value)
	}
	fraction, kept := strings.TrimPrefix(parts[3], "."), headlineDigits
	if parts[2] == "0" {
		kept += len(fraction) - len(strings.TrimLeft(fraction, "0"))
	}
	if len(strings.TrimRight(fraction, "0")) <= kept {
		return grouped(value)
	}
	number, _ := new(big.Rat).SetString(parts[0]) // it is a plain number
	return "≈\u00a0" + grouped(number.FloatString(kept))
}

// heading returns the words of a line that Markdown marks as one, or "".
func heading(line string) string {
	if match := headingLine.FindStringSubmatch(line); match != nil {
		return match[1]
	}
	return ""
}

// tone is the colour of a state's badge.
func tone(state any) string {
	switch text(state) {
	case "fresh", "live in Doris", "READY", "APPLIED", "COMPLETED", "CONFIRMED":
		return "good"
	case "REJECTED", "CONFLICT", "FAILED", "files missing", "damaged":
		return "bad"
	case "EXPIRED", "CANCELLED", "SUPERSEDED":
		return ""
	}
	return "warn"
}

// When writes a time in the workspace's zone.
func (v *visit) When(t time.Time) string {
	if t.IsZero() {
		return text(nil)
	}
	return t.In(v.now().Location()).Format("2006-01-02 15:04")
}
