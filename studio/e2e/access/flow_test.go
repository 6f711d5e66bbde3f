package access

import (
	"maps"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/oauth2"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

const (
	sales    = "id,region,amount,margin\n1,East,10,1\n2,East,20,2\n3,West,400,3\n4,North,5000,4\n"
	callback = "http://127.0.0.1:8765/callback"
	verifier = "a-verifier-of-at-least-forty-three-characters"
	listing  = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
)

// team serves the ontology shop, which the reader ana may read.
func team(t *testing.T, settings string) (*flashtest.Workspace, *flashtest.Server) {
	t.Parallel()
	w := flashtest.New(t)
	w.Write(w.In("flash.toml"), settings)
	w.Run("init")
	server := w.Serve()
	w.Import("sales.csv", sales, "--ontology", "shop")
	w.AddUser("ana")
	w.Run("allow", "ana", "--ontology", "shop")
	return w, server
}

type reply struct {
	Error, Scope string
	ClientID     string `json:"client_id"`
	Access       string `json:"access_token"`
	Refresh      string `json:"refresh_token"`
	ExpiresIn    int    `json:"expires_in"`
}

// A client speaks OAuth by hand, so that it can get any step wrong.
type client struct {
	t *testing.T
	*flashtest.Server
	id string
}

func register(t *testing.T, server *flashtest.Server, name string, callbacks ...string) client {
	t.Helper()
	res := server.Do("POST", "/oauth/register", `{"client_name":"`+name+`","redirect_uris":["`+strings.Join(append(callbacks, callback), `","`)+`"]}`)
	expect.Equal(t, res.Status, 201)
	return client{t, server, expect.Decode[reply](t, res.Body).ClientID}
}

// with returns values with some replaced; an empty value removes its name.
func with(values url.Values, pairs ...string) url.Values {
	values = maps.Clone(values)
	for ; len(pairs) > 0; pairs = pairs[2:] {
		if values.Del(pairs[0]); pairs[1] != "" {
			values.Set(pairs[0], pairs[1])
		}
	}
	return values
}

func (c client) authorizeURL(changes ...string) string {
	return c.URL + "/oauth/authorize?" + with(url.Values{
		"response_type": {"code"}, "client_id": {c.id}, "redirect_uri": {callback}, "state": {"a b&c"}, "resource": {c.URL + "/mcp"},
		"code_challenge": {oauth2.S256ChallengeFromVerifier(verifier)}, "code_challenge_method": {"S256"},
	}, changes...).Encode()
}

var allow = url.Values{"decision": {"allow"}}

func answerIn(t *testing.T, page flashtest.Page) url.Values {
	t.Helper()
	location, err := url.Parse(page.Header.Get("Location"))
	if err != nil || page.Status != 303 {
		t.Fatalf("want a callback, got %d %s", page.Status, page.Body)
	}
	return location.Query()
}

func (c client) code(user *flashtest.Person, changes ...string) string {
	c.t.Helper()
	return answerIn(c.t, user.Submit(user.Open(c.authorizeURL(changes...)), allow)).Get("code")
}

func (c client) post(path string, form url.Values) reply {
	c.t.Helper()
	return expect.Decode[reply](c.t, c.Do("POST", path, form.Encode(), "Content-Type", "application/x-www-form-urlencoded").Body)
}

func (c client) redeem(code string, changes ...string) reply {
	return c.post("/oauth/token", with(url.Values{
		"grant_type": {"authorization_code"}, "code": {code}, "client_id": {c.id}, "redirect_uri": {callback}, "code_verifier": {verifier},
	}, changes...))
}

func (c client) refresh(token string, changes ...string) reply {
	return c.post("/oauth/token", with(url.Values{"grant_type": {"refresh_token"}, "refresh_token": {token}, "client_id": {c.id}}, changes...))
}

func status(server *flashtest.Server, path, token string) int {
	return server.Do("POST", path, listing, "Authorization", "Bearer "+token).Status
}
