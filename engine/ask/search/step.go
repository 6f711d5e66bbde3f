package search

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
)

const maxChoices = 100

// state is what a session remembers between requests.
type state struct {
	locale   keyword.Locale
	formulas []keyword.Formula
	choices  []keyword.Choice
	search   string
}

// A step is one request, on a vocabulary that was built for it under the caller's present permissions.
type step struct {
	*Service
	*state
	Datas
	caller     engine.Caller
	token      string
	vocabulary *keyword.Vocabulary
	frames     []Frame
}

// perform runs a command and returns its frames. A failure is the last of them.
func (s *step) perform(ctx context.Context, c command) []Frame {
	datas, err := job.Safely("search "+c.name, func() (any, error) {
		if err := cmp.Or(ctx.Err(), s.build(ctx, s.formulas, false)); err != nil {
			return nil, err
		}
		return c.run(s, ctx)
	})
	switch {
	case err != nil:
		s.emit("error", message.Public(err))
	case datas != nil:
		s.emit(c.name, datas)
	}
	return s.frames
}

func (s *step) emit(kind string, datas any) {
	var stamp *job.Stamp
	if s.vocabulary != nil {
		stamp = &job.Stamp{PolicyHash: s.vocabulary.View.PolicyHash, Shown: &job.Shown{}}
		stamp.Shown.AddTables(s.vocabulary.View, s.vocabulary.Tables...)
	}
	s.frames = append(s.frames, newFrame(kind, datas, stamp))
}

// build makes the vocabulary. Unless it is strict, a formula that no longer fits the caller's view is left out.
func (s *step) build(ctx context.Context, formulas []keyword.Formula, strict bool) error {
	view, tables, err := s.openSource(s.caller, s.token)
	if err == nil {
		s.vocabulary, err = s.keywords.Vocabulary(ctx, s.caller, view, tables, s.locale)
	}
	for i := 0; err == nil && i < len(formulas); i++ {
		if unfit := s.vocabulary.Define(formulas[i]); strict {
			err = unfit
		}
	}
	return err
}

type initialized struct {
	Success bool `json:"success"`
	keyword.Locale
	Source
}

func (s *step) initialize(context.Context) (any, error) {
	return initialized{true, s.locale, describe(s.token, s.vocabulary.View, s.vocabulary.Tables)}, nil
}

func (s *step) reinitialize(ctx context.Context) (any, error) {
	if strings.TrimSpace(s.Language) != "" {
		locale, err := keyword.FindLocale(s.Language)
		if err != nil {
			return nil, err
		}
		s.locale = locale
	}
	s.choices, s.search = nil, ""
	return s.initialize(ctx)
}

func (s *step) runSearch(ctx context.Context) (any, error) {
	s.search = s.Search
	reading, err := s.vocabulary.Read(s.search, slices.Concat(s.choices, s.Ambiguities))
	if err != nil {
		return nil, err
	}
	if reading.Ambiguities != nil {
		s.emit("ambiguity", reading)
		return nil, nil
	}
	s.emit("parse", reading)
	result, err := s.metrics.Run(ctx, s.caller, s.vocabulary.Model, reading.Query, cmp.Or(s.MaxRows, query.MaxRows))
	if err != nil {
		return nil, err
	}
	s.emit("result", result)
	// The reading and its result show only what the query has read.
	shown := &job.Shown{}
	shown.AddResult(s.vocabulary.View, result)
	for _, frame := range s.frames[len(s.frames)-2:] {
		frame.stamp.Shown = shown
	}
	return nil, nil
}

func (s *step) associate(context.Context) (any, error) {
	found, err := s.vocabulary.Suggest(s.Search)
	return struct {
		Suggestions []keyword.Suggestion `json:"suggestions"`
	}{found}, err
}

type explanation struct {
	Reading *keyword.Reading `json:"reading,omitempty"`
	Problem *engine.Error    `json:"problem,omitempty"`
}

func (s *step) explain(text string) explanation {
	if text == "" {
		return explanation{}
	}
	reading, err := s.vocabulary.Read(text, s.choices)
	if err != nil {
		return explanation{Problem: message.Public(err)}
	}
	return explanation{Reading: &reading}
}

func (s *step) guide(context.Context) (any, error) {
	return struct {
		explanation
		Examples []string `json:"examples"`
	}{s.explain(s.Search), s.vocabulary.Examples()}, nil
}

func (s *step) assist(context.Context) (any, error) {
	return struct {
		keyword.Locale
		Source
		Formulas []keyword.Formula `json:"formulas"`
		Keywords []keyword.Keyword `json:"keywords"`
		Examples []string          `json:"examples"`
	}{
		s.locale, describe(s.token, s.vocabulary.View, s.vocabulary.Tables),
		s.formulas, s.locale.Keywords(), s.vocabulary.Examples(),
	}, nil
}

func (s *step) export(context.Context) (any, error) {
	return struct {
		keyword.Locale
		SourceToken string            `json:"sourceToken"`
		Search      string            `json:"search"`
		Formulas    []keyword.Formula `json:"formulas"`
		Choices     []keyword.Choice  `json:"ambiguities"`
		explanation
	}{s.locale, s.token, s.search, s.formulas, s.choices, s.explain(s.search)}, nil
}

func (s *step) disambiguate(ctx context.Context) (any, error) {
	choices := slices.Concat(s.choices, s.Ambiguities)
	reading, err := s.vocabulary.Read(s.search, choices)
	if err != nil {
		return nil, err
	}
	unsettled := slices.ContainsFunc(reading.Ambiguities, func(a keyword.Ambiguity) bool {
		return slices.ContainsFunc(s.Ambiguities, func(c keyword.Choice) bool {
			return keyword.Fold(c.Word) == keyword.Fold(a.Word)
		})
	})
	if unsettled || len(s.Ambiguities) == 0 || len(choices) > maxChoices {
		return nil, message.Error(engine.CodeInvalidArgument, "search/bad_choices", maxChoices)
	}
	s.choices, s.Search = choices, s.search
	return s.runSearch(ctx)
}

func (s *step) forget(context.Context) (any, error) {
	s.choices = slices.DeleteFunc(s.choices, func(c keyword.Choice) bool {
		return s.Word == "" || keyword.Fold(c.Word) == keyword.Fold(s.Word)
	})
	return struct {
		Choices []keyword.Choice `json:"ambiguities"`
	}{s.choices}, nil
}

func (s *step) askAgain(ctx context.Context) (any, error) {
	_, _ = s.forget(ctx) // it cannot fail
	s.Search = s.search
	return s.runSearch(ctx)
}
