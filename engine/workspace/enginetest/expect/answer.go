package expect

import (
	"cmp"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
)

// Answer writes what a query gave, for a file of cases: its Refusal, or its Grid and then a line for each warning.
func Answer(t testing.TB, result engine.TableResult, err error) string {
	t.Helper()
	if err != nil {
		return Refusal(t, err)
	}
	lines := []string{cmp.Or(Grid(result), "no rows")}
	for _, warning := range result.Warnings {
		Worded(t, message.StudioChinese.Warning(warning))
		lines = append(lines, string(warning.Code)+": "+warning.Message)
	}
	return strings.Join(lines, "\n")
}

// Refusal writes an error as "CODE: message". It ends the test unless the error has a remedy.
func Refusal(t testing.TB, err error) string {
	t.Helper()
	refusal := Refused(t, message.Candid(err).Code, err)
	return string(refusal.Code) + ": " + refusal.Message
}
