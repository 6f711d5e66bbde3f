package daemon

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/business"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

const listing = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`

// A served workspace answers the routes of the TCP listener, in process and on the test's clock.
type served struct {
	*enginetest.Workspace
	mcptest.Site
}

// serveTeam serves the ontology shop, which the reader ana may read. settings is the content of flash.toml.
func serveTeam(t *testing.T, settings string, options ...enginetest.Option) served {
	t.Parallel()
	w := enginetest.Open(t, options...)
	sales := w.Write("sales.csv", "region,amount\nEast,10\nWest,20\n")
	expect.Must(w.TryImport(ingest.ImportRequest{Paths: []string{sales}, Ontology: "shop"}))
	w.AddUser("ana", store.RoleReader, access.Permission{Ontology: "shop"})
	expect.Must(w.Access.SetPassword(access.UserChange{Name: "ana", Password: flashtest.Password}))

	w.Write(w.In(SettingsFile), settings)
	host := &Host{Workspace: w.Workspace, Settings: expect.Must(LoadSettings(w.Root)), telemetry: newTelemetry(w.Root)}
	host.openFronts()
	return served{w, mcptest.InProcess(t, host.publicRoutes(ServeOptions{}))}
}

func (s served) status(path, token string) int {
	return s.Do("POST", path, listing, "Authorization", "Bearer "+token).Status
}

func (s served) publishReturns() {
	content := expect.Must(os.ReadFile(expect.Path("testdata/top3/en/systems/returns.yaml")))
	expect.Must(s.Business.Publish(business.File{Name: "returns.yaml", Text: content}))
}

// admitted repeats a request until it is turned away, and returns how many got through before.
func (s served) admitted(path, body string, headers ...string) int {
	for count := range 100 {
		if res := s.Do("POST", path, body, headers...); res.Status == http.StatusTooManyRequests {
			expect.Equal(s.Site.T, res.Header.Get("Retry-After") != "", true)
			return count
		}
	}
	return -1
}

func TestEachGrantHasItsOwnRateOfCalls(t *testing.T) {
	s := serveTeam(t, "http.calls_per_second = 2")
	busy, calm := "Bearer "+s.Token("ana"), "Bearer "+s.Token("ana")
	expect.Equal(t, s.admitted("/mcp", listing, "Authorization", busy), 2)
	expect.Equal(t, s.admitted("/mcp", listing, "Authorization", calm), 2)
	s.Clock.Advance(time.Second / 2)
	expect.Equal(t, s.admitted("/mcp", listing, "Authorization", busy), 1)
}

func TestEachAddressHasItsOwnRateOfAnonymousRequests(t *testing.T) {
	s := serveTeam(t, "[http]\nanonymous_per_minute = 20\ntrusted_proxies = ['127.0.0.0/8']")
	for i, path := range []string{"/oauth/token", "/signin", "/mcp"} {
		expect.Equal(t, s.admitted(path, listing, "X-Forwarded-For", fmt.Sprint("198.51.100.", i)), 20)
	}
	withToken := s.Do("POST", "/mcp", listing, "Authorization",
		"Bearer "+s.Token("ana"), "X-Forwarded-For", "198.51.100.2")
	expect.Equal(t, withToken.Status, 200)
	s.Clock.Advance(30 * time.Second)
	expect.Equal(t, s.admitted("/mcp", listing, "X-Forwarded-For", "198.51.100.2"), 10)
}

func TestRegistrationsAreLimitedByTheHour(t *testing.T) {
	s := serveTeam(t, "oauth.registrations_per_hour = 3")
	expect.Equal(t, s.admitted("/oauth/register", "{}"), 3)
	s.Clock.Advance(time.Hour)
	expect.Equal(t, s.admitted("/oauth/register", "{}"), 3)
}

func TestGuessingAPasswordIsHeldUpHoweverTheNameIsSpelled(t *testing.T) {
	s := serveTeam(t, "")
	guesser := flashtest.PersonAt(s.Site)
	page := guesser.Open(s.URL + "/signin")
	try := func(name, password string) int {
		return guesser.Submit(page, url.Values{"username": {name}, "password": {password}}).Status
	}
	for _, name := range []string{"ana", "Ana", "ANA", " ana", "ana "} {
		expect.Equal(t, try(name, "wrong"), 401)
	}
	expect.Equal(t, try("ana", flashtest.Password), 429)
	s.Clock.Advance(time.Hour)
	expect.Equal(t, try("ana", flashtest.Password), 200)
}

func TestASessionEndsAtItsLifetime(t *testing.T) {
	s := serveTeam(t, "oauth.session_ttl = '2h'")
	ana := flashtest.SignIn(s.Site, "ana")
	isAskedToSignIn := func() bool { return ana.Open(s.URL).Action == s.URL+"/signin" }
	s.Clock.Advance(2*time.Hour - time.Second)
	expect.Equal(t, isAskedToSignIn(), false)
	s.Clock.Advance(2 * time.Second)
	expect.Equal(t, isAskedToSignIn(), true)
}

func TestAPageRedirectsOnlyWithinTheSite(t *testing.T) {
	s := serveTeam(t, "")
	for _, next := range []string{
		"//other.example.com", `/\other.example.com`, "/\t/other.example.com", "https://other.example.com",
	} {
		expect.Equal(t, s.Do("GET", "/language?next="+url.QueryEscape(next), "").Header.Get("Location"), "/")
	}
}

func TestTheSettingsNameTheHostsAndOrigins(t *testing.T) {
	s := serveTeam(t, `[http]
public_url = "https://Flash.example.com:443/"
allowed_hosts = ["inside.example.com"]
allowed_origins = ["https://app.example.com"]`)
	for _, c := range []struct {
		header, value string
		status        int
	}{
		{"Host", "flash.example.com", 200},
		{"Host", "inside.example.com", 200},
		{"Host", "other.example.com", 403},
		{"Origin", "https://flash.example.com", 200},
		{"Origin", "https://app.example.com", 200},
		{"Origin", "https://inside.example.com", 403},
	} {
		if got := s.Do("GET", "/healthz", "", c.header, c.value).Status; got != c.status {
			t.Errorf("%s: %s gave %d, not %d", c.header, c.value, got, c.status)
		}
	}
}

func TestAReportIsBoundToTheOriginThatAskedForIt(t *testing.T) {
	s := serveTeam(t, "")
	token := s.Token("ana")
	report := mcptest.Call[struct{ ReportID string }](s.Agent(mcptest.Modern, "/mcp", token), "dfc_report_create",
		mcptest.Args{"goal": "amount by region", "idempotencyKey": "report-01"})
	read := mcptest.CallMessage("dfc_report_status", `{"reportId":"`+report.ReportID+`"}`)
	expect.Contains(t, s.Do("POST", "/mcp", read, "Authorization", "Bearer "+token).Body, report.ReportID)
	expect.Contains(t, s.Do("POST", "/mcp", read, "Authorization", "Bearer "+token, "Origin", s.URL).Body,
		"REPORT_NOT_FOUND")
}

func TestMCPAndRESTGiveARefusalTheSameStatus(t *testing.T) {
	s := serveTeam(t, "")
	query := mcptest.CallMessage("metric_query", `{"metrics": ["m"]}`)
	for token, status := range map[string]int{"unknown": 401, s.Token("ana", engine.ScopeMetadata): 403} {
		expect.Equal(t, s.Do("POST", "/mcp", query, "Authorization", "Bearer "+token).Status, status)
		expect.Equal(t, s.Do("GET", "/api/v1/metrics/m", "", "Authorization", "Bearer "+token).Status, status)
	}
}
