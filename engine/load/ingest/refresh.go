package ingest

import (
	"context"
	"log/slog"
	"time"

	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// Refresh calls run for each source and connection that has a refresh interval, at once and then that often,
// until ctx ends.
func (s *Service) Refresh(ctx context.Context, run func(context.Context, RunRequest) (Report, error)) {
	lastRun := map[string]time.Time{}
	job.Repeat(ctx, 0, catalog.MinRefresh/2, func(ctx context.Context) {
		for _, r := range s.refreshed() {
			if s.Now().Sub(lastRun[r.key]) < r.interval {
				continue
			}
			report, err := run(ctx, r.request)
			lastRun[r.key] = s.Now()
			if len(report.Failures) > 0 {
				err = report.Failures[0].Error
			}
			if err != nil && ctx.Err() == nil {
				// The message can quote a row, which logs never hold.
				slog.Warn("a source was not refreshed; `flash status` says why",
					"source", r.id, "code", message.Candid(err).Code)
			}
		}
	})
}

// A refresh is a run that is repeated. The tables of one connection share a key, as they are copied together.
type refresh struct {
	id, key  string
	interval time.Duration
	request  RunRequest
}

func (s *Service) refreshed() (all []refresh) {
	dir, err := s.DB.Directory()
	if err != nil {
		return nil // every call fails too, and says why
	}
	add := func(r refresh) {
		if r.interval > 0 {
			all = append(all, r)
		}
	}
	for _, ontology := range dir.Ontologies {
		declared := &ontology.Analytics.Catalog
		for _, c := range declared.Pipelines.Connections {
			add(refresh{c.ID, connectionKey(c), c.RefreshInterval(), RunRequest{Connection: c.ID}})
		}
		for _, source := range declared.Pipelines.Sources {
			key := tableKey(source.ID)
			if connection := declared.ConnectionOf(source); connection != nil {
				key = connectionKey(*connection)
			}
			request := RunRequest{Source: source.TableName(), Ontology: source.OntologyName()}
			add(refresh{source.ID, key, source.RefreshInterval(), request})
		}
	}
	return all
}
