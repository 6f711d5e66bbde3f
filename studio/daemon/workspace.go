package daemon

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/agent"
	"github.com/otflash/flash/engine/analysis"
	"github.com/otflash/flash/engine/artifact"
	"github.com/otflash/flash/engine/authoring"
	"github.com/otflash/flash/engine/business"
	"github.com/otflash/flash/engine/doris"
	"github.com/otflash/flash/engine/duckdb"
	"github.com/otflash/flash/engine/ingest"
	"github.com/otflash/flash/engine/keyword"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/metric"
	"github.com/otflash/flash/engine/model"
	"github.com/otflash/flash/engine/plan"
	"github.com/otflash/flash/engine/query"
	"github.com/otflash/flash/engine/sql"
	"github.com/otflash/flash/mcp"
	"github.com/otflash/flash/store"
)

// callMargin lets a query's own timeout, with its better message, strike before the call's deadline.
const callMargin = 90 * time.Second

// heapFloor is the size of an allocation that is never touched, and so costs no memory.
// It keeps a server with a small heap from collecting garbage every few dozen calls.
const heapFloor = 16 << 20

// A Workspace is the open stores and the services over them.
type Workspace struct {
	engine.Core
	Settings  Settings
	Query     *query.Service
	Metrics   *metric.Service
	Keywords  *keyword.Service
	Analysis  *analysis.Service
	Authoring *authoring.Service
	Ingest    *ingest.Service
	Knowledge *knowledge.Service
	Plans     *plan.Service
	Models    *model.Service
	Artifacts *artifact.Service
	Business  *business.Service
	// Agent is nil unless a model endpoint is set.
	Agent *agent.Service

	fronts map[engine.Endpoint]*mcp.Front
	// absent marks a stand-in for a workspace that does not exist yet.
	doris     *doris.Backend
	absent    bool
	telemetry *telemetry
	closers   []func() error
	ballast   []byte
	// countJobs tells an owner of work that begins or ends.
	countJobs func(change int) int
	// servedAt is the TCP listener's URL, once there is one.
	servedAt atomic.Pointer[string]
}

// Exists reports whether there is a workspace at root.
func Exists(root string) bool {
	return slices.ContainsFunc([]string{store.StateDir, store.CatalogDir}, func(dir string) bool {
		info, err := os.Stat(filepath.Join(root, dir))
		return err == nil && info.IsDir()
	})
}

// Create makes root a workspace, if it is not one.
func Create(root string) error {
	if err := os.MkdirAll(root, 0o755); err != nil {
		return err
	}
	// Whoever can reach state/ is fully trusted, so nobody else may.
	state := filepath.Join(root, store.StateDir)
	return errors.Join(os.MkdirAll(state, 0o700), os.Chmod(state, 0o700))
}

// openOwned opens the workspace at root. The caller holds its owner lock.
func openOwned(root string) (*Workspace, error) {
	w, err := open(root, func() (*store.DB, error) { return store.Open(filepath.Join(root, store.StateFile)) })
	if err != nil {
		return nil, err
	}
	if err := w.Ingest.Recover(); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	if err := w.Knowledge.Declare(); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	if err := w.Analysis.Resume(); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	w.sweepRegularly()
	return w, nil
}

// openAbsent stands in for a workspace that does not exist yet, and writes nothing at root.
func openAbsent(root string) (*Workspace, error) {
	w, err := open(root, store.OpenScratch)
	if err == nil {
		w.absent = true
	}
	return w, err
}

func open(root string, openStore func() (*store.DB, error)) (_ *Workspace, err error) {
	w := &Workspace{ballast: make([]byte, heapFloor)}
	defer func() {
		if err != nil {
			err = errors.Join(err, w.Close())
		}
	}()
	if w.Settings, err = LoadSettings(root); err != nil {
		return nil, err
	}
	w.Settings.Log.use()
	w.telemetry = newTelemetry(root)
	zone, err := time.LoadLocation(w.Settings.Timezone)
	if err != nil {
		return nil, err
	}
	var backend query.Backend
	if w.Settings.Engine.Backend == backendDuckDB {
		embedded := duckdb.NewBackend(root, w.duckOptions(root, w.Settings.Query.MemoryLimit))
		w.onClose(embedded.Close)
		backend = embedded
	}
	db, err := openStore()
	if err != nil {
		return nil, err
	}
	w.onClose(db.Close)
	if err := w.openDoris(root, db); err != nil {
		return nil, err
	}
	if backend == nil {
		backend = w.doris
	}
	if w.Core, err = engine.NewCore(root, db, func() time.Time { return time.Now().In(zone) }); err != nil {
		return nil, err
	}
	w.onClose(w.Audit.Flush)
	return w, w.wire(backend)
}

// wire builds the services, each from those before it.
func (w *Workspace) wire(backend query.Backend) error {
	settings := &w.Settings
	w.Access.CheckFiltersWith(sql.CheckRowFilter)
	w.Query = query.NewService(w.Core, backend, query.Limits{
		Timeout: settings.Query.Timeout.Duration, MaxConcurrent: settings.Query.MaxConcurrent, CacheBytes: int64(settings.Query.CacheSize),
	})
	w.Ingest = ingest.NewService(w.Core, ingest.Options{
		DuckDB: w.duckOptions(w.Root, settings.Import.MemoryLimit), Retention: settings.Retention.TableVersions.Duration, Doris: w.servingDoris(),
	})
	w.Authoring = authoring.NewService(w.Core, w.Ingest, w.creating)
	w.Metrics = metric.NewService(w.Core, w.Query, w.Ingest.IsStale)
	w.Knowledge = knowledge.NewService(w.Core, w.Ingest.Amend)
	w.onClose(w.Knowledge.Close)
	w.Plans = plan.NewService(w.Core, settings.Plans.TTL.Duration, w.URL)
	w.Business = business.NewService(w.Core, w.Plans, w.Query, backend)

	services := &mcp.Services{
		Features:  settings.Features,
		Access:    w.Access,
		Query:     w.Query,
		Knowledge: w.Knowledge,
		Authoring: w.Authoring,
		Metrics:   w.Metrics,
		Business:  w.Business,
		Listers: map[string][]engine.Lister{
			"tables":            {engine.ListTables},
			"pinboards":         {w.Metrics.ListPinboards},
			"documents":         {w.Knowledge.ListDocuments},
			"knowledgeBindings": {knowledge.ListBindings},
		},
	}
	w.wireAuthoring(services)
	w.wireAnalysis(services)
	w.fronts = map[engine.Endpoint]*mcp.Front{}
	for endpoint := range mcp.Paths {
		w.fronts[endpoint] = mcp.NewFront(endpoint, services, mcp.Options{Version: Version(), Observe: w.telemetry.observe, Deadline: settings.Query.Timeout.Duration + callMargin})
	}
	if w.Agent != nil {
		w.Agent.Toolbox = w.fronts[engine.EndpointOntology]
	}
	return nil
}

func (w *Workspace) duckOptions(root string, memory Bytes) duckdb.Options {
	return duckdb.Options{TempDir: filepath.Join(root, store.TempDir, "spill"), MemoryBytes: int64(memory), TimeZone: w.Settings.Timezone}
}

func (w *Workspace) onClose(closer func() error) { w.closers = append(w.closers, closer) }

// Close releases everything, in the reverse of the order it was opened in.
func (w *Workspace) Close() error {
	var err error
	for _, closer := range slices.Backward(w.closers) {
		err = errors.Join(err, closer())
	}
	return err
}
