package web

import (
	"net/url"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/authoring"
	"github.com/otflash/flash/store/catalog"
)

// fileStems are the catalog's files, in the order in which they build on each other.
var fileStems = []string{"pipelines", "processors", "metrics", "dashboards", "ontologies"}

func draftPath(id string) string { return "/configure/drafts/" + url.PathEscape(id) }

// A draftFile is the text in an editor. Typed says that it differs from the draft's.
type draftFile struct {
	Stem, Text string
	Typed      bool
}

type draftPage struct {
	authoring.Guide
	Editors      []draftFile
	Validation   *authoring.Validation
	Dictionaries []authoring.Dictionary
	StateTypes   []string
	// LLM is the name of the language model that can propose, if there is one.
	LLM string
}

// editors holds what was typed in the form, where it was sent and differs, and else the draft's own text.
func (v *visit) editors(draft authoring.Draft) []draftFile {
	saved := draft.Files()
	return engine.Map(fileStems, func(stem string) draftFile {
		if typed := v.text("file." + stem); v.r.PostForm.Has("file."+stem) && typed != saved[stem] {
			return draftFile{Stem: stem, Text: typed, Typed: true}
		}
		return draftFile{Stem: stem, Text: saved[stem]}
	})
}

func (s *Studio) showDraft(v *visit) error {
	guide, err := s.Authoring.Guide(v.caller, v.r.PathValue("id"))
	if err != nil {
		return err
	}
	p := draftPage{
		Guide:        guide,
		Editors:      v.editors(guide.Draft),
		Dictionaries: authoring.Dictionaries(),
		StateTypes:   catalog.StateTypes,
	}
	if s.Agent != nil {
		p.LLM = s.Agent.Client.Model
	}
	if v.r.URL.Query().Has("validate") {
		if validation, err := s.Authoring.Validate(v.r.Context(), v.caller, guide.DraftID); err != nil {
			v.Failure = v.Worded(err)
		} else {
			p.Validation = &validation
		}
	}
	return v.page("draft", p)
}

// editDraft first saves what was typed in the editors and in the metric's form, so that no button loses it.
func (s *Studio) editDraft(v *visit) error {
	id, removed := v.r.PathValue("id"), v.Value("remove")
	revision, err := s.saveFiles(v, id)
	switch {
	case err != nil:
	case removed != "":
		_, err = s.Authoring.RemoveMetric(v.caller, id, revision, removed)
	case v.Value("do") == "add" || v.hasSketch():
		err = s.addMetric(v, id, revision)
	}
	switch {
	case err != nil:
		return v.again(s.showDraft, err)
	case removed != "" && v.hasSketch():
		v.forgetEditors()
		return s.showDraft(v)
	case v.Value("do") == "propose":
		return s.propose(v)
	case v.Value("do") == "review":
		return v.redirect(draftPath(id) + "/review")
	}
	return v.redirect(draftPath(id) + "?validate")
}

// hasSketch reports whether anything was filled in under "Add a metric".
func (v *visit) hasSketch() bool {
	isFilled := func(field string) bool { return v.trimmed(field) != "" }
	return slices.ContainsFunc([]string{"name", "column", "time", "unit", "filter", "by"}, isFilled)
}

// forgetEditors lets editors that were saved show the draft's own text.
func (v *visit) forgetEditors() {
	for _, stem := range fileStems {
		v.r.PostForm.Del("file." + stem)
	}
}

// addMetric takes back a metric that spoils a valid draft, so that the form can be corrected.
func (s *Studio) addMetric(v *visit, id string, revision int) error {
	switch {
	case v.trimmed("name") == "":
		return v.mistake("sketch.needs_name")
	case v.Value("column") == "" && v.Value("type") != "count":
		return v.mistake("sketch.needs_column")
	}
	before, err := s.Authoring.Validate(v.r.Context(), v.caller, id)
	if err != nil {
		return err
	}
	draft, err := s.Authoring.AddMetric(v.caller, id, revision, authoring.Sketch{
		Name: v.trimmed("name"), Unit: v.trimmed("unit"), GroupBy: v.values("by"), TimeColumn: v.Value("time"),
		State: catalog.State{Type: v.Value("type"), Column: v.Value("column"), Filter: v.trimmed("filter")},
	})
	if err != nil || !before.OK {
		return err
	}
	after, err := s.Authoring.Validate(v.r.Context(), v.caller, id)
	if err != nil || after.OK {
		return err
	}
	if _, err := s.Authoring.RemoveMetric(v.caller, id, draft.Revision, v.trimmed("name")); err != nil {
		return err
	}
	v.forgetEditors()
	return v.mistake("sketch.refused", v.Tell(after.Issues[0].Message))
}

func (s *Studio) saveFiles(v *visit, id string) (revision int, err error) {
	draft, err := s.Authoring.Get(v.caller, id)
	if err != nil {
		return 0, err
	}
	update := authoring.UpdateRequest{
		DraftID: id, ExpectedRevision: v.number("revision"), Sections: map[string]jsontext.Value{},
	}
	for _, file := range v.editors(draft) {
		if file.Typed {
			update.Sections[file.Stem], err = json.Marshal(file.Text)
			if err != nil {
				return 0, err
			}
		}
	}
	if len(update.Sections) == 0 {
		return update.ExpectedRevision, nil
	}
	draft, err = s.Authoring.Update(v.caller, update)
	return draft.Revision, err
}

func (s *Studio) discardDraft(v *visit) error {
	if _, err := s.Authoring.Discard(v.caller, v.r.PathValue("id")); err != nil {
		return err
	}
	return v.done("/configure", "discarded")
}
