package studio

import (
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/authoring"
	"github.com/otflash/flash/engine/ingest"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

func (s *Studio) samples(v *visit) error {
	caller, err := s.caller(v, engine.EndpointOntology)
	if err != nil {
		return err
	}
	list, err := s.Authoring.Samples(caller, true)
	v.failed(err)
	return v.page("samples", list)
}

// uploadSample keeps a file in data/, and declares nothing.
func (s *Studio) uploadSample(v *visit) error {
	folder := filepath.Join(s.Root, store.DataDir)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	paths, err := v.saveUploads(folder)
	if v.failed(err) {
		return s.samples(v)
	}
	return v.redirect("/config/sample?path=" + url.QueryEscape(store.DataDir+"/"+filepath.Base(paths[0])))
}

func (v *visit) sample() (authoring.Sample, error) {
	options, err := v.readOptions()
	return authoring.Sample{Path: v.Value("path"), Options: options, AnyKind: true}, err
}

// profile describes the sample, with values only of the fields that are both chosen and cleared for showing.
func (s *Studio) profile(v *visit, caller engine.Caller) (ingest.Profile, error) {
	sample, err := v.sample()
	if err != nil {
		return ingest.Profile{}, err
	}
	shown := slices.DeleteFunc(slices.Clone(v.Values("values")), func(field string) bool { return !slices.Contains(v.Values("field"), field) })
	return s.Authoring.Profile(v.r.Context(), caller, sample, 0, shown)
}

func (s *Studio) sample(v *visit) error {
	caller, err := s.caller(v, engine.EndpointOntology)
	if err != nil {
		return err
	}
	shown := struct {
		ingest.Profile
		Options catalog.ReadOptions
		// Source is the one that already reads the sample, if Exists.
		Source catalog.Source
		Exists bool
	}{}
	shown.Source.ID, _, _ = strings.Cut(path.Base(v.Value("path")), ".")
	shown.Options, _ = v.readOptions() // profile reports it
	shown.Profile, err = s.profile(v, caller)
	v.failed(err)
	if snapshot, err := catalog.Load(s.Root); !v.failed(err) {
		for _, source := range snapshot.Pipelines.Sources {
			if slices.Equal(source.Reader.Files, []string{v.Value("path")}) {
				shown.Source, shown.Exists = source, true
			}
		}
	}
	return v.page("sample", shown)
}

func (s *Studio) createDraft(v *visit) error {
	if v.Value("action") != "baseline" {
		return s.sample(v)
	}
	draft, err := s.baseline(v)
	if v.failed(err) {
		return s.sample(v)
	}
	// The choices stay in the draft's address, since a proposal needs them.
	choices := url.Values{}
	for name, values := range v.r.PostForm {
		if name != "csrf" && name != "action" && values[0] != "" {
			choices[name] = values
		}
	}
	return v.redirect("/config/drafts/" + draft.DraftID + "?" + choices.Encode())
}

// baseline makes a draft whose source drops the fields that were not chosen.
func (s *Studio) baseline(v *visit) (draft authoring.Draft, err error) {
	caller, err := s.caller(v, engine.EndpointOntology)
	if err != nil {
		return draft, err
	}
	profile, err := s.profile(v, caller)
	if err != nil {
		return draft, err
	}
	dropped := slices.DeleteFunc(engine.Map(profile.Fields, func(f ingest.Field) string { return f.Name }), func(name string) bool { return slices.Contains(v.Values("field"), name) })
	if len(dropped) == len(profile.Fields) || v.Value("source") == "" {
		return draft, engine.Errorf(engine.CodeInvalidArgument, "A draft needs a name and a field.").Remedy("Name the source, and tick at least one field.")
	}
	sample, _ := v.sample() // profile has read it
	draft, err = s.Authoring.Create(v.r.Context(), caller, authoring.CreateRequest{
		Sample: sample, SourceID: v.Value("source"), Ontology: v.Value("ontology"), Goals: v.Value("goals"), Replace: v.Value("replace") != "",
	})
	if err != nil || len(dropped) == 0 {
		return draft, err
	}
	source := *draft.Catalog.Source(v.Value("source"))
	source.Transforms = append(slices.Clone(source.Transforms), catalog.Transform{Kind: "drop", Columns: dropped})
	value, err := json.Marshal(source)
	if err != nil {
		return draft, err
	}
	return s.Authoring.Update(caller, authoring.UpdateRequest{
		DraftID: draft.DraftID, ExpectedRevision: draft.Revision, Operations: []authoring.Operation{{Op: "set", Kind: "sources", ID: source.ID, Value: value}},
	})
}
