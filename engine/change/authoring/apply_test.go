package authoring_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/authoring"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

func TestApplyingDeclaresAndRunningIngests(t *testing.T) {
	a := open(t)
	d := a.create()
	expect.Equal(t, a.preview(d).Changes["metrics"].Added, []string{"sample_Rows"})
	expect.Contains(t, a.preview(d).Diff, "+    retain: aggregates")
	expect.Equal(t, expect.Must(a.apply(a.reviewed(d))).RequiresDataRun, true)
	expect.Refused(t, meaning.CodeRunRequired, expect.Failure(a.ask("sample_Rows")))
	expect.Must(a.Authoring.Run(t.Context(), a.caller, "sample", engine.Silent))
	expect.Equal(t, expect.Must(a.ask("sample_Rows")), "3")
}

func TestARetriedApplyGetsItsReceiptForAWeek(t *testing.T) {
	a := open(t)
	req := a.reviewed(a.create())
	receipt := expect.Must(a.apply(req))
	a.Restart()
	applyAnotherAfter := func(wait time.Duration, source string) {
		a.Clock.Advance(wait)
		expect.Must(a.apply(a.reviewed(expect.Must(a.tryCreate(authoring.CreateRequest{SourceID: source})))))
	}
	applyAnotherAfter(7*24*time.Hour, "second")
	expect.Equal(t, expect.Must(a.apply(req)), receipt)
	applyAnotherAfter(time.Second, "third")
	expect.Refused(t, authoring.CodeDraftNotFound, expect.Failure(a.apply(req)))
}

func TestAnUpdateVoidsTheReviewAndTheRevisionBefore(t *testing.T) {
	a := openConfined(t)
	d := a.create()
	stale, edit := a.reviewed(d), setSource("sample", sample.Path, "")
	expect.Must(a.update(d, edit))
	expect.Refused(t, authoring.CodeStaleRevision, expect.Failure(a.update(d, edit)))
	expect.Refused(t, authoring.CodeReviewRequired, expect.Failure(a.apply(stale)))
	expect.Refused(t, authoring.CodeReviewRequired, expect.Failure(a.apply(authoring.ApplyRequest{DraftID: d.DraftID})))
}

func TestAnInvalidDraftGetsNoTokenAndShowsNoValue(t *testing.T) {
	a := openConfined(t)
	d := expect.Must(
		a.update(a.create(), setSource("sample", sample.Path, `{"kind": "cast", "column": "note", "type": "INT"}`)),
	)
	shown := string(expect.Must(json.Marshal(a.preview(d), message.Agent.JSON())))
	expect.Contains(t, shown, `"ok":false`, "line 2")
	for _, hidden := range []string{"private-remark", "reviewToken", "payroll"} {
		expect.Equal(t, strings.Contains(shown, hidden), false)
	}
}

func TestAChangedSampleStopsTheApply(t *testing.T) {
	a := open(t)
	req := a.reviewed(a.create())
	a.Write(a.In(sample.Path), sales+"4,2025-03-01,East,done,1.00,,\n")
	expect.Refused(t, authoring.CodeSampleChanged, expect.Failure(a.apply(req)))
}

func TestARemovalMustBeConfirmedAndLeavesTheRestOfTheFile(t *testing.T) {
	a := openConfined(t)
	pipelines := func() string { return string(expect.Must(os.ReadFile(a.In("catalog/pipelines.yaml")))) }
	a.Write(a.In("catalog/pipelines.yaml"), "# a comment\n"+pipelines())
	req := a.reviewed(expect.Must(a.update(a.create(), `[{"op": "remove", "kind": "sources", "id": "kept"}]`)))
	expect.Contains(t, expect.Refused(t, authoring.CodeRemovals, expect.Failure(a.apply(req))).Message, `"kept"`)
	req.ConfirmRemovals = true
	expect.Must(a.apply(req))
	expect.Contains(t, pipelines(), "# a comment\n", "id: payroll")
	expect.Equal(t, strings.Contains(pipelines(), "kept"), false)
}

func TestOfTwoDraftsAppliedAtOnceOneWins(t *testing.T) {
	a := open(t)
	other := expect.Must(a.tryCreate(authoring.CreateRequest{SourceID: "other"}))
	var failures [2]error
	var applying sync.WaitGroup
	for i, req := range []authoring.ApplyRequest{a.reviewed(a.create()), a.reviewed(other)} {
		applying.Go(func() { _, failures[i] = a.apply(req) })
	}
	applying.Wait()
	expect.Equal(t, slices.Contains(failures[:], nil), true)
	expect.Refused(t, engine.CodeCatalogChanged, errors.Join(failures[:]...))
}

func TestAGrantGainsTheOntologyThatItsDraftMakes(t *testing.T) {
	a := openConfined(t)
	expect.Must(a.apply(a.reviewed(expect.Must(a.tryCreate(authoring.CreateRequest{Ontology: "fresh"})))))
	reached := expect.Must(a.Access.Rights(a.caller)).Ontologies()
	expect.Equal(t, engine.Map(reached, func(o store.Ontology) string { return o.Name }), []string{"shop", "fresh"})
}
