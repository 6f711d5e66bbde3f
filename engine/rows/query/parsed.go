package query

import (
	"context"
	"fmt"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// Recent short queries are kept parsed and resolved, as that is much of a cached answer's time.
const (
	parsedQueries       = 256
	maxKeptQueryBytes   = 4 << 10
	maxKeptEmittedBytes = 64 << 10
	// preparedBytes bounds those of all users. A resolved query takes about treeBytes for each byte of its SQL.
	preparedBytes = 64 << 20
	treeBytes     = 16
)

// A parsed is a query's tree with its canonical text. It is shared, and its tree is never changed.
type parsed struct {
	tree      *sql.Query
	canonical canonical
	// isKept is set on a caller's own text, which is always run on a view as it was computed.
	isKept bool
}

func parsedOf(tree *sql.Query) parsed {
	return parsed{tree: tree, canonical: canonicalOf(tree.String())}
}

// A canonical is a query's canonical text and its hash. Once it is resolved, it also has what it reads.
type canonical struct {
	text, sha256 string
	tables       []string
	parents      []store.VersionRef
}

func canonicalOf(text string) canonical {
	return canonical{text: text, sha256: engine.SHA256([]byte(text))}
}

// resolvedAs adds the SQL of the views that the query turned out to read, and their names and those of its tables.
func (c canonical) resolvedAs(stmt *sql.Statement) canonical {
	if len(stmt.Views) > 0 {
		c = canonicalOf(stmt.RecordViews() + c.text)
	}
	c.tables, c.parents = stmt.NamesRead(), parentVersions(stmt)
	return c
}

func (c canonical) recordIn(entry store.AuditEntry) {
	query := entry.Query
	query.Text, query.SHA256, query.Tables, query.Parents = c.text, c.sha256, c.tables, c.parents
}

// A queryText is a query as it was typed, and whether it may have stars.
type queryText struct {
	text  string
	stars bool
}

func (s *Service) parse(typed queryText) (parsed, error) {
	if known, found := s.parsed.Get(typed); found {
		return known, nil
	}
	read := sql.Parse
	if typed.stars {
		read = sql.ParseWithStars
	}
	tree, err := read(typed.text)
	if err != nil {
		return parsed{}, err
	}
	query := parsedOf(tree)
	if len(typed.text) <= maxKeptQueryBytes {
		query.isKept = true
		s.parsed.Add(typed, query)
	}
	return query, nil
}

// A prepared is a query that is ready to run.
type prepared struct {
	stmt              *sql.Statement
	emitted, cacheKey string
	// canonical is the query's text with that of its views, as the audit log keeps it.
	canonical canonical
	access    sql.Review
	sources   []readSource
	basis     basis
}

// A basis is all that preparing depends on besides the Directory and the clock.
type basis struct {
	tree           *sql.Query
	user, ontology store.ID
	maxRows        int
}

// prepare resolves and emits a query, unless that was done on the same basis and did not read the clock.
func (s *Service) prepare(
	ctx context.Context, admitted *admission, view *access.View, query parsed, maxRows int, now time.Time,
) (prepared, error) {
	on := basis{query.tree, view.User.ID, view.Ontology.ID, maxRows}
	if kept, found := s.prepared.Get(view.Generation, on); found {
		return *kept, nil
	}
	stmt, err := admitted.resolve(ctx, query.tree, view, now)
	if err != nil {
		return prepared{}, err
	}
	// One row more than is returned tells whether any were cut.
	emitted, err := s.backend.Emit(stmt, int64(maxRows)+1)
	if err != nil {
		return prepared{}, err
	}
	// The emitted SQL holds the table versions, the row filters and the clock.
	// Warnings also depend on what the catalog declares, and on which parts are a view's.
	declared, views := view.Ontology.Analytics.ConfigHash, len(stmt.Views)
	key := engine.SHA256(fmt.Appendf(nil, "%s %s %d %d %s", view.PolicyHash, declared, views, maxRows, emitted))
	ready := prepared{
		stmt: stmt, emitted: emitted, cacheKey: key, basis: on,
		canonical: query.canonical.resolvedAs(stmt), access: reviewAccess(view, stmt), sources: sourcesRead(view, stmt),
	}
	if query.isKept && !stmt.ReadsClock && len(emitted) <= maxKeptEmittedBytes {
		s.prepared.Put(view.Generation, on, new(ready), treeBytes*len(emitted)+entryFootprint*len(stmt.Columns))
	}
	return ready, nil
}
