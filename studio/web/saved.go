package web

import (
	"strings"
	"unicode"

	"github.com/otflash/flash/engine/ask/analysis"
)

// SavedAt is the path of a saved answer's or a report's page.
func (v *visit) SavedAt(saved analysis.Saved) string {
	return pathIn(v.ontology().ID, saved.Kind+"s/"+saved.ID)
}

// changeSaved shares, renames or removes one of the user's answers or reports.
func (s *Studio) changeSaved(v *visit) error {
	ctx := v.r.Context()
	saved, err := s.Analysis.FindSaved(ctx, v.caller, v.ontology(), v.r.PathValue("id"))
	if err != nil {
		return err
	}
	next, done := v.SavedAt(saved), "saved"
	switch v.Value("do") {
	case "share":
		_, err = s.Analysis.Share(ctx, v.caller, v.ontology(), saved.ID, v.audience())
	case "rename":
		_, err = s.Analysis.Rename(ctx, v.caller, v.ontology(), saved.ID, v.Value("title"))
	case "remove":
		_, err = s.Analysis.Remove(ctx, v.caller, v.ontology(), saved.ID)
		next, done = v.In("dashboards"), "removed"
	default:
		return errNoPage
	}
	switch {
	case err == nil:
		return v.done(next, done)
	case saved.Kind == analysis.SavedAnswer:
		return v.again(s.showAnswer, err)
	}
	return v.again(s.showReport, err)
}

// audience reads the form of sharing. A group's name may have commas and spaces, so each has a line.
func (v *visit) audience() analysis.Audience {
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;，、", r) }
	audience := analysis.Audience{
		Everyone: v.Value("everyone") != "", Users: strings.FieldsFunc(v.Value("users"), isSeparator),
	}
	for line := range strings.Lines(v.text("groups")) {
		if name := strings.TrimSpace(line); name != "" {
			audience.Groups = append(audience.Groups, name)
		}
	}
	return audience
}

// AudienceOf is what the form of sharing shows: what was typed if that was refused, and else what is stored.
func (v *visit) AudienceOf(saved analysis.Saved) analysis.Audience {
	if v.Value("do") == "share" {
		return v.audience()
	}
	return saved.SharedWith
}
