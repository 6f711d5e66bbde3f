package ingest

import (
	"context"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/guess"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/doris"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// Live is the state of a table that is queried in place, where it has no files to be stale against.
const Live Freshness = "live in Doris"

func (s *Service) liveColumns(
	ctx context.Context, source catalog.Source,
) (columns []store.Column, skipped []string, err error) {
	if s.options.Doris == nil {
		return nil, nil, message.Error(doris.CodeMisconfigured, "ingest/live_table_needs_doris", source.ID)
	}
	return s.options.Doris.Columns(ctx, source.Reader.Table)
}

// runLive reads the schema of a table that lives in Doris. Its version counts the changes of that schema.
func (s *Service) runLive(
	ctx context.Context, c *catalog.Catalog, source catalog.Source, current store.TableVersion,
) (TableReport, error) {
	columns, skipped, err := s.liveColumns(ctx, source)
	if err != nil {
		return TableReport{}, err
	}
	if current.Live == source.Reader.Table && slices.Equal(current.Columns, columns) {
		report := reportOn(source, current)
		report.Unchanged = true
		return report, nil
	}
	version := store.TableVersion{Live: source.Reader.Table, Columns: columns}
	scratch, err := s.newBuild(s.path(store.TempDir), source.Reader, engine.Silent)
	if err != nil {
		return TableReport{}, err
	}
	defer scratch.discard()
	built := &versionBuild{build: scratch, TableVersion: version}
	built.decide(phrase.Of("ingest/rows_stay_in_doris", source.Reader.Table))
	if len(skipped) > 0 {
		built.decide(phrase.Of("ingest/columns_left_out", message.Both(message.Quoted(skipped))))
	}
	return s.publish(ctx, c, source, built, guess.Uphold)
}
