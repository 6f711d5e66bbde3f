package analysis_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/change/artifact"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

func (s shop) inPerson(name string) engine.Caller {
	return expect.Must(s.Access.InPerson(s.User(name), engine.EndpointOntology))
}

func (s shop) titles(caller engine.Caller) string {
	listed := expect.Must(s.Analysis.ListSaved(s.T.Context(), caller, only))
	titles := engine.Map(listed, func(saved analysis.Saved) string { return saved.Title })
	return strings.Join(slices.Sorted(slices.Values(titles)), "; ")
}

func (s shop) save(title, question string) string {
	req := analysis.SaveRequest{SessionID: s.ask(question).SessionID, Title: title}
	return expect.Must(s.Analysis.SaveAnswer(s.T.Context(), s.ana, only, req)).ID
}

func (s shop) share(id string, audience analysis.Audience) {
	expect.Must(s.Analysis.Share(s.T.Context(), s.inPerson("ana"), only, id, audience))
}

// addEve adds a reader of the East's orders, less their units.
func (s shop) addEve() engine.Caller {
	columns := []string{"order_no", "region", "product", "status", "sales", "day", "shop_id"}
	return s.AddUser("eve", store.RoleReader, access.Permission{Table: "t", Rows: "region = 'East'", Columns: columns})
}

var everyone = analysis.Audience{Everyone: true}

func TestASharedReportRunsUnderItsReadersRules(t *testing.T) {
	s := openShop(t)
	eve := s.addEve()
	req := analysis.ReportRequest{Goal: "sales by product", Title: "York beats West", IdempotencyKey: "report-01"}
	id := expect.Must(s.report(expect.Must(s.Analysis.CreateReport(s.ana, only, req)).ID)).ID
	read := func() (analysis.Report, error) { return s.Analysis.ReadReport(t.Context(), eve, only, id, forGood) }
	unshared := expect.Refused(t, analysis.CodeReportNotFound, expect.Failure(read()))

	s.share(id, analysis.Audience{Users: []string{"EVE"}})
	report := expect.Must(read())
	expect.Equal(t, []any{report.Status, report.SharedBy, firstRows(report.Findings)},
		[]any{analysis.Completed, "ana", "350.00"})
	expect.Equal(t, expect.Grid(*report.Findings.Branches[1].Result), "rice|20.00; tea|330.00")
	for _, hidden := range []string{"York", "West", "salt", "630.00", "530.00"} {
		expect.Equal(t, strings.Contains(string(expect.Must(engine.Canonical(report))), hidden), false)
	}
	expect.Equal(t, firstRows(expect.Must(s.report(id)).Findings), "630.00")

	s.share(id, analysis.Audience{})
	expect.Equal(t, expect.Refused(t, analysis.CodeReportNotFound, expect.Failure(read())).Message, unshared.Message)
}

func TestAnAnswerThatNamesSomethingHiddenDoesNotExistForThatReader(t *testing.T) {
	s := openShop(t)
	eve, bo := s.addEve(), s.AddUser("bo", store.RoleReader, access.Permission{})
	for title, question := range map[string]string{
		"a": "sales of tea", "b": "sales where sales > 100", "c": "sales in 2026", "d": "sales product contains ic",
		"v": "sales in West", "w": "units by region", "x": "sales by city", "y": "sales product != salt",
		"z": "sales product contains alt",
	} {
		s.share(s.save(title, question), everyone)
	}
	expect.Equal(t, []string{s.titles(eve), s.titles(bo)}, []string{"a; b; c; d", "a; b; c; d; v; w; x; y; z"})
	answer := func(name string) string {
		answer, err := s.Artifacts.Answer(t.Context(), eve, only, artifact.AnswerRequest{Answer: name})
		return expect.Answer(t, answer.Result, err)
	}
	expect.Equal(t, answer("a"), "330.00")
	expect.Equal(t, answer("v"), strings.Replace(answer("q"), `"q"`, `"v"`, 1))
}

func TestATitleThatQuotesSomethingHiddenIsReplaced(t *testing.T) {
	s := openShop(t)
	eve, bo := s.addEve(), s.AddUser("bo", store.RoleReader, access.Permission{})
	id := s.save("First", "sales by product")
	s.share(id, everyone)
	for title, isSafe := range map[string]bool{
		"Tea in the East, Q1 2026": true, "Westward": true,
		"Not WEST": false, "比west更好": false, "Units soon": false, "For the shops": false, "Up to 630.00": false,
	} {
		expect.Must(s.Analysis.Rename(t.Context(), s.ana, only, id, title))
		expect.Equal(t, []string{s.titles(eve), s.titles(bo)},
			[]string{map[bool]string{true: title, false: "Sales by product"}[isSafe], title})
	}
}

