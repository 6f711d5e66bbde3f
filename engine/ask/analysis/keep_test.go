package analysis_test

import (
	"regexp"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func (s shop) trySave(asked analysis.Result, title string, ifTaken analysis.IfTaken) (analysis.Saved, error) {
	req := analysis.SaveRequest{SessionID: asked.SessionID, BranchID: "b1", Title: title, IfTaken: ifTaken}
	return s.Analysis.SaveAnswer(s.T.Context(), s.ana, only, req)
}

func (s shop) runSaved(title string) analysis.Answer {
	return expect.Must(s.Analysis.RunAnswer(s.T.Context(), s.ana, only, title, 100))
}

func warningsOf(result engine.TableResult) []engine.Code {
	return engine.Map(result.Warnings, func(w engine.Warning) engine.Code { return w.Code })
}

func TestANarrowedAnswerIsKeptWithItsTitleItsWarningAndAPeriodThatMoves(t *testing.T) {
	s := openShop(t)
	s.Import("bills.csv", "day,area,points,currency\n"+
		"2026-01-02,Nord,1,EUR\n2026-01-03,Nord,2,USD\n2026-01-03,Sud,4,EUR\n"+
		"2027-01-02,Nord,8,EUR\n2027-01-02,Nord,16,USD\n")
	titles := map[string]string{
		"points this year": "Points, where day is in this year and area is Nord",
		"今年的points":        "Points，条件是day在今年，且area为Nord",
	}
	for question, title := range titles {
		narrowed := s.adjust(s.ask(question), "add_filter:bills.area", "Nord")
		place := analysis.Place{SessionID: narrowed.SessionID}
		expect.Equal(t, expect.Must(s.Analysis.Readings(t.Context(), s.ana, only, place, ""))[0].Title, title)
		expect.Must(s.trySave(narrowed, title, analysis.Refuse))
	}
	for _, want := range []string{"3", "24"} {
		for _, title := range titles {
			result := s.runSaved(title).Result
			expect.Equal(t, expect.Grid(result), want)
			expect.Equal(t, warningsOf(result), []engine.Code{"MIXED_CURRENCIES"})
		}
		s.Clock.Advance(365 * 24 * time.Hour)
	}
}

func TestAKeptComparisonWarnsWhileItsPeriodRuns(t *testing.T) {
	s := openShop(t)
	expect.Must(s.trySave(s.ask("growth of sales in 2026 vs 2025"), "growth", analysis.Refuse))
	expect.Equal(t, warningsOf(s.runSaved("growth").Result), []engine.Code{"PERIOD_NOT_OVER"})
	s.Clock.Advance(365 * 24 * time.Hour)
	expect.Equal(t, len(s.runSaved("growth").Result.Warnings), 0)
}

func TestATitleThatIsTakenIsRefusedOrReplaced(t *testing.T) {
	s := openShop(t)
	first := expect.Must(s.trySave(s.ask("sales"), "Mine", analysis.Refuse))
	units := s.ask("units")
	expect.Refused(t, engine.CodeNameTaken, expect.Failure(s.trySave(units, "mine", analysis.Refuse)))
	expect.Equal(t, expect.Grid(s.runSaved("Mine").Result), "630.00")
	expect.Equal(t, expect.Must(s.trySave(units, "mine", analysis.Replace)).ID, first.ID)
	expect.Equal(t, expect.Grid(s.runSaved("Mine").Result), "21")
	other := expect.Must(s.trySave(units, "Other", analysis.Refuse))
	_, err := s.Analysis.Rename(t.Context(), s.ana, only, other.ID, "MINE")
	expect.Refused(t, engine.CodeNameTaken, err)
}

func TestARehearsalSaysWhatIsUnclearAndStoresNothing(t *testing.T) {
	s := openShop(t)
	for goal, isUnclear := range map[string]bool{"sales for York": true, "sales for wholesale": true, "sales": false} {
		req := analysis.ReportRequest{Goal: goal}
		unclear := expect.Must(s.Analysis.Rehearse(t.Context(), s.ana, s.View(s.ana).Ontology.ID, req))
		expect.Equal(t, []any{goal, unclear != nil}, []any{goal, isUnclear})
	}
	expect.Equal(t, len(expect.Must(s.Analysis.ListSaved(t.Context(), s.ana, only))), 0)
}

func TestFindingsAreRewordedWithTheSameFigures(t *testing.T) {
	s := openShop(t)
	asked := s.ask("sales by region this year")
	chinese := s.Analysis.Reworded(s.View(s.ana), asked.Findings, "zh", s.Now())
	expect.Equal(t, []string{chinese.Branches[0].Title, chinese.Facts[0].Value, asked.Branches[0].Title},
		[]string{"按region统计sales，条件是day在今年", "350.00", "Sales by region, where day is in this year"})
	expect.Contains(t, chinese.Summary[0].Text, "最高的是East")
}

func TestAChinesePersonGetsChineseColumnsAndAnAgentTheUsualOnes(t *testing.T) {
	s := openShop(t)
	person := expect.Must(s.Access.InPerson(s.User("ana"), engine.EndpointOntology))
	english := regexp.MustCompile(`[a-z]+`)
	for _, question := range []string{
		"每月sales的平均值和数量", "2026年3月的sales比2026年2月增长了多少？", "各region的sales占比", "每月 sales 环比增长率",
	} {
		ask := func(caller engine.Caller) analysis.Branch {
			req := analysis.Request{Question: question, Language: "zh-CN"}
			started := expect.Must(s.Analysis.Ask(t.Context(), caller, only, req))
			return shop{s.Workspace, caller}.ended(started).Branches[0]
		}
		own, agents := ask(person), ask(s.ana)
		expect.Equal(t, []any{own.Result.Rows, own.ReadAs}, []any{agents.Result.Rows, agents.ReadAs})
		for _, column := range own.Result.Columns {
			for _, word := range english.FindAllString(column.Name, -1) {
				expect.Contains(t, "t order day region sales", word)
			}
		}
	}
}
