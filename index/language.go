package index

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/blevesearch/bleve/v2/analysis"
	"github.com/blevesearch/bleve/v2/analysis/lang/ar"
	"github.com/blevesearch/bleve/v2/analysis/lang/de"
	"github.com/blevesearch/bleve/v2/analysis/lang/en"
	"github.com/blevesearch/bleve/v2/analysis/lang/es"
	"github.com/blevesearch/bleve/v2/analysis/lang/fr"
	"github.com/blevesearch/bleve/v2/analysis/lang/it"
	"github.com/blevesearch/bleve/v2/analysis/lang/nl"
	"github.com/blevesearch/bleve/v2/analysis/lang/pt"
	"github.com/blevesearch/bleve/v2/analysis/lang/ru"
	"github.com/blevesearch/bleve/v2/analysis/lang/sv"
	"github.com/blevesearch/bleve/v2/analysis/lang/tr"
)

// A language stems words, and knows those too common to search for.
type language struct {
	code      string
	stopWords analysis.TokenMap
	filters   []analysis.TokenFilter
}

// languages starts with English, which also serves text in none of them.
var languages = sync.OnceValue(func() []*language {
	return []*language{
		newLanguage("en", en.EnglishStopWords, en.NewEnglishStemmerFilter()),
		newLanguage("de", de.GermanStopWords, de.NewGermanNormalizeFilter(), de.NewGermanLightStemmerFilter()),
		newLanguage("fr", fr.FrenchStopWords, fr.NewFrenchLightStemmerFilter()),
		newLanguage("es", es.SpanishStopWords, es.NewSpanishNormalizeFilter(), es.NewSpanishLightStemmerFilter()),
		newLanguage("it", it.ItalianStopWords, it.NewItalianLightStemmerFilterFilter()),
		newLanguage("pt", pt.PortugueseStopWords, pt.NewPortugueseLightStemmerFilter()),
		newLanguage("nl", nl.DutchStopWords, nl.NewDutchStemmerFilter()),
		newLanguage("sv", sv.SwedishStopWords, sv.NewSwedishStemmerFilter()),
		newLanguage("tr", tr.TurkishStopWords, tr.NewTurkishStemmerFilter()),
		newLanguage("ru", ru.RussianStopWords, ru.NewRussianStemmerFilter()),
		newLanguage("ar", ar.ArabicStopWords, ar.NewArabicNormalizeFilter(), ar.NewArabicStemmerFilter()),
	}
})

func newLanguage(code string, stopWords []byte, filters ...analysis.TokenFilter) *language {
	l := &language{code: code, stopWords: analysis.NewTokenMap(), filters: filters}
	_ = l.stopWords.LoadBytes(stopWords) // reading from memory does not fail
	return l
}

func (l *language) stem(word string) string {
	if first, _ := utf8.DecodeRuneInString(word); IsUnspaced(first) {
		return word
	}
	tokens := analysis.TokenStream{{Term: []byte(strings.ToLower(word))}}
	for _, filter := range l.filters {
		tokens = filter.Filter(tokens)
	}
	return string(tokens[0].Term)
}

// likeliest returns the candidate with the most stop words among words, or the first if none has two kinds.
// Single letters are no evidence: they are as often symbols.
func likeliest(candidates []*language, words []string) *language {
	const sample = 200
	distinct := map[string]bool{}
	for _, word := range words[:min(len(words), sample)] {
		if utf8.RuneCountInString(word) > 1 {
			distinct[strings.ToLower(word)] = true
		}
	}
	best, most := candidates[0], 1
	for _, candidate := range candidates {
		count := 0
		for word := range distinct {
			if candidate.stopWords[word] {
				count++
			}
		}
		if count > most {
			best, most = candidate, count
		}
	}
	return best
}

// contentWords drops the stop words, unless they are written as an acronym (IT, WHO) or are all there is.
func (l *language) contentWords(words []string) []string {
	var content []string
	for _, word := range words {
		if !l.stopWords[strings.ToLower(word)] || len(word) > 1 && word == strings.ToUpper(word) {
			content = append(content, word)
		}
	}
	if len(content) == 0 {
		return words
	}
	return content
}

// stems remembers the stems of one job's words.
type stems map[*language]map[string]string

func (s stems) of(l *language, word string) string {
	if s[l] == nil {
		s[l] = map[string]string{}
	}
	stem, known := s[l][word]
	if !known {
		stem = l.stem(word)
		s[l][word] = stem
	}
	return stem
}
