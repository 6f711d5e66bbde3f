package web

import (
	"path"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/authoring"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/store/catalog"
)

// steps are those of configuring, in order.
var steps = []string{"sample", "fields", "edit", "review", "run"}

// Steps lists them, with the current one marked.
func (v *visit) Steps(current string) []link {
	return engine.Map(steps, func(step string) link { return link{Key: step, Current: step == current} })
}

// A sample is a file, with the source that reads it already, if one does.
type sample struct {
	authoring.SampleFile
	Source *catalog.Source
}

type samplesPage struct {
	Samples   []sample
	Truncated bool
	Drafts    []authoring.Guide
}

func readerOf(sources []catalog.Source, file string) *catalog.Source {
	if at := slices.IndexFunc(sources, func(s catalog.Source) bool { return s.Reader.Files.Cover(file) }); at >= 0 {
		return &sources[at]
	}
	return nil
}

func (s *Studio) showSamples(v *visit) error {
	list, err := s.Authoring.Samples(v.caller, true)
	if err != nil {
		return err
	}
	sources, err := s.Ingest.Sources()
	if err != nil {
		return err
	}
	p := samplesPage{Truncated: list.Truncated}
	for _, file := range list.Samples {
		p.Samples = append(p.Samples, sample{file, readerOf(sources, file.SamplePath)})
	}
	p.Drafts, err = s.Authoring.Guides(v.caller)
	if err != nil {
		return err
	}
	return v.page("samples", p)
}

type fieldsPage struct {
	ingest.Profile
	Options            catalog.ReadOptions
	SourceID, Ontology string
	// Source is the one that reads the sample already, if any does.
	Source *catalog.Source
}

func (v *visit) sample() (authoring.Sample, error) {
	options, err := v.readOptions()
	return authoring.Sample{Path: v.Value("sample"), Options: options, AnyKind: true}, err
}

// showFields profiles a sample. It shows values only of the fields that were ticked for that.
func (s *Studio) showFields(v *visit) error {
	sources, err := s.Ingest.Sources()
	if err != nil {
		return err
	}
	chosen, err := v.sample()
	stem, _, _ := strings.Cut(path.Base(chosen.Path), ".")
	p := fieldsPage{
		Options:  chosen.Options,
		SourceID: stem,
		Ontology: v.Frame.Ontology.Name,
		Source:   readerOf(sources, chosen.Path),
	}
	if err == nil {
		p.Profile, err = s.Authoring.Profile(v.r.Context(), v.caller, chosen, 0, v.r.PostForm["shown"])
	}
	if engine.HasCode(err, authoring.CodeSampleNotFound) {
		return err
	} else if err != nil {
		v.Failure = v.Worded(err)
	}
	return v.page("fields", p)
}

func (s *Studio) chooseFields(v *visit) error {
	chosen, err := v.sample()
	if err != nil || v.Value("do") != "begin" {
		return s.showFields(v)
	}
	ontology, err := v.chosenOntology()
	if err != nil {
		return v.again(s.showFields, err)
	}
	draft, err := s.Authoring.Begin(v.r.Context(), v.caller, authoring.BeginRequest{
		CreateRequest: authoring.CreateRequest{
			Sample:   chosen,
			SourceID: v.trimmed("source"),
			Ontology: ontology,
			Replace:  v.Value("replace") != "",
			Titles: authoring.Titles{
				Overview:    v.Say("baseline", "overview"),
				Records:     v.Say("baseline", "records"),
				RecordCount: v.Say("baseline", "record_count"),
			},
		},
		Fields:   v.values("field"),
		Shown:    v.values("shown"),
		KeepRows: v.Value("keep_rows") != "",
	})
	if err != nil {
		return v.again(s.showFields, err)
	}
	return v.redirect(draftPath(draft.DraftID))
}
