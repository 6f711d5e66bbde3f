package dashboard_test

import (
	"fmt"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/dashboard"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

const board = `
dashboards:
  - id: board
    pages:
      - id: main
        tiles:
          - {id: by_region, chart: bar, metric: revenue, x: region}
          - {id: customers, chart: kpi, metric: customers}
      - id: typed
        tiles:
          - id: yearly
            chart: line
            query: {table: orders, dimensions: [{field: day, grain: year}], measures: [{aggregate: count}]}
          - id: tiers
            chart: table
            query: {table: orders, dimensions: [{table: customers, field: tier}], measures: [{aggregate: count}]}
`

func shop(t *testing.T) *enginetest.Workspace {
	w := enginetest.Shop(t)
	w.Declare(map[string]string{"dashboards": board})
	return w
}

func open(w *enginetest.Workspace, caller engine.Caller, req dashboard.Request) (dashboard.PageResult, error) {
	return w.Dashboards.Answer(w.T.Context(), caller, enginetest.Only, req)
}

// tiles gives each tile's rows, or the code of its error.
func tiles(page dashboard.PageResult) []string {
	return engine.Map(page.Tiles, func(tile dashboard.TileResult) string {
		if tile.Error != nil {
			return string(tile.Error.Code)
		}
		return expect.Grid(*tile.Result)
	})
}

// A tile that cannot take a selection says so, rather than showing unfiltered data.
func TestEachTileTakesTheSelectionOrFails(t *testing.T) {
	t.Parallel()
	w := shop(t)
	from2025, toJanuary := metric.Selection{Start: "2025"}, metric.Selection{End: "2025-01"}
	west := metric.Selection{Filters: []catalog.Filter{{Field: "region", Values: []catalog.Scalar{"West"}}}}
	for _, c := range []struct {
		name, page string
		selection  metric.Selection
		want       []string
	}{
		{"the first page", "", metric.Selection{}, []string{"East|70.00; West|50.00", "3"}},
		{"metrics from a start", "main", from2025, []string{"East|30.00; West|50.00", "METRIC_HAS_NO_TIME"}},
		{"metrics with a filter", "main", west, []string{"West|50.00", "SQL_UNKNOWN_COLUMN"}},
		{"queries", "TYPED", metric.Selection{}, []string{"2024-01-01|1; 2025-01-01|4", "NULL|1; gold|3; plain|1"}},
		{"queries to an end", "typed", toJanuary, []string{"2024-01-01|1; 2025-01-01|1", "gold|2"}},
		{"queries with a filter", "typed", west, []string{"2025-01-01|2", "NULL|1; plain|1"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			page := expect.Must(open(w, w.Admin, dashboard.Request{Page: c.page, Selection: c.selection}))
			expect.Equal(t, tiles(page), c.want)
		})
	}
}

func TestADashboardIsFoundByItsNameOrItsID(t *testing.T) {
	t.Parallel()
	w := shop(t)
	listed := expect.Must(w.Dashboards.ListPinboards(w.View(w.Admin)))
	for _, wanted := range []string{"Board", listed[0].ID.String()} {
		page := expect.Must(open(w, w.Admin, dashboard.Request{Dashboard: wanted}))
		expect.Equal(t, page.Pages, []dashboard.PageTitle{{ID: "main", Title: "main"}, {ID: "typed", Title: "typed"}})
		expect.Equal(t, []any{page.Tiles[0].Unit, page.Tiles[0].Dimensions}, []any{"EUR", 1})
	}
	for want, req := range map[string]dashboard.Request{`"board"?`: {Dashboard: "bord"}, `"main"?`: {Page: "man"}} {
		refusal := expect.Refused(t, dashboard.CodeNotFound, expect.Failure(open(w, w.Admin, req)))
		expect.Contains(t, refusal.Message, want)
	}
}

func TestAReaderGetsOnlyTheTilesThatTheyCanRead(t *testing.T) {
	t.Parallel()
	w := shop(t)
	ana := w.AddUser("ana", store.RoleReader, access.Permission{Table: "orders", Columns: []string{"id", "region"}})
	expect.Refused(t, dashboard.CodeNotFound, expect.Failure(open(w, ana, dashboard.Request{Dashboard: "board"})))
	w.Allow("ana", access.Permission{Table: "orders", Columns: []string{"day"}, Rows: "region = 'West'"})
	page := expect.Must(open(w, ana, dashboard.Request{}))
	expect.Equal(t, page.Pages, []dashboard.PageTitle{{ID: "typed", Title: "typed"}})
	expect.Equal(t, tiles(page), []string{"2025-01-01|2"})
}

func TestAPageOffersTheValuesThatItsReaderSees(t *testing.T) {
	t.Parallel()
	w := shop(t)
	ana := w.AddUser("ana", store.RoleReader, access.Permission{}, access.Permission{Table: "orders", Rows: "id > 3"})
	view := w.View(ana)
	var offered []string
	for _, page := range expect.Must(w.Dashboards.Boards(view))[0].Pages {
		offers := w.Dashboards.Offers(t.Context(), ana, view, page)
		expect.Equal(t, offers.Timed, true)
		for _, offer := range offers.Fields {
			offered = append(offered, fmt.Sprint(offer.Field, offer.Values))
		}
	}
	expect.Equal(t, offered, []string{"region[West]", "tier[gold plain]"})
}

func TestATileNamesTheFiltersThatCannotReachIt(t *testing.T) {
	t.Parallel()
	w := shop(t)
	unreached := func(selection metric.Selection) string {
		page := expect.Must(open(w, w.Admin, dashboard.Request{Selection: selection}))
		return fmt.Sprint(page.Tiles[0].UnreachedBy, page.Tiles[1].UnreachedBy)
	}
	regions := []catalog.Filter{{Field: "region", Values: []catalog.Scalar{"East", "West"}}}
	expect.Equal(t, unreached(metric.Selection{Filters: regions, Start: "2025"}), "[] [region $time]")
	// A date that is none is a mistake, and no property of a tile.
	expect.Equal(t, unreached(metric.Selection{Start: "whenever"}), "[] []")
}

func TestASearchFindsOnlyTheValuesThatItsReaderSees(t *testing.T) {
	t.Parallel()
	w := shop(t)
	ana := w.AddUser("ana", store.RoleReader, access.Permission{}, access.Permission{Table: "orders", Rows: "id > 3"})
	for _, c := range []struct {
		caller           engine.Caller
		name, text, want string
	}{
		{w.Admin, "region", "ST", "[East West]"},
		{ana, "region", "ST", "[West]"},
		{ana, "customers.tier", "ol", "[gold]"},
	} {
		view := w.View(c.caller)
		page := expect.Must(w.Dashboards.Boards(view))[0].Pages[0]
		offer := expect.Must(w.Dashboards.Search(t.Context(), c.caller, view, page, c.name, c.text))
		expect.Equal(t, fmt.Sprint(offer.Values), c.want)
	}
}

func TestATileNamesTheFiltersThatMeetAConditionOfItsOwn(t *testing.T) {
	t.Parallel()
	w := shop(t)
	only := func(field string, value catalog.Scalar) catalog.Filter {
		return catalog.Filter{Field: field, Values: []catalog.Scalar{value}}
	}
	own := catalog.Query{Table: "orders", Measures: []catalog.Measure{{Aggregate: "count"}}}
	own.Filters = []catalog.Filter{only("region", "East"), only("day", "2024")}
	pinned := catalog.Dashboard{Pages: []catalog.Page{{ID: "main", Tiles: []catalog.Tile{{ID: "a", Query: &own}}}}}
	narrowed := func(selection metric.Selection) []string {
		page := expect.Must(w.Dashboards.Render(t.Context(), w.Admin, w.View(w.Admin), pinned, "", selection))
		return page.Tiles[0].AlsoNarrowed
	}
	west := []catalog.Filter{only("region", "West")}
	expect.Equal(t, narrowed(metric.Selection{Filters: west, Start: "2025"}), []string{"$time", "region"})
	expect.Equal(t, len(narrowed(metric.Selection{Filters: []catalog.Filter{only("customers.tier", "gold")}})), 0)
}
