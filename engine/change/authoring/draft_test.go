package authoring_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/authoring"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func TestAuthoringMustBeSwitchedOn(t *testing.T) {
	a := open(t)
	a.caller.Authoring = false
	expect.Refused(t, engine.CodeInsufficientScope, expect.Failure(a.tryCreate(authoring.CreateRequest{})))
}

func TestAProfileShowsValuesOnlyOfTheFieldsAskedFor(t *testing.T) {
	a := open(t)
	profile := expect.Must(a.Authoring.Profile(t.Context(), a.caller, sample, 2, []string{"region"}))
	expect.Equal(t, profile.SampleRows, 2)
	expect.Equal(t, profile.Fields[2].Examples, []string{"East", "West"})
	expect.Equal(t, profile.Fields[6], ingest.Field{Name: "note", SQLDataType: "VARCHAR", Nulls: 1, Distinct: 1})
}

func TestASampleIsAFileInDataWithinTheGrant(t *testing.T) {
	a := openConfined(t)
	expect.OK(t, os.Symlink(a.Write("outside.csv", sales), a.In("data/link.csv")))
	a.Write(a.In("beside.csv"), sales)
	for name, path := range map[string]string{
		"beside data":    "data/../beside.csv",
		"outside":        "../outside.csv",
		"absolute":       a.In(sample.Path),
		"link":           "data/link.csv",
		"absent":         "data/absent.csv",
		"other ontology": "data/payroll.csv",
		"pattern":        "data/*.csv",
	} {
		t.Run(name, func(t *testing.T) {
			_, err := a.Authoring.Profile(t.Context(), a.caller, authoring.Sample{Path: path}, 0, nil)
			expect.Refused(t, authoring.CodeSampleNotFound, err)
			_, err = a.tryCreate(authoring.CreateRequest{Sample: authoring.Sample{Path: path}})
			expect.Refused(t, authoring.CodeSampleNotFound, err)
		})
	}
	listed := expect.Must(a.Authoring.Samples(a.caller, false)).Samples
	paths := engine.Map(listed, func(file authoring.SampleFile) string { return file.SamplePath })
	expect.Equal(t, paths, []string{"data/kept.csv", sample.Path})
}

func TestADraftSeesAndTouchesOnlyItsGrantsOntologies(t *testing.T) {
	a := openConfined(t)
	expect.Equal(t, len(a.create().Catalog.Pipelines.Sources), 2)
	for _, req := range []authoring.CreateRequest{{Ontology: "closed"}, {SourceID: "payroll", Replace: true}} {
		expect.Refused(t, authoring.CodeOutsideGrant, expect.Failure(a.tryCreate(req)))
	}
	expect.Refused(t, authoring.CodeSourceExists,
		expect.Failure(a.tryCreate(authoring.CreateRequest{SourceID: "kept"})))
}

func TestADraftCannotReadAnotherFile(t *testing.T) {
	a := openConfined(t)
	d := a.create()
	for _, id := range []string{"sample", "kept", "new"} {
		expect.Refused(t, authoring.CodeReaderBound, expect.Failure(a.update(d, setSource(id, "data/payroll.csv", ""))))
	}
	_, err := a.update(
		d,
		`[{"op": "set", "kind": "ontology", "value": {"id": "shop", "knowledge_bases": [{"id": "k", "files": "data/**"}]}}]`,
	)
	expect.Contains(t, expect.Refused(t, authoring.CodeReaderBound, err).Message, `knowledge base "k"`)
}

func TestADraftBelongsToItsGrant(t *testing.T) {
	a := openConfined(t)
	expect.Refused(t, authoring.CodeDraftNotFound, expect.Failure(a.Authoring.Get(a.Admin, a.create().DraftID)))
}

func TestADraftLastsAnHour(t *testing.T) {
	a := open(t)
	id := a.create().DraftID
	a.Clock.Advance(time.Hour - time.Second)
	expect.Equal(t, expect.Must(a.Authoring.Get(a.caller, id)).ExpiresInSeconds, 1)
	a.Clock.Advance(time.Second)
	expect.Refused(t, authoring.CodeDraftNotFound, expect.Failure(a.Authoring.Preview(t.Context(), a.caller, id)))
}

func TestThereAreAtMost32Drafts(t *testing.T) {
	a := open(t)
	var drafts []authoring.Draft
	for range 32 {
		drafts = append(drafts, a.create())
	}
	another := authoring.CreateRequest{SourceID: "another"}
	for _, makeRoom := range []func(){
		func() { expect.Must(a.Authoring.Discard(a.caller, drafts[0].DraftID)) },
		func() { expect.Must(a.apply(a.reviewed(drafts[1]))) },
		func() { a.Clock.Advance(time.Hour) },
	} {
		expect.Refused(t, authoring.CodeDraftLimit, expect.Failure(a.tryCreate(another)))
		makeRoom()
		expect.Must(a.tryCreate(another))
	}
}

func TestAMistakenUpdateChangesNothing(t *testing.T) {
	a := open(t)
	d := a.create()
	const first = `[{"op": "remove", "kind": "metric", "id": "sample_Rows"}, `
	huge := strings.Repeat("x", 1<<20)
	for says, operation := range map[string]string{
		"no part of the catalog":              `{"op": "set", "kind": "tiles"}`,
		`has no "other" among its dashboards`: `{"op": "remove", "kind": "dashboards", "id": "other"}`,
		"/colour is not a known key":          `{"op": "set", "kind": "metrics", "value": {"colour": 1}}`,
		"/id has the wrong type":              `{"op": "set", "kind": "metrics", "value": {"id": []}}`,
		`on line 2, unknown field "colour"`:   `{"op": "set", "kind": "metrics", "value": "id: m\ncolour: 1"}`,
		"larger than 1 MiB":                   `{"op": "set", "kind": "metrics", "value": {"id": "` + huge + `"}}`,
	} {
		t.Run(says, func(t *testing.T) {
			_, err := a.update(d, first+operation+"]")
			expect.Contains(t, expect.Refused(t, engine.CodeInvalidArgument, err).Message, says)
			expect.Equal(t, expect.Must(a.Authoring.Get(a.caller, d.DraftID)).Files(), d.Files())
		})
	}
}

func TestTheHelpsExamplesValidate(t *testing.T) {
	a := open(t)
	d := a.create()
	for _, dictionary := range authoring.Dictionaries()[1:] {
		help := expect.Must(a.Authoring.Help(a.caller, dictionary.Topic))
		d = expect.Must(a.update(d, string(expect.Must(json.Marshal(help.Examples)))))
		a.reviewed(d)
	}
	a.publish(d)
	expect.Equal(t, expect.Must(a.ask("average_order")), "20.000000")
	expect.Equal(t, expect.Must(a.ask("basket")), "15.000000")
}
