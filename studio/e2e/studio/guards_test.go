package studio

import (
	"encoding/csv"
	"html"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
	"github.com/otflash/flash/studio/web"
)

var roles = []string{"anyone", "reader", "author", "admin"}

// routes gives the least role for each. It is written apart from the Studio's own table.
var routes = map[string]string{
	"anyone": `
		GET /language, GET /theme, GET /signin, POST /signin, GET /setup, POST /setup, GET /oauth/authorize,
		POST /oauth/authorize, GET /{tenant}/{$}, GET /uc/status, GET /signin/oidc, GET /signin/oidc/callback`,
	"reader": `
		GET /{$}, POST /signout, GET /session, GET /account, POST /account, POST /grants/{id}/revoke,
		GET /business/command, POST /business/command,
		GET /approvals, GET /approvals/decided, POST /approvals/{id}/dismiss,
		GET /approvals/{id}, POST /approvals/{id}, GET /business, GET /business/record, GET ~/ask,
		POST ~/ask/suggest, POST ~/ask/analyses, GET ~/ask/analyses/{id}, POST ~/ask/analyses/{id},
		POST ~/ask/analyses/{id}/adjust, POST ~/ask/analyses/{id}/keep, GET ~/ask/starters,
		GET ~/dashboards/{id}/values,
		POST ~/ask/tasks, GET ~/ask/tasks/{id}, POST ~/ask/tasks/{id}/cancel, GET ~/dashboards,
		GET ~/dashboards/{id}, GET ~/metric, GET ~/answers/{id}, GET ~/reports/{id}, POST ~/reports, GET ~/data,
		GET ~/explore,
		GET ~/graph, GET ~/search, GET ~/tables/{id}, GET ~/documents/{id}, GET ~/documents/{id}/original,
		GET ~/sql, POST ~/sql, POST ~/export, POST ~/saved, POST ~/saved/{id}, POST /account/link`,
	"author": `POST ~/answers, POST ~/published/{id}, POST ~/pin, GET ~/dashboards/{id}/edit,
		POST ~/dashboards/{id}/edit`,
	"admin": `
		POST ~/discard, POST ~/reading/files,
		GET ~/meaning, POST ~/meaning, GET ~/meaning/table, POST ~/meaning/table, GET ~/metrics, GET ~/metrics/form,
		POST ~/metrics/form, GET /sources, POST /sources, GET /sources/new, POST /sources/new,
		GET /access/groups, POST /access/groups, GET /access/groups/{id}, POST /access/groups/{id},
		GET ~/reading, POST ~/reading, POST ~/remove, GET /upload, POST /upload, POST /run, GET /configure,
		GET /configure/fields, POST /configure/fields, GET /configure/drafts/{id}, POST /configure/drafts/{id},
		POST /configure/drafts/{id}/propose, GET /configure/drafts/{id}/review, POST /configure/drafts/{id}/apply,
		POST /configure/drafts/{id}/discard, GET /knowledge/confirm/{id}, POST /knowledge/confirm/{id}/reject,
		POST /knowledge/confirm/{id}, GET /access,
		POST /access, GET /access/users/{id}, POST /access/users/{id}, GET /access/users/{id}/view,
		GET /access/grants, POST /access/grants, GET /access/policy, POST /access/policy, GET /audit,
		POST /audit/export, GET /audit/checks, POST /audit/checks, POST /access/users/{id}/link`,
}

// A visitor sends raw requests with a browser's cookie, and follows no redirect.
type visitor struct {
	*flashtest.Person
	url, csrf string
}

func visitorOf(person *flashtest.Person, server *flashtest.Server) visitor {
	csrf := regexp.MustCompile(`name="csrf" value="(\w+)"`).FindStringSubmatch(person.Open(server.URL).Body)[1]
	person.Client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return visitor{person, server.URL, csrf}
}

