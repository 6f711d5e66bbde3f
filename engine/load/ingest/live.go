package ingest

import (
	"context"
	"fmt"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/doris"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// Live is the state of a table that is queried in place, where it has no files to be stale against.
const Live Freshness = "live in Doris"

func (s *Service) liveColumns(ctx context.Context, source catalog.Source) (columns []store.Column, skipped []string, err error) {
	if s.options.Doris == nil {
		return nil, nil, message.Error(doris.CodeMisconfigured, "ingest/source_reads_doris", source.ID)
	}
	return s.options.Doris.Columns(ctx, source.Reader.Table)
}

// runLive reads the schema of a table that lives in Doris. Its version counts the changes of that schema.
func (s *Service) runLive(ctx context.Context, c *catalog.Catalog, source catalog.Source, current store.TableVersion) (TableReport, error) {
	columns, skipped, err := s.liveColumns(ctx, source)
	if err != nil {
		return TableReport{}, err
	}
	if current.Live == source.Reader.Table && slices.Equal(current.Columns, columns) {
		report := reportOn(source, current)
		report.Unchanged = true
		return report, nil
	}
	made := &making{build: &build{progress: engine.Silent}, TableVersion: store.TableVersion{Live: source.Reader.Table, Columns: columns}}
	report, err := s.publish(ctx, c, source, made)
	report.Decisions = []string{fmt.Sprintf("Its rows stay in %s, where they are queried in place.", source.Reader.Table)}
	if len(skipped) > 0 {
		report.Decisions = append(report.Decisions, "Left out for their types: "+engine.QuoteList(skipped, " and ")+".")
	}
	return report, err
}
