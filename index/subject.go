package index

import (
	"context"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	bleve "github.com/blevesearch/bleve_index_api"
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	// askingWords make a question of a subject. An answer has no need to repeat them.
	askingWords = setOf(`cite citing quote explain check verify tell show give find describe summarize summarise list
		please know want need like mean means meant say says said state states according many much long often soon far
		can could may might must shall will get gets got take takes use used make made go goes happen happens allowed
		entitled able supposed us someone anyone anything something whether also per exactly t m ve ll re don doesn
		zitiere erkläre prüfe viele viel lange wann warum cita explica verifica cuántos cuántas cuál cómo cuándo
		citer explique vérifie combien quel quelle quels quelles comment quand pourquoi
		spiega verifique quantos quantas`)
	// kindWords name the kind of text that is wanted, and so are a subject only if there is no other.
	kindWords = setOf(`policy policies definition definitions define defined defines meaning rule rules guideline
		guidelines procedure procedures document documents documentation handbook passage information details company`)

	// The same for Chinese and Japanese, where they are cut out of the text.
	askingPhrases = regexp.MustCompile(`请问|請問|引用|核对|核對|解释|解釋|说明|說明|説明|確認|告诉我|介绍|` +
		`[为為]什[么麼]|什[么麼](时候|时间|地方|样)?|怎[么麼]?[样樣]?|如何|是否|多少|多[久长大高]|哪[一几]?[个些里儿种年位家部]?|` +
		`可以|能否|需要|主要|分别|一共|我们|[我请請谁誰几幾吗嗎呢的了是有在和与及并又被由]|ですか|ますか|とは|ください|[はをのが何]`)
	kindPhrases = regexp.MustCompile(`口径|口徑|政策|定义|定義|规则|規則|规定|規定|制度|文档|公司`)
)

// unknownPassages is added to the count of passages when words are weighed. Among few, how often a word occurs says
// little, and so all weigh much the same.
const unknownPassages = 200

// A Subject is what a question is about: its words, less those that only ask, each weighed by its rarity.
type Subject struct {
	terms []term
	// IsGeneral is set when the question names only a kind of text, as in "check the definitions".
	IsGeneral bool
}

// A term is a word, or one character of an unspaced script.
type term struct {
	// forms are what a passage must have one of: the word, or the character with either neighbour.
	forms  []string
	text   string
	weight float64
	// qualifies says that the next term follows directly, as "leave" does "sick".
	qualifies bool
}

// SubjectOf finds the subject of a query's text, with the rarities that its words have in the query's groups.
func (x *Index) SubjectOf(ctx context.Context, query Query) (subject Subject, err error) {
	s := x.prepare(query)
	if s.language == nil {
		return subject, nil
	}
	asked := askingPhrases.ReplaceAllString(query.Text, " ")
	subject.terms = termsOf(s.language, kindPhrases.ReplaceAllString(asked, " "), kindWords)
	if len(subject.terms) == 0 {
		subject = Subject{terms: termsOf(s.language, asked, nil), IsGeneral: true}
	}
	s.words = nil
	for _, t := range subject.terms {
		s.words = append(s.words, queryWord{text: t.text})
	}
	err = x.read(func(reader bleve.IndexReader) error { return s.fetch(ctx, x.postingsOf(reader)) })
	for i, word := range s.words {
		subject.terms[i].weight = math.Log((s.entries + unknownPassages) / (word.holders + 1))
	}
	return subject, err
}

func termsOf(l *language, text string, ignored map[string]bool) (terms []term) {
	words := splitWords(text)
	previous := -2
	for i, word := range words {
		lower := strings.ToLower(word)
		isAcronym := len(word) > 1 && word == strings.ToUpper(word) && text != strings.ToUpper(text)
		switch {
		case isPair(word):
		case isUnspacedWord(word):
			// splitWords gives each pair between its two characters.
			forms := slices.DeleteFunc(slices.Clone(words[max(i-1, 0):min(i+2, len(words))]), func(w string) bool {
				return !isPair(w)
			})
			if len(forms) == 0 {
				forms = []string{word}
			}
			terms = append(terms, term{text: word, forms: forms})
		case isAcronym || !l.stopWords[lower] && !askingWords[lower] && !ignored[lower]:
			if previous == i-1 {
				terms[len(terms)-1].qualifies = true
			}
			terms, previous = append(terms, term{text: word, forms: []string{word}}), i
		}
	}
	return terms
}

func isUnspacedWord(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return IsUnspaced(first)
}

func isPair(word string) bool { return isUnspacedWord(word) && utf8.RuneCountInString(word) == 2 }

// A Coverage says how much of a subject a passage speaks of.
type Coverage struct {
	// Share is the part of the subject's weight that the passage has, from 0 to 1.
	Share float64
	// Terms counts the subject's words.
	Terms int
	// LacksQualifier says that the passage has a word without the one that narrows it: "leave", but not "sick".
	LacksQualifier bool
}

// CoverageBy compares the subject with an entry's title and text.
func (s Subject) CoverageBy(entry Entry) Coverage {
	words := splitWords(entry.Text + "\n" + entry.Title)
	l, known := likeliest(languages(), words), stems{}
	present := map[string]bool{}
	for _, word := range words {
		present[known.of(l, word)] = true
	}
	has := func(t term) bool {
		return slices.ContainsFunc(t.forms, func(form string) bool { return present[known.of(l, form)] })
	}
	c := Coverage{Terms: len(s.terms)}
	total := math.SmallestNonzeroFloat64
	for i, t := range s.terms {
		total += t.weight
		if has(t) {
			c.Share += t.weight
		} else if t.qualifies && has(s.terms[i+1]) {
			c.LacksQualifier = true
		}
	}
	c.Share /= total
	return c
}
