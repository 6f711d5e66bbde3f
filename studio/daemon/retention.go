package daemon

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/otflash/flash/engine/agent"
	"github.com/otflash/flash/engine/artifact"
	"github.com/otflash/flash/engine/plan"
	"github.com/otflash/flash/store"
)

// RetentionSettings say how long what is over is kept.
type RetentionSettings struct {
	TableVersions Duration `toml:"table_versions"`
	Plans         Duration `toml:"plans"`
	Audit         Duration `toml:"audit"`
}

// lastSweep lets an owner that lives for seconds leave the sweep to one in an hour's worth of them.
var lastSweep = store.NewBucket[time.Time]("sweeps")

// sweepRegularly deletes what is past its retention, until the workspace closes.
func (w *Workspace) sweepRegularly() {
	kept := w.Settings.Retention
	interval := min(sweepInterval, kept.TableVersions.Duration, kept.Plans.Duration, kept.Audit.Duration)
	ctx, stop := context.WithCancel(context.Background())
	var sweeper sync.WaitGroup
	w.onClose(func() error { stop(); sweeper.Wait(); return nil })
	sweeper.Go(func() {
		last, _, _ := lastSweep.Load(w.DB, "last") // one that cannot be read is long ago
		// The first answers do not have to share the machine.
		for wait := max(min(time.Until(last.Add(interval)), interval), time.Second); ; wait = interval {
			select {
			case <-ctx.Done():
				return
			case <-time.After(wait):
			}
			if err := w.sweep(ctx); err != nil && ctx.Err() == nil {
				slog.Error("old records were not swept", "error", err)
			}
		}
	})
}

func (w *Workspace) sweep(ctx context.Context) error {
	now, kept := w.Now(), w.Settings.Retention
	return errors.Join(
		w.PruneAudit(ctx, now.Add(-kept.Audit.Duration)),
		w.Ingest.Sweep(ctx),
		w.Access.Sweep(),
		w.DB.Update(func(tx *store.Tx) error {
			before := now.Add(-kept.Plans.Duration)
			return errors.Join(ctx.Err(), plan.Forget(tx, before), artifact.Forget(tx, before), agent.Forget(tx, before), tx.DeleteOrphans(), lastSweep.Put(tx, "last", now))
		}),
	)
}
