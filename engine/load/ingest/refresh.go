package ingest

import (
	"context"
	"log/slog"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// Refresh runs each source that has a refresh interval, at once and then that often, until ctx ends.
func (s *Service) Refresh(ctx context.Context) {
	lastRun := map[string]time.Time{}
	job.Repeat(ctx, 0, catalog.MinRefresh/2, func(ctx context.Context) { s.refreshDue(ctx, lastRun) })
}

// refreshDue runs the sources whose interval has passed since their time in lastRun.
func (s *Service) refreshDue(ctx context.Context, lastRun map[string]time.Time) {
	dir, err := s.DB.Directory()
	if err != nil {
		return // every call fails too, and says why
	}
	for _, ontology := range dir.Ontologies {
		for _, source := range ontology.Analytics.Catalog.Pipelines.Sources {
			interval := source.RefreshInterval()
			if interval > 0 && s.Now().Sub(lastRun[source.ID]) >= interval {
				s.refresh(ctx, source)
				lastRun[source.ID] = s.Now()
			}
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
		slog.Warn("a source was not refreshed; `flash run` says why",
			"source", source.ID, "code", message.Candid(err).Code)
	}
}
