package daemon

import (
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/change/artifact"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/trust/oidc"
	"github.com/otflash/flash/engine/trust/oidc/oidctest"
	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// A federated workspace is serveTeam's with a provider, at which the admin boss signs in.
type federated struct {
	served
	provider *oidctest.Provider
}

func serveWithProvider(t *testing.T) federated {
	var f federated
	f.served = serveTeam(t, "", func(o *workspace.Options) {
		f.provider = oidctest.Start(t, o.Now)
		o.MaxGrantAge = time.Hour
		o.OIDC = &oidc.Options{
			Issuer: f.provider.URL, ClientID: oidctest.ClientID, ClientSecret: oidctest.Secret, NeedsSecret: true,
			CreateUsers: true, RequireAuthTime: true,
		}
	})
	f.AddUser("boss", store.RoleAdmin)
	expect.Must(f.OIDC.Link("boss", "boss", 0))
	return f
}

// answer is where the provider sends back someone whom a page has sent there.
func (f federated) answer(sending flashtest.Page, subject string, claims oidctest.Claims) string {
	page := sending.Header.Get("Location") + strings.TrimPrefix(sending.Header.Get("Refresh"), "0; url=")
	expect.Contains(f.Site.T, page, f.provider.URL)
	return f.provider.SignIn(page, subject, claims).String()
}

func (f federated) signIn(subject string) *flashtest.Person {
	person := flashtest.PersonAt(f.Site)
	home := person.Open(f.answer(person.Open(f.URL+"/signin/oidc"), subject, nil))
	expect.Contains(f.Site.T, home.Body, "Your connections")
	return person
}

func TestAProofApprovesOnlyThePlanThatItWasAskedFor(t *testing.T) {
	f := serveWithProvider(t)
	boss := f.signIn("boss")
	author := f.AddUser("bo", store.RoleAuthor, access.Permission{Ontology: "shop"})
	plan := func(name string) string {
		answer := `{"id": "` + name + `", "title": "All", "pages": [{"id": "main", "tiles": [
			{"id": "all", "title": "All", "chart": "table",
			"query": {"table": "sales", "dimensions": [{"field": "region"}]}}]}]}`
		return expect.Must(f.TryPlan(author, f.Propose(author, "CONTROL_PANEL_SPEC", answer))).ID
	}
	isApproved := func(id string) bool {
		return expect.Must(f.Artifacts.Status(author, artifact.StatusRequest{PlanID: id})).Status == approval.Ready
	}
	approve := func(id string) flashtest.Page {
		return boss.Submit(boss.Open(f.URL+approval.ApprovalPath+id), url.Values{"decision": {"approve"}})
	}
	first, second := plan("first"), plan("second")

	stale := oidctest.Claims{"auth_time": f.Clock.Now().Add(-time.Minute).Unix()}
	expect.Contains(t, boss.Open(f.answer(approve(first), "boss", stale)).Body, "earlier sign-in")
	expect.Contains(t, boss.Open(f.answer(approve(first), "eve", nil)).Body, "someone other than boss")
	expect.Contains(t, f.signIn("boss").Open(f.answer(approve(first), "boss", nil)).Body, "another browser")
	boss.Open(f.answer(boss.Open(f.URL+"/signin/oidc?next="+approval.ApprovalPath+first), "boss", nil))
	expect.Equal(t, isApproved(first), false)

	proof := f.answer(approve(first), "boss", nil)
	approve(second)
	expect.Equal(t, boss.Open(proof+"&next="+approval.ApprovalPath+second).Status, 200)
	expect.Contains(t, boss.Open(proof).Body, "used already")
	approve(second)
	expect.Equal(t, []bool{isApproved(first), isApproved(second)}, []bool{true, false})
}

func TestAProofStandsInForThePasswordInAnyForm(t *testing.T) {
	f := serveWithProvider(t)
	boss := f.signIn("boss")
	create := func(fields url.Values) flashtest.Page {
		form := boss.Open(f.URL + "/account")
		form.Action = f.URL + "/access/grants"
		return boss.Submit(form, flashtest.With(fields, "user", "ana", "name", "nightly <b>", "days", "2"))
	}
	token := regexp.MustCompile(`<pre>(flash_\w+)`)
	issued := boss.Open(f.answer(create(url.Values{}), "boss", nil)).Body
	expect.Contains(t, issued, "nightly &lt;b&gt;", "expires 2026-06-17 12:00")
	expect.Equal(t, f.status("/mcp", token.FindStringSubmatch(issued)[1]), 200)
	expect.Contains(t, create(url.Values{"vouch": {"a guess"}}).Body, "not your password")

	// The form is checked again when it is back, by when its sender may have lost the right.
	proof := f.answer(create(url.Values{}), "boss", nil)
	expect.Must(f.Access.SetRole(access.UserChange{Name: "boss", Role: store.RoleReader}))
	expect.Equal(t, boss.Open(proof).Status, 403)
}

func TestAClientWaitsForItsUsersNextSignIn(t *testing.T) {
	f := serveWithProvider(t)
	expect.Must(f.OIDC.Link("ana", "ana", 0))
	ana, client := f.signIn("ana"), flashtest.Register(f.Site, "Editor")
	issued, byHand := client.Redeem(client.Code(ana)), f.Token("ana")
	expect.Equal(t, f.status("/mcp", issued.Access), 200)

	f.Clock.Advance(time.Hour)
	refusal := f.Do("POST", "/mcp", listing, "Authorization", "Bearer "+byHand)
	expect.Equal(t, refusal.Status, 401)
	expect.Contains(t, refusal.Body, "suspended")
	expect.Equal(t, f.Do("GET", "/api/v1/metrics/m", "", "Authorization", "Bearer "+byHand).Status, 401)
	expect.Equal(t, client.Refresh(issued.Refresh).Error, "invalid_grant")
	expect.Equal(t, ana.Open(f.URL).Action, f.URL+"/signin")

	f.Clock.Advance(time.Hour)
	f.signIn("ana")
	expect.Equal(t, f.status("/mcp", byHand), 200)
	expect.Equal(t, f.status("/mcp", client.Refresh(issued.Refresh).Access), 200)
}

func TestLocalAccountsWorkWhileTheProviderIsDown(t *testing.T) {
	f := serveWithProvider(t)
	f.provider.Down.Store(true)
	page := flashtest.PersonAt(f.Site).Open(f.URL + "/signin/oidc")
	expect.Equal(t, page.Status, 503)
	expect.Contains(t, page.Body, "Local accounts still work")
	expect.Equal(t, strings.Contains(page.Body, oidctest.Secret), false)
	flashtest.SignIn(f.Site, "ana")
}

func TestAnAccountIsLinkedByItsOwnerOrAnAdmin(t *testing.T) {
	f := serveWithProvider(t)
	ana := flashtest.SignIn(f.Site, "ana")
	form := ana.Open(f.URL + "/account")
	form.Action = f.URL + "/account/link"
	expect.Contains(t, ana.Submit(form, nil).Body, "not your password")
	sending := ana.Submit(form, url.Values{"vouch": {flashtest.Password}})
	expect.Contains(t, ana.Open(f.answer(sending, "first", nil)).Body, "Your account is linked")
	expect.Equal(t, f.User("ana").Subject, "first")

	boss := f.signIn("boss")
	form = boss.Open(f.URL + "/account")
	form.Action = f.URL + "/access/users/" + f.User("ana").ID.String() + "/link"
	boss.Open(f.answer(boss.Submit(form, url.Values{"subject": {"second"}}), "boss", nil))
	expect.Equal(t, f.User("ana").Subject, "second")
	expect.Equal(t, ana.Open(f.URL).Action, f.URL+"/signin")
}
