package schema

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/index"
)

const (
	maxSearchWords = 32
	// minInnerLength is that of a word that is also found within another, as price is in extendedprice.
	minInnerLength = 4
)

var (
	// wordPart matches the parts of snake_case and camelCase names, and runs of a script that has no letter case.
	wordPart = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+|\pN+|[\p{Lo}\p{Lm}\pM]+`)
	// afterAcronym matches where the next part starts in a name like HTTPStatus.
	afterAcronym = regexp.MustCompile(`(\p{Lu})(\p{Lu}\p{Ll}{2})`)
	fillers      = strings.Fields("a an and are by each for from in is of on or per the to what which with")
)

// partsOf splits a text into words, in lower case and without a plural's ending.
func partsOf(text string) []string {
	parts := wordPart.FindAllString(afterAcronym.ReplaceAllString(norm.NFKC.String(text), "$1 $2"), -1)
	for i, part := range parts {
		parts[i] = stem(strings.ToLower(part))
	}
	return parts
}

// stem gives a word and its usual English plural the same form, which need not be a word.
func stem(word string) string {
	for _, ending := range []string{"s", "e", "i", "y"} {
		if len(word) > 3 && !strings.HasSuffix(word, "ss") {
			word = strings.TrimSuffix(word, ending)
		}
	}
	return word
}

// A search is the words to look for. Text without spaces, such as Chinese, gives each pair of neighbours.
type search []string

func parseSearch(text string) (words search) {
	var said []string
	for word := range strings.FieldsSeq(text) {
		if !slices.Contains(fillers, strings.ToLower(word)) {
			said = append(said, word)
		}
	}
	if said != nil {
		text = strings.Join(said, " ")
	}
	for _, part := range partsOf(text) {
		letters := []rune(part)
		if !index.IsUnspaced(letters[0]) || len(letters) == 1 {
			words = append(words, part)
			continue
		}
		for i := range len(letters) - 1 {
			words = append(words, string(letters[i:i+2]))
		}
	}
	return words[:min(len(words), maxSearchWords)]
}

// A strength says where a word of the search was found.
type strength int

const (
	notFound      strength = 0
	inDescription strength = 2
	// inPart is the name of a table's column, metric or filter.
	inPart  strength = 3
	ownName strength = 5
)

// A match holds the strength of each word of a search.
type match []strength

func (s search) of(name string, wording Wording) match {
	names := partsOf(name + " " + wording.Label + " " + strings.Join(wording.Synonyms, " "))
	description := partsOf(wording.Description)
	m := make(match, len(s))
	for i, word := range s {
		isFound := func(part string) bool { return holds(part, word) }
		if slices.ContainsFunc(names, isFound) {
			m[i] = ownName
		} else if slices.ContainsFunc(description, isFound) {
			m[i] = inDescription
		}
	}
	return m
}

func holds(part, word string) bool {
	switch {
	case len(word) >= minInnerLength || strings.ContainsFunc(word, index.IsUnspaced):
		return strings.Contains(part, word)
	case len(word) == minInnerLength-1:
		return strings.HasPrefix(part, word) || strings.HasSuffix(part, word)
	}
	return part == word
}

func (s search) ofColumn(c *meaning.Column) match {
	return s.of(c.Name+" "+c.Entity, Wording{c.Label, c.Description, c.Synonyms})
}

func (s search) ofMetric(m Metric) match {
	return s.of(m.ID, Wording{m.Label, m.Description, m.Synonyms})
}

// addPart takes in the match of something that belongs to what m is the match of.
func (m match) addPart(part match) {
	for i := range m {
		m[i] = max(m[i], min(part[i], inPart))
	}
}

// words counts those that were found.
func (m match) words() (n int) {
	for _, found := range m {
		if found != notFound {
			n++
		}
	}
	return n
}

// nameFit counts the words that were found in a thing's own names, if the word at a place is one of those.
func (m match) nameFit(place int) (n int) {
	for _, found := range m {
		if found == ownName && m[place] == ownName {
			n++
		}
	}
	return n
}

func (m match) score() (sum int) {
	for _, found := range m {
		sum += int(found)
	}
	return sum
}
