package oauth

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"
	"time"

	"golang.org/x/oauth2"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

const (
	callback = "http://127.0.0.1/back"
	verifier = "a-verifier-of-at-least-forty-three-characters"
	day      = 24 * time.Hour
)

var shop = store.Ontology{ID: 100, Name: "shop"}

// A fixture is a Server on a real store, with a clock that the test moves.
type fixture struct {
	*Server
	t   *testing.T
	now time.Time
	mux *http.ServeMux
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, now: time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC), mux: http.NewServeMux()}
	db := must(store.OpenScratch())
	t.Cleanup(func() { _ = db.Close() })
	if err := db.Update(func(tx *store.Tx) error { return store.Ontologies.Put(tx, shop.ID.Key(), shop) }); err != nil {
		t.Fatal(err)
	}
	core := must(trust.NewCore("", db, func() time.Time { return f.now }))
	f.Server = New(core, Options{
		AccessLifetime: time.Hour, RefreshLifetime: 30 * day,
		CodeLifetime: 5 * time.Minute, RefreshGrace: 2 * time.Minute,
		ClientDocuments: true, MaxUnusedClients: 3, RegistrationsPerHour: 100,
		Anonymous: access.NewLimiter(100, time.Minute, core.Now),
	})
	f.Route(f.mux)
	return f
}

func (f *fixture) pass(d time.Duration) { f.now = f.now.Add(d) }

func (f *fixture) post(path, body string) (fields map[string]any) {
	req, res := httptest.NewRequest(http.MethodPost, path, strings.NewReader(body)), httptest.NewRecorder()
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	f.mux.ServeHTTP(res, req)
	f.expect("a JSON answer", json.Unmarshal(res.Body.Bytes(), &fields) == nil)
	return fields
}

func (f *fixture) newClient() string {
	f.pass(time.Second)
	return f.post(registerPath, `{"redirect_uris":["`+callback+`"]}`)["client_id"].(string)
}

func (f *fixture) request(client string) (Request, error) {
	return f.Read(httptest.NewRequest(http.MethodGet, AuthorizePath+"?"+url.Values{
		"response_type": {"code"}, "client_id": {client}, "redirect_uri": {callback},
		"code_challenge": {oauth2.S256ChallengeFromVerifier(verifier)}, "code_challenge_method": {"S256"},
	}.Encode(), nil))
}

func (f *fixture) code(client string) string {
	q := must(f.request(client))
	return must(url.Parse(must(f.Approve(q, must(f.DB.Directory()).Users[0], access.Consent{
		Scopes: q.Scopes, OntologyIDs: []store.ID{shop.ID},
	})))).Query().Get("code")
}

func (f *fixture) redeem(client, code string) map[string]any {
	return f.post(tokenPath, url.Values{
		"grant_type": {"authorization_code"}, "client_id": {client},
		"code": {code}, "code_verifier": {verifier}, "redirect_uri": {callback},
	}.Encode())
}

func (f *fixture) refresh(client string, issued map[string]any) map[string]any {
	return f.post(tokenPath,
		fmt.Sprintf("grant_type=refresh_token&client_id=%s&refresh_token=%s", client, issued["refresh_token"]))
}

func (f *fixture) grantOf(issued map[string]any) string {
	caller, _ := f.Access.Authenticate(fmt.Sprint(issued["access_token"]), engine.EndpointOntology)
	return caller.GrantID
}

func (f *fixture) expect(what string, holds bool) {
	f.t.Helper()
	if !holds {
		f.t.Error("want:", what)
	}
}

func size[T any](f *fixture, bucket store.Bucket[T]) (n int) {
	_ = f.DB.View(func(tx *store.Tx) error { n = len(must(bucket.List(tx, ""))); return nil })
	return n
}

