package metric

import (
	"context"
	"slices"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

// Shows reports whether the user of a model can read all that a tile names.
func Shows(model *meaning.Model, tile catalog.Tile) bool {
	if tile.SQL != "" {
		return CheckTile(model, tile) == nil
	}
	q, err := queryOf(model, tile, Selection{}, typed.AnyTime)
	return err == nil && typed.Fits(model, q)
}

// CheckTile says why a tile cannot be answered on a model, or returns nil.
func CheckTile(model *meaning.Model, tile catalog.Tile) error {
	if tile.SQL != "" {
		tree, err := sql.ParseWithStars(tile.SQL)
		if err == nil {
			_, err = sql.Resolve(tree, model.View, typed.AnyTime)
		}
		return err
	}
	q, err := queryOf(model, tile, Selection{}, typed.AnyTime)
	if err != nil {
		return err
	}
	return typed.Check(model, q)
}

// AnswerTile answers a tile for the selected rows, on a model that is the caller's, computed for this call.
func (s *Service) AnswerTile(
	ctx context.Context, caller engine.Caller, model *meaning.Model, tile catalog.Tile, selection Selection,
	maxRows int,
) (engine.TableResult, error) {
	if tile.SQL != "" {
		if tile.Chart == "line" || tile.Chart == "area" || tile.Chart == "bar" {
			maxRows = query.RowsToDraw(caller, maxRows)
		}
		return s.answerSQL(ctx, caller, model, tile.SQL, selection, maxRows)
	}
	q, err := queryOf(model, tile, selection, s.Now())
	if err != nil {
		return engine.TableResult{}, err
	}
	return s.run(ctx, caller, model, q, maxRows, query.Remarks{Warnings: Cautions(q, s.Now())})
}

func (s *Service) answerSQL(
	ctx context.Context, caller engine.Caller, model *meaning.Model, text string, selection Selection, maxRows int,
) (engine.TableResult, error) {
	// Filtering its result would not be filtering the rows that it is computed from.
	switch {
	case len(selection.Filters) > 0:
		return engine.TableResult{}, message.Error(engine.CodeInvalidArgument, "metric/sql_takes_no_filter")
	case selection.Start != "" || selection.End != "":
		return engine.TableResult{}, message.Error(meaning.CodeNoTime, "metric/sql_takes_no_filter")
	}
	tree, err := sql.ParseWithStars(text)
	if err != nil {
		return engine.TableResult{}, err
	}
	return s.query.RunTree(ctx, caller, model.View, tree, maxRows, query.Remarks{})
}

// DimensionsOf counts the first columns of a tile's result that are no figures.
func DimensionsOf(tile catalog.Tile, result engine.TableResult) int {
	switch {
	case tile.Query != nil:
		return len(tile.Query.ShownDimensions())
	case tile.Metric != "":
		return len(result.Columns) - 1
	case tile.Chart == "kpi":
		return 0
	}
	// The figures of SQL are the numbers at its end. A chart needs something to draw them along.
	count := len(result.Columns)
	for count > 0 && isNumber(result.Columns[count-1]) {
		count--
	}
	if count == 0 && len(result.Columns) > 1 && tile.Chart != "table" {
		return 1
	}
	return count
}

func isNumber(column engine.ColumnContract) bool {
	typ, _ := sql.ParseType(column.SQLDataType) // it was written from a Type
	return typ.IsNumeric()
}

// queryOf is the typed query of a tile that has a metric or a query.
func queryOf(model *meaning.Model, tile catalog.Tile, selection Selection, now time.Time) (catalog.Query, error) {
	if tile.Query != nil {
		return selection.narrow(*tile.Query), nil
	}
	selection.Filters = slices.Concat(tile.Filters, selection.Filters)
	req := Request{Metrics: []string{tile.Metric}, Grain: tile.Grain, Selection: selection}
	req.GroupBy = slices.DeleteFunc([]string{tile.X, tile.Series}, func(name string) bool { return name == "" })
	if tile.Top != 0 {
		req.Top = &catalog.Top{N: tile.Top}
	}
	return req.translate(model, now)
}

// narrow adds the selection to a typed query. Its start and end are those of the first dimension that has a grain,
// or else of the measures' own time.
func (s Selection) narrow(q catalog.Query) catalog.Query {
	date := catalog.Dimension{Field: catalog.OwnTime}
	if at := slices.IndexFunc(q.Dimensions, func(d catalog.Dimension) bool { return d.Grain != "" }); at >= 0 {
		date = q.Dimensions[at]
	}
	q.Filters = slices.Concat(q.Filters, s.Filters, s.limitsOn(date))
	return q
}
