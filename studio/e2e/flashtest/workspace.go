package flashtest

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/gofrs/flock"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// A Workspace is a temporary folder that commands are run on.
type Workspace struct {
	T   testing.TB
	Dir string
	// Outside is another folder, for files to import. Commands run in it.
	Outside string
	// Env is added to the environment of every command.
	Env []string
}

// New returns a workspace folder that does not exist yet. Its owner is stopped when the test ends.
func New(t testing.TB) *Workspace {
	t.Helper()
	races := filepath.Join(t.TempDir(), "race")
	w := &Workspace{T: t, Dir: filepath.Join(t.TempDir(), "workspace"), Outside: t.TempDir()}
	w.Env = []string{"GORACE=atexit_sleep_ms=0 log_path=" + races, "FLASH_WORKSPACE="}
	t.Cleanup(func() {
		w.StopOwner(syscall.SIGTERM)
		reports, _ := filepath.Glob(races + "*")
		for _, report := range reports {
			t.Errorf("flash had a data race:\n%s", w.ReadFile(report))
		}
	})
	return w
}

// Sample returns a workspace that holds the sample in a language, zh or en.
func Sample(t testing.TB, language string) *Workspace {
	t.Helper()
	w := New(t)
	w.Run("demo", "--once", "--lang", language)
	return w
}

// Command returns flash with the arguments, on this workspace.
func (w *Workspace) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(Binary(w.T), append([]string{"-w", w.Dir}, args...)...)
	cmd.Dir, cmd.Env = w.Outside, append(os.Environ(), w.Env...)
	return cmd
}

// An Outcome is how a command ended.
type Outcome struct {
	Stdout, Stderr string
	Exit           int
}

// Try runs a command that may fail.
func (w *Workspace) Try(args ...string) Outcome {
	w.T.Helper()
	return w.Feed("", args...)
}

// Feed runs a command that may fail, with text on its standard input.
func (w *Workspace) Feed(stdin string, args ...string) Outcome {
	w.T.Helper()
	var stdout, stderr bytes.Buffer
	cmd := w.Command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		w.T.Fatal(err)
	}
	expect.Worded(w.T, stdout.String()+stderr.String())
	return Outcome{Stdout: stdout.String(), Stderr: stderr.String(), Exit: cmd.ProcessState.ExitCode()}
}

// Run runs a command that must succeed, and returns its standard output.
func (w *Workspace) Run(args ...string) string {
	w.T.Helper()
	outcome := w.Try(args...)
	if outcome.Exit != 0 {
		w.T.Fatalf("flash %q: exit %d\n%s%s", args, outcome.Exit, outcome.Stdout, outcome.Stderr)
	}
	return outcome.Stdout
}

// Refused runs a command that must fail with the code, and returns its error.
func (w *Workspace) Refused(code engine.Code, args ...string) *engine.Error {
	w.T.Helper()
	outcome := w.Try(append([]string{"--json"}, args...)...)
	refusal := expect.Decode[*engine.Error](w.T, outcome.Stdout)
	if outcome.Exit != 1 || refusal.Code != code || refusal.Remediation == "" {
		w.T.Fatalf("flash %q: want exit 1 with %s and a remedy, got exit %d\n%s",
			args, code, outcome.Exit, outcome.Stdout)
	}
	return refusal
}

// Query runs SQL through `flash query`.
func (w *Workspace) Query(sql string, flags ...string) engine.TableResult {
	w.T.Helper()
	return expect.Decode[engine.TableResult](w.T,
		w.Run(append(append([]string{"query", "--json"}, flags...), "--", sql)...))
}

// Write writes a file, at a path that is absolute or else relative to Outside, and returns its absolute path.
func (w *Workspace) Write(path, content string) string {
	w.T.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(w.Outside, path)
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755),
		os.WriteFile(path, []byte(content), 0o644)); err != nil {
		w.T.Fatal(err)
	}
	return path
}

// In returns the absolute path of a file in the workspace.
func (w *Workspace) In(relative string) string { return filepath.Join(w.Dir, relative) }

// ReadFile returns the content of the file at an absolute path.
func (w *Workspace) ReadFile(path string) string {
	w.T.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		w.T.Fatal(err)
	}
	return string(content)
}

// Import writes a file outside the workspace and imports it.
func (w *Workspace) Import(name, content string, flags ...string) string {
	w.T.Helper()
	return w.Run(append([]string{"import", w.Write(name, content)}, flags...)...)
}

// Owned reports whether some process has the workspace open.
func (w *Workspace) Owned() bool {
	lock := flock.New(w.In("state/owner.lock"), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// OwnerPID returns the id of the process that owns the workspace, starting one if need be.
// It never returns 0, to which a signal would reach the tests themselves.
func (w *Workspace) OwnerPID() (pid int) {
	w.T.Helper()
	expect.Eventually(w.T, "an owner answers", func() bool {
		pid = w.reportedOwner()
		return pid != 0
	})
	return pid
}

// reportedOwner is the owner's id in `flash status`, or 0 if that fails.
func (w *Workspace) reportedOwner() int {
	var status struct{ OwnerPID int }
	_ = json.Unmarshal([]byte(w.Try("status", "--json").Stdout), &status) // a failure leaves 0
	return status.OwnerPID
}

// StopOwner signals the workspace's owner, if it has one, and waits until it has gone.
// The next command reads the settings anew.
func (w *Workspace) StopOwner(signal syscall.Signal) {
	w.T.Helper()
	if !w.Owned() {
		return
	}
	if pid := w.reportedOwner(); pid != 0 {
		_ = syscall.Kill(pid, signal) // it may just have stopped by itself
	}
	expect.Eventually(w.T, "the owner stops", func() bool { return !w.Owned() })
}