func TestLifetimes(t *testing.T) {
	f := newFixture(t)
	client := f.newClient()
	early, late := f.code(client), f.code(client)
	f.pass(299 * time.Second)
	first := f.redeem(client, early)
	grant := f.grantOf(first)
	f.pass(time.Second)
	f.expect("a code lasts 300 s", grant != "" && f.redeem(client, late)["error"] == "invalid_grant")
	f.pass(3598 * time.Second)
	f.expect("a token works until its end", f.grantOf(first) == grant)
	f.pass(time.Second)
	f.expect("a token lasts 3600 s", f.grantOf(first) == "")

	second := f.refresh(client, first)
	f.pass(2 * time.Minute)
	parallel := f.refresh(client, first)
	f.expect("refreshes within the grace keep the Grant", f.grantOf(second) == grant && f.grantOf(parallel) == grant)
	f.pass(time.Second)
	f.expect("reuse after the grace is refused", f.refresh(client, first)["error"] == "invalid_grant")
	f.expect("and revokes the family", f.grantOf(second) == "" &&
		f.refresh(client, parallel)["error"] == "invalid_grant")

	idle := f.redeem(client, f.code(client))
	f.pass(30 * day)
	f.expect("a refresh token lasts 30 days", f.refresh(client, idle)["error"] == "invalid_grant")
}

func TestRecordsAreBoundedAndSwept(t *testing.T) {
	f := newFixture(t)
	used, oldest := f.newClient(), f.newClient()
	issued := f.redeem(used, f.code(used))
	session := must(f.Access.OpenSession(must(f.DB.Directory()).Users[0], "test", time.Hour))
	for range 10 {
		f.newClient()
	}
	_, err := f.request(oldest)
	f.expect("the oldest unused clients make room", size(f, store.UnusedClients) == 3 && err != nil)
	f.expect("a sweep keeps what is live", f.Sweep() == nil && f.grantOf(issued) != "" && size(f, store.Sessions) == 1)

	f.pass(8 * day)
	_, signedIn, _ := f.Access.SessionUser(session)
	f.expect("a session ends", !signedIn)
	f.expect("a sweep deletes what expired", f.Sweep() == nil &&
		size(f, store.UnusedClients)+size(f, store.Tokens)+
			size(f, store.AuthorizationCodes)+size(f, store.Sessions) == 0)
	f.expect("the Grant still refreshes", f.grantOf(f.refresh(used, issued)) != "")
	f.pass(61 * day)
	f.expect("an ended Grant goes", f.Sweep() == nil && size(f, store.Grants)+size(f, store.RefreshTokens) == 0)
	f.expect("its client can authorize again", f.code(used) != "")
}

func TestClientDocuments(t *testing.T) {
	f := newFixture(t)
	host := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id, name := "https://"+r.Host+r.URL.Path, `Edi\u202etor`
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/good", http.StatusFound)
		case "/other":
			id += "x"
		case "/large":
			name = strings.Repeat("x", maxBodyBytes)
		}
		_, _ = fmt.Fprintf(w, `{"client_id":%q,"client_name":"%s","redirect_uris":[%q]}`, id, name, callback)
	}))
	defer host.Close()
	refused := func(path, cause string) {
		t.Helper()
		_, err := f.request(host.URL + path)
		f.expect(fmt.Sprintf("%s is refused for %q, got %v", path, cause, err),
			err != nil && strings.Contains(err.Error(), cause))
	}
	refused("/good", "public address")

	f.documents.http.Transport = host.Client().Transport
	q := must(f.request(host.URL + "/good"))
	f.expect("the name and its publisher", q.Client.Name == "Editor" && "https://"+q.Publisher() == host.URL)
	f.expect("a Grant", f.grantOf(f.redeem(q.Client.ID, f.code(q.Client.ID))) != "")
	for path, cause := range map[string]string{
		"/moved": "redirect", "/other": "own URL", "/large": "16 KiB", "": "plain path",
		"/": "plain path", "/a/../good": "plain path", "/good#x": "fragment",
	} {
		refused(path, cause)
	}
	f.options.ClientDocuments = false
	refused("/good", "not registered")
}

func TestOnlyPublicAddressesCount(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: "1.1.1.1 100.128.0.1 172.32.0.1 ::ffff:1.1.1.1 2606:4700::1",
		false: "0.0.0.0 0.1.2.3 127.0.0.1 10.0.0.1 172.16.0.1 192.168.0.1 " +
			"169.254.0.1 100.64.0.1 198.18.0.1 224.0.0.1 255.255.255.255 " +
			":: ::1 ::ffff:10.0.0.1 ::10.0.0.1 fe80::1%lo fd00::1 fec0::1 ff02::1 64:ff9b::a00:1 2002:a00:1:: 2001::1",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if isPublic(netip.MustParseAddr(address)) != want {
				t.Errorf("%s: want public = %t", address, want)
			}
		}
	}
}
