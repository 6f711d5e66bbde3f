package search

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/message"
)

// setFormulas keeps a new list of formulas if every one of them works.
func (s *step) setFormulas(ctx context.Context, formulas []keyword.Formula) (any, error) {
	if len(formulas) > keyword.MaxFormulas {
		return nil, message.Error(engine.CodeInvalidArgument, "search/too_many_formulas", keyword.MaxFormulas)
	}
	if err := s.build(ctx, formulas, true); err != nil {
		return nil, err
	}
	s.formulas = formulas
	return struct {
		Formulas []keyword.Formula `json:"formulas"`
	}{formulas}, nil
}

func (s *step) formulaAt() (int, error) {
	at := slices.IndexFunc(s.formulas, func(f keyword.Formula) bool { return strings.EqualFold(f.Name, s.Name) })
	if at < 0 {
		return 0, message.Error(engine.CodeInvalidArgument, "search/no_formula", s.Name,
			message.Suggest(s.Name, engine.Map(s.formulas, func(f keyword.Formula) string { return f.Name })))
	}
	return at, nil
}

func (s *step) putFormula(ctx context.Context) (any, error) {
	return s.setFormulas(ctx, append(slices.Clone(s.formulas), s.Formula))
}

func (s *step) modifyFormula(ctx context.Context) (any, error) {
	at, err := s.formulaAt()
	if err != nil {
		return nil, err
	}
	formulas := slices.Clone(s.formulas)
	formulas[at] = keyword.Formula{
		Name: cmp.Or(s.NewName, formulas[at].Name), Expression: cmp.Or(s.Expression, formulas[at].Expression),
	}
	return s.setFormulas(ctx, formulas)
}

func (s *step) deleteFormula(ctx context.Context) (any, error) {
	at, err := s.formulaAt()
	if err != nil {
		return nil, err
	}
	return s.setFormulas(ctx, slices.Delete(slices.Clone(s.formulas), at, at+1))
}

func (s *step) checkFormulaName(context.Context) (any, error) {
	verdict := struct {
		Name      string `json:"name"`
		Available bool   `json:"available"`
		Reason    string `json:"reason,omitempty"`
	}{Name: s.Name, Available: true}
	if err := s.vocabulary.CheckFormulaName(s.Name); err != nil {
		verdict.Available, verdict.Reason = false, err.Error()
	}
	return verdict, nil
}
