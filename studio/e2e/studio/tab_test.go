package studio

import (
	"encoding/json"
	"fmt"
	"html"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
	"github.com/otflash/flash/studio/e2e/flashtest/browser"
)

// markup would add an element, and run a script, if it were not kept as text.
const markup = `<img src=x onerror=alert(1)>`

// A tab is a browser on one server.
type tab struct {
	*browser.Browser
	t   *testing.T
	url string
}

// step runs a subtest, which goes on from where the one before left the tab.
func (b tab) step(name string, run func(tab)) {
	b.t.Run(name, func(t *testing.T) { run(tab{b.For(t), t, b.url}) })
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func (b tab) script(expression string) string {
	b.t.Helper()
	return browser.Get(b.Browser, chromedp.Evaluate[string]("String("+expression+")"))
}

// inFrame evaluates a script in the page's only frame, which has another origin, and returns JSON.
func (b tab) inFrame(expression string) string {
	b.t.Helper()
	tree, err := chromedp.Call(b.Context, page.GetFrameTree, cdp.Empty{})
	if err != nil {
		b.t.Fatal(err)
	}
	world, err := chromedp.Call(b.Context, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{
		FrameID: tree.FrameTree.ChildFrames[0].Frame.ID,
	})
	if err != nil {
		b.t.Fatal(err)
	}
	outcome, err := chromedp.Call(b.Context, runtime.Evaluate, runtime.EvaluateParams{
		Expression: expression, ContextID: world.ExecutionContextID,
	})
	if err != nil {
		b.t.Fatal(err)
	}
	return string(outcome.Result.Value)
}

func (b tab) visit(path string) { b.t.Helper(); b.Open(b.url + path) }

// fill sets fields, given as selectors and values.
func (b tab) fill(fields ...string) {
	b.t.Helper()
	for ; len(fields) > 0; fields = fields[2:] {
		b.script(fmt.Sprintf("document.querySelector(%s).value = %s", quote(fields[0]), quote(fields[1])))
	}
}

// marked gives the visible control with a label an attribute, and returns the selector for that.
func (b tab) marked(label string) string {
	b.t.Helper()
	found := b.script(fmt.Sprintf(`(() => {
		document.querySelector("[data-marked]")?.removeAttribute("data-marked");
		const found = [...document.querySelectorAll("main a, main button, main summary, nav a")]
			.find((e) => e.checkVisibility() && e.innerText.trim().startsWith(%s));
		found?.setAttribute("data-marked", "");
		found?.scrollIntoView({ block: "center" });
		return Boolean(found);
	})()`, quote(label)))
	if found != "true" {
		b.t.Fatalf("nothing is labelled %q in:\n%s", label, b.Text())
	}
	return "[data-marked]"
}

// follow uses the link or button with a label.
func (b tab) follow(label string) {
	b.t.Helper()
	b.Follow(b.marked(label))
	b.checkWorded()
}

// press uses a control that stays on the page.
func (b tab) press(label string) {
	b.t.Helper()
	b.Click(b.marked(label))
}

func (b tab) await(selector string) {
	b.t.Helper()
	b.Await("document.querySelector(" + quote(selector) + ")")
}

func (b tab) upload(path string) {
	b.t.Helper()
	b.Do(chromedp.SetUploadFiles(chromedp.CSS("#files"), []string{path}))
	b.await(".job:first-child[data-ended]")
}

// see checks what the page says, that it fits a phone, and that no user's text has become an element.
func (b tab) see(name string, parts ...string) {
	b.t.Helper()
	expect.Contains(b.t, b.Text(), parts...)
	b.checkWorded()
	expect.Equal(b.t, b.script(`document.querySelectorAll("img[src=x]").length`), "0")
	b.Look(name)
}

// checkWorded looks for a message that was not put into words: in the page's text, or in what its scripts are handed.
func (b tab) checkWorded() {
	b.t.Helper()
	expect.Worded(b.t, html.UnescapeString(b.script("document.documentElement.outerHTML")))
}

func (b tab) signIn(name string) {
	b.t.Helper()
	b.visit("/")
	if !strings.Contains(b.Location(), "/signin") {
		b.Follow("[form=signout]")
	}
	b.fill("[name=username]", name, "[name=password]", flashtest.Password)
	b.Follow(".primary")
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if at := strings.Index(text, part); at >= 0 {
			t.Errorf("%q is in: %.300s", part, text[max(at-100, 0):])
		}
	}
}
