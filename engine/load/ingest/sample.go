package ingest

import (
	"context"
	"fmt"
	"os"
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

func (s *Service) sample(
	ctx context.Context, source catalog.Source, index int, path string, limit int,
) (_ *sample, err error) {
	// Without a workspace there is no state/, and none may be made.
	parent := s.path(store.TempDir)
	if s.isLost(store.TempDir) {
		parent = os.TempDir()
	}
	b, err := s.newBuild(parent, engine.Silent)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			b.discard()
		}
	}()
	b.maxRows, b.discreet = limit, true
	sections, err := b.open(ctx, s.inputOf(source.Reader, source.Reader.ReadingsOf(path)[0], store.InputFile{}))
	if err != nil {
		return nil, err
	}
	read, err := settle(sections[:1], source.Reader.ReadOptions, nil)
	if err != nil {
		return nil, err
	}
	p, err := compileTransforms(source, index, read.columns())
	if err != nil {
		return nil, err
	}
	rows, err := b.load(ctx, sections[:1], read, p)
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
func (s *Service) Profile(
	ctx context.Context, reader catalog.Reader, limit int, exampleFields []string,
) (Profile, error) {
	if err := checkOptions(reader.ReadOptions); err != nil {
		return Profile{}, err
	}
	found, err := s.sample(ctx, catalog.Source{Reader: reader}, 0, reader.Files[0], limit)
	if err != nil {
		return Profile{}, err
	}
	defer found.discard()
	fields, err := found.fields(ctx)
	if err != nil {
		return Profile{}, err
	}
	names := engine.Map(fields, func(f Field) string { return f.Name })
	for _, name := range exampleFields {
		i := engine.IndexFold(names, name)
		if i < 0 {
			return Profile{}, message.Error(engine.CodeInvalidArgument, "ingest/no_sample_field",
				name, message.Suggest(name, names))
		}
		fields[i].Examples, err = found.commonestValues(ctx, i)
		if err != nil {
			return Profile{}, err
		}
	}
	return Profile{SampleRows: found.piece.rows, Fields: fields}, nil
}

func (s *sample) fields(ctx context.Context) ([]Field, error) {
	outputs := engine.Map(s.columns, func(c store.Column) string {
		return fmt.Sprintf("count(*) - count(%s), count(DISTINCT %[1]s)", c.Stored)
	})
	counts, err := s.build.rows(ctx, "SELECT "+strings.Join(outputs, ", ")+" FROM "+sql.DuckParquet(s.path))
	if err != nil {
		return nil, err
	}
	fields := make([]Field, len(s.columns))
	for i, column := range s.columns {
		nulls := counts[0][2*i].(int64)
		distinct := counts[0][2*i+1].(int64)
		fields[i] = Field{Name: column.Name, SQLDataType: column.Type, Nulls: nulls, Distinct: distinct}
	}
	return fields, nil
}

func (s *sample) commonestValues(ctx context.Context, column int) ([]string, error) {
	const query = "SELECT left(CAST(%[1]s AS VARCHAR), %[2]d) FROM %[3]s WHERE %[1]s IS NOT NULL" +
		" GROUP BY %[1]s ORDER BY count(*) DESC, %[1]s LIMIT %[4]d"
	from := sql.DuckParquet(s.path)
	rows, err := s.build.rows(ctx, fmt.Sprintf(query, storedName(column), maxExampleLength, from, MaxExamples))
	return engine.Map(rows, func(row []any) string { return row[0].(string) }), err
}
