package daemon

import (
	"sync/atomic"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/mcp"
	"github.com/otflash/flash/mcp/tools"
)

// callMargin lets a query's own timeout, with its better message, strike before the call's deadline.
const callMargin = 90 * time.Second

// heapFloor is the size of an allocation that is never touched, and so costs no memory.
// It keeps a server with a small heap from collecting garbage every few dozen calls.
const heapFloor = 16 << 20

// A Host is an open workspace with what this process serves it through.
type Host struct {
	*workspace.Workspace
	Settings Settings

	fronts    map[engine.Endpoint]*mcp.Front
	telemetry *telemetry
	ballast   []byte
	// countJobs tells an owner of work that begins or ends.
	countJobs func(change int) int
	// servedAt is the TCP listener's URL, once there is one.
	servedAt atomic.Pointer[string]
}

// openOwned opens the workspace at root. The caller holds its owner lock.
func openOwned(root string) (*Host, error) {
	host, err := openHost(root, workspace.Open)
	if err == nil {
		host.SweepRegularly()
	}
	return host, err
}

// openAbsent stands in for a workspace that does not exist yet, and writes nothing at root.
func openAbsent(root string) (*Host, error) { return openHost(root, workspace.OpenAbsent) }

func openHost(root string, open func(string, workspace.Options) (*workspace.Workspace, error)) (*Host, error) {
	settings, err := LoadSettings(root)
	if err != nil {
		return nil, err
	}
	settings.Log.use()
	h := &Host{Settings: settings, telemetry: newTelemetry(root), ballast: make([]byte, heapFloor)}
	options := settings.options(root)
	options.URL, options.Agent.Hold = h.URL, h.hold
	h.Workspace, err = open(root, options)
	if err != nil {
		return nil, err
	}
	h.openFronts()
	return h, nil
}

// openFronts makes each endpoint's tools, and gives delegated tasks theirs.
func (h *Host) openFronts() {
	h.fronts = map[engine.Endpoint]*mcp.Front{}
	limits := tools.Options{Deadline: h.Settings.Query.Timeout.Duration + callMargin, Observe: h.telemetry.observe}
	for endpoint := range engine.EndpointPaths {
		offered := tools.NewSet(endpoint, h.Workspace, limits)
		h.fronts[endpoint] = mcp.NewFront(h.Access, offered, Version())
		if endpoint == engine.EndpointOntology && h.Agent != nil {
			h.Agent.Toolbox = offered
		}
	}
}

// hold keeps a detached owner alive for work that outlasts its request.
func (h *Host) hold() (release func()) {
	if h.countJobs == nil {
		return func() {}
	}
	h.countJobs(1)
	return func() { h.countJobs(-1) }
}
