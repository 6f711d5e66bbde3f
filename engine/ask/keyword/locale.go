package keyword

import (
	"cmp"
	"embed"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
)

// CodeLanguage reports a language that is not in the registry, or has no catalog of its own.
var CodeLanguage = engine.Invalid.Code("LANGUAGE_NOT_SUPPORTED")

//go:embed keywords.toml locales/*.toml
var files embed.FS

// A Locale is a language of the registry. A regional one keeps its own tag, and reads another's dictionary.
type Locale struct {
	Tag          string `json:"language"`
	Dictionary   string `json:"dictionary"`
	DecimalComma bool   `json:"decimalComma"`
}

// Registry lists every language. The first of each is what a tag without a region means.
var Registry = []Locale{
	{Tag: "en-US", Dictionary: "en-US"},
	{Tag: "zh-CN", Dictionary: "zh-CN"},
	{Tag: "zh-TW", Dictionary: "zh-TW"},
	{Tag: "de-DE", Dictionary: "de-DE", DecimalComma: true},
	{Tag: "it-IT", Dictionary: "it-IT", DecimalComma: true},
	{Tag: "fr-FR", Dictionary: "fr-FR", DecimalComma: true},
	{Tag: "es-ES", Dictionary: "es-ES", DecimalComma: true},
	{Tag: "pt-BR", Dictionary: "pt-BR", DecimalComma: true},
	{Tag: "ja-JP", Dictionary: "ja-JP"},
	{Tag: "ar-AE", Dictionary: "ar-AE"},
	{Tag: "en-GB", Dictionary: "en-US"},
	{Tag: "fr-CA", Dictionary: "fr-FR", DecimalComma: true},
	{Tag: "es-US", Dictionary: "es-ES"},
}

// FindLocale finds a tag in the registry. It never puts one region for another.
func FindLocale(tag string) (Locale, error) {
	wanted := strings.ReplaceAll(strings.TrimSpace(tag), "_", "-")
	for _, locale := range Registry {
		if strings.EqualFold(locale.Tag, wanted) || strings.EqualFold(locale.Tag[:2], wanted) {
			return locale, nil
		}
	}
	tags := engine.Map(Registry, func(l Locale) string { return l.Tag })
	return Locale{}, message.Error(CodeLanguage, "keyword/unknown_language", tag, message.Commas(tags))
}

// Locale picks the language of a request: its own, else the setting, else the host's, else en-US.
func (s *Service) Locale(requested string) (Locale, error) {
	if tag := cmp.Or(strings.TrimSpace(requested), strings.TrimSpace(s.language)); tag != "" {
		return FindLocale(tag)
	}
	host, _, _ := strings.Cut(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG")), ".")
	host, _, _ = strings.Cut(host, "@")
	if locale, err := FindLocale(host); err == nil {
		return locale, nil
	}
	return Registry[0], nil
}

// grammarData is keywords.toml, which holds what all languages share.
type grammarData struct {
	Keywords                         []struct{ ID, Help, Symbols string }
	Identifiers, Periods, Currencies []string
	Scales                           map[string]int
}

func mustDecode[T any](path string) (data T) {
	if _, err := toml.DecodeFS(files, path, &data); err != nil {
		panic(err) // the files are embedded, and a test reads each
	}
	return data
}

var grammar = sync.OnceValue(func() grammarData { return mustDecode[grammarData]("keywords.toml") })

// A Keyword is a word of the language as one dictionary spells it.
type Keyword struct {
	ID      string `json:"id"`
	Meaning string `json:"meaning"`
	// Spellings stand before what they apply to, and Suffixes after it.
	Spellings []string `json:"spellings"`
	Suffixes  []string `json:"suffixes,omitempty"`
}

type dictionary struct {
	keywords []Keyword
	words    lexicon
	// temporal lists the spellings of comparisons that speak of time alone.
	temporal []string
}

var dictionaries = sync.OnceValue(func() map[string]*dictionary {
	all := map[string]*dictionary{}
	for _, locale := range Registry {
		if locale.Tag == locale.Dictionary {
			all[locale.Tag] = loadDictionary(locale.Tag)
		}
	}
	return all
})

func loadDictionary(tag string) *dictionary {
	data := mustDecode[struct {
		Numbers, Months, Temporal string
		Parts                     map[string]string
		Words                     map[string]string
	}]("locales/" + tag + ".toml")
	d := &dictionary{temporal: strings.Split(data.Temporal, "|")}
	for _, k := range grammar().Keywords {
		keyword := Keyword{ID: k.ID, Meaning: k.Help}
		for spelling := range strings.SplitSeq(data.Words[k.ID]+"|"+k.Symbols, "|") {
			if spelling == "" {
				continue
			}
			spelling, follows := strings.CutPrefix(spelling, "~")
			if follows {
				keyword.Suffixes = append(keyword.Suffixes, spelling)
			} else {
				keyword.Spellings = append(keyword.Spellings, spelling)
			}
			d.words.add(spelling, sense{kind: kindKeyword, value: k.ID, follows: follows})
		}
		d.keywords = append(d.keywords, keyword)
	}
	for of, names := range map[kind]string{kindNumber: data.Numbers, kindMonth: data.Months} {
		for i, name := range strings.Fields(names) {
			d.words.addEach(name, sense{kind: of, value: strconv.Itoa(i + 1)})
		}
	}
	for part, names := range data.Parts {
		d.words.addEach(names, sense{kind: kindMonth, value: part})
	}
	d.words.sort()
	return d
}

func (l Locale) dictionary() *dictionary { return dictionaries()[l.Dictionary] }

// Spell returns the usual spelling of a keyword, without a particle that would join it to the word before.
func (l Locale) Spell(id string) string {
	keywords := l.dictionary().keywords
	k := keywords[slices.IndexFunc(keywords, func(k Keyword) bool { return k.ID == id })]
	return strings.TrimLeft(slices.Concat(k.Spellings, k.Suffixes)[0], "的の")
}

func (l Locale) spell(id keywordID) string { return l.Spell(string(id)) }

// speaksOfTime reports a comparison, such as "since", that makes a year of the number after it.
func (l Locale) speaksOfTime(op token) bool {
	return slices.Contains(l.dictionary().temporal, Fold(op.text))
}

// Keywords lists the words of the language as the locale's dictionary spells them.
func (l Locale) Keywords() []Keyword { return l.dictionary().keywords }
