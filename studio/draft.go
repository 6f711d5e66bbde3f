package studio

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/agent"
	"github.com/otflash/flash/engine/authoring"
	"github.com/otflash/flash/engine/ingest"
)

const proposalTask = `You extend a draft of a data catalog so that it meets the user's goals. Keep each reader as it is, and assume no meaning that the goals do not give. ` +
	`Reply with one JSON object and nothing else: {"operations": [{"op": "set", "kind": "processors", "value": {…}}]}, as the dictionaries' examples show.`

var fileStems = []string{"pipelines", "processors", "metrics", "dashboards", "ontologies"}

type draftFile struct{ Stem, Text string }

type diffLine struct{ Kind, Text string }

type draftForm struct {
	Revision     int
	Files        []draftFile
	Dictionaries []authoring.Dictionary
	Validation   *authoring.Validation
	Preview      *authoring.Preview
	Diff         []diffLine
	Removes      bool
	// Brief is all that a proposal would send to Model of the user's data. Consent names it.
	Brief, Consent, Model string
}

func (s *Studio) draft(v *visit) error {
	caller, err := s.caller(v, engine.EndpointOntology)
	if err != nil {
		return err
	}
	return s.showDraft(v, caller, draftForm{})
}

func (s *Studio) showDraft(v *visit, caller engine.Caller, form draftForm) error {
	draft, err := s.Authoring.Get(caller, v.r.PathValue("id"))
	if err != nil {
		return err
	}
	form.Revision, form.Dictionaries = draft.Revision, authoring.Dictionaries()
	texts := draft.Files()
	for _, stem := range fileStems {
		// What was refused stays in the editor.
		if typed := v.r.PostForm[stem]; v.Failure != nil && len(typed) > 0 {
			texts[stem] = typed[0]
		}
		form.Files = append(form.Files, draftFile{stem, texts[stem]})
	}
	if s.Agent != nil {
		if brief, err := s.brief(v, caller, draft); !v.failed(err) {
			form.Brief, form.Consent, form.Model = brief, engine.SHA256([]byte(brief)), s.Agent.Client.Model+" ("+s.Agent.Client.BaseURL+")"
		}
	}
	return v.page("draft", form)
}

func (s *Studio) editDraft(v *visit) error {
	caller, err := s.caller(v, engine.EndpointOntology)
	if err != nil {
		return err
	}
	ctx, id, action := v.r.Context(), v.r.PathValue("id"), v.r.PostFormValue("action")
	var form draftForm
	switch {
	case action == "discard":
		if _, err := s.Authoring.Discard(caller, id); err != nil {
			return err
		}
		return v.redirect("/config")
	case action == "apply":
		receipt, err := s.Authoring.Apply(ctx, caller, authoring.ApplyRequest{DraftID: id, ReviewToken: v.Value("token"), ConfirmRemovals: v.Value("removals") != ""})
		if !v.failed(err) {
			return v.page("applied", receipt)
		}
	case action == "propose" && v.failed(s.propose(v, caller)):
	case action != "propose" && v.failed(s.saveDraft(v, caller)):
	case action == "review":
		if preview, err := s.Authoring.Preview(ctx, caller, id); !v.failed(err) {
			form.review(preview)
		}
	default:
		if validation, err := s.Authoring.Validate(ctx, caller, id); !v.failed(err) {
			form.Validation = &validation
		}
	}
	return s.showDraft(v, caller, form)
}

func (f *draftForm) review(preview authoring.Preview) {
	if f.Validation = &preview.Validation; !preview.OK {
		return
	}
	f.Preview = &preview
	for _, changes := range preview.Changes {
		f.Removes = f.Removes || len(changes.Removed) > 0
	}
	for line := range strings.Lines(preview.Diff) {
		f.Diff = append(f.Diff, diffLine{map[byte]string{'+': "added", '-': "removed", '@': "quiet"}[line[0]], line})
	}
}

// saveDraft sends the files that were edited.
func (s *Studio) saveDraft(v *visit, caller engine.Caller) error {
	draft, err := s.Authoring.Get(caller, v.r.PathValue("id"))
	if err != nil {
		return err
	}
	req := authoring.UpdateRequest{DraftID: draft.DraftID, Sections: map[string]jsontext.Value{}}
	req.ExpectedRevision, _ = strconv.Atoi(v.Value("revision")) // anything else is stale
	for stem, text := range draft.Files() {
		if typed := strings.ReplaceAll(v.r.PostFormValue(stem), "\r\n", "\n"); v.r.PostForm.Has(stem) && typed != text {
			if req.Sections[stem], err = json.Marshal(typed); err != nil {
				return err
			}
		}
	}
	if len(req.Sections) > 0 {
		_, err = s.Authoring.Update(caller, req)
	}
	return err
}

// brief holds the goals, the chosen fields with the values that may be shown, and the draft.
func (s *Studio) brief(v *visit, caller engine.Caller, draft authoring.Draft) (string, error) {
	profile, err := s.profile(v, caller)
	if err != nil {
		return "", err
	}
	chosen := slices.DeleteFunc(profile.Fields, func(f ingest.Field) bool { return !slices.Contains(v.Values("field"), f.Name) })
	text, err := json.Marshal(map[string]any{"goals": v.Value("goals"), "source": v.Value("source"), "fields": chosen, "draft": draft.Catalog},
		json.Deterministic(true), jsontext.WithIndent("  "))
	return string(text), err
}

// propose lets the model edit the draft, if the admin agreed to exactly what is sent.
func (s *Studio) propose(v *visit, caller engine.Caller) error {
	if s.Agent == nil {
		return engine.Errorf(agent.CodeUnavailable, "No model is set.").Remedy("Name one under [model] in flash.toml.")
	}
	draft, err := s.Authoring.Get(caller, v.r.PathValue("id"))
	if err != nil {
		return err
	}
	brief, err := s.brief(v, caller, draft)
	if err != nil {
		return err
	}
	if v.r.PostFormValue("consent") != engine.SHA256([]byte(brief)) {
		return engine.Errorf(engine.CodeInvalidArgument, "You have not agreed to send this text, so nothing was sent.").Remedy("Read it and tick the box.")
	}
	dictionaries, err := json.Marshal(authoring.Dictionaries())
	if err != nil {
		return err
	}
	reply, err := s.Agent.Client.Complete(v.r.Context(), []agent.Message{{Role: "system", Content: proposalTask + "\n" + string(dictionaries)}, {Role: "user", Content: brief}}, nil)
	if err != nil {
		return err
	}
	var proposal struct {
		Operations []authoring.Operation `json:"operations"`
	}
	// Models often put a code fence around their JSON.
	start, end := strings.Index(reply.Content, "{"), strings.LastIndex(reply.Content, "}")
	if start < 0 || end < start || json.Unmarshal([]byte(reply.Content[start:end+1]), &proposal) != nil || len(proposal.Operations) == 0 {
		return engine.Errorf(agent.CodeNoAnswer, "The model's reply is not a proposal.").Remedy("Try again, or edit the draft yourself.")
	}
	_, err = s.Authoring.Update(caller, authoring.UpdateRequest{DraftID: draft.DraftID, ExpectedRevision: draft.Revision, Operations: proposal.Operations})
	return err
}
