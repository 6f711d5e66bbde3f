package studio

import (
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	. "github.com/otflash/flash/studio/flashtest"
)

func hidden(page Page, name string) string {
	return regexp.MustCompile(`name="` + name + `" value="([^"]*)"`).FindStringSubmatch(page.Body)[1]
}

func TestGuardsAndTheModel(t *testing.T) {
	heard := make(chan string, 10)
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		heard <- string(body)
		content := "```json\n" + `{"operations": [{"op": "set", "kind": "metrics", "value": {"id": "twice", "processor": "copy_records", "expression": "records * 2"}}]}` + "\n```"
		_ = json.NewEncoder(w).Encode(Args{"choices": []Args{{"finish_reason": "stop", "message": Args{"role": "assistant", "content": content}}}})
	}))
	defer model.Close()
	w := New(t)
	w.Write(w.In("flash.toml"), fmt.Sprintf("[model]\nbase_url = %q\nname = 'scripted'\n", model.URL+"/v1"))
	w.Import("notes.csv", "town,note,wage\nLyon,=1+1,98765\nNice,<b>bold</b>,87654\n")
	server := w.Serve()
	w.AddUser("boss", "--role", "admin")
	w.AddUser("ana", "--role", "author")
	w.Run("allow", "ana", "--ontology", "default", "--table", "notes", "--columns", "town,note")
	boss, ana, stranger := server.SignIn("boss"), server.SignIn("ana"), NewPerson(t)
	post := func(p *Person, path string, fields url.Values) Page {
		return p.Submit(Page{Action: server.URL + path, Form: url.Values{"csrf": {hidden(p.Open(server.URL), "csrf")}}}, fields)
	}

	for _, path := range strings.Fields("/data/upload /config /config/sample /config/drafts/x /access /access/users/1 /audit") {
		Equal(t, fmt.Sprint(path, ana.Open(server.URL+path).Status), path+"403")
	}
	adminPosts := strings.Fields(`/data/upload /data/run /data/reread /data/remove /config /config/sample /config/drafts/x /access/users /access/policy
		/access/grants/x/revoke /access/users/1 /access/users/1/rules /access/users/1/roles /access/users/1/view-as /audit`)
	for _, path := range adminPosts {
		Contains(t, post(ana, path, nil).Body, "Only an admin")
	}
	for _, path := range append(adminPosts, strings.Fields("/data/sql /data/export /reports /ask/analyse /approvals/x /knowledge/confirm/x /grants/x/revoke")...) {
		Contains(t, post(boss, path, url.Values{"csrf": {"forged"}}).Body, "did not come from this site")
		Contains(t, post(stranger, path, nil).Action, "/signin")
	}
	Contains(t, stranger.Open(server.URL+"/uc/status").Body, `"signedIn":false`)
	Equal(t, stranger.Open(server.URL+"/nothing/").Status, http.StatusNotFound)
	Contains(t, stranger.Open(server.URL+"/1/").Header.Get("Content-Security-Policy"), "frame-ancestors 'self'")
	Contains(t, ana.Open(server.URL+"/ask").Header.Get("Content-Security-Policy"), "frame-ancestors 'none'")

	// The cookie alone cannot make an approver.
	Equal(t, post(boss, "/access/users", url.Values{"name": {"mallory"}, "role": {"admin"}, "theirs": {Password}}).Status, http.StatusBadRequest)
	Equal(t, strings.Contains(w.Run("user", "list"), "mallory"), false)

	Equal(t, post(ana, "/data/export", url.Values{"sql": {"SELECT town, note FROM notes ORDER BY 1"}}).Body, "\ufefftown,note\nLyon,'=1+1\nNice,<b>bold</b>\n")
	Equal(t, post(ana, "/data/export", url.Values{"sql": {"SELECT wage FROM notes"}}).Status, http.StatusBadRequest)
	answer := post(ana, "/data/sql", url.Values{"sql": {"SELECT note FROM notes"}}).Body
	Equal(t, strings.Contains(answer, "<b>"), false)
	saved := html.UnescapeString(regexp.MustCompile(`readonly[^>]*>([^<]*)<`).FindStringSubmatch(answer)[1])
	Contains(t, post(boss, "/audit", url.Values{"check": {"receipt"}, "saved": {saved}}).Body, "signed exactly these rows")
	Equal(t, post(boss, "/audit", url.Values{"check": {"receipt"}, "saved": {strings.Replace(saved, "1+1", "1+2", 1)}}).Status, http.StatusBadRequest)
	Contains(t, post(boss, "/audit", url.Values{"check": {"chain"}}).Body, "The chain is whole")

	// The model hears nothing without consent, and then only the values that were cleared.
	draft := post(boss, "/config/sample", url.Values{"action": {"baseline"}, "path": {"data/notes.csv"}, "source": {"copy"}, "field": {"town", "note"}, "values": {"town", "wage"}})
	Equal(t, boss.Submit(draft, url.Values{"action": {"propose"}}).Status, http.StatusBadRequest)
	Equal(t, len(heard), 0)
	Contains(t, boss.Submit(draft, url.Values{"action": {"propose"}, "consent": {hidden(draft, "consent")}}).Body, "id: twice", "The draft is valid")
	Equal(t, len(heard), 1)
	sent := <-heard
	Equal(t, []bool{strings.Contains(sent, "Lyon"), strings.Contains(sent, "bold"), strings.Contains(sent, "98765")}, []bool{true, false, false})

	ontology := Decode[struct{ Ontologies []struct{ ID string } }](t, ana.Open(server.URL+"/uc/status").Body).Ontologies[0].ID
	run := Decode[struct{ RunID string }](t, post(ana, "/ask/delegate", url.Values{"ontology": {ontology}, "question": {"Which towns?"}}).Body)
	Eventually(t, "the delegated task ends", func() bool {
		return strings.Contains(post(ana, "/ask/run", url.Values{"ontology": {ontology}, "runId": {run.RunID}}).Body, "COMPLETED")
	})
}
