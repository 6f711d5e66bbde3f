package search_test

import (
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/ask/search"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func TestEveryListedManualCanBeRead(t *testing.T) {
	for _, listed := range search.Manuals {
		text := expect.Must(search.ReadManual(listed.URI)).Text
		expect.Contains(t, text, "# "+listed.Title+"\n\n")
		expect.Worded(t, text)
	}
	expect.Contains(t, expect.Must(search.ReadManual(search.Manuals[1].URI)).Text, "sales by region", "`putFormula`")
	expect.Refused(t, search.CodeManualNotFound, expect.Failure(search.ReadManual("datafocus://manuals/other")))
}

func TestKeywordsAreListedForALanguageWithItsOwnDictionary(t *testing.T) {
	expect.Equal(t, expect.Must(search.ListKeywords("de-DE", []string{"by"})).Keywords[0].Spellings[0], "nach")
	expect.Refused(t, keyword.CodeLanguage, expect.Failure(search.ListKeywords("en-GB", nil)))
	expect.Refused(t, engine.CodeInvalidArgument, expect.Failure(search.ListKeywords("", []string{"bye"})))
}
