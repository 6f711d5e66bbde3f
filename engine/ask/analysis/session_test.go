package analysis_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// onlyOpen is a refinement that keeps the open orders of a result's first branch.
func onlyOpen(t *testing.T, result analysis.Result) analysis.Refinement {
	for _, offer := range result.Branches[0].Filters {
		for _, value := range offer.Values {
			if value.Value == "open" {
				return analysis.Refinement{
					Place:            analysis.Place{SessionID: result.SessionID},
					ExpectedRevision: 1, IdempotencyKey: "refine-01",
					FilterPatch: &analysis.FilterPatch{
						BranchID: "b1", FieldRef: offer.FieldRef, ValueRef: value.ValueRef,
					},
				}
			}
		}
	}
	t.Fatal("no filter offers the open orders")
	return analysis.Refinement{}
}

func TestARefinementReplacesAFilterOnce(t *testing.T) {
	s := openShop(t)
	change := onlyOpen(t, s.ask("done sales by region"))
	refine := func() (analysis.Result, error) { return s.Analysis.Refine(t.Context(), s.ana, only, change) }
	second := expect.Must(refine())
	expect.Equal(t, firstRows(s.ended(second).Findings), "East|20.00; York|160.00")
	expect.Equal(t, expect.Must(refine()).ResultID, second.ResultID)

	change.FilterPatch.ValueRef = "void"
	expect.Refused(t, job.CodeKeyReused, expect.Failure(refine()))
	change.IdempotencyKey = "refine-02"
	expect.Refused(t, engine.CodeRevisionConflict, expect.Failure(refine()))
	change.ExpectedRevision = 2
	expect.Contains(t, expect.Refused(t, engine.CodeInvalidArgument, expect.Failure(refine())).Message,
		"no such fieldRef")
	change.Question = "units"
	expect.Contains(t, expect.Refused(t, engine.CodeInvalidArgument, expect.Failure(refine())).Message, "exactly one")
}

func TestASessionHasALimitedNumberOfRevisions(t *testing.T) {
	s := openShop(t)
	first := s.ask("sales")
	refine := func(revision int) (analysis.Result, error) {
		return s.Analysis.Refine(t.Context(), s.ana, only, analysis.Refinement{
			Place: analysis.Place{SessionID: first.SessionID}, ExpectedRevision: revision,
			IdempotencyKey: engine.NewID("key"), Question: "units",
		})
	}
	for revision := 1; revision < analysis.MaxRevisions; revision++ {
		s.ended(expect.Must(refine(revision)))
	}
	refusal := expect.Refused(t, engine.CodeInvalidArgument, expect.Failure(refine(analysis.MaxRevisions)))
	expect.Contains(t, refusal.Message, "at most 50 revisions")
}

func TestPagesFollowTheVersionThatWasAnswered(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	rows := "day,sales\n"
	for n := range 250 {
		rows += fmt.Sprintf("%s,%d\n", time.Date(2025, 1, 1+n, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), n)
	}
	w.Import("t.csv", rows)
	long := shop{w, w.Admin}.ask("daily sales")
	expect.Equal(t, []any{long.Status, long.Branches[0].Limitations[0].Code},
		[]any{analysis.Partial, engine.Code("TRUNCATED")})
	read := func(number int) (analysis.Page, error) {
		req := analysis.PageRequest{Place: analysis.Place{SessionID: long.SessionID}, PageNo: number, PageSize: 2}
		return w.Analysis.Page(t.Context(), w.Admin, only, req)
	}
	second, last := expect.Must(read(2)), expect.Must(read(125))
	expect.Equal(t, []any{expect.Grid(second.Result), second.HasMore}, []any{"2025-01-03|2; 2025-01-04|3", true})
	expect.Equal(t, []any{last.Result.Rows[1][1], last.HasMore}, []any{"249", false})

	w.Import("t.csv", rows+"2026-01-01,1\n")
	expect.Refused(t, analysis.CodeSourceChanged, expect.Failure(read(3)))
}

func TestARunningAnalysisIsCancelledAndAFinishedOneIsNot(t *testing.T) {
	s := openShop(t)
	finished := s.ask("sales")
	state := expect.Must(s.Analysis.Cancel(s.ana, only, analysis.Place{SessionID: finished.SessionID}))
	expect.Equal(t, state.Status, analysis.Completed)

	gate := s.HoldQueries()
	running := expect.Must(s.start("units by product"))
	gate.AwaitQuery()
	expect.Refused(t, analysis.CodeBusy, expect.Failure(s.Analysis.End(s.ana, only, running.SessionID)))
	state = expect.Must(s.Analysis.Cancel(s.ana, only, analysis.Place{SessionID: running.SessionID}))
	expect.Equal(t, state.Status, analysis.CancelRequested)
	expect.Equal(t, s.ended(running).Status, analysis.Cancelled)

	expect.Must(s.Analysis.End(s.ana, only, running.SessionID))
	expect.Refused(t, analysis.CodeNotFound, expect.Failure(s.get(running)))
}

func TestASessionEndsAfterHalfAnIdleHour(t *testing.T) {
	s := openShop(t)
	asked := s.ask("sales")
	for range 3 {
		s.Clock.Advance(30*time.Minute - time.Second)
		expect.Must(s.get(asked))
	}
	s.Clock.Advance(30 * time.Minute)
	expect.Refused(t, analysis.CodeNotFound, expect.Failure(s.get(asked)))
}

func TestOneSessionTooManyClosesTheOneIdleLongest(t *testing.T) {
	s := openShop(t)
	var asked []analysis.Result
	for range analysis.MaxSessions {
		asked = append(asked, s.ask("sales"))
		s.Clock.Advance(time.Second)
	}
	expect.Must(s.get(asked[0]))
	s.ask("sales")
	expect.Must(s.get(asked[0]))
	expect.Refused(t, analysis.CodeNotFound, expect.Failure(s.get(asked[1])))
	expect.Must(s.get(asked[2]))
}

func TestNoRunningSessionIsClosedToMakeRoom(t *testing.T) {
	s := openShop(t)
	s.HoldQueries()
	for range analysis.MaxSessions {
		expect.Must(s.start("sales"))
	}
	expect.Equal(t, expect.Refused(t, analysis.CodeBusy, expect.Failure(s.start("sales"))).Retryable, true)
}

func TestAResultIsOnlyForItsGrantUnderItsRules(t *testing.T) {
	s := openShop(t)
	asked := s.ask("sales")
	_, err := s.Analysis.Get(s.Admin, only, analysis.Place{SessionID: asked.SessionID})
	expect.Refused(t, analysis.CodeNotFound, err)
	s.narrowToEast()
	expect.Refused(t, engine.CodePermissionsChanged, expect.Failure(s.get(asked)))
	expect.Equal(t, firstRows(s.ask("sales").Findings), "350.00")
}
