package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
)

// maxOffers bounds the queries that a page's own filters cost, and again those that a reader adds.
const maxOffers = 6

// An Offer is a field that a page can be filtered by.
type Offer struct {
	// Name is the Field or, for one that a reader has added, what they called it.
	Name, Table, Field string
	// Values are the first that the caller can see. HasMore says that a search may find others.
	Values  []string
	HasMore bool
	// metric is one that has the field, if the field is not a table's.
	metric string
}

// Offers are the ways in which a page of a dashboard can be narrowed.
type Offers struct {
	Fields []Offer
	// Others are the columns that can be added, as table.column.
	Others []string
	// Timed says that some tile takes a start and an end.
	Timed bool
}

// Offers lists the fields that a page's tiles group by, and those that are added, with the values that the caller can
// see. view is the caller's, computed for this call with query.Scopes, and page holds only tiles that it shows.
func (s *Service) Offers(
	ctx context.Context, caller engine.Caller, view *access.View, page catalog.Page, added ...string,
) Offers {
	model := meaning.Of(view)
	offers := offersOf(model, page, added)
	for i := range min(len(offers.Fields), 2*maxOffers) {
		// The tiles tell of a failure, and a value can still be typed.
		_ = s.listValues(ctx, caller, model, &offers.Fields[i], nil)
	}
	return offers
}

// Search returns one of Offers, by its name, with only the values that hold a text.
func (s *Service) Search(
	ctx context.Context, caller engine.Caller, view *access.View, page catalog.Page, name, text string,
) (Offer, error) {
	model := meaning.Of(view)
	offers := offersOf(model, page, []string{name})
	offer := offers.Fields[offers.indexOf(name)]
	filter := catalog.Filter{Field: offer.Field, Op: catalog.OpContains, Value: new(catalog.Scalar(text))}
	if table := model.Table(offer.Table); table != nil && table.Column(offer.Field) != nil &&
		table.Column(offer.Field).Type.Kind != sql.Varchar {
		filter.Op = catalog.OpEqual
	}
	err := s.listValues(ctx, caller, model, &offer, []catalog.Filter{filter})
	return offer, err
}

func (s *Service) listValues(
	ctx context.Context, caller engine.Caller, model *meaning.Model, offer *Offer, filters []catalog.Filter,
) (err error) {
	var result engine.TableResult
	if offer.metric != "" {
		req := metric.Request{Metrics: []string{offer.metric}, GroupBy: []string{offer.Field}, MaxRows: query.MaxRows}
		req.Filters = filters
		result, err = s.metrics.Answer(ctx, caller, model, req)
	} else {
		values := catalog.Query{Table: offer.Table, Dimensions: []catalog.Dimension{{Field: offer.Field}}}
		values.Filters = filters
		result, err = s.metrics.Run(ctx, caller, model, values, query.MaxRows)
	}
	offer.HasMore = result.Truncated
	for _, row := range result.Rows {
		if row[0] != nil && row[0] != "" {
			offer.Values = append(offer.Values, fmt.Sprint(row[0]))
		}
	}
	return err
}

func offersOf(model *meaning.Model, page catalog.Page, added []string) (offers Offers) {
	metrics := metric.Describe(model)
	var counted []*meaning.Table
	for _, tile := range page.Tiles {
		offers.Timed = offers.Timed || metric.Takes(model, tile, metric.Selection{Start: "2000"}, typed.AnyTime)
		counted = append(counted, tablesOf(model, tile)...)
		at := slices.IndexFunc(metrics, func(m metric.Info) bool { return strings.EqualFold(m.ID, tile.Metric) })
		if at >= 0 && metrics[at].Problem == nil {
			offers.addMetric(model, metrics[at], tile)
		}
		if tile.Query != nil {
			offers.addQuery(model, *tile.Query)
		}
	}
	for _, name := range added {
		if offers.indexOf(name) >= 0 {
			continue
		}
		offer := Offer{Name: name, Field: name}
		if column := model.Column(name); column != nil {
			offer.Table, offer.Field = column.Table.Name, column.Name
		}
		offers.Fields = append(offers.Fields, offer)
	}
	offers.addOthers(model, counted)
	return offers
}

// tablesOf lists the tables whose rows a tile counts. Those of SQL are left out, since no filter reaches them.
func tablesOf(model *meaning.Model, tile catalog.Tile) (tables []*meaning.Table) {
	measures := []catalog.Measure{{Metric: tile.Metric}}
	if tile.Query != nil {
		measures = append([]catalog.Measure{{Table: tile.Query.Table}}, tile.Query.Measures...)
	}
	for _, m := range measures {
		if charted, err := model.Metric(m.Metric); err == nil {
			tables = append(tables, charted.Tables()...)
		} else if table := model.Table(m.Table); table != nil {
			tables = append(tables, table)
		}
	}
	return tables
}

// addMetric offers what a metric's processor groups by, and what its tile does. The second is offered with its table,
// so that the tiles of linked tables can take it too.
func (o *Offers) addMetric(model *meaning.Model, info metric.Info, tile catalog.Tile) {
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

// addQuery offers what a query groups by. One of metrics may name a field without its table.
func (o *Offers) addQuery(model *meaning.Model, q catalog.Query) {
	for _, d := range q.ShownDimensions() {
		offer := Offer{Table: cmp.Or(d.Table, q.Table), Field: d.Field}
		if column := model.Column(d.Field); column != nil {
			offer.Table, offer.Field = column.Table.Name, column.Name
		}
		if table := model.Table(offer.Table); (table == nil || !table.KeepsRows()) && len(q.Measures) > 0 {
			offer.metric = q.Measures[0].Metric
		}
		if d.Grain == "" && d.Field != catalog.OwnTime {
			o.add(offer)
		}
	}
}

// addOthers lists the categories of some tables and of their parents that are not offered yet.
func (o *Offers) addOthers(model *meaning.Model, tables []*meaning.Table) {
	for _, table := range tables {
		tables = append(tables, model.Parents(table)...)
	}
	for _, table := range tables {
		for _, column := range table.Columns {
			isOffered := slices.ContainsFunc(o.Fields, func(offer Offer) bool {
				return offer.Field == column.Name && (offer.Table == "" || offer.Table == table.Name)
			})
			isCategory := column.Role == catalog.RoleDimension && table.KeepsRows()
			if isCategory && !isOffered && !slices.Contains(o.Others, column.Path()) {
				o.Others = append(o.Others, column.Path())
			}
		}
	}
}

func (o *Offers) indexOf(name string) int {
	return slices.IndexFunc(o.Fields, func(offer Offer) bool { return offer.Name == name })
}

// add offers a field once, while there is room.
func (o *Offers) add(offer Offer) {
	offer.Name = offer.Field
	sameField := func(other Offer) bool { return strings.EqualFold(other.Field, offer.Field) }
	if len(o.Fields) < maxOffers && !slices.ContainsFunc(o.Fields, sameField) {
		o.Fields = append(o.Fields, offer)
	}
}
