package dashboard

import (
	"context"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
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
	offers := offersOf(metric.Visible(view), page)
	for i, offer := range offers.Fields {
		var result engine.TableResult
		var err error
		if offer.metric != "" {
			result, err = s.metrics.Answer(ctx, caller, view, metric.Request{Metrics: []string{offer.metric}, GroupBy: []string{offer.Field}, MaxRows: query.MaxRows})
		} else {
			result, err = s.metrics.Run(ctx, caller, view, nil, catalog.Query{Table: offer.Table, Dimensions: []catalog.Dimension{{Field: offer.Field}}}, query.MaxRows)
		}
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

func offersOf(metrics []metric.Info, page catalog.Page) (offers Offers) {
	add := func(offer Offer) {
		if len(offers.Fields) < maxOffers && !slices.ContainsFunc(offers.Fields, func(other Offer) bool { return strings.EqualFold(other.Field, offer.Field) }) {
			offers.Fields = append(offers.Fields, offer)
		}
	}
	for _, tile := range page.Tiles {
		if i := slices.IndexFunc(metrics, func(m metric.Info) bool { return strings.EqualFold(m.ID, tile.Metric) }); i >= 0 {
			offers.Timed = offers.Timed || metrics[i].TimeColumn != ""
			for _, field := range metrics[i].Dimensions {
				add(Offer{Field: field, metric: tile.Metric})
			}
		}
		if tile.Query == nil {
			continue
		}
		for _, dimension := range tile.Query.Dimensions {
			switch {
			case dimension.Grain != "":
				offers.Timed = true
			case dimension.Table != "":
				add(Offer{Table: dimension.Table, Field: dimension.Field})
			default:
				add(Offer{Table: tile.Query.Table, Field: dimension.Field})
			}
		}
	}
	return offers
}
