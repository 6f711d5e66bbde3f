package sentence

import (
	_ "embed"
	"maps"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/BurntSushi/toml"

	"github.com/otflash/flash/engine/ask/keyword"
)

//go:embed words.toml
var wordsFile string

// templates holds one language's, by their keys in words.toml.
type templates map[string]string

var written = sync.OnceValue(func() (all map[string]templates) {
	if _, err := toml.Decode(wordsFile, &all); err != nil {
		panic(err) // the file is part of the program
	}
	all["en"]["all"] = all["en"]["and"]
	return all
})

// keywordTemplates says a template with a keyword, whose id is in braces.
var keywordTemplates = templates{
	"sum": "{sum} {1}", "avg": "{avg} {1}", "min": "{min} {1}", "max": "{max} {1}", "earliest": "{min} {1}",
	"latest": "{max} {1}", "median": "{median} {1}", "stddev": "{stddev} {1}", "variance": "{variance} {1}",
	"count": "{count} {1}", "rows": "{1}", "distinct": "{distinct} {1}", "share": "{share} {1}",
	"growth": "{growth} {1}",
	"since":  "{1} ({2})", "and": "{1} {and} {2}", "all": "{1} {and} {2}", "or": "{1} {or} {2}", "by": "{1} {by} {2}",
	"+": "+", "-": "-", "*": "×", "/": "/", "values": "{1}", "grain": "{1} ({2})", "day": "{day}", "week": "{week}",
	"month": "{month}", "quarter": "{quarter}", "year": "{year}", "hour": "{hourly}", "where": "{1}, {2}",
	"narrowed": "{1} ({2})", "in": "{1} {eq} {2}", "not_in": "{1} {ne} {2}", ">": "{1} {gt} {2}", ">=": "{1} {ge} {2}",
	"<": "{1} {lt} {2}", "<=": "{1} {le} {2}", "between": "{1} {between} {2} {and} {3}",
	"contains":     "{1} {contains} {2}",
	"not_contains": "{1} {not_contains} {2}", "starts_with": "{1} {starts_with} {2}",
	"ends_with": "{1} {ends_with} {2}",
	"is_null":   "{1} {is_null}", "not_null": "{1} {not_null}", "time_in": "{1} {eq} {2}",
	"time_not_in": "{1} {ne} {2}",
	"time_>":      "{1} > {2}", "time_>=": "{1} ≥ {2}", "time_<": "{1} < {2}", "time_<=": "{1} ≤ {2}", "passes": "{1}",
	"fails": "{not} {1}", "top": "{1}, {top} {2} ({3})", "bottom": "{1}, {bottom} {2} ({3})",
	"top_title": "{top} {1} {2} ({3})", "bottom_title": "{bottom} {1} {2} ({3})", "first_title": "{top} {1} {2} ({3})",
	"last_title": "{bottom} {1} {2} ({3})", "within": "{1} {each} {2}", "asc": "{1}, {2} {asc}",
	"desc":     "{1}, {2} {desc}",
	"greatest": "{1} — {max}: {2}, {3}", "no_value": "∅", "ask": "{1}?", "alternative": "{1} {or} {2}",
}

func templatesOf(locale keyword.Locale) templates {
	if own, found := written()[locale.Dictionary[:2]]; found {
		return own
	}
	var spellings []string
	for _, k := range locale.Keywords() {
		if len(k.Spellings)+len(k.Suffixes) > 0 {
			spellings = append(spellings, "{"+k.ID+"}", locale.Spell(k.ID))
		}
	}
	all, spell := maps.Clone(written()["en"]), strings.NewReplacer(spellings...)
	for key, template := range keywordTemplates {
		all[key] = spell.Replace(template)
	}
	return all
}

// say fills in a template. What is filled in stays text, whatever braces it holds.
func (t templates) say(key string, args ...string) string {
	var slots []string
	for i, arg := range args {
		slots = append(slots, "{"+strconv.Itoa(i+1)+"}", arg)
	}
	return strings.NewReplacer(slots...).Replace(t[key])
}

// list joins items with commas, and the last with the template of a key.
func (t templates) list(key string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	joined := items[0]
	for i, item := range items[1:] {
		if i == len(items)-2 || key == "all" || key == "alternative" {
			joined = t.say(key, joined, item)
		} else {
			joined = t.say("comma", joined, item)
		}
	}
	return joined
}

func capitalized(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}
