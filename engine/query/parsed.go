package query

import (
	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/sql"
)

// Recent short queries are kept parsed, as parsing is a fifth of a cached answer's time.
const (
	parsedQueries     = 256
	maxKeptQueryBytes = 4 << 10
)

// A parsed is a query's tree with its canonical text. It is shared, and never changed.
type parsed struct {
	tree              *sql.Query
	canonical, sha256 string
}

func parsedOf(tree *sql.Query) parsed {
	canonical := tree.String()
	return parsed{tree: tree, canonical: canonical, sha256: engine.SHA256([]byte(canonical))}
}

func (s *Service) parse(text string) (parsed, error) {
	if known, found := s.parsed.Get(text); found {
		return known, nil
	}
	tree, err := sql.Parse(text)
	if err != nil {
		return parsed{}, err
	}
	query := parsedOf(tree)
	if len(text) <= maxKeptQueryBytes {
		s.parsed.Add(text, query)
	}
	return query, nil
}
