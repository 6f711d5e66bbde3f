package keyword_test

import (
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func TestSuggestions(t *testing.T) {
	t.Parallel()
	w := shop(t)
	for _, c := range []struct {
		name, line string
		want       []string
	}{
		{"a value of two words", "sales green te", []string{"sales green tea", "sales green ten"}},
		{"a column, but not its plural", "sales by regi", []string{"sales by region"}},
		{
			"only the column's values after a comparison", "status = ",
			[]string{"status = done", "status = open", "status = void"},
		},
		{"without spaces", "zh-CN sales华", []string{"sales华北"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			language, text := cutLanguage(c.line)
			found := expect.Must(vocabulary(w, w.Admin, language).Suggest(text))
			expect.Equal(t, engine.Map(found, func(s keyword.Suggestion) string { return s.Search }), c.want)
		})
	}
	t.Run("at most so many", func(t *testing.T) {
		expect.Equal(t, len(expect.Must(vocabulary(w, w.Admin, "en-US").Suggest("sales N"))), keyword.MaxSuggestions)
	})
	t.Run("examples for a blank search", func(t *testing.T) {
		found := expect.Must(w.Keywords.Complete(t.Context(), w.Admin, enginetest.Only, "", " "))
		expect.Equal(t, engine.Map(found, func(s keyword.Suggestion) string { return s.Search }), []string{
			"sales", "monthly sales", "region sales", "region average sales", "sales top 3 region", "sales East",
		})
	})
}
