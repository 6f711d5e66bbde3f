package analysis_test

import (
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func TestTheSameKeyGivesTheSameReport(t *testing.T) {
	s := openShop(t)
	req := analysis.ReportRequest{Goal: "sales by region and product", IdempotencyKey: "report-01"}
	id := expect.Must(s.Analysis.CreateReport(s.ana, only, req)).ID
	expect.Equal(t, firstRows(expect.Must(s.report(id)).Findings), "630.00")
	expect.Equal(t, expect.Must(s.Analysis.CreateReport(s.ana, only, req)).ID, id)
	req.Title = "Another"
	expect.Refused(t, job.CodeKeyReused, expect.Failure(s.Analysis.CreateReport(s.ana, only, req)))
}

func TestAReportThatACrashCutShortIsFinishedAtTheNextStart(t *testing.T) {
	s := openShop(t)
	gate := s.HoldQueries()
	id := s.createReport("sales by region").ID
	gate.AwaitQuery()
	s.Crash()
	report := expect.Must(s.report(id))
	expect.Equal(t, []any{report.Status, firstRows(report.Findings)}, []any{analysis.Completed, "630.00"})
}

func TestAReportThatAShutdownCutShortIsFinishedToo(t *testing.T) {
	s := openShop(t)
	gate := s.HoldQueries()
	id := s.createReport("sales by region").ID
	gate.AwaitQuery()
	s.Restart()
	expect.Equal(t, expect.Must(s.report(id)).Status, analysis.Completed)
}

func TestARunningReportIsCancelledAndAFinishedOneIsNot(t *testing.T) {
	s := openShop(t)
	finished := expect.Must(s.report(s.createReport("sales").ID))
	expect.Equal(t, expect.Must(s.Analysis.CancelReport(s.ana, only, finished.ID)).Status, analysis.Completed)

	gate := s.HoldQueries()
	id := s.createReport("units by region").ID
	gate.AwaitQuery()
	expect.Equal(t, expect.Must(s.Analysis.CancelReport(s.ana, only, id)).Status, analysis.CancelRequested)
	cancelled := expect.Must(s.report(id))
	expect.Equal(t, []any{cancelled.Status, cancelled.Findings == nil}, []any{analysis.Cancelled, true})
}

func TestAReportIsOnlyForItsGrantAndItsOrigin(t *testing.T) {
	s := openShop(t)
	s.ana.Origin = "https://one.example"
	id := s.createReport("sales").ID
	readAs := func(caller engine.Caller, origin string) error {
		caller.Origin = origin
		return expect.Failure(s.Analysis.ReadReport(t.Context(), caller, only, id, forGood))
	}
	expect.OK(t, readAs(s.ana, "https://one.example"))
	expect.OK(t, readAs(s.ana, ""))
	expect.Refused(t, analysis.CodeReportNotFound, readAs(s.ana, "https://other.example"))
	expect.Refused(t, analysis.CodeReportNotFound, readAs(s.Admin, ""))
}

func TestAPersonSeesTheirReportsUntilTheirRulesChange(t *testing.T) {
	s := openShop(t)
	id := expect.Must(s.report(s.createReport("sales").ID)).ID
	inPerson := func(name string) engine.Caller {
		return expect.Must(s.Access.InPerson(s.User(name), engine.EndpointOntology))
	}
	count := func(caller engine.Caller) int { return len(expect.Must(s.Analysis.PersonalReports(caller, only))) }
	expect.Equal(t, []int{count(inPerson("ana")), count(s.ana), count(inPerson("admin"))}, []int{1, 0, 0})
	expect.Equal(t, firstRows(expect.Must(s.Analysis.PersonalReport(inPerson("ana"), only, id)).Findings), "630.00")

	s.narrowToEast()
	expect.Equal(t, count(inPerson("ana")), 0)
	expect.Refused(t, engine.CodePermissionsChanged,
		expect.Failure(s.Analysis.PersonalReport(inPerson("ana"), only, id)))
	expect.Refused(t, engine.CodePermissionsChanged, expect.Failure(s.report(id)))
}

func TestAReportWithPassagesNeedsTheKnowledgeScope(t *testing.T) {
	s := openShop(t)
	id := expect.Must(s.report(s.createReport("Sales. Cite the definition of void.").ID)).ID
	s.ana = s.As("ana", query.Scopes...)
	expect.Refused(t, engine.CodePermissionsChanged, expect.Failure(s.report(id)))
}
