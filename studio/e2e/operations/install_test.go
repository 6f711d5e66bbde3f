package operations

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func run(t *testing.T, dir string, env []string, args ...string) string {
	t.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

// runsTheDemo runs a binary for a newcomer: outside the checkout, with an empty home folder.
func runsTheDemo(t *testing.T, binary string) {
	w := flashtest.New(t)
	w.Dir = filepath.Join(w.Outside, "demo")
	expect.Contains(t,
		run(t, w.Outside, []string{"HOME=" + w.Outside, "XDG_CACHE_HOME=", "FLASH_WORKSPACE="},
			binary, "demo", "--once", "--lang", "en", "-w", w.Dir), "36 rows")
	expect.Eventually(t, "its owner exits", func() bool { return !w.Owned() })
}

func onlyInCI(t *testing.T) {
	if os.Getenv("CI") != "true" {
		expect.Missing(t, "CI=true, which allows building the program anew,")
	}
}

func TestTheReleaseArchive(t *testing.T) {
	t.Parallel()
	onlyInCI(t)
	dir := t.TempDir()
	lines := strings.Split(run(t, dir, nil, expect.Path("scripts/release.sh")), "\n")
	archive := lines[len(lines)-1]
	run(t, filepath.Dir(archive), nil, "shasum", "-a", "256", "-c", archive+".sha256")
	expect.Contains(t, run(t, dir, nil, "tar", "-xvzf", archive, "--strip-components=1"),
		"completions/flash.zsh", "docs/operations.md", "LICENSE")
	runsTheDemo(t, filepath.Join(dir, "flash"))
}

func TestGoInstallFromAGitURL(t *testing.T) {
	t.Parallel()
	onlyInCI(t)
	const module = "github.com/otflash/flash"
	dir := t.TempDir()
	run(t, dir, nil, "git", "init", "--quiet", "--bare", "--initial-branch=main", "flash")
	git := []string{
		"GIT_DIR=" + dir + "/flash", "GIT_WORK_TREE=" + expect.Path("."), "GIT_INDEX_FILE=" + dir + "/index",
	}
	run(t, dir, git, "git", "add", "--all")
	run(t, dir, git, "git", "-c", "user.name=test", "-c",
		"user.email=test@example.com", "commit", "--quiet", "--message", "Release")
	commit := run(t, dir, git, "git", "rev-parse", "HEAD")
	run(t, dir, []string{
		"GOBIN=" + dir + "/bin", "GOPRIVATE=" + module, "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + dir + "/.insteadOf",
		"GIT_CONFIG_VALUE_0=https://github.com/otflash/",
		// Its packages are compiled anew, in two thirds of the time.
	}, "go", "install", "-ldflags=-s -w", "-gcflags="+module+"/...=-l -dwarf=false", module+"@"+commit)
	runsTheDemo(t, dir+"/bin/flash")
}

func TestBehindTheExampleNginx(t *testing.T) {
	t.Parallel()
	w := flashtest.Sample(t, "en")
	url, trusting := w.ServeBehindNginx("")

	res, err := trusting.Post(url+"/mcp", "application/json", nil)
	expect.Equal(t, err, nil)
	defer res.Body.Close()
	expect.Contains(t, res.Header.Get("WWW-Authenticate"), `resource_metadata="`+url+"/.well-known/")
	client := &http.Client{
		Transport: &oauth2.Transport{
			Base:   trusting.Transport,
			Source: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: w.Token("admin")}),
		},
	}
	for _, protocol := range []string{mcptest.Modern, mcptest.Legacy} {
		agent := mcptest.Connect(t,
			&sdk.StreamableClientTransport{Endpoint: url + "/mcp", HTTPClient: client}, protocol)
		expect.Equal(t, agent.Query(w.ReadFile(expect.Path("examples/top3.en.sql"))).RowCount, 36)
	}
}

func TestTheShellIsHelpedWithNamesAndValues(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	expect.Contains(t, w.Run("__complete", "connect", ""), "cursor")
	expect.Contains(t, w.Run("__complete", "token", "create", "--scope", ""), "search:operate")
	expect.Contains(t, w.Try("qeury").Stderr, "\n  query")
}
