package search_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/search"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/trust/receipt"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

// A client is one open session of ana's, on a table of sales and a table that names a city like a region.
type client struct {
	*enginetest.Workspace
	ana       engine.Caller
	token, id string
}

func openClient(t *testing.T) *client {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("t.csv", "region,city,product,sales,units,day\n"+
		"East,York,green tea,10,1,2026-01-05\nEast,Oslo,rice,20,1,2026-02-05\nYork,Oslo,rice,40,3,2026-03-05\n")
	c := &client{Workspace: w, ana: w.AddUser("ana", store.RoleReader, access.Permission{Ontology: "default"})}
	source := expect.Must(w.Search.CreateSource(c.ana, []store.ID{w.View(c.ana).Tables[0].ID}))
	c.token = source.SourceToken
	c.id = expect.Must(w.Search.Open(c.ana, c.token, "en-US")).SessionID
	expect.Contains(t, c.await(), `init {"success":true`, `"language":"en-US"`)
	return c
}

func (c *client) post(command, datas string) (search.Accepted, error) {
	return c.Search.Request(c.ana, c.id, search.Message{Type: command, Datas: []byte(datas)})
}

func (c *client) poll(wait time.Duration) (search.Polled, error) {
	return c.Search.Poll(c.T.Context(), c.ana, c.id, wait)
}

// awaitAll returns the next terminal frames, each as its type and its datas. A result is given as its rows.
func (c *client) awaitAll(count int) (ends []string) {
	for len(ends) < count {
		for _, frame := range expect.Must(c.poll(search.MaxWait)).Frames {
			if frame.Type == "result" {
				ends = append(ends, "rows "+expect.Grid(expect.Decode[engine.TableResult](c.T, string(frame.Datas))))
			} else if frame.Terminal {
				ends = append(ends, frame.Type+" "+string(frame.Datas))
			}
		}
	}
	return ends
}

func (c *client) await() string { return c.awaitAll(1)[0] }

// converse sends each command in turn, and expects a part of its terminal frame.
func (c *client) converse(steps ...[3]string) {
	c.T.Helper()
	for _, step := range steps {
		expect.Must(c.post(step[0], step[1]))
		answer := c.await()
		expect.Contains(c.T, answer, step[2])
		expect.Worded(c.T, answer)
	}
}

func TestASearchIsParsedAndThenAnswered(t *testing.T) {
	c := openClient(t)
	accepted := expect.Must(c.post("search", `{"search": "sales by region"}`))
	var frames []search.Frame
	for len(frames) == 0 {
		frames = expect.Must(c.poll(search.MaxWait)).Frames
	}
	expect.Equal(t, engine.Map(frames, func(f search.Frame) string {
		return fmt.Sprint(f.Seq, " ", f.Type, " ", f.Terminal, " ", f.RequestID == accepted.RequestID)
	}), []string{"2 parse false true", "3 result true true"})
	result := expect.Must(receipt.Verify(frames[1].Datas, c.Signer.Keys()))
	expect.Equal(t, expect.Grid(result), "East|30; York|40")
}

func TestASessionRemembersAndForgetsChoices(t *testing.T) {
	openClient(t).converse(
		[3]string{"search", `{"search": "sales York"}`, "value:t.city"},
		[3]string{"disambiguite", `{"ambiguities": [{"word": "York", "id": "nothing"}]}`, "INVALID_ARGUMENT"},
		[3]string{"disambiguite", `{"ambiguities": [{"word": "York", "id": "value:t.city"}]}`, "rows 10"},
		[3]string{"search", `{"search": "york sales"}`, "rows 10"},
		[3]string{"exportContext", ``, `"field":"city"`},
		[3]string{"clearDisambiguite", ``, `"ambiguities":[]`},
		[3]string{"reDisambiguite", ``, "ambiguity {"},
	)
}

func TestFormulasBuildOnEachOther(t *testing.T) {
	openClient(t).converse(
		[3]string{"fnamecheck", `{"name": "Region"}`, `"available":false`},
		[3]string{"putFormula", `{"name": "bad", "expression": "sales + SUM(units)"}`, "not both"},
		[3]string{"putFormula", `{"name": "gross", "expression": "sales * 2"}`, "putFormula {"},
		[3]string{"putFormula", `{"name": "unit price", "expression": "SUM(gross) / SUM(units)"}`, "putFormula {"},
		[3]string{"modifyFormula", `{"name": "gross", "expression": "sales * 3"}`, "sales * 3"},
		[3]string{"search", `{"search": "unit price"}`, "rows 42"},
		[3]string{"deleteFormula", `{"name": "gross"}`, "error {"},
		[3]string{"deleteFormula", `{"name": "unit price"}`, "deleteFormula {"},
		[3]string{"deleteFormula", `{"name": "gros"}`, `Did you mean \"gross\"`},
	)
}

func TestCommandsThatHelp(t *testing.T) {
	openClient(t).converse(
		[3]string{"search", `{"search": "sales by regoin"}`, `Did you mean \"region\"`},
		[3]string{"associateSearch", `{"search": "sales green t"}`, `"search":"sales green tea"`},
		[3]string{"guide", `{"search": "top 3"}`, "monthly sales"},
		[3]string{"guide", `{"search": "sales this year yoy"}`, "PERIOD_NOT_OVER"},
		[3]string{"assist", `{}`, `"id":"growth"`},
		[3]string{"reInit", `{"language": "fr-CA"}`, `"language":"fr-CA"`},
	)
}

