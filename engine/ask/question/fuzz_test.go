package question_test

import (
	"strings"
	"testing"

	"github.com/otflash/flash/engine/ask/question"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func FuzzAQuestionIsReadOrRefused(f *testing.F) {
	readers := map[bool]*question.Reader{
		false: readerOf(f.Context(), toolHire(f)), true: readerOf(f.Context(), bakery(f)),
	}
	for isChinese, pattern := range map[bool]string{false: "testdata/answers/*.txt", true: "testdata/chinese.txt"} {
		for i, text := range questionsIn(f, pattern) {
			if i%5 == 0 {
				f.Add(text, isChinese)
			}
		}
	}
	f.Add("amount by depot in 2025 > only the top 2 > and last month?", false)
	f.Fuzz(func(t *testing.T, text string, isChinese bool) {
		read, err := readers[isChinese].Read(strings.SplitN(text, " > ", 3)...)
		expect.Explained(t, err)
		for _, part := range read.Parts {
			expect.Explained(t, part.Err)
			if len(part.Readings) > 0 && len(part.Unread) > 0 {
				t.Errorf("%q is answered without the words %q", part.Text, part.Unread)
			}
		}
	})
}
