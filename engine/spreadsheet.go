package engine

import "strings"

// InertText keeps a spreadsheet from running text as a formula.
func InertText(text string) string {
	if text != "" && strings.ContainsRune("=+-@\t\r", rune(text[0])) {
		return "'" + text
	}
	return text
}
