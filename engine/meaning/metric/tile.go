package metric

import (
	"context"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
)

// Shows reports whether the user of a view can read all that a tile names.
func Shows(view *access.View, tile catalog.Tile) bool {
	if tile.Query != nil {
		_, err := typed.Compile(view, view.Links(), *tile.Query)
		return err == nil
	}
	metric, err := find(view, tile.Metric)
	if err != nil || tile.Grain != "" && !metric.hasTime() {
		return false
	}
	names := append(engine.Map(tile.Filters, func(f catalog.Filter) string { return f.Field }), tile.X, tile.Series)
	return !slices.ContainsFunc(names, func(name string) bool { return name != "" && metric.table.Column(name) == nil })
}

func tileRequest(tile catalog.Tile, selection Selection) Request {
	selection.Filters = slices.Concat(tile.Filters, selection.Filters)
	req := Request{Metrics: []string{tile.Metric}, Grain: tile.Grain, Selection: selection, MaxRows: query.MaxRows}
	req.GroupBy = slices.DeleteFunc([]string{tile.X, tile.Series}, func(name string) bool { return name == "" })
	if tile.Top != 0 {
		req.Top = &catalog.Top{N: tile.Top}
	}
	return req
}

// AnswerTile answers a tile for the selected rows, on a view that is the caller's, computed for this call.
func (s *Service) AnswerTile(
	ctx context.Context, caller engine.Caller, view *access.View, tile catalog.Tile, selection Selection,
) (engine.TableResult, error) {
	if tile.Query == nil {
		return s.Answer(ctx, caller, view, tileRequest(tile, selection))
	}
	q, err := selection.narrow(*tile.Query)
	if err != nil {
		return engine.TableResult{}, err
	}
	return s.Run(ctx, caller, view, view.Links(), q, query.MaxRows)
}

// narrow adds the selection to a typed query. Its start and end are those of the first dimension that has a grain.
func (s Selection) narrow(q catalog.Query) (catalog.Query, error) {
	q.Filters = slices.Concat(q.Filters, s.Filters)
	if s.Start == "" && s.End == "" {
		return q, nil
	}
	at := slices.IndexFunc(q.Dimensions, func(d catalog.Dimension) bool { return d.Grain != "" })
	if at < 0 {
		return q, message.Error(CodeNoTime, "metric/tile_without_time")
	}
	date := q.Dimensions[at]
	limit := func(op catalog.Op, period catalog.Scalar) {
		if period != "" {
			q.Filters = append(q.Filters, catalog.Filter{Table: date.Table, Field: date.Field, Op: op, Value: &period})
		}
	}
	limit(catalog.OpAtLeast, catalog.Scalar(s.Start))
	limit(catalog.OpAtMost, catalog.Scalar(s.End))
	return q, nil
}

// CheckTile says why a tile cannot be answered on a view, or returns nil.
func CheckTile(view *access.View, tile catalog.Tile) (err error) {
	var tree *sql.Query
	if tile.Query != nil {
		tree, err = typed.Compile(view, view.Links(), *tile.Query)
	} else {
		view = query.WithRollups(view)
		tree, _, err = compile(view, tileRequest(tile, Selection{}))
	}
	if err == nil {
		_, err = typed.ResolveFixed(tree.String(), view)
	}
	return err
}
