package ingest

import (
	"context"
	"log/slog"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store/catalog"
)

// Refresh runs each source that has a refresh interval, at once and then that often, until ctx ends.
func (s *Service) Refresh(ctx context.Context) {
	lastRun := map[string]time.Time{}
	for ticker := time.NewTicker(catalog.MinRefresh / 2); ctx.Err() == nil; {
		dir, err := s.DB.Directory()
		for i := 0; err == nil && i < len(dir.Ontologies); i++ {
			for _, source := range dir.Ontologies[i].Analytics.Catalog.Pipelines.Sources {
				if interval := source.RefreshInterval(); interval > 0 && time.Since(lastRun[source.ID]) >= interval {
					s.refresh(ctx, source)
					lastRun[source.ID] = time.Now()
				}
			}
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
}

func (s *Service) refresh(ctx context.Context, source catalog.Source) {
	report, err := s.Run(ctx, RunRequest{Source: source.TableName(), Ontology: source.OntologyName()}, engine.Silent)
	if len(report.Failures) > 0 {
		err = report.Failures[0].Error
	}
	if err != nil && ctx.Err() == nil {
		// The message can quote a row, which logs never hold.
		slog.Warn("a source was not refreshed; `flash run` says why", "source", source.ID, "code", engine.Candid(err).Code)
	}
}