func (v visitor) send(method, path string, body io.Reader, headers ...string) mcptest.Response {
	v.T.Helper()
	req, err := http.NewRequest(method, v.url+path, body)
	if err != nil {
		v.T.Fatal(err)
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for ; len(headers) > 0; headers = headers[2:] {
		req.Header.Set(headers[0], headers[1])
	}
	res, err := v.Client.Do(req)
	if err != nil {
		v.T.Fatal(err)
	}
	defer res.Body.Close()
	content, _ := io.ReadAll(res.Body)
	expect.Worded(v.T, html.UnescapeString(string(content)))
	return mcptest.Response{Status: res.StatusCode, Header: res.Header, Body: string(content)}
}

// signed carries a token both as a form and as a script would.
func (v visitor) signed(method, path, token string, form url.Values, headers ...string) mcptest.Response {
	v.T.Helper()
	return v.send(method, path, strings.NewReader(form.Encode()+"&csrf="+token),
		append(headers, "Flash-CSRF", token)...)
}

func TestGuards(t *testing.T) {
	w := flashtest.New(t)
	w.Write(w.In("flash.toml"), "studio.max_upload = '1 KiB'\nstudio.frame_ancestors = ['https://portal.example']\n")
	w.Import("notes.csv", "text,secret\n=1+1,a\n@cmd,b\nplain,c\n")
	server := w.Serve()
	w.Feed(flashtest.Password+"\n", "user", "passwd", "admin", "--password-stdin")
	w.Import("pay.csv", "salary\n1\n", "--ontology", "private")
	people := map[string]visitor{"anyone": visitorOf(flashtest.NewPerson(t), server)}
	for _, role := range roles[1:3] {
		w.AddUser(role, "--role", role)
		w.Run("allow", role, "--ontology", "default", "--table", "notes", "--columns", "text", "--rows",
			"secret <> 'c'")
	}
	for _, role := range roles[1:] {
		people[role] = visitorOf(server.SignIn(role), server)
	}
	admin, reader := people["admin"], people["reader"]
	ontologies := expect.Decode[struct{ Ontologies []engine.Resource }](t,
		admin.send("GET", "/uc/status", nil).Body).Ontologies
	open, private := "/o/"+ontologies[0].ID.String(), "/o/"+ontologies[1].ID.String()

	t.Run("an export is governed, inert and audited", func(t *testing.T) {
		file := reader.signed("POST", open+"/export", reader.csrf, url.Values{
			"sql": {`SELECT text AS "=head" FROM notes ORDER BY 1`}, "name": {"a\"\r\n表"},
		})
		rows, _ := csv.NewReader(strings.NewReader(strings.TrimPrefix(file.Body, "\uFEFF"))).ReadAll()
		expect.Equal(t, rows, [][]string{{"'=head"}, {"'=1+1"}, {"'@cmd"}})
		expect.Contains(t, file.Header.Get("Content-Disposition"), "attachment", "%22%0D%0A")
		refused := reader.signed("POST", open+"/export", reader.csrf, url.Values{"sql": {"SELECT secret FROM notes"}})
		expect.Equal(t, []any{refused.Status >= 400, refused.Header.Get("Content-Disposition")}, []any{true, ""})
		expect.Contains(t, admin.send("GET", "/audit?q=reader+query.export", nil).Body, "Rows: 2")
	})

	t.Run("an upload is bounded, and stays in its folder", func(t *testing.T) {
		upload := func(name string, body io.Reader) mcptest.Response {
			return admin.send("POST", "/upload?ontology=default&file="+url.QueryEscape(name), body, "Flash-CSRF",
				admin.csrf)
		}
		large := "n\n" + strings.Repeat("1\n", 600)
		expect.Equal(t, upload("large.csv", strings.NewReader(large)).Status, http.StatusRequestEntityTooLarge)
		expect.Equal(t, upload("unsized.csv", io.MultiReader(strings.NewReader(large))).Status,
			http.StatusRequestEntityTooLarge)
		for _, name := range []string{"../up.csv", `..\up.csv`, ".hidden.csv", "run.exe", ""} {
			expect.Equal(t, upload(name, strings.NewReader("n\n1\n")).Status, http.StatusBadRequest)
		}
		lacks(t, upload("empty.csv", strings.NewReader("")).Body, w.Dir)
		lacks(t, upload("broken.docx", strings.NewReader("no archive")).Body, w.Dir)
		expect.Contains(t, upload("small.csv", strings.NewReader("n\n1\n")).Body, "Rows: 1")
		left, _ := os.ReadDir(w.In("state/tmp"))
		expect.Equal(
			t,
			slices.ContainsFunc(left, func(e os.DirEntry) bool { return strings.HasPrefix(e.Name(), "upload") }),
			false,
		)
	})

	t.Run("only the conversation can be framed", func(t *testing.T) {
		framed, other := reader.send("GET", "/1/", nil).Header, reader.send("GET", open+"/ask", nil).Header
		expect.Contains(t, framed.Get("Content-Security-Policy"), "frame-ancestors 'self' https://portal.example")
		expect.Contains(t, other.Get("Content-Security-Policy"), "frame-ancestors 'none'")
		expect.Equal(t, []string{framed.Get("X-Frame-Options"), other.Get("X-Frame-Options")}, []string{"", "DENY"})
		expect.Equal(
			t,
			people["anyone"].send("GET", "/uc/status", nil, "Authorization", "Bearer "+w.Token("admin")).Status,
			http.StatusUnauthorized,
		)
	})

	t.Run("a cookie alone makes no approver", func(t *testing.T) {
		user := regexp.MustCompile(`href="(/access/users/\d+)">reader`).FindStringSubmatch(
			admin.send("GET", "/access", nil).Body,
		)[1]
		for _, change := range [][2]string{
			{"/access", "name=eve&role=admin"},
			{user, "do=role&role=admin"},
			{"/access/policy", "ontology=default&mode=POLICY_AUTO"},
		} {
			form, _ := url.ParseQuery(change[1])
			expect.Contains(t, admin.signed("POST", change[0], admin.csrf, form).Body, "That is not your password")
		}
	})

	t.Run("every route checks role and CSRF", func(t *testing.T) {
		least := map[string]string{}
		for role, list := range routes {
			for pattern := range strings.SplitSeq(list, ",") {
				least[strings.Replace(strings.TrimSpace(pattern), "~", "/o/{ontology}", 1)] = role
			}
		}
		expect.Equal(t, slices.Sorted(maps.Keys(least)), slices.Sorted(slices.Values(web.Patterns())))
		// Signing out must come last.
		patterns := slices.DeleteFunc(slices.Sorted(maps.Keys(least)),
			func(p string) bool { return p == "POST /signout" })
		patterns = append(patterns, "POST /signout")
		fill := strings.NewReplacer("/o/{ontology}", open, "{id}", "999", "{tenant}", "1", "{$}", "")
		for _, pattern := range patterns {
			method, path, _ := strings.Cut(fill.Replace(pattern), " ")
			for rank, role := range roles {
				checkRoute(t, people[role], method, path, role, rank-slices.Index(roles, least[pattern]))
			}
			if least[pattern] == "reader" && strings.HasPrefix(path, open) {
				hidden := reader.signed(method, strings.Replace(path, open, private, 1), reader.csrf, nil)
				expect.Equal(t, hidden.Status, http.StatusNotFound)
				lacks(t, hidden.Body, "private", "salary")
			}
		}
	})
}

// checkRoute tries a route as a visitor whose role is margin above the least that it takes.
func checkRoute(t *testing.T, v visitor, method, path, role string, margin int) {
	const forged = "The form is out of date"
	if method == "POST" {
		for _, res := range []mcptest.Response{
			v.signed(method, path, "", nil),
			v.signed(method, path, strings.Repeat("0", 64), nil),
			v.signed(method, path, v.csrf, nil, "Sec-Fetch-Site", "same-site"),
		} {
			if res.Status != http.StatusForbidden || !strings.Contains(res.Body, forged) {
				t.Errorf("%s %s as %s was not refused without its token: %d", method, path, role, res.Status)
			}
		}
	}
	res := v.signed(method, path, v.csrf, nil)
	refused := res.Status == http.StatusForbidden && strings.Contains(res.Body, "This is for ")
	if role == "anyone" && margin < 0 {
		refused = strings.HasPrefix(res.Header.Get("Location"), "/signin") || res.Status == http.StatusUnauthorized
	}
	if refused != (margin < 0) || res.Status >= 500 || strings.Contains(res.Body, forged) {
		t.Errorf("%s %s as %s: %d %.300s", method, path, role, res.Status, res.Body)
	}
	policy := res.Header.Get("Content-Security-Policy")
	if !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("%s %s has the policy %q", method, path, policy)
	}
}
