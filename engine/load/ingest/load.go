package ingest

import (
	"context"
	"fmt"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/phrase"
)

// load reads parts as one unit and puts them through the pipeline.
func (b *build) load(ctx context.Context, parts []part, s schema, p pipeline) (piece, error) {
	var pieces []piece
	for i, file := range parts {
		positions, err := s.positionsIn(file)
		if err != nil {
			return piece{}, err
		}
		query, err := file.load(ctx, s, positions, p.steps != nil)
		if err != nil {
			return piece{}, err
		}
		if p.steps != nil {
			query = fmt.Sprintf("SELECT *, %d AS %s FROM (%s)", i, storedName(len(positions)+1), query)
		}
		b.progress(engine.Progress{Step: phrase.Of("progress/writing", file.name)})
		written, err := b.write(ctx, query)
		if err != nil {
			return piece{}, b.unreadable(ctx, file.input, err)
		}
		pieces = append(pieces, written)
	}
	read, err := b.join(ctx, pieces)
	if err != nil || p.steps == nil {
		return read, err
	}
	return b.transform(ctx, parts, read, p)
}

// transform puts the rows that were read from parts through the pipeline, unless a cast would lose one of their values.
func (b *build) transform(ctx context.Context, parts []part, read piece, p pipeline) (piece, error) {
	b.progress(engine.Progress{Step: phrase.Of("progress/transforming", parts[0].name)})
	for _, c := range p.checks {
		query, err := metric.Emit(c.sql, p.input, read.path)
		if err != nil {
			return piece{}, err
		}
		lost, err := b.rows(ctx, query)
		if err != nil {
			return piece{}, b.unreadable(ctx, parts[0].input, err)
		}
		if len(lost) > 0 {
			line := lost[0][0].(int64)
			file := lost[0][1].(int32)
			value := lost[0][2].(string)
			return piece{}, b.wouldLose(parts[file].place(int(line)), c.column, value, c.to)
		}
	}
	outputs := strings.Join(engine.Map(p.names(), sql.QuoteName), ", ")
	query, err := metric.Emit(p.selecting(outputs, ""), p.input, read.path)
	if err != nil {
		return piece{}, err
	}
	rows, err := b.write(ctx, query)
	return rows, b.unreadable(ctx, parts[0].input, err)
}
