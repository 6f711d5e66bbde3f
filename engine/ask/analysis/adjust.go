package analysis

import (
	"context"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/ask/sentence"
	"github.com/otflash/flash/engine/ask/values"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
)

// A Reading is how one part of a question was read, for a person to change or keep.
type Reading struct {
	// Part counts the question's parts from 0. BranchID is the branch that answers it as it was asked.
	Part     int    `json:"part"`
	BranchID string `json:"branchId"`
	// Title names what is kept of it, in which a period that was counted from today still is.
	Title string `json:"title"`
	Chips []Chip `json:"chips"`

	query catalog.Query
}

// An Adjustment changes one Chip of a Reading. Without Values it clears it.
type Adjustment struct {
	Part   int      `json:"part"`
	Chip   string   `json:"chip"`
	Values []string `json:"values,omitempty"`
}

func noSuchChange() error { return message.Error(engine.CodeInvalidArgument, "chips/no_such_change") }

// apply returns a query with the change made, and the chip that made it.
func (change Adjustment) apply(
	vocabulary *keyword.Vocabulary, words sentence.Writer, q catalog.Query,
) (catalog.Query, Chip, error) {
	chips := chipsOf(vocabulary, words, q)
	at := slices.IndexFunc(chips, func(c Chip) bool { return c.ID == change.Chip })
	if at < 0 || len(change.Values) > 1 && !chips[at].TakesSeveral {
		return q, Chip{}, noSuchChange()
	}
	chip := chips[at]
	var chosen []string
	for _, value := range change.Values {
		switch isOption := func(o ChipOption) bool { return o.Value == value }; {
		case slices.ContainsFunc(chip.Options, isOption):
			chosen = append(chosen, value)
		case chip.Typed == "":
			return q, chip, noSuchChange()
		case chip.column == nil:
			chosen = append(chosen, strings.TrimSpace(value))
		default:
			spellings := vocabulary.Values[chip.column].Spellings(values.Fold(strings.TrimSpace(value)))
			if len(spellings) == 0 {
				return q, chip, message.Error(engine.CodeInvalidArgument, "chips/no_such_value",
					chip.column.Name, value)
			}
			chosen = append(chosen, spellings...)
		}
	}
	changed, err := chip.check(vocabulary.Model, chosen)
	return changed, chip, err
}

// adjusted makes the changes that a person made to a part, and to the questions that it follows up. A change ends where
// its part is gone or was said again, and the answer says so.
func (a *answerBuild) adjusted(part int, reading keyword.Reading) keyword.Reading {
	q, isChanged := reading.Lasting(), false
	for i, change := range slices.Concat(a.carried, a.adjustments) {
		if change.Part != part {
			continue
		}
		changed, chip, err := change.apply(a.vocabulary, a.words, q)
		if err != nil || i < len(a.carried) && chip.isSaidIn(reading.Terms) {
			a.Limitations = []engine.Warning{message.Warning("CHANGE_NOT_KEPT", "chips/not_kept")}
			continue
		}
		q, isChanged = changed, true
		a.asked.adjustments = append(a.asked.adjustments, change)
	}
	if !isChanged {
		return reading
	}
	isGone := func(absent string) bool {
		return !slices.ContainsFunc(filtersOf(q), func(f catalog.Filter) bool {
			_, tested, _ := f.Test()
			isAbsent := func(v catalog.Scalar) bool { return strings.EqualFold(string(v), absent) }
			return slices.ContainsFunc(tested, isAbsent)
		})
	}
	// The question's words no longer say what is computed.
	return keyword.Reading{
		Query: q, Terms: []keyword.Term{}, Absent: slices.DeleteFunc(slices.Clone(reading.Absent), isGone),
		Cautions: metric.Cautions(q, a.now),
	}
}

func (c Chip) isSaidIn(terms []keyword.Term) bool {
	return slices.ContainsFunc(terms, func(t keyword.Term) bool {
		return slices.ContainsFunc(c.topics, func(topic string) bool { return strings.HasPrefix(t.Meaning, topic) })
	})
}

// A chipReader shows and changes the readings of one result. Their options come from the caller's present view.
type chipReader struct {
	readings   []Reading
	vocabulary *keyword.Vocabulary
	words      sentence.Writer
}

func (s *Service) chipReader(
	ctx context.Context, caller engine.Caller, ref engine.OntologyRef, place Place, language string,
) (r chipReader, err error) {
	var view *access.View
	err = s.visit(caller, ref, place, func(v visit) error {
		if view = v.view; v.Findings != nil {
			r.readings = slices.Clone(v.readings)
			if !v.needsWordsIn(language) {
				language = v.Dictionary
			}
		}
		return v.checkReadable(view)
	})
	if err != nil || len(r.readings) == 0 {
		return r, err
	}
	locale, err := s.keywords.Locale(language)
	if err != nil {
		return r, err
	}
	r.vocabulary, err = s.keywords.Vocabulary(ctx, caller, view, slices.Concat(view.Tables, view.Aggregated), locale)
	if err == nil {
		r.words = sentence.NewWriter(r.vocabulary.Model, locale, s.Now())
	}
	return r, err
}

// Readings lists how the answered parts of a result's question were read. language is as for Reworded.
func (s *Service) Readings(
	ctx context.Context, caller engine.Caller, ref engine.OntologyRef, place Place, language string,
) ([]Reading, error) {
	r, err := s.chipReader(ctx, caller, ref, place, language)
	if err != nil {
		return nil, err
	}
	return engine.Map(r.readings, func(reading Reading) Reading {
		reading.Title = r.words.Title(reading.query)
		reading.Chips = workable(r.vocabulary.Model, chipsOf(r.vocabulary, r.words, reading.query))
		return reading
	}), nil
}

// Adjust answers a session's latest revision again, with one of its chips changed.
func (s *Service) Adjust(
	ctx context.Context, caller engine.Caller, ref engine.OntologyRef, sessionID string, revision int,
	change Adjustment,
) (Result, error) {
	place := Place{SessionID: sessionID}
	r, err := s.chipReader(ctx, caller, ref, place, "")
	if err != nil {
		return Result{}, err
	}
	at := slices.IndexFunc(r.readings, func(reading Reading) bool { return reading.Part == change.Part })
	if at < 0 {
		return Result{}, noSuchChange()
	}
	if _, _, err := change.apply(r.vocabulary, r.words, r.readings[at].query); err != nil {
		return Result{}, err
	}
	return s.Refine(ctx, caller, ref, Refinement{
		Place: place, ExpectedRevision: revision, IdempotencyKey: engine.NewID("key"), adjustment: &change,
	})
}
