package metric

import (
	"time"

	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/store/catalog"
)

// Span is the time from the selection's start to its end, or says why there is none. A missing side is zero.
func (s Selection) Span(now time.Time) (typed.Period, error) {
	t := translation{Request: Request{Selection: s}}
	span, err := t.addSpan(now)
	if s.End == "" {
		span.End = time.Time{}
	}
	return span, err
}

// Takes reports whether a tile can be narrowed to a selection. It reads no rows.
func Takes(model *meaning.Model, tile catalog.Tile, selection Selection, now time.Time) bool {
	if tile.SQL != "" {
		return len(selection.Filters) == 0 && selection.Start == "" && selection.End == ""
	}
	q, err := queryOf(model, tile, selection, now)
	if err == nil {
		_, err = typed.Compile(model, q, now)
	}
	return err == nil
}
