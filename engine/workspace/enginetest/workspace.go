// Package enginetest opens a whole workspace inside a test, on a clock that the test moves.
// A test that imports it lives in its package's external test package, such as query_test.
package enginetest

import (
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

// A Workspace is an open workspace in a temporary folder, which is closed when the test ends.
type Workspace struct {
	*workspace.Workspace
	T     testing.TB
	Clock *Clock
	// Admin is the caller of the user admin, with catalog authoring on.
	Admin engine.Caller
	// Outside is another folder, for files to import.
	Outside string

	options workspace.Options
	gate    atomic.Pointer[Gate]
}

// An Option changes the settings that a workspace is opened with.
type Option func(*workspace.Options)

// Open returns a workspace with the ontology "default" and every feature on.
func Open(t testing.TB, options ...Option) *Workspace {
	t.Helper()
	w := openAt(t, t.TempDir(), options)
	expect.OK(t, w.Ingest.Init(t.Context()))
	return w
}

// Sample returns a workspace that holds the sample's tables and documents in a language, zh or en.
func Sample(t testing.TB, language string, options ...Option) *Workspace {
	t.Helper()
	root := t.TempDir()
	expect.OK(t, os.CopyFS(root, os.DirFS(expect.Path("testdata/top3/"+language))))
	w := openAt(t, root, options)
	w.Run()
	return w
}

func openAt(t testing.TB, root string, options []Option) *Workspace {
	t.Helper()
	w := &Workspace{T: t, Clock: NewClock(), Outside: t.TempDir(), options: workspace.DefaultOptions()}
	w.options.Now = w.Clock.Now
	w.options.Language = "en-US" // and not the host's
	w.options.Features.Artifacts = true
	w.options.Query.Timeout = time.Hour // a slow machine must not change a result
	w.options.URL = func() string { return "http://flash.test" }
	w.options.WrapBackend = func(backend query.Backend) query.Backend { return gatedBackend{backend, &w.gate} }
	expect.OK(t, workspace.Create(root))
	w.open(root, options)
	t.Cleanup(func() { expect.OK(t, w.Close()) })
	w.Admin = w.As(access.AdminName)
	w.Admin.Authoring = true
	return w
}

func (w *Workspace) open(root string, options []Option) {
	w.T.Helper()
	for _, change := range options {
		change(&w.options)
	}
	opened, err := workspace.Open(root, w.options)
	expect.OK(w.T, err)
	w.Workspace = opened
}

// Restart closes the workspace and opens it again, with any further options. Held queries are let through.
func (w *Workspace) Restart(options ...Option) {
	w.T.Helper()
	expect.OK(w.T, w.Close())
	w.gate.Store(nil)
	w.open(w.Root, options)
}

// Crash is Restart as after a kill: whatever is stored while the workspace closes is lost.
func (w *Workspace) Crash() {
	w.T.Helper()
	before := filepath.Join(w.T.TempDir(), "before.db")
	expect.OK(w.T, w.DB.CopyTo(before))
	expect.OK(w.T, w.Close())
	expect.OK(w.T, os.Rename(before, w.In(store.StateFile)))
	w.Restart()
}

// In returns the absolute path of a file in the workspace.
func (w *Workspace) In(relative string) string { return filepath.Join(w.Root, relative) }

// Write writes a file, at a path that is absolute or else relative to Outside, and returns its absolute path.
func (w *Workspace) Write(path, content string) string {
	w.T.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(w.Outside, path)
	}
	expect.OK(w.T, os.MkdirAll(filepath.Dir(path), 0o755))
	expect.OK(w.T, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// TryImport imports files. Its error is also that of the first file that failed.
func (w *Workspace) TryImport(req ingest.ImportRequest) (load.Report, error) {
	return orFirstFailure(w.Load.Import(w.T.Context(), load.ImportRequest{ImportRequest: req}, engine.Silent))
}

// Import writes a table or a document outside the workspace, and imports it.
func (w *Workspace) Import(name, content string) load.Report {
	w.T.Helper()
	report, err := w.TryImport(ingest.ImportRequest{Paths: []string{w.Write(name, content)}})
	expect.OK(w.T, err)
	return report
}

// TryRun ingests what has changed. Its error is also that of the first source that failed.
func (w *Workspace) TryRun() (load.Report, error) {
	return orFirstFailure(w.Load.Run(w.T.Context(), ingest.RunRequest{}, engine.Silent))
}

// Run is TryRun that must succeed.
func (w *Workspace) Run() load.Report {
	w.T.Helper()
	report, err := w.TryRun()
	expect.OK(w.T, err)
	return report
}

func orFirstFailure(report load.Report, err error) (load.Report, error) {
	if err == nil && len(report.Failures) > 0 {
		return report, report.Failures[0].Error
	}
	return report, err
}

// Declare replaces files of the catalog, given by stem and without their `version: 1`, and runs it.
func (w *Workspace) Declare(files map[string]string) load.Report {
	w.T.Helper()
	for stem, content := range files {
		w.Write(w.In(store.CatalogDir+"/"+stem+".yaml"), "version: 1\n"+content)
	}
	return w.Run()
}

// TryQuery runs SQL as a caller who has one ontology.
func (w *Workspace) TryQuery(caller engine.Caller, sql string) (engine.TableResult, error) {
	return w.Query.Run(w.T.Context(), caller, query.Request{SQL: sql, MaxRows: query.MaxRows})
}

// Rows runs SQL that must succeed, and returns its rows as expect.Grid writes them.
func (w *Workspace) Rows(caller engine.Caller, sql string) string {
	w.T.Helper()
	result, err := w.TryQuery(caller, sql)
	expect.OK(w.T, err)
	return expect.Grid(result)
}
