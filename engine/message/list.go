package message

import (
	"slices"
	"strconv"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store/phrase"
)

// MaxListedNames is how many names a message lists before it stops.
const MaxListedNames = 20

// Commas lists items as "a, b, c".
func Commas[T any](items []T) phrase.Phrase { return phrase.List("common/comma", items) }

// Either lists items as "a or b or c".
func Either[T any](items []T) phrase.Phrase { return phrase.List("common/or", items) }

// Both lists items as "a and b and c".
func Both[T any](items []T) phrase.Phrase { return phrase.List("common/and", items) }

// Sentences puts whole sentences one after the other, and leaves out those that say nothing.
func Sentences(sentences ...phrase.Phrase) phrase.Phrase {
	return phrase.List("common/between_sentences", slices.DeleteFunc(slices.Clone(sentences), phrase.Phrase.IsZero))
}

// Quoted puts each name in quotes, for one of the lists above.
func Quoted(names []string) []string { return engine.Map(names, strconv.Quote) }

// Suggest offers the candidates nearest to name, or else lists them. It is a sentence to follow another directly,
// and says nothing if there are no candidates. Pass only what the caller may see.
func Suggest(name string, candidates []string) phrase.Phrase {
	near := engine.Nearest(name, candidates)
	switch {
	case len(near) > 0:
		return phrase.Of("common/did_you_mean", Either(Quoted(near)))
	case len(candidates) > MaxListedNames:
		return phrase.Of("common/available_and_more", Commas(Quoted(candidates[:MaxListedNames])))
	case len(candidates) > 0:
		return phrase.Of("common/available", Commas(Quoted(candidates)))
	}
	return phrase.Phrase{}
}