func TestOnlyItsOwnerSharesRenamesAndRemoves(t *testing.T) {
	s := openShop(t)
	eve, ana, ctx := s.addEve(), s.inPerson("ana"), t.Context()
	expect.Must(s.Access.AddGroup(access.GroupChange{Name: "east"}))
	for _, id := range []string{s.save("Answer", "sales"), expect.Must(s.report(s.createReport("sales").ID)).ID} {
		expect.Refused(t, analysis.CodeSavedNotFound,
			expect.Failure(s.Analysis.Remove(ctx, s.inPerson("admin"), only, id)))
		s.share(id, analysis.Audience{Groups: []string{"east"}})
		expect.Must(s.Analysis.Rename(ctx, ana, only, id, " Takings "))
		expect.Equal(t, s.titles(eve), "")
		expect.Must(s.Access.JoinGroup(access.GroupChange{Name: "east", Users: []string{"eve"}}))
		expect.Equal(t, s.titles(eve), "Takings")
		for _, err := range []error{
			expect.Failure(s.Analysis.Remove(ctx, eve, only, id)),
			expect.Failure(s.Analysis.Share(ctx, eve, only, id, everyone)),
			expect.Failure(s.Analysis.Rename(ctx, eve, only, id, "Mine")),
			expect.Failure(s.Analysis.Rename(ctx, ana, only, id, " ")),
			expect.Failure(s.Analysis.Share(ctx, ana, only, id, analysis.Audience{Users: []string{"nobody"}})),
		} {
			expect.Refused(t, engine.CodeInvalidArgument, err)
		}
		expect.Must(s.Analysis.Remove(ctx, ana, only, id))
		expect.Equal(t, s.titles(eve), "")
		expect.Must(s.Access.LeaveGroup(access.GroupChange{Name: "east", Users: []string{"eve"}}))
	}
	expect.Equal(t, s.titles(ana), "")
}

func TestASharedReportCitesOnlyForThoseWhoHaveItsDocuments(t *testing.T) {
	s := openShop(t)
	eve, bo := s.addEve(), s.AddUser("bo", store.RoleReader, access.Permission{})
	id := expect.Must(s.report(s.createReport("Sales. Cite the definition of void.").ID)).ID
	s.share(id, everyone)
	expect.Equal(t, s.titles(eve), "")
	report := expect.Must(s.Analysis.SavedReport(t.Context(), bo, only, id))
	expect.Contains(t, report.Findings.Evidence.Passages[0].Content, "never paid")
}

func TestATitleStandsForAnID(t *testing.T) {
	s := openShop(t)
	s.AddUser("kim", store.RoleReader)
	s.save("Mine", "sales by region")
	twin, ana := s.save("Twin", "sales"), s.inPerson("ana")
	shared := expect.Must(s.Analysis.Share(t.Context(), ana, only, "mine", analysis.Audience{Users: []string{"kim"}}))
	expect.Contains(t, shared.Warnings[0].Message, "kim cannot read this ontology")
	expect.Must(s.Analysis.Remove(t.Context(), ana, only, "Mine"))
	s.save("Twin", "sales by region")
	expect.Refused(t, engine.CodeInvalidArgument, expect.Failure(s.Analysis.Remove(t.Context(), ana, only, "Twin")))
	expect.Must(s.Analysis.Remove(t.Context(), ana, only, twin))
	expect.Must(s.Analysis.Remove(t.Context(), ana, only, "Twin"))
	expect.Equal(t, s.titles(ana), "")
}

func TestAWiderRowRuleLeavesAReportReadable(t *testing.T) {
	s := openShop(t)
	allow := func(rows string) { s.Allow("ana", access.Permission{Table: "t", Rows: rows}) }
	allow("region = 'East'")
	req := analysis.ReportRequest{Goal: "sales by product", IdempotencyKey: "report-01"}
	id := expect.Must(s.report(expect.Must(s.Analysis.CreateReport(s.ana, only, req)).ID)).ID
	allow("region IN ('West', 'East')")
	expect.Must(s.report(id))
	allow("region = 'East' AND sales > 5")
	expect.Contains(t, expect.Refused(t, engine.CodePermissionsChanged, expect.Failure(s.report(id))).Message,
		"may no longer give")
}
