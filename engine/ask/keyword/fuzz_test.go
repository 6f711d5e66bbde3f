package keyword_test

import (
	"strings"
	"testing"

	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func FuzzASearchIsReadOrRefused(f *testing.F) {
	w := shop(f)
	vocabularies := map[string]*keyword.Vocabulary{}
	for _, locale := range keyword.Registry {
		vocabularies[locale.Tag] = vocabulary(w, w.Admin, locale.Tag)
	}
	for _, c := range expect.ReadCases(f, "testdata/searches.txt") {
		for line := range strings.SplitSeq(c.Input, "\n") {
			f.Add(line)
		}
	}
	f.Fuzz(func(t *testing.T, line string) {
		language, search := cutLanguage(line)
		v, isKnown := vocabularies[language]
		if !isKnown {
			return
		}
		expect.Explained(t, expect.Failure(v.Read(search, nil)))
		expect.Explained(t, expect.Failure(v.Split(search, nil)))
		expect.Explained(t, expect.Failure(v.Suggest(search)))
	})
}
