package analysis

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/ask/question"
)

// hasReader reports a language that has the full reader. The others are read as keywords, leniently.
func hasReader(locale keyword.Locale) bool {
	return strings.HasPrefix(locale.Dictionary, "en") || strings.HasPrefix(locale.Dictionary, "zh")
}

// read reads the question. Where no language was named, it takes the one that explains most of it.
func (a *answerBuild) read(ctx context.Context) (question.Question, error) {
	usual := a.vocabulary.Locale
	if a.anyDictionary {
		usual = languageOfScript(a.question, usual)
	}
	best, err := a.readIn(ctx, usual)
	if err != nil || !a.anyDictionary || isRead(best) {
		return best, err
	}
	chosen := usual
	for _, locale := range keyword.Registry {
		if locale.Tag != locale.Dictionary || locale == usual || hasReader(locale) && hasReader(usual) {
			continue
		}
		other, err := a.readIn(ctx, locale)
		isBetter := len(other.Parts) > 0 && (isRead(other) || unreadChars(other) < unreadChars(best))
		if err == nil && isBetter && !isRead(best) && a.isIn(locale, usual) {
			best, chosen = other, locale
		}
	}
	a.vocabulary.Locale = chosen
	return best, ctx.Err()
}

// isIn reports whether the question has words of one language that another lacks.
// Names and values alone read alike in all, and are not given to the keywords of a language that was not meant.
func (a *answerBuild) isIn(locale, other keyword.Locale) bool {
	unknownIn := func(locale keyword.Locale) int {
		a.vocabulary.Locale = locale
		split, _ := a.vocabulary.Split(a.question, a.choices) // it has been read before
		return split.Unknown
	}
	return hasReader(locale) || unknownIn(locale) < unknownIn(other)
}

// languageOfScript picks between English and Chinese, whose words one reader knows, by the letters of a text.
func languageOfScript(text string, usual keyword.Locale) keyword.Locale {
	isHan := func(r rune) bool { return unicode.Is(unicode.Han, r) }
	isChinese := strings.HasPrefix(usual.Dictionary, "zh")
	if !hasReader(usual) || isChinese || !strings.ContainsFunc(text, isHan) {
		return usual
	}
	// A question in English may well name Chinese columns.
	english := strings.FieldsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) })
	if len(english) > 0 && !strings.ContainsAny(text, "的按各每是有哪多？，") && strings.Contains(text, " ") {
		return usual
	}
	chinese, _ := keyword.FindLocale("zh") // it is in the registry
	return chinese
}

func isRead(q question.Question) bool {
	return len(q.Parts) > 0 && !slices.ContainsFunc(q.Parts, func(p question.Part) bool { return len(p.Readings) == 0 })
}

func unreadChars(q question.Question) int { return len(strings.Join(q.Unread, "")) }

func (a *answerBuild) readIn(ctx context.Context, locale keyword.Locale) (question.Question, error) {
	a.vocabulary.Locale = locale
	if !hasReader(locale) {
		split, err := a.vocabulary.Split(a.question, a.choices)
		return question.FromKeywords(split), err
	}
	a.reader = question.NewReader(ctx, a.vocabulary, a.choices, a.now)
	return a.reader.Read(append(slices.Clone(a.earlier), a.question)...)
}
