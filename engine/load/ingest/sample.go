package ingest

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// The bounds of a sample.
const (
	DefaultSampleRows = 1000
	MaxSampleRows     = 100_000
	MaxExamples       = 8
	maxExampleLength  = 200
)

// A sample is the start of one file, in a scratch folder until it is discarded.
type sample struct {
	*build
	piece
	columns []store.Column
}

func (s *Service) sample(ctx context.Context, source catalog.Source, index int, path string, limit int) (_ *sample, err error) {
	// Without a workspace there is no state/, and none may be made.
	parent := s.path(store.TempDir)
	if s.isLost(store.TempDir) {
		parent = os.TempDir()
	}
	b, err := s.newBuild(parent, source.Reader, engine.Silent)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			b.discard()
		}
	}()
	b.maxRows, b.discreet = limit, true
	parts, err := b.open(ctx, input{name: path, path: s.path(path)})
	if err != nil {
		return nil, err
	}
	read, err := b.settle(parts[:1])
	if err != nil {
		return nil, err
	}
	p, err := planTransforms(source, index, read.columns())
	if err != nil {
		return nil, err
	}
	rows, err := b.load(ctx, parts[:1], read, p)
	return &sample{build: b, piece: rows, columns: p.columns}, err
}

// A Profile describes the first rows of a file.
type Profile struct {
	SampleRows int64   `json:"sampleRows"`
	Fields     []Field `json:"fields"`
}

// A Field is a column of a Profile.
type Field struct {
	Name        string `json:"name"`
	SQLDataType string `json:"sqlDataType"`
	Nulls       int64  `json:"nulls"`
	Distinct    int64  `json:"distinct"`
	// Examples are the commonest values, given only where they were asked for.
	Examples []string `json:"examples,omitzero"`
}

// Profile reads at most limit rows of a reader's one file, and keeps none of them.
func (s *Service) Profile(ctx context.Context, reader catalog.Reader, limit int, exampleFields []string) (Profile, error) {
	if err := checkOptions(reader.ReadOptions); err != nil {
		return Profile{}, err
	}
	found, err := s.sample(ctx, catalog.Source{Reader: reader}, 0, reader.Files[0], limit)
	if err != nil {
		return Profile{}, err
	}
	defer found.discard()
	from := " FROM " + sql.DuckParquet(found.path)
	counts, err := found.build.rows(ctx, "SELECT "+strings.Join(engine.Map(found.columns, func(c store.Column) string {
		return fmt.Sprintf("count(*) - count(%s), count(DISTINCT %[1]s)", c.Stored)
	}), ", ")+from)
	if err != nil {
		return Profile{}, err
	}
	profile := Profile{SampleRows: found.piece.rows}
	for i, column := range found.columns {
		profile.Fields = append(profile.Fields, Field{Name: column.Name, SQLDataType: column.Type, Nulls: counts[0][2*i].(int64), Distinct: counts[0][2*i+1].(int64)})
	}
	for _, name := range exampleFields {
		i := slices.IndexFunc(profile.Fields, func(f Field) bool { return strings.EqualFold(f.Name, name) })
		if i < 0 {
			names := engine.Map(profile.Fields, func(f Field) string { return f.Name })
			return Profile{}, message.Error(engine.CodeInvalidArgument, "ingest/sample_no_field", name, message.Suggest(name, names))
		}
		examples, err := found.build.rows(ctx, fmt.Sprintf("SELECT left(CAST(%s AS VARCHAR), %d)%s WHERE %[1]s IS NOT NULL GROUP BY %[1]s ORDER BY count(*) DESC, %[1]s LIMIT %[4]d",
			storedName(i), maxExampleLength, from, MaxExamples))
		if err != nil {
			return Profile{}, err
		}
		profile.Fields[i].Examples = append([]string{}, engine.Map(examples, func(row []any) string { return row[0].(string) })...)
	}
	return profile, nil
}
