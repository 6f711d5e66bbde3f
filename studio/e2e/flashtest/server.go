package flashtest

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
)

// A Server is a running `flash serve` or `flash demo`.
type Server struct {
	mcptest.Site
	PID int
	// Stop ends the server and waits for it. The end of the test does so too.
	Stop func()

	w       *Workspace
	logPath string
}

var servingAt = regexp.MustCompile(`Serving .* at (https?://\S+)/mcp`)

// Serve starts `flash serve` on a free loopback port.
func (w *Workspace) Serve(flags ...string) *Server {
	w.T.Helper()
	return w.Start(append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)
}

// Start runs a command that serves, and waits until it says where.
func (w *Workspace) Start(args ...string) *Server {
	w.T.Helper()
	s := &Server{w: w, logPath: filepath.Join(w.T.TempDir(), "log")}
	log, err := os.Create(s.logPath)
	if err != nil {
		w.T.Fatal(err)
	}
	defer log.Close()
	cmd := w.Command(args...)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		w.T.Fatal(err)
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	s.PID, s.Stop = cmd.Process.Pid, sync.OnceFunc(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // a test may have killed it already
		<-exited
	})
	w.T.Cleanup(s.Stop)
	expect.Eventually(w.T, "the server is ready", func() bool {
		return len(exited) > 0 || servingAt.MatchString(s.Log())
	})
	match := servingAt.FindStringSubmatch(s.Log())
	if match == nil {
		w.T.Fatalf("flash %q did not start:\n%s", args, s.Log())
	}
	s.Site = mcptest.Site{T: w.T, URL: match[1], Transport: http.DefaultTransport}
	return s
}

// Log returns all that the server has printed.
func (s *Server) Log() string { return s.w.ReadFile(s.logPath) }

// Token creates a Bearer token for a user.
func (w *Workspace) Token(user string, flags ...string) string {
	w.T.Helper()
	return strings.TrimSpace(w.Run(append([]string{"token", "create", "--user", user}, flags...)...))
}

// AwaitWork calls start in the background, and returns once the server has been computing for a while.
func (s *Server) AwaitWork(start func()) {
	s.T.Helper()
	path := fmt.Sprintf("/proc/%d/stat", s.PID)
	if _, err := os.Stat(path); err != nil {
		expect.Missing(s.T, "/proc")
	}
	const userTimeField, ticksOfWork = 13, 20
	ticks := func() int { return expect.Must(strconv.Atoi(strings.Fields(s.w.ReadFile(path))[userTimeField])) }
	before := ticks()
	go start()
	expect.Eventually(s.T, "the server is at work", func() bool { return ticks() > before+ticksOfWork })
}
