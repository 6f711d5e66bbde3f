package search

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
)

// MaxKeywordNames is the most keywords that can be asked for by name at once.
const MaxKeywordNames = 32

// CodeManualNotFound reports a URI that is no built-in manual.
var CodeManualNotFound = engine.NotFound.Code("MANUAL_NOT_FOUND")

// ManualScopes are the scopes of which any one opens the manuals.
var ManualScopes = []engine.Scope{engine.ScopeMetadata, engine.ScopeSearch, engine.ScopeETL}

// A Manual is a built-in page. Text is set only when it is read.
type Manual struct {
	URI      string `json:"uri"`
	Title    string `json:"title"`
	MIMEType string `json:"mimeType"`
	Text     string `json:"text,omitempty"`

	write func() string
}

// Manuals lists the built-in pages.
var Manuals = []Manual{
	{URI: "datafocus://manuals/etl-formulas/v1", Title: "Formulas", MIMEType: "text/markdown", write: formulaManual},
	{URI: "datafocus://manuals/search-keyword-queries/v1", Title: "Keyword queries", MIMEType: "text/markdown", write: queryManual},
	{URI: "datafocus://manuals/etl-functions/v1", Title: "Functions", MIMEType: "text/markdown", write: functionManual},
	{URI: "datafocus://manuals/search-keywords/v1", Title: "Keywords in each language", MIMEType: "text/markdown", write: keywordManual},
}

// ReadManual returns a page with its text.
func ReadManual(uri string) (Manual, error) {
	for _, m := range Manuals {
		if m.URI == uri {
			m.Text = "# " + m.Title + "\n\n" + m.write()
			return m, nil
		}
	}
	return Manual{}, message.Error(CodeManualNotFound, "search/no_manual", uri)
}

const noETL = "Flash runs no ETL jobs. What is described here works in SQL, in Search formulas and in the catalog's transforms.\n\n"

func functionManual() string {
	rows := engine.Map(sql.Functions(), func(f *sql.Function) string {
		return fmt.Sprintf("- `%s` → %s. %s\n", f.Signature, f.Returns, f.Help)
	})
	return noETL + strings.Join(rows, "")
}

func formulaManual() string {
	var groups []string
	for _, f := range sql.Functions() {
		groups = append(groups, f.Group)
	}
	return noETL + "A formula is a Doris SQL expression: names (in double quotes if need be), 'text', numbers, + - * /, comparisons, CASE and functions.\n" +
		"One of a row, such as `amount - cost`, is summed or averaged like a column. One of aggregates, such as `SUM(amount) / COUNT(order_no)`, is computed for each group.\n" +
		"Name one with putFormula, or write it in parentheses in a search.\n\nThe functions manual has these groups: " + strings.Join(slices.Compact(groups), ", ") + ".\n"
}

func keywordLines(locale keyword.Locale, explained bool) (text string) {
	for _, k := range locale.Keywords() {
		text += fmt.Sprintf("- %s: %s", k.ID, strings.Join(append(slices.Clone(k.Spellings), engine.Map(k.Suffixes, func(s string) string { return "…" + s })...), " | "))
		if explained {
			text += " — " + k.Meaning
		}
		text += "\n"
	}
	return text
}

func keywordManual() string {
	text := "A language model wrote these dictionaries. … marks a spelling that follows what it applies to. Names and values are never translated.\n"
	for _, locale := range keyword.Registry {
		if locale.Tag == locale.Dictionary {
			text += "\n## " + locale.Tag + "\n\n" + keywordLines(locale, locale == keyword.Registry[0])
		}
	}
	return text
}

func queryManual() string {
	text := "Call dfc_search model_create, open and poll (for init); then request, and poll until a frame is terminal; then close.\n\n" +
		"A search is column names, values and keywords, in any order. A bare numeric column is summed, any other is grouped by, and a bare value filters the column that holds it. " +
		"`sales > 100` filters rows, and `sum sales > 100` groups. Dates are written 2025, 2025-Q1, 2025-03 or 2025-03-01. Tables are joined along declared links. " +
		"A word with two readings ends in an ambiguity frame: answer with `ambiguities: [{word, id}]`.\n\n" +
		"    sales by region\n    average sales by region status = done\n    top 3 product by sales for each region\n    monthly sales last 6 months\n    growth of sales monthly year over year\n    按 region 统计 sales 的平均值\n\n## Commands\n\n"
	for _, c := range commands {
		text += fmt.Sprintf("- `%s` {%s}: %s\n", c.name, strings.ReplaceAll(c.fields, " ", ", "), c.help)
	}
	return text + "\n## Keywords (en-US)\n\n" + keywordLines(keyword.Registry[0], true)
}

// A KeywordList is a dictionary's keywords.
type KeywordList struct {
	Locale     string            `json:"locale"`
	Provenance string            `json:"provenance"`
	Keywords   []keyword.Keyword `json:"keywords"`
}

// ListKeywords returns the named keywords, or all, of a language that has a dictionary of its own. The default is en-US.
func ListKeywords(tag string, names []string) (KeywordList, error) {
	locale, err := keyword.FindLocale(cmp.Or(strings.TrimSpace(tag), keyword.Registry[0].Tag))
	switch {
	case err != nil:
		return KeywordList{}, err
	case locale.Tag != locale.Dictionary:
		return KeywordList{}, message.Error(keyword.CodeLanguage, "search/no_static_catalog", locale.Tag)
	case len(names) > MaxKeywordNames:
		return KeywordList{}, message.Error(engine.CodeInvalidArgument, "search/too_many_names", len(names), MaxKeywordNames)
	}
	all := locale.Keywords()
	ids, found := engine.Map(all, func(k keyword.Keyword) string { return k.ID }), KeywordList{Locale: locale.Tag, Provenance: "model-written"}
	for _, name := range names {
		at := slices.Index(ids, name)
		if at < 0 {
			return KeywordList{}, message.Error(engine.CodeInvalidArgument, "search/no_keyword", name, message.Suggest(name, ids))
		}
		found.Keywords = append(found.Keywords, all[at])
	}
	if len(names) == 0 {
		found.Keywords = all
	}
	return found, nil
}
