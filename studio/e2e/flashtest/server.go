package flashtest

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// A Server is a running `flash serve` or `flash demo`.
type Server struct {
	// URL has no path.
	URL string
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
	expect.Eventually(w.T, "the server is ready", func() bool { return len(exited) > 0 || servingAt.MatchString(s.Log()) })
	match := servingAt.FindStringSubmatch(s.Log())
	if match == nil {
		w.T.Fatalf("flash %q did not start:\n%s", args, s.Log())
	}
	s.URL = match[1]
	return s
}

// Log returns all that the server has printed.
func (s *Server) Log() string { return s.w.ReadFile(s.logPath) }

// Token creates a Bearer token for a user.
func (w *Workspace) Token(user string, flags ...string) string {
	w.T.Helper()
	return strings.TrimSpace(w.Run(append([]string{"token", "create", "--user", user}, flags...)...))
}

// A Response is an HTTP response, read to its end.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

// Do sends one raw request with MCP's content headers, and then the given names and values.
func (s *Server) Do(method, path, body string, headers ...string) Response {
	t := s.w.T
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, s.URL+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	for ; len(headers) > 0; headers = headers[2:] {
		req.Header.Set(headers[0], headers[1])
	}
	req.Host = req.Header.Get("Host")
	res, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	content, err := io.ReadAll(res.Body)
	if err != nil {
		t.Fatal(err)
	}
	return Response{Status: res.StatusCode, Header: res.Header, Body: string(content)}
}
