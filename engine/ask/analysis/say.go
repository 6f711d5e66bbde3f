package analysis

import (
	"slices"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/sentence"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
)

// A Saying is a query in words. A Title has no dates that a later day would outdate.
type Saying struct{ Title, ReadAs string }

// Say puts a query into a language, with the names that a view has.
func (s *Service) Say(view *access.View, language string, q catalog.Query) (Saying, error) {
	model := meaning.Of(view)
	// Only a query that makes sense can be said. That of a form may be anything.
	if _, err := typed.Compile(model, q, s.Now()); err != nil && !typed.Fits(model, q) {
		return Saying{}, err
	}
	locale, err := s.keywords.Locale(language)
	if err != nil {
		return Saying{}, err
	}
	words := sentence.NewWriter(model, locale, s.Now())
	return Saying{Title: words.Title(q), ReadAs: words.ReadAs(q)}, nil
}

// LastingQuery is what to keep of a branch: its query, in which a period that was counted from today still is.
func (s *Service) LastingQuery(
	caller engine.Caller, ref engine.OntologyRef, place Place, branchID string,
) (q catalog.Query, err error) {
	err = s.visit(caller, ref, place, func(v visit) error {
		branch, err := v.branch(branchID)
		q = branch.Reading.Lasting()
		return err
	})
	return q, err
}

// Reworded returns findings with their sentences in a reader's language, "en" or "zh", where they were asked for in the
// other. The figures are the same. askedAt is the time that their periods were counted from.
func (s *Service) Reworded(view *access.View, found *Findings, language string, askedAt time.Time) *Findings {
	locale, err := s.keywords.Locale(language)
	if found == nil || err != nil || !found.needsWordsIn(language) {
		return found
	}
	model := meaning.Of(view)
	hasOutlivedItsNames := func(b Branch) bool { return b.Result != nil && !typed.Fits(model, b.Reading.Query) }
	if slices.ContainsFunc(found.Branches, hasOutlivedItsNames) {
		return found
	}
	words := sentence.NewWriter(model, locale, askedAt)
	again := *found
	again.Branches = engine.Map(found.Branches, func(b Branch) Branch {
		if b.Result != nil {
			b.Title, b.ReadAs = words.Title(b.Reading.Query), words.ReadAs(b.Reading.Query)
		}
		return b
	})
	again.Summary, again.Visualizations, again.Facts = nil, nil, nil
	again.record(words)
	return &again
}

// needsWordsIn leaves alone the answer to a question that an English page was given in another language.
func (f *Findings) needsWordsIn(language string) bool {
	if language == "zh" {
		return !strings.HasPrefix(f.Dictionary, "zh")
	}
	return language == "en" && strings.HasPrefix(f.Language, "zh")
}
