package doris

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store"
)

// Synced counts the files that a sync loaded, and those that the cluster already had.
type Synced struct {
	Loaded  int `json:"loaded"`
	Present int `json:"present"`
}

// Sync copies every version that is kept, the current ones first. No ingestion may run meanwhile.
func (b *Backend) Sync(ctx context.Context, progress engine.Reporter) (synced Synced, err error) {
	versions, err := b.keptVersions()
	if err != nil {
		return synced, fmt.Errorf("list the table versions to copy: %w", err)
	}
	files := map[string]bool{}
	for _, version := range versions {
		loaded, err := b.Copy(ctx, version, progress)
		synced.Loaded += loaded
		if err != nil {
			return synced, err
		}
		for _, path := range version.Files() {
			files[path] = true
		}
	}
	synced.Present = len(files) - synced.Loaded
	return synced, nil
}

func (b *Backend) keptVersions() (versions []store.TableVersion, err error) {
	err = b.db.View(func(tx *store.Tx) error {
		err := store.Tables.Each(tx, "", func(_ string, table store.Table) error {
			versions = append(versions, table.Current)
			return nil
		})
		if err != nil {
			return err
		}
		return store.RetiredVersions.Each(tx, "", func(_ string, version store.TableVersion) error {
			versions = append(versions, version)
			return nil
		})
	})
	return versions, err
}

// Sweep drops this workspace's copies of the files that are not kept.
// It does not wait for the cluster; what fails is left for the next sweep.
func (b *Backend) Sweep(kept func(file string) bool) error {
	var unused []string
	err := b.db.View(func(tx *store.Tx) error {
		return store.DorisCopies.Each(tx, "", func(path, database string) error {
			if database == b.options.Database && !kept(path) {
				unused = append(unused, path)
			}
			return nil
		})
	})
	b.background.Go(func(ctx context.Context) {
		for _, path := range unused {
			if err := b.discard(ctx, path); err != nil {
				slog.Warn("an expired table version was left in Doris for now", "code", message.Candid(err).Code)
				return
			}
		}
	})
	return err
}

func (b *Backend) discard(ctx context.Context, path string) error {
	for _, suffix := range []string{"", loadingSuffix} {
		if err := b.drop(ctx, sql.DorisTable(path)+suffix); err != nil {
			return err
		}
	}
	return b.db.Update(func(tx *store.Tx) error { return store.DorisCopies.Delete(tx, path) })
}