func TestAMalformedMessageIsRefusedAtOnce(t *testing.T) {
	c := openClient(t)
	for want, sent := range map[string][2]string{
		`Did you mean "search"`:                    {"serch", `{}`},
		`"name" is not one of them`:                {"search", `{"name": "x"}`},
		"are an object":                            {"search", `[]`},
		"/search is unknown, or of the wrong type": {"search", `{"search": 7}`},
		"more than 262144":                         {"search", `{"search": "` + strings.Repeat("x", search.MaxMessageChars) + `"}`},
	} {
		expect.Contains(t,
			expect.Refused(t, engine.CodeInvalidArgument, expect.Failure(c.post(sent[0], sent[1]))).Message, want)
	}
}

func TestCancellingEndsEveryWaitingRequestButNoLaterOne(t *testing.T) {
	c := openClient(t)
	gate := c.HoldQueries()
	expect.Must(c.post("search", `{"search": "sales"}`))
	expect.Must(c.post("assist", `{}`))
	gate.AwaitQuery()
	expect.Equal(t, expect.Must(c.poll(0)).Pending, 2)
	expect.Equal(t, expect.Must(c.Search.Cancel(c.ana, c.id)).CancelRequested, true)
	for _, end := range c.awaitAll(2) {
		expect.Contains(t, end, `error {"errorCode":"CANCELLED"`)
	}
	gate.Open()
	c.converse([3]string{"search", `{"search": "sales"}`, "rows 70"})
	expect.Equal(t, expect.Must(c.Search.Cancel(c.ana, c.id)).CancelRequested, false)
}

func TestAFullQueueRefusesMore(t *testing.T) {
	c := openClient(t)
	c.HoldQueries()
	expect.Must(c.post("search", `{"search": "sales"}`))
	large := `{"search": "` + strings.Repeat("x", 250<<10) + `"}`
	for range 8 {
		expect.Must(c.post("search", large))
	}
	expect.Refused(t, search.CodeBusy, expect.Failure(c.post("search", large)))
}

func TestAFullBufferDropsTheOldestFramesAndSaysSo(t *testing.T) {
	c := openClient(t)
	for range search.MaxFrames + 5 {
		expect.Must(c.post("fnamecheck", `{"name": "x"}`))
	}
	// Cancelling tells whether requests remain without taking their frames, and each still ends in one.
	expect.Eventually(t, "the requests end", func() bool {
		return !expect.Must(c.Search.Cancel(c.ana, c.id)).CancelRequested
	})
	full := expect.Must(c.poll(0))
	expect.Equal(t, []any{len(full.Frames), full.Frames[0].Seq, full.BufferOverflow}, []any{search.MaxFrames, 7, true})
	expect.Equal(t, expect.Must(c.poll(0)).BufferOverflow, false)
}

func TestAFrameMadeUnderOtherRulesIsWithheld(t *testing.T) {
	c := openClient(t)
	gate := c.HoldQueries()
	expect.Must(c.post("search", `{"search": "sales"}`))
	gate.AwaitQuery()
	c.Allow("ana", access.Permission{Ontology: "default", Table: "t", Rows: "region = 'East'"})
	gate.Open()
	expect.Contains(t, c.await(), `error {"errorCode":"PERMISSIONS_CHANGED"`)
	c.converse([3]string{"search", `{"search": "sales"}`, "rows 30"})
}

func TestAFrameOutlastsRulesThatTakeNothingFromIt(t *testing.T) {
	c := openClient(t)
	c.Allow("ana", access.Permission{Ontology: "default", Table: "t", Rows: "region = 'East'"})
	gate := c.HoldQueries()
	expect.Must(c.post("search", `{"search": "sales"}`))
	gate.AwaitQuery()
	c.Allow("ana", access.Permission{Ontology: "default", Table: "t", Columns: []string{"sales"}})
	gate.Open()
	expect.Contains(t, c.await(), "rows 30")
}

func TestASessionLastsTenMinutesHoweverItIsUsed(t *testing.T) {
	c := openClient(t)
	c.Clock.Advance(10*time.Minute - time.Second)
	expect.Must(c.poll(0))
	c.Clock.Advance(time.Second)
	expect.Refused(t, search.CodeSessionNotFound, expect.Failure(c.poll(0)))
}

func TestAGrantsSessionsAreCapped(t *testing.T) {
	c := openClient(t)
	open := func() error { return expect.Failure(c.Search.Open(c.ana, c.token, "")) }
	for range search.MaxGrantSessions - 1 {
		expect.OK(t, open())
	}
	expect.Refused(t, search.CodeBusy, open())
	expect.Equal(t, expect.Must(c.Search.End(c.ana, c.id)).Closed, true)
	expect.Refused(t, search.CodeSessionNotFound, expect.Failure(c.poll(0)))
	expect.OK(t, open())
}

func TestSessionsAndSourcesAreOnlyForTheirGrant(t *testing.T) {
	c := openClient(t)
	expect.Refused(t, search.CodeSessionNotFound, expect.Failure(c.Search.Poll(t.Context(), c.Admin, c.id, 0)))
	expect.Refused(t, search.CodeSourceNotFound, expect.Failure(c.Search.ReadSource(c.Admin, c.token)))
	altered := strings.Replace(c.token, "src_", "src_1", 1)
	expect.Refused(t, search.CodeSourceNotFound, expect.Failure(c.Search.ReadSource(c.ana, altered)))
	expect.Equal(t, expect.Must(c.Search.ReadSource(c.ana, c.token)).Tables[0].Name, "t")

	expect.Must(c.Access.Disallow(access.Permission{User: "ana", Ontology: "default", Table: "t"}))
	expect.Refused(t, engine.CodeTableNotFound, expect.Failure(c.poll(0)))
}
