package query

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
)

// WarnStale says that a source's files or declaration have changed since the answer's rows were ingested.
// That is also how a source stands after a refresh has failed.
const WarnStale engine.Code = "STALE_DATA"

// staleness warns once of each stale table that a statement reads, by itself or through its rollups.
// It is asked on every call, since files change while an answer is cached.
func (s *Service) staleness(view *access.View, stmt *sql.Statement) (warnings []engine.Warning) {
	for _, tables := range [][]access.Table{view.Tables, view.Aggregated} {
		for i := range tables {
			table := &tables[i]
			isRead := slices.ContainsFunc(stmt.Tables, func(t *access.Table) bool { return t.ID == table.ID })
			if !isRead || table.Rollup || isLive(table) {
				continue
			}
			source := view.Ontology.Analytics.Catalog.Table(view.Ontology.Name, table.Name)
			if source != nil && s.IsStale(*source, table.Version) {
				warnings = append(warnings, message.Warning(WarnStale, "query/stale", table.Name))
			}
		}
	}
	return warnings
}
