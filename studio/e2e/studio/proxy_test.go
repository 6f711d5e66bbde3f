package studio

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
	"github.com/otflash/flash/studio/e2e/flashtest/browser"
)

func TestBehindTheProxyAndFramedByAnotherSite(t *testing.T) {
	w := flashtest.New(t)
	profile := expect.Must(os.MkdirTemp("", "flash-profile"))
	t.Cleanup(func() { _ = os.RemoveAll(profile) }) // Chromium's last processes may still be writing there
	// This browser takes third-party cookies, as a frame on another site needs. Debian's does not by default.
	w.Write(filepath.Join(profile, "Default/Preferences"), `{"profile": {"cookie_controls_mode": 0}}`)
	// The certificates are the test's own. Without site isolation the tab's session reaches into the frame.
	chromium := browser.New(t, chromedp.UserDataDir(profile),
		chromedp.Flag("ignore-certificate-errors", true), chromedp.Flag("disable-site-isolation-trials", true))
	host := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(w, `<iframe src="%s/1/#/embed/ontology-agent/all"></iframe>`, r.FormValue("flash"))
	}))
	t.Cleanup(host.Close)
	// To a browser, localhost and 127.0.0.1 are two sites.
	portal := strings.Replace(host.URL, "127.0.0.1", "localhost", 1)
	w.Run("init")
	w.AddUser("boss", "--role", "admin")
	url, _ := w.ServeBehindNginx(fmt.Sprintf("studio.frame_ancestors = [%q]", portal))
	b := tab{chromium, t, url}
	inFrame := func(what, expression string) {
		expect.Eventually(t, what, func() bool { return b.inFrame("Boolean("+expression+")") == "true" })
	}

	b.Open(portal + "?flash=" + url)
	inFrame("the frame offers to sign in", `document.querySelector("#signed-out:not([hidden])")`)

	b.signIn("boss")
	b.follow("Upload")
	b.upload(w.Write("stock.csv", "depot,units\nNorth,3\nSouth,9\n"))
	expect.Contains(t, b.Text(), "Rows: 2")
	expect.Equal(t, b.script("document.cookie"), "")
	cookies := expect.Must(chromedp.Call(b.Context, network.GetCookies, network.GetCookiesParams{})).Cookies
	expect.Equal(t, len(cookies) > 0, true)
	for _, c := range cookies {
		expect.Equal(t, fmt.Sprintln(strings.HasPrefix(c.Name, "__Host-"), c.Secure, c.SameSite), "true true None\n")
	}

	b.Open(portal + "?flash=" + url)
	inFrame("the frame has started", `document.querySelector("#examples button, #signed-out:not([hidden])")`)
	expect.Equal(t, b.inFrame(`document.querySelector("#signed-out").hidden`), "true")
	b.inFrame(`document.querySelector("#question").value = "units"`)
	b.inFrame(`document.querySelector("#composer").requestSubmit()`)
	inFrame("the frame has the answer", `document.querySelector(".flash-kpi")?.innerText === "12"`)

	b.visit("/")
	b.Follow("[form=signout]")
	expect.Contains(t, b.Location(), url+"/signin")
}
