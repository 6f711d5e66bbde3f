package daemon

import (
	"context"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/doris"
)

// A BackendStatus names the backend, with the state of the cluster if one is set.
type BackendStatus struct {
	Name  string        `json:"name"`
	Doris *doris.Status `json:"doris,omitempty"`
}

func (w *Host) backendStatus(ctx context.Context) BackendStatus {
	status := BackendStatus{Name: w.Settings.Engine.Backend}
	if w.Doris != nil {
		status.Doris = new(w.Doris.Status(ctx))
	}
	return status
}

// SyncBackend copies to Doris the table versions that it lacks.
var SyncBackend = defineOp("backend-sync", func(ctx context.Context, w *Host, _ None, progress engine.Reporter) (synced doris.Synced, err error) {
	if w.Doris == nil {
		return synced, invalidSettings("daemon/no_doris_cluster")
	}
	err = w.Ingest.Exclusive(ctx, func() error {
		synced, err = w.Doris.Sync(ctx, progress)
		return err
	})
	return synced, err
})
