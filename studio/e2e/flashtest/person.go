package flashtest

import (
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
)

// Password is the one that AddUser gives.
const Password = "correct horse 电池"

// AddUser adds a user who can sign in with Password.
func (w *Workspace) AddUser(name string, flags ...string) {
	w.T.Helper()
	if outcome := w.Feed(Password+"\n",
		append([]string{"user", "add", name, "--password-stdin"}, flags...)...); outcome.Exit != 0 {
		w.T.Fatal(outcome.Stderr)
	}
}

// A Person reads the Studio's pages and sends their forms, with cookies but without a real browser.
type Person struct {
	T      testing.TB
	Client *http.Client
}

// NewPerson returns a Person who is not signed in, and who follows no redirect to another host or port.
func NewPerson(t testing.TB) *Person {
	jar, _ := cookiejar.New(nil) // it never fails
	return &Person{
		T: t, Client: &http.Client{Jar: jar, CheckRedirect: func(req *http.Request, via []*http.Request) error {
			if req.URL.Host != via[0].URL.Host {
				return http.ErrUseLastResponse
			}
			return nil
		}},
	}
}

// PersonAt is NewPerson for a site with a transport of its own.
func PersonAt(site mcptest.Site) *Person {
	p := NewPerson(site.T)
	p.Client.Transport = site.Transport
	return p
}

// SignIn returns a Person who has signed in with Password.
func SignIn(site mcptest.Site, name string) *Person {
	site.T.Helper()
	p := PersonAt(site)
	page := p.Submit(p.Open(site.URL+"/signin"), url.Values{"username": {name}, "password": {Password}})
	if page.Status != http.StatusOK {
		p.T.Fatalf("%s could not sign in: %s", name, page.Body)
	}
	return p
}

// SignIn returns a Person who has signed in at the server with Password.
func (s *Server) SignIn(name string) *Person { return SignIn(s.Site, name) }

// A Page is a response with its first form.
type Page struct {
	mcptest.Response
	// Action and Form are where the form goes, and what it would send if left as it is.
	Action string
	Form   url.Values
}

// Open gets a page.
func (p *Person) Open(address string) Page {
	p.T.Helper()
	return p.read(p.Client.Get(address)) //nolint:bodyclose // read closes it
}

// Submit sends a page's form, with the given fields in place of its own.
func (p *Person) Submit(page Page, fields url.Values) Page {
	p.T.Helper()
	if page.Action == "" {
		p.T.Fatalf("there is no form in: %d %v %s", page.Status, page.Header, page.Body)
	}
	form := url.Values{}
	for _, source := range []url.Values{page.Form, fields} {
		maps.Copy(form, source)
	}
	return p.read(p.Client.PostForm(page.Action, form)) //nolint:bodyclose // read closes it
}

func (p *Person) read(res *http.Response, err error) Page {
	p.T.Helper()
	if err != nil {
		p.T.Fatal(err)
	}
	defer res.Body.Close()
	body, err := io.ReadAll(res.Body)
	if err != nil {
		p.T.Fatal(err)
	}
	page := Page{
		Response: mcptest.Response{Status: res.StatusCode, Header: res.Header, Body: string(body)}, Form: url.Values{},
	}
	expect.Worded(p.T, html.UnescapeString(page.Body))
	root, _ := html.Parse(strings.NewReader(page.Body)) // any text is HTML
	for form := range root.Descendants() {
		if form.Type != html.ElementNode || form.Data != "form" {
			continue
		}
		if action, err := res.Request.URL.Parse(attributes(form).Get("action")); err == nil {
			page.Action = action.String()
		}
		for node := range form.Descendants() {
			if input := attributes(node); node.Data == "input" &&
				(input.Get("type") != "checkbox" || input.Has("checked")) {
				page.Form.Add(input.Get("name"), input.Get("value"))
			}
		}
		break
	}
	return page
}

func attributes(node *html.Node) url.Values {
	all := url.Values{}
	for _, attribute := range node.Attr {
		all.Set(attribute.Key, attribute.Val)
	}
	return all
}
