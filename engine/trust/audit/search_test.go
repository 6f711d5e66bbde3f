package audit_test

import (
	"encoding/csv"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/trust/audit"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

// found writes each entry that a filter finds as "who action".
func found(w *enginetest.Workspace, filter audit.Filter) string {
	lines := expect.Must(w.Audit.Read(audit.Request{Filter: filter, Limit: 100}))
	return strings.Join(engine.Map(lines, func(line audit.Line) string {
		who := line.User
		if line.Actor != audit.ByUser {
			who = "(" + string(line.Actor) + ")"
		}
		return strings.TrimSpace(who + " " + line.Action + " " + line.ErrorCode)
	}), "; ")
}

func TestSearchFindsAQueryAUserAClientATableAndADay(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("sales.csv", "region,amount\nEast,1\n")
	w.Import("sales_plan.csv", "sales\n1\n")
	w.Declare(map[string]string{
		"ontologies": "ontologies: [{id: default, views: [{id: v, sql: SELECT amount FROM sales}]}]",
	})
	ana := w.AddUser("ana", store.RoleReader, access.Permission{Table: "sales"})
	cursor := w.Connect(access.LocalClient{User: "admin", Name: "Cursor", Endpoint: engine.EndpointOntology})
	w.Clock.Advance(24 * time.Hour)
	w.Rows(ana, "select sum(amount) as total from sales where region='East'")
	w.Rows(cursor, "SELECT sales FROM sales_plan")
	w.Clock.Advance(24 * time.Hour)
	w.Rows(cursor, "SELECT amount FROM v")
	for _, refused := range []string{"SELECT nothing FROM sales", "SELEC amount FROM there"} {
		expect.Equal(t, expect.Failure(w.TryQuery(ana, refused)) != nil, true)
	}
	expect.Must(w.Access.RemoveUser(access.UserChange{Name: "ana"}))

	const unknown, malformed = "ana query SQL_UNKNOWN_COLUMN", "ana query SQL_SYNTAX_ERROR"
	for filter, want := range map[audit.Filter]string{
		{Text: "-- all\nSELECT SUM( `Amount` ) total\n FROM sales WHERE region = 'East';"}: "ana query",
		{Text: "SELECT SUM(amount) AS total FROM sales WHERE region = 'West'"}:             "",
		{Text: "select amount from v"}:            "admin query",
		{Text: "sum(amount) ana"}:                 "ana query",
		{Text: "SELEC amount FROM there"}:         malformed,
		{User: "ANA", Since: "2026-06-17"}:        unknown + "; " + malformed,
		{Client: "cursor"}:                        "admin grant.create; admin query; admin query",
		{Since: "2026/6/16", Until: "2026-06-16"}: "ana query; admin query",
		{Since: "2026-06-16T12:01"}:               found(w, audit.Filter{Since: "2026-06-17"}),

		{Table: "Sales"}: "(operator) table.publish; (operator) rule.allow; ana query; admin query; " + unknown,
	} {
		if got := found(w, filter); got != want {
			t.Errorf("%s: got %q, want %q", filter, got, want)
		}
	}
	read := func(filter audit.Filter) error { return expect.Failure(w.Audit.Read(audit.Request{Filter: filter})) }
	expect.Refused(t, engine.CodeUserNotFound, read(audit.Filter{User: "anna"}))
	expect.Refused(t, engine.CodeInvalidArgument, read(audit.Filter{Since: "03/01/2026"}))
}

func TestLoadingIsRecordedInTheNameOfWhoeverAskedForIt(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	req := load.ImportRequest{ImportRequest: ingest.ImportRequest{
		Paths: []string{w.Write("t.csv", "n\n1\n"), w.Write("note.md", "Some words.")},
	}}
	asAdmin := w.Admin.Actor().In(t.Context())
	expect.Must(w.Load.Import(asAdmin, req, engine.Silent))
	w.Write(w.In("data/t.csv"), "n\n1\n2\n")
	expect.Must(w.Load.Run(engine.Actor{Automatic: true}.In(t.Context()), ingest.RunRequest{}, engine.Silent))
	expect.Must(w.Load.Remove(t.Context(), load.RemoveRequest{RemoveRequest: ingest.RemoveRequest{Name: "t"}}))
	expect.Must(w.Load.Remove(asAdmin, load.RemoveRequest{RemoveRequest: ingest.RemoveRequest{Name: "note"}}))
	expect.Equal(t, found(w, audit.Filter{Table: "t"}),
		"admin table.publish; (flash) table.publish; (operator) table.remove")
	expect.Equal(t, found(w, audit.Filter{Text: "document."}), "admin document.publish; admin document.remove")

	expect.Refused(t, access.CodeSignInFailed, expect.Failure(w.Access.CheckPassword("admin", "guess", "here")))
	expect.Equal(t, found(w, audit.Filter{Text: "user.signin"}), "(visitor) user.signin SIGN_IN_FAILED")
}

func TestAnExportHoldsEveryMatchAndKeepsTextInert(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	ana := w.AddUser("ana", store.RoleReader)
	const count = 4100
	for i := range count {
		expect.OK(t, w.Audit.Record(ana.Audit(w.Now(), "note", fmt.Sprintf("=1+%d,\n\"x\"", i%7))))
	}
	export := func(format audit.Format) string {
		var out strings.Builder
		req := audit.Export{Filter: audit.Filter{Text: "note", User: "ana"}, Format: format}
		expect.Equal(t, expect.Must(w.Audit.ExportAs(t.Context(), w.Admin, req, &out)), count)
		return out.String()
	}
	rows := expect.Must(csv.NewReader(strings.NewReader(export(audit.CSV))).ReadAll())
	expect.Equal(t, len(rows), count+1)
	expect.Equal(t, []string{rows[0][10], rows[1][10], rows[count][3]}, []string{"subject", "'=1+0,\n\"x\"", "ana"})

	var last audit.Line
	for text := range strings.Lines(export(audit.JSONLines)) {
		line := expect.Decode[audit.Line](t, text)
		expect.Equal(t, last.Seq == 0 || line.Previous == last.Hash, true)
		last = line
	}
	expect.Equal(t, last.Subject, "=1+4,\n\"x\"")
	expect.Equal(t, found(w, audit.Filter{Text: "audit.export"}), "admin audit.export; admin audit.export")
	_, err := w.Audit.ExportAs(t.Context(), ana, audit.Export{}, nil)
	expect.Refused(t, engine.CodeInsufficientScope, err)
}
