package access

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
	"github.com/otflash/flash/studio/e2e/flashtest/browser"
)

func TestThePagesInChromium(t *testing.T) {
	expect.Program(t, "chromium")
	w, server := team(t, "")
	b := browser.New(t)
	link := regexp.MustCompile(`\S+/setup\?\S+`).FindString(server.Log())
	b.Open(link)
	b.Look("setup")
	b.Type("[name=password]", "first password")
	b.Type("[name=again]", "first password")
	b.Follow(".primary")
	expect.Contains(t, b.Text(), server.URL+"/mcp", "admin")
	b.Open(link)
	expect.Contains(t, b.Text(), "This link was used")
	b.Look("problem")
	b.Open(server.URL)
	b.Follow("[form=signout]")

	program := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "Connected")
	}))
	defer program.Close()
	c, back := flashtest.Register(server.Site, "<b>Editor</b>"), program.URL+"/callback"
	b.Open(c.AuthorizeURL("redirect_uri", back))
	b.Type("[name=username]", "admin")
	b.Type("[name=password]", "wrong password")
	b.Follow(".primary")
	expect.Contains(t, b.Text(), "The name or the password is wrong.")
	b.Look("signin")
	b.Type("[name=password]", "first password")
	b.Follow(".primary")
	expect.Contains(t, b.Text(), "Connect <b>Editor</b>?", program.Listener.Addr().String(), "default", "shop")
	b.Look("consent")
	b.Follow("a[lang=zh]")
	expect.Contains(t, b.Text(), "连接 <b>Editor</b>？", "查询表数据")
	b.Look("consent-zh")
	b.Follow("[value=allow]")
	expect.Contains(t, b.Text(), "请至少勾选")
	b.Click("label:last-child [name=ontology]")
	b.Click(`[value="etl:operate"]`)
	b.Click(`[value="ontology.graph:read"]`)
	b.Follow("[value=allow]")

	answer, _ := url.Parse(b.Location())
	issued := c.Redeem(answer.Query().Get("code"), "redirect_uri", back)
	expect.Equal(t, issued.Scope, "ontology.metadata:read ontology.table:query ontology.knowledge:read etl:operate")
	ontologies := mcptest.Call[engine.List[engine.Resource]](server.Agent(mcptest.Modern, "/mcp", issued.Access),
		"dfc_ontologies", nil)
	expect.Equal(t, engine.Map(ontologies.Items, func(o engine.Resource) string { return o.Name }), []string{"shop"})

	b.Open(server.URL)
	b.Follow("a[lang=en]")
	b.Look("home")
	b.Follow(".rows button")
	expect.Contains(t, b.Text(), "No client is connected.")
	expect.Equal(t, status(server, "/mcp", issued.Access), 401)

	w.Feed("second password\r\n", "user", "passwd", "admin", "--password-stdin")
	b.Open(server.URL)
	expect.Contains(t, b.Location(), "/signin")
}
