package dashboard

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
)

// maxOffers bounds the queries that a page's filters cost.
const maxOffers = 6

// An Offer is a field that a page can be filtered by. It has no Values where there are too many to list.
type Offer struct {
	Table, Field string
	Values       []string
	// metric is one that has the field, if the field is not a table's.
	metric string
}

// Offers are the ways in which a page of a dashboard can be narrowed.
type Offers struct {
	Fields []Offer
	// Timed says that some tile takes a start and an end.
	Timed bool
}

// Offers lists the fields that a page's tiles group by, with the values that the caller can see.
// view is the caller's, computed for this call with query.Scopes, and page holds only tiles that it shows.
func (s *Service) Offers(ctx context.Context, caller engine.Caller, view *access.View, page catalog.Page) Offers {
	model := meaning.Of(view)
	offers := offersOf(model, page)
	for i, offer := range offers.Fields {
		result, err := s.groupBy(ctx, caller, model, offer)
		if err != nil || result.Truncated {
			continue // the tiles tell of a failure, and a value can still be typed
		}
		for _, row := range result.Rows {
			if text, isText := row[0].(string); isText && text != "" {
				offers.Fields[i].Values = append(offers.Fields[i].Values, text)
			}
		}
	}
	return offers
}

// groupBy gives a row for each value of the offer's field, which is the first cell.
func (s *Service) groupBy(
	ctx context.Context, caller engine.Caller, model *meaning.Model, offer Offer,
) (engine.TableResult, error) {
	if offer.metric != "" {
		req := metric.Request{Metrics: []string{offer.metric}, GroupBy: []string{offer.Field}, MaxRows: query.MaxRows}
		return s.metrics.Answer(ctx, caller, model, req)
	}
	values := catalog.Query{Table: offer.Table, Dimensions: []catalog.Dimension{{Field: offer.Field}}}
	return s.metrics.Run(ctx, caller, model, values, query.MaxRows)
}

func offersOf(model *meaning.Model, page catalog.Page) (offers Offers) {
	metrics := metric.Describe(model)
	for _, tile := range page.Tiles {
		at := slices.IndexFunc(metrics, func(m metric.Info) bool { return strings.EqualFold(m.ID, tile.Metric) })
		if at >= 0 && metrics[at].Problem == nil {
			offers.addMetric(model, metrics[at], tile)
		}
		if tile.Query == nil {
			continue
		}
		for _, dimension := range tile.Query.Dimensions {
			if dimension.Grain != "" {
				offers.Timed = true
			} else {
				offers.add(Offer{Table: cmp.Or(dimension.Table, tile.Query.Table), Field: dimension.Field})
			}
		}
	}
	return offers
}

// addMetric offers what a metric's processor groups by, and what its tile does. The second is offered with its table,
// so that the tiles of linked tables can take it too.
func (o *Offers) addMetric(model *meaning.Model, info metric.Info, tile catalog.Tile) {
	o.Timed = o.Timed || info.TimeColumn != ""
	if info.Metric.Processor != "" {
		for _, field := range info.Dimensions {
			o.add(Offer{Field: field, metric: tile.Metric})
		}
	}
	for _, field := range []string{tile.X, tile.Series} {
		column := cmp.Or(info.Metric.Tables()[0].Column(field), model.Column(field))
		if column != nil && !column.Type.IsTemporal() && column.Table.KeepsRows() {
			o.add(Offer{Table: column.Table.Name, Field: column.Name})
		}
	}
}

// add offers a field once, while there is room.
func (o *Offers) add(offer Offer) {
	sameField := func(other Offer) bool { return strings.EqualFold(other.Field, offer.Field) }
	if len(o.Fields) < maxOffers && !slices.ContainsFunc(o.Fields, sameField) {
		o.Fields = append(o.Fields, offer)
	}
}
