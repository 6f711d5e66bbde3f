package keyword_test

import (
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// Questions have another reader than searches, and must not read a search's words as something else.
func TestASearchThatIsAskedGivesTheSameRows(t *testing.T) {
	t.Parallel()
	w := shop(t)
	for _, c := range expect.ReadCases(t, "testdata/searches.txt") {
		want := expect.Must(w.TryQuery(w.Admin, c.Want))
		for line := range strings.SplitSeq(c.Input, "\n") {
			language, text := cutLanguage(line)
			req := analysis.Request{Question: text, Language: language, WaitMillis: new(60_000)}
			got := expect.Must(w.Analysis.Ask(t.Context(), w.Admin, enginetest.Only, req))
			isRight := false
			for _, b := range got.Branches {
				isRight = isRight || b.Result != nil &&
					expect.Among(b.Result.Rows, engine.Map(want.Rows, func(row engine.Row) []any { return row }))
			}
			if !isRight && !want.Truncated {
				t.Errorf("%s: %s %s", line, got.Status, describeBranches(got))
			}
		}
	}
}

func describeBranches(result analysis.Result) (text string) {
	for _, b := range result.Branches {
		text += b.ReadAs
		if b.Error != nil {
			text += b.Error.Message
		}
		for _, open := range b.Reading.Ambiguities {
			text += open.Question
		}
	}
	return text + strings.Join(result.UnusedWords, " ")
}
