package keyword

import (
	"context"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/query"
)

// Complete suggests how a search over a whole ontology could go on. For a blank one it gives examples.
func (s *Service) Complete(ctx context.Context, caller engine.Caller, ref engine.OntologyRef, language, text string) ([]Suggestion, error) {
	view, err := s.Access.View(caller, ref, query.Scopes...)
	if err != nil || len(view.Tables) == 0 {
		return nil, err
	}
	locale, err := s.Locale(language)
	if err != nil {
		return nil, err
	}
	model, err := s.Vocabulary(ctx, caller, view, view.Tables, locale)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(text) != "" {
		return model.Suggest(text)
	}
	return engine.Map(model.Examples(), func(example string) Suggestion { return Suggestion{Text: example, Search: example} }), nil
}
