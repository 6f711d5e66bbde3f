package web

import (
	"context"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/agent"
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
	// Model is the name of the one that can propose, if there is one.
	Model string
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
	p := draftPage{Guide: guide, Editors: v.editors(guide.Draft), Dictionaries: authoring.Dictionaries(), StateTypes: catalog.StateTypes}
	if s.Agent != nil {
		p.Model = s.Agent.Client.Model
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

// editDraft first saves what was typed in the editors, so that no button loses it.
func (s *Studio) editDraft(v *visit) error {
	id := v.r.PathValue("id")
	revision, err := s.saveFiles(v, id)
	switch {
	case err != nil:
	case v.Value("remove") != "":
		_, err = s.Authoring.RemoveMetric(v.caller, id, revision, v.Value("remove"))
	case v.Value("do") == "add":
		err = s.addMetric(v, id, revision)
	case v.Value("do") == "propose":
		return s.propose(v)
	case v.Value("do") == "review":
		return v.redirect(draftPath(id) + "/review")
	}
	if err != nil {
		return v.again(s.showDraft, err)
	}
	return v.redirect(draftPath(id) + "?validate")
}

// addMetric takes back a metric that spoils a valid draft, so that the form can be corrected.
func (s *Studio) addMetric(v *visit, id string, revision int) error {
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
	// The editors were saved, and now show the draft's own text.
	for _, stem := range fileStems {
		v.r.PostForm.Del("file." + stem)
	}
	return v.mistake("sketch.refused", after.Issues[0].Message)
}

func (s *Studio) saveFiles(v *visit, id string) (revision int, err error) {
	draft, err := s.Authoring.Get(v.caller, id)
	if err != nil {
		return 0, err
	}
	update := authoring.UpdateRequest{DraftID: id, ExpectedRevision: v.number("revision"), Sections: map[string]jsontext.Value{}}
	for _, file := range v.editors(draft) {
		if file.Typed {
			if update.Sections[file.Stem], err = json.Marshal(file.Text); err != nil {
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

type proposePage struct {
	authoring.Guide
	Model, Host, Request, Consent string
}

// propose shows the text that a model would be sent, and sends it once the person has agreed to just that text.
func (s *Studio) propose(v *visit) error {
	if s.Agent == nil {
		return errSwitchedOff
	}
	guide, err := s.Authoring.Guide(v.caller, v.r.PathValue("id"))
	if err != nil {
		return err
	}
	if v.Value("consent") != "" {
		if _, err = s.Authoring.Propose(v.r.Context(), v.caller, guide.DraftID, v.text("goals"), v.Value("consent"), s.askModel); err == nil {
			return v.redirect(draftPath(guide.DraftID) + "?validate&done=proposal")
		}
		v.Failure = v.Worded(err)
	}
	endpoint, err := url.Parse(s.Agent.Client.BaseURL)
	if err != nil {
		return err
	}
	request := guide.Request(v.text("goals"))
	return v.page("propose", proposePage{guide, s.Agent.Client.Model, endpoint.Host, request, engine.SHA256([]byte(request))})
}

func (s *Studio) askModel(ctx context.Context, request string) (string, error) {
	reply, err := s.Agent.Client.Complete(ctx, []agent.Message{{Role: "user", Content: request}}, nil)
	return reply.Content, err
}

type reviewPage struct {
	authoring.Preview
	SourceID string
	Removals []string
	Lines    []diffLine
}

func (s *Studio) showReview(v *visit) error {
	guide, err := s.Authoring.Guide(v.caller, v.r.PathValue("id"))
	if err != nil {
		return err
	}
	preview, err := s.Authoring.Preview(v.r.Context(), v.caller, guide.DraftID)
	if err != nil {
		return v.again(s.showDraft, err)
	}
	return v.page("review", reviewPage{preview, guide.SourceID, guide.Removals, diffLines(preview.Diff)})
}

func (s *Studio) applyDraft(v *visit) error {
	receipt, err := s.Authoring.Apply(v.r.Context(), v.caller, authoring.ApplyRequest{
		DraftID: v.r.PathValue("id"), ReviewToken: v.Value("token"), ConfirmRemovals: v.Value("removals") != "",
	})
	if err != nil {
		return v.again(s.showReview, err)
	}
	v.address = "/configure"
	return v.page("applied", receipt)
}

func (s *Studio) discardDraft(v *visit) error {
	if _, err := s.Authoring.Discard(v.caller, v.r.PathValue("id")); err != nil {
		return err
	}
	return v.done("/configure", "discarded")
}

// A diffLine is a line of a unified diff, with the class that colours it.
type diffLine struct{ Class, Text string }

func diffLines(diff string) (lines []diffLine) {
	for line := range strings.Lines(diff) {
		line = strings.TrimSuffix(line, "\n")
		if file, isHeader := strings.CutPrefix(line, "+++ b/"); isHeader {
			lines = append(lines, diffLine{"file", file})
		} else if line != "" && !strings.HasPrefix(line, "--- a/") {
			lines = append(lines, diffLine{map[byte]string{'+': "added", '-': "removed", '@': "hunk"}[line[0]], line})
		}
	}
	return lines
}
