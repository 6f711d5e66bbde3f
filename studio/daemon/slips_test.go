package daemon

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/business"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func (s served) signInAdmin() *flashtest.Person {
	expect.Must(s.Access.SetPassword(access.UserChange{Name: "admin", Password: flashtest.Password}))
	return flashtest.SignIn(s.Site, "admin")
}

// sendForm posts fields to a path, with the person's token.
func (s served) sendForm(person *flashtest.Person, path string, fields ...string) flashtest.Page {
	token := person.Open(s.URL + "/account").Form["csrf"]
	form := flashtest.Page{Action: s.URL + path, Form: url.Values{"csrf": token}}
	return person.Submit(form, flashtest.With(url.Values{}, fields...))
}

func TestAConfirmationIsGoodOnlyForTheRulesThatItListed(t *testing.T) {
	s := serveTeam(t, "")
	admin, page := s.signInAdmin(), "/access/users/"+s.User("ana").ID.String()
	restrict := func(rows string) { s.Allow("ana", access.Permission{Ontology: "shop", Table: "sales", Rows: rows}) }
	rulesLeft := func() int { return len(expect.Must(s.Access.Permissions())) }
	restrict("region = 'East'")
	question := s.sendForm(admin, page, "ontology", "shop", "do", "inherit")
	expect.Contains(t, question.Body, "Drop the own rules of ana in shop?", "East")
	restrict("region = 'West'")
	question = admin.Submit(question, url.Values{"do": {"inherit"}})
	expect.Contains(t, question.Body, "Drop the own rules", "West")
	expect.Equal(t, rulesLeft(), 2)
	admin.Submit(question, url.Values{"do": {"inherit"}})
	expect.Equal(t, rulesLeft(), 0)
}

func TestASignInThatAnotherTabOvertookKeepsItsWay(t *testing.T) {
	f := serveWithProvider(t)
	person := flashtest.PersonAt(f.Site)
	withPassword := person.Open(f.URL + "/signin?next=/approvals")
	atProvider := person.Open(f.URL + "/signin/oidc?next=/audit/checks")
	person.Open(f.answer(person.Open(f.URL+"/signin/oidc"), "boss", nil))
	expect.Contains(t, person.Open(f.answer(atProvider, "boss", nil)).Body, "Check the log")

	// Another user is not signed in by a form that is out of date, but can send it again.
	asAna := url.Values{"username": {"ana"}, "password": {flashtest.Password}}
	again := person.Submit(withPassword, asAna)
	expect.Equal(t, []any{again.Status, again.Form.Get("next")}, []any{http.StatusForbidden, "/approvals"})
	expect.Contains(t, person.Submit(again, asAna).Body, "<strong>ana</strong>", "<title>Approvals")
}

func TestViewAsShowsTheRecordsThatTheUserCanRead(t *testing.T) {
	s := serveTeam(t, "")
	s.publishReturns()
	refunds := s.Write("refunds.csv", "order_no,amount,requested_by\nO-own,1,ana\nO-other,2,admin\nO-nobody,3,\n")
	files := []string{refunds, s.Write("ways.md", "Be kind.")}
	expect.Must(s.TryImport(ingest.ImportRequest{Paths: files, Ontology: "shop"}))
	expect.Must(s.Business.Import(t.Context(), s.Admin, engine.OntologyRef{Name: "shop"}, business.ImportRequest{
		SystemID: "returns", Object: "refund", Table: "refunds", State: "requested",
	}))
	admin, page := s.signInAdmin(), s.URL+"/access/users/"+s.User("ana").ID.String()+"/view"
	expect.Contains(t, admin.Open(page).Body, `<span class="tag">ways</span>`)
	expect.Equal(t, admin.Open(page+"?system=returns").Status, http.StatusNotFound)
	orders := func(role string) string {
		expect.Must(s.Access.Allow(access.Permission{User: "ana", System: "returns", Role: role}))
		return strings.Join(regexp.MustCompile(`O-\w+`).FindAllString(admin.Open(page+"?system=returns").Body, -1), " ")
	}
	expect.Equal(t, orders("clerk"), "O-own O-nobody")
	expect.Equal(t, orders("manager"), "O-own O-other O-nobody")
	expect.Contains(t, admin.Open(s.URL+"/audit?q=access.view_as").Body, "ana in returns")
}

func TestRESTRefusesATokenInItsOwnForm(t *testing.T) {
	s := serveTeam(t, "")
	type refusal struct {
		ErrorCode string
		Error     struct{ Data struct{ ErrorCode string } }
	}
	codes := func(method, path string) []string {
		got := expect.Decode[refusal](t, s.Do(method, path, "", "Authorization", "Bearer flash_wrong").Body)
		return []string{got.ErrorCode, got.Error.Data.ErrorCode}
	}
	expect.Equal(t, codes("GET", "/api/v1/metrics"), []string{"UNAUTHENTICATED", "UNAUTHENTICATED"})
	expect.Equal(t, codes("POST", "/mcp"), []string{"", "UNAUTHENTICATED"})
}

func TestABaselineIsTitledInItsMakersLanguage(t *testing.T) {
	s := serveTeam(t, "")
	s.Write(s.In("data/till.csv"), "shop\nNorth\n")
	admin := s.signInAdmin()
	admin.Open(s.URL + "/language?to=zh")
	draft := s.sendForm(admin, "/configure/fields",
		"do", "begin", "sample", "data/till.csv", "source", "till", "field", "shop", "ontology", "shop")
	expect.Contains(t, draft.Body, "till 概览", "title: 记录数", "retain: aggregates")
}

func TestTheStudioPublishesUnlessTheSettingsForbidIt(t *testing.T) {
	for settings, isOff := range map[string]bool{"": false, "features.artifacts = false": true} {
		t.Run(settings, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), SettingsFile)
			expect.OK(t, os.WriteFile(file, []byte(settings), 0o600))
			features := expect.Must(LoadSettings(filepath.Dir(file))).Features
			s := serveTeam(t, settings, func(o *workspace.Options) { o.Features = features })
			shop, _ := expect.Must(s.DB.Directory()).OntologyNamed("shop")
			page := s.sendForm(s.signInAdmin(), "/o/"+shop.ID.String()+"/pin", "sql", "SELECT region FROM sales")
			expect.Equal(t, strings.Contains(page.Body, "switched off"), isOff)
		})
	}
}
