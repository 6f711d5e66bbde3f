// Package browser drives real Chromium from tests. It stands apart so that other tests do not compile chromedp.
package browser

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// patience bounds a whole test's use of the browser. It measures no speed.
const patience = 6 * time.Minute

// A Browser is one tab. A script error or a breach of the content security policy fails its test.
type Browser struct {
	// Context is the tab's, for chromedp's other actions.
	Context context.Context
	t       testing.TB
}

// New starts Chromium, which can reach only loopback, until the test ends; or skips the test if there is none.
func New(t testing.TB, more ...chromedp.ExecAllocatorOption) *Browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(expect.Program(t, "chromium")), chromedp.NoSandbox,
		chromedp.WSURLReadTimeout(patience), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"))
	ctx, expire := context.WithTimeout(context.Background(), patience)
	ctx, quit := chromedp.NewExecAllocator(ctx, append(options, more...)...)
	ctx, closeTab := chromedp.NewContext(ctx)
	var watcher sync.WaitGroup
	t.Cleanup(func() { closeTab(); quit(); expire(); watcher.Wait() })

	b := &Browser{Context: ctx, t: t}
	b.Do(chromedp.EmulateViewport(1280, 800))
	messages := chromedp.Console(ctx)
	watcher.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.Exception != nil || message.Source == "security" {
				t.Errorf("the browser reports: %s", message.Text)
			}
		}
	})
	return b
}

// For returns the same tab, for a subtest to fail by.
func (b *Browser) For(t testing.TB) *Browser { return &Browser{Context: b.Context, t: t} }

// Do runs steps that must succeed.
func (b *Browser) Do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.Context, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// Get runs an action that must succeed, and returns its result.
func Get[T any](b *Browser, action chromedp.Action[T]) T {
	b.t.Helper()
	result, err := chromedp.Run(b.Context, action)
	if err != nil {
		b.t.Fatal(err)
	}
	return result
}

// Open loads a page.
func (b *Browser) Open(url string) { b.t.Helper(); b.Do(chromedp.Navigate(url)) }

// Type types into the field that a CSS selector finds.
func (b *Browser) Type(selector, text string) {
	b.t.Helper()
	b.Do(chromedp.SendKeys(chromedp.CSS(selector), text))
}

// Click clicks something that stays on the page.
func (b *Browser) Click(selector string) { b.t.Helper(); b.Do(chromedp.Click(chromedp.CSS(selector))) }

// Follow clicks a link or a button, and waits for the page that it leads to.
func (b *Browser) Follow(selector string) {
	b.t.Helper()
	if _, err := chromedp.RunResponse(b.Context, chromedp.Click(chromedp.CSS(selector))); err != nil {
		b.t.Fatal(err)
	}
}

// Await waits until a script's expression is true.
func (b *Browser) Await(expression string) {
	b.t.Helper()
	expect.Eventually(b.t, expression, func() bool {
		holds, err := chromedp.Run(b.Context, chromedp.Evaluate[bool]("Boolean("+expression+")"))
		return holds && err == nil // a page that is being left cannot answer
	})
}

// Text returns what the page says.
func (b *Browser) Text() string {
	b.t.Helper()
	return Get(b, chromedp.Evaluate[string]("document.body.innerText"))
}

// Location returns the page's URL.
func (b *Browser) Location() string { b.t.Helper(); return Get(b, chromedp.Location()) }

// Look checks that the page fits a dark phone and a light desktop.
// If FLASH_SCREENSHOTS names a folder, it saves both there.
func (b *Browser) Look(name string) {
	b.t.Helper()
	for _, screen := range []struct {
		scheme string
		width  int64
	}{{"dark", 360}, {"light", 1280}} {
		media := emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: screen.scheme}},
		}
		if _, err := chromedp.Call(b.Context, emulation.SetEmulatedMedia, media); err != nil {
			b.t.Fatal(err)
		}
		b.Do(chromedp.EmulateViewport(screen.width, 800))
		if width := Get(b, chromedp.Evaluate[int64]("document.documentElement.scrollWidth")); width > screen.width {
			b.t.Errorf("%s is %d pixels wide on a screen of %d", name, width, screen.width)
		}
		if folder := os.Getenv("FLASH_SCREENSHOTS"); folder != "" {
			// Charts are drawn again in the frame after a resize.
			b.Do(chromedp.Sleep(200 * time.Millisecond))
			if err := os.WriteFile(filepath.Join(folder, name+"-"+screen.scheme+".png"),
				Get(b, chromedp.FullScreenshot(100)), 0o644); err != nil {
				b.t.Fatal(err)
			}
		}
	}
}
