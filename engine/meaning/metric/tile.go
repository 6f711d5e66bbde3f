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

func Shows(view *access.View, tile catalog.Tile) bool {
	if tile.Query != nil {
		_, err := typed.Compile(view, view.Links(), *tile.Query)
		return err == nil
	}
	metric, err := find(view, tile.Metric)
	names := append(engine.Map(tile.Filters, func(f catalog.Filter) string { return f.Field }), tile.X, tile.Series)
	return err == nil && (tile.Grain == "" || metric.hasTime()) && !slices.ContainsFunc(names, func(name string) bool { return name != "" && metric.table.Column(name) == nil })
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

func (s *Service) AnswerTile(ctx context.Context, caller engine.Caller, view *access.View, tile catalog.Tile, selection Selection) (engine.TableResult, error) {
	if tile.Query == nil {
		return s.Answer(ctx, caller, view, tileRequest(tile, selection))
	}
	q := *tile.Query
	q.Filters = slices.Concat(q.Filters, selection.Filters)
	for _, end := range [][2]string{{">=", selection.Start}, {"<=", selection.End}} {
		at := slices.IndexFunc(q.Dimensions, func(d catalog.Dimension) bool { return d.Grain != "" })
		if end[1] != "" && at < 0 {
			return engine.TableResult{}, message.Error(CodeNoTime, "metric/tile_no_time")
		} else if end[1] != "" {
			q.Filters = append(q.Filters, catalog.Filter{Table: q.Dimensions[at].Table, Field: q.Dimensions[at].Field, Op: catalog.Op(end[0]), Value: new(catalog.Scalar(end[1]))})
		}
	}
	return s.Run(ctx, caller, view, view.Links(), q, query.MaxRows)
}

// CheckTile says why a tile cannot be answered on a view, or returns nil.
func CheckTile(view *access.View, tile catalog.Tile) (err error) {
	var tree *sql.Query
	if tile.Query != nil {
		tree, err = typed.Compile(view, view.Links(), *tile.Query)
	} else {
		view = query.WithRollups(view)
		tree, _, err = plan(view, tileRequest(tile, Selection{}))
	}
	if err == nil {
		_, err = typed.ResolveFixed(tree.String(), view)
	}
	return err
}
