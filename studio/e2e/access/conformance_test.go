package access

import (
	"bufio"
	"net"
	"net/http/httptest"
	"net/http/httputil"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

var scenarios = map[string][]string{
	mcptest.Modern: {
		"server-stateless", "tools-list", "resources-list", "caching",
		"http-header-validation", "sep-2164-resource-not-found", "dns-rebinding-protection",
	},
	mcptest.Legacy: {"server-initialize", "ping", "tools-list", "resources-list", "dns-rebinding-protection"},
}

// needFixtures are the checks that call tools which only the suite's own sample server has.
var needFixtures = []string{
	"sep-2575-server-rejects-undeclared-capability", "sep-2575-missing-capability-http-400",
	"sep-2575-http-server-no-independent-requests-on-stream", "sep-2575-server-no-log-without-loglevel",
}

// checkResults requires every check that a run saved to have passed.
func checkResults(t *testing.T, w *flashtest.Workspace, folder string, files int) {
	t.Helper()
	saved, _ := filepath.Glob(filepath.Join(folder, "*", "checks.json"))
	expect.Equal(t, len(saved), files)
	for _, file := range saved {
		passed := 0
		for _, check := range expect.Decode[[]struct{ ID, Status, ErrorMessage string }](t, w.ReadFile(file)) {
			if check.Status == "SUCCESS" {
				passed++
			} else if (check.Status == "FAILURE" || check.Status == "WARNING") &&
				!slices.Contains(needFixtures, check.ID) {
				t.Errorf("%s %s: %s", check.Status, check.ID, check.ErrorMessage)
			}
		}
		if passed == 0 {
			t.Errorf("nothing passed in %s", w.ReadFile(file))
		}
	}
}

func TestConformance(t *testing.T) {
	suite := expect.Program(t, "conformance")
	w, server := team(t, "")
	token := w.Token("ana")
	// The suite's server scenarios cannot authorize, so a proxy adds a token and changes nothing else.
	proxy := httptest.NewServer(proxyTo(server, func(r *httputil.ProxyRequest) {
		r.Out.Host = r.In.Host
		r.Out.Header.Set("Authorization", "Bearer "+token)
	}))
	t.Cleanup(proxy.Close)
	for version, names := range scenarios {
		for _, name := range names {
			t.Run(version+"/"+name, func(t *testing.T) {
				t.Parallel()
				folder := t.TempDir()
				output, _ := exec.Command(suite, "server", "--url", proxy.URL+"/mcp",
					"--spec-version", version, "--scenario", name, "-o", folder).CombinedOutput()
				checkResults(t, w, folder, 1)
				if t.Failed() {
					t.Logf("%.2000s", output)
				}
			})
		}
	}

	t.Run("authorization", func(t *testing.T) {
		free := httptest.NewServer(nil)
		_, port, _ := net.SplitHostPort(free.Listener.Addr().String())
		free.Close()
		folder, ana := t.TempDir(), server.SignIn("ana")
		cmd := exec.CommandContext(t.Context(), suite, "authorization", "--url",
			server.URL, "--client-id", flashtest.Register(server.Site, "Suite").ID,
			"--resource", server.URL+"/mcp", "--port", port, "-o", folder)
		stdout, _ := cmd.StdoutPipe()
		expect.Equal(t, cmd.Start(), nil)
		var back string
		listening := false
		for lines := bufio.NewScanner(stdout); lines.Scan(); {
			if strings.HasPrefix(lines.Text(), server.URL+"/oauth/authorize?") {
				back = ana.Submit(ana.Open(lines.Text()), flashtest.Allow).Header.Get("Location")
			}
			listening = listening || strings.HasPrefix(lines.Text(), "Callback server started")
			if listening && back != "" {
				ana.Open(back)
				back = ""
			}
		}
		expect.Equal(t, cmd.Wait(), nil)
		checkResults(t, w, folder, 2)
	})
}
