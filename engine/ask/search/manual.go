package search

import (
	"cmp"
	_ "embed"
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
	newManual("datafocus://manuals/etl-formulas/v1", "Formulas", formulaManual),
	newManual(queryManualURI, "Keyword queries", queryManual),
	newManual("datafocus://manuals/etl-functions/v1", "Functions", functionManual),
	newManual("datafocus://manuals/search-keywords/v1", "Keywords in each language", keywordManual),
}

const queryManualURI = "datafocus://manuals/search-keyword-queries/v1"

func newManual(uri, title string, write func() string) Manual {
	return Manual{URI: uri, Title: title, MIMEType: "text/markdown", write: write}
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

// The prose of two manuals. Their lists are made from the tables that the code reads.
var (
	//go:embed manuals/formulas.md
	formulasText string
	//go:embed manuals/queries.md
	queriesText string
)

const noETL = "Flash runs no ETL jobs. What is described here works in SQL, " +
	"in Search formulas and in the catalog's transforms.\n\n"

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
	listed := strings.Join(slices.Compact(groups), ", ")
	return noETL + formulasText + "\nThe functions manual has these groups: " + listed + ".\n"
}

func keywordLines(locale keyword.Locale, explained bool) (text string) {
	for _, k := range locale.Keywords() {
		suffixes := engine.Map(k.Suffixes, func(suffix string) string { return "…" + suffix })
		text += fmt.Sprintf("- %s: %s", k.ID, strings.Join(slices.Concat(k.Spellings, suffixes), " | "))
		if explained {
			text += " — " + k.Meaning
		}
		text += "\n"
	}
	return text
}

func keywordManual() string {
	text := "A language model wrote these dictionaries. " +
		"… marks a spelling that follows what it applies to. Names and values are never translated.\n"
	for _, locale := range keyword.Registry {
		if locale.Tag == locale.Dictionary {
			text += "\n## " + locale.Tag + "\n\n" + keywordLines(locale, locale == keyword.Registry[0])
		}
	}
	return text
}

func queryManual() string {
	text := queriesText + "\n## Commands\n\n"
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

// ListKeywords returns the named keywords, or all, of a language that has a dictionary of its own.
// The default is en-US.
func ListKeywords(tag string, names []string) (KeywordList, error) {
	locale, err := keyword.FindLocale(cmp.Or(strings.TrimSpace(tag), keyword.Registry[0].Tag))
	switch {
	case err != nil:
		return KeywordList{}, err
	case locale.Tag != locale.Dictionary:
		return KeywordList{}, message.Error(keyword.CodeLanguage, "search/no_static_catalog", locale.Tag)
	case len(names) > MaxKeywordNames:
		return KeywordList{}, message.Error(engine.CodeInvalidArgument,
			"search/too_many_names", len(names), MaxKeywordNames)
	}
	all := locale.Keywords()
	ids := engine.Map(all, func(k keyword.Keyword) string { return k.ID })
	found := KeywordList{Locale: locale.Tag, Provenance: "model-written"}
	for _, name := range names {
		at := slices.Index(ids, name)
		if at < 0 {
			return KeywordList{}, message.Error(engine.CodeInvalidArgument,
				"search/no_keyword", name, message.Suggest(name, ids))
		}
		found.Keywords = append(found.Keywords, all[at])
	}
	if len(names) == 0 {
		found.Keywords = all
	}
	return found, nil
}
