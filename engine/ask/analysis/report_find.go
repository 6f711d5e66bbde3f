package analysis

import (
	"context"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

// keptFrom returns what a session's latest answer was made from, or nil for no session.
func (s *Service) keptFrom(caller engine.Caller, ontology store.ID, sessionID string) (kept *keptAnswer, err error) {
	if sessionID != "" {
		var last inquiry
		last, err = s.lastAsked(caller, engine.OntologyRef{ID: ontology}, sessionID)
		kept = &keptAnswer{last.question, last.earlier, last.choices, last.patches, last.adjustments}
	}
	return kept, err
}

// findReport answers a report's goal, or the question that it keeps.
func (s *Service) findReport(
	ctx context.Context, caller engine.Caller, ontology store.ID, req ReportRequest, kept *keptAnswer,
) (*Findings, error) {
	in, err := s.inquire(req.Goal, req.Language)
	if err != nil {
		return nil, err
	}
	in.report, in.choices = true, req.Choices
	if kept != nil {
		in.question, in.earlier = kept.Question, kept.Earlier
		in.patches, in.adjustments = kept.Patches, kept.Adjustments
		in.choices = slices.Concat(kept.Choices, in.choices)
	}
	found, err := s.answer(ctx, caller, engine.OntologyRef{ID: ontology}, in)
	// The words that were asked must not stand over figures that were narrowed afterwards.
	if err == nil && len(in.earlier)+len(in.patches)+len(in.adjustments) > 0 {
		found.Question = req.Goal
	}
	return found, err
}

// Rehearse answers a report's goal and stores nothing, so that a person can first be asked what is unclear.
// It returns nil where the report would be worth keeping, and else the findings that say why not.
func (s *Service) Rehearse(
	ctx context.Context, caller engine.Caller, ontology store.ID, req ReportRequest,
) (unclear *Findings, err error) {
	kept, err := s.keptFrom(caller, ontology, req.SessionID)
	if err != nil {
		return nil, err
	}
	found, err := s.findReport(ctx, caller, ontology, req, kept)
	if err != nil {
		return nil, err
	}
	hasFigures := slices.ContainsFunc(found.Branches, func(b Branch) bool { return b.Result != nil })
	if found.status() == NeedsClarification || !hasFigures && len(found.Evidence.Passages) == 0 {
		unclear = found
	}
	return unclear, nil
}
