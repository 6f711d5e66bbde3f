package authoring_test

import (
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/authoring"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func set(kind, value string) string {
	return `[{"op": "set", "kind": "` + kind + `", "value": ` + value + `}]`
}

func TestFiltersAndViewsAreEditedAndListedOneByOne(t *testing.T) {
	a := openConfined(t)
	d := expect.Must(a.update(a.create(), set("filters", `{"id": "some", "source": "kept", "expression": "n > 0"}`)))
	d = expect.Must(a.update(d, set("view", `{"id": "all", "sql": "SELECT n FROM kept"}`)))
	changes := a.preview(d).Changes
	expect.Equal(t, [][]string{changes["filters"].Added, changes["views"].Added}, [][]string{{"some"}, {"all"}})
	a.publish(d)

	d = expect.Must(a.tryCreate(authoring.CreateRequest{Replace: true}))
	d = expect.Must(a.update(d, `[{"op": "remove", "kind": "views", "id": "all", "ontology": "shop"}]`))
	expect.Equal(t, a.preview(d).Changes["views"].Removed, []string{"all"})
	// Setting the ontology drops its filter too.
	d = expect.Must(a.update(d, set("ontologies", `{"id": "shop", "links": "none"}`)))
	req := a.reviewed(d)
	expect.Contains(t, expect.Refused(t, authoring.CodeRemovals, expect.Failure(a.apply(req))).Message, `"some", "all"`)
	req.ConfirmRemovals = true
	expect.Must(a.apply(req))
}

func TestMeaningCannotReachAnotherOntology(t *testing.T) {
	a := openConfined(t)
	a.Declare(map[string]string{"metrics": `metrics:
  - {id: wages, source: payroll, expression: SUM(n)}
  - {id: percent, expression: 100 * wages}
  - {id: positive, expression: CASE WHEN wages > 0 THEN wages END}`})
	for _, operation := range []string{
		set("metrics", `{"id": "m", "source": "payroll", "expression": "SUM(n)"}`),
		set("metrics", `{"id": "m", "expression": "wages * 2"}`),
		set("metrics", `{"id": "m", "source": "kept", "expression": "SUM(n) / wages"}`),
		set("metrics", `{"id": "m", "source": "kept", "expression": "SUM(payroll.n)"}`),
		set("filters", `{"id": "f", "source": "payroll", "expression": "n > 0"}`),
		set("views", `{"id": "v", "sql": "SELECT n FROM payroll"}`),
		set("views", `{"id": "v", "sql": "SELECT n FROM closed.payroll"}`),
		set("dashboards", `{"id": "d", "ontology": "closed",
			"pages": [{"id": "p", "tiles": [{"id": "t", "chart": "table", "sql": "SELECT n FROM payroll"}]}]}`),
	} {
		if a.preview(expect.Must(a.update(a.create(), operation))).OK {
			t.Errorf("%s is valid", operation)
		}
	}
	_, err := a.update(a.create(), `[{"op": "set", "kind": "views", "ontology": "closed", "value": {"id": "v"}}]`)
	expect.Refused(t, engine.CodeInvalidArgument, err)

	// A number in the other ontology's expression names no metric.
	numbered := set("metrics", `{"id": "100", "source": "kept", "expression": "SUM(n)"}`)
	expect.Equal(t, a.preview(expect.Must(a.update(a.create(), numbered))).OK, true)

	for _, operation := range []string{
		// The other ontology's CASE would be taken to name it.
		set("metrics", `{"id": "case", "source": "kept", "expression": "SUM(n)"}`),
		// In the whole catalog, a dashboard without metrics is in the ontology "default".
		set("dashboards", `{"id": "d",
			"pages": [{"id": "p", "tiles": [{"id": "t", "chart": "table", "sql": "SELECT n FROM kept"}]}]}`),
	} {
		d := expect.Must(a.update(a.create(), operation))
		expect.Refused(t, authoring.CodeOutsideGrant,
			expect.Failure(a.Authoring.Preview(t.Context(), a.caller, d.DraftID)))
	}
}

func TestRemovingASketchedMetricRemovesThoseOverIt(t *testing.T) {
	a := open(t)
	d := expect.Must(a.update(a.begin().Draft, set("metrics", `{"id": "twice", "expression": "2 * sample_Rows"}`)))
	expect.Equal(t, len(expect.Must(a.Authoring.Guide(a.caller, d.DraftID)).Own().Metrics.Metrics), 2)
	d = expect.Must(a.Authoring.RemoveMetric(a.caller, d.DraftID, d.Revision, "sample_Rows"))
	expect.Equal(t, len(d.Catalog.Metrics.Metrics), 0)
}
