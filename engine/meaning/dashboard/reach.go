package dashboard

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/store/catalog"
)

// Presets are the periods that are offered to choose from.
var Presets = []string{
	"today", "yesterday", "last 7 days", "last 30 days", "this month", "last month",
	"this quarter", "last quarter", "this year", "last year", "year to date", "last 12 months",
}

// unreachedBy lists the fields of a selection that a sound tile cannot be filtered by, whatever their values.
// catalog.OwnTime stands for the start and the end.
func unreachedBy(model *meaning.Model, tile catalog.Tile, selection metric.Selection, now time.Time) (fields []string) {
	if metric.CheckTile(model, tile) != nil {
		return nil
	}
	for _, f := range selection.Filters {
		anyValue := catalog.Filter{Table: f.Table, Field: f.Field, Via: f.Via, Op: catalog.OpNotNull}
		isReached := metric.Takes(model, tile, metric.Selection{Filters: []catalog.Filter{anyValue}}, now)
		if !isReached && !slices.Contains(fields, f.Field) {
			fields = append(fields, f.Field)
		}
	}
	dates := metric.Selection{Start: selection.Start, End: selection.End}
	if _, err := dates.Span(now); err == nil && !metric.Takes(model, tile, dates, now) {
		fields = append(fields, catalog.OwnTime)
	}
	return fields
}

// alsoNarrowed lists the fields of a selection on which a tile has a condition of its own. Both then hold, which may
// leave no row. catalog.OwnTime stands for the start and the end.
func alsoNarrowed(model *meaning.Model, tile catalog.Tile, selection metric.Selection) (fields []string) {
	if tile.Query == nil {
		return nil
	}
	for _, own := range tile.Query.Filters {
		column := cmp.Or(model.Column(cmp.Or(own.Table, tile.Query.Table)+"."+own.Field), model.Column(own.Field))
		isOnTime := own.Field == catalog.OwnTime || column != nil && column.Type.IsTemporal()
		if isOnTime && selection.Start+selection.End != "" {
			fields = append(fields, catalog.OwnTime)
		}
		for _, f := range selection.Filters {
			if strings.EqualFold(f.Field, own.Field) || column != nil && column == model.Column(f.Field) {
				fields = append(fields, f.Field)
			}
		}
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}
