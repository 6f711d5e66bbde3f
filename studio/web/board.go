package web

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/dashboard"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/store/catalog"
)

// filterPrefix starts the name of a query parameter that filters a dashboard by a field.
const filterPrefix = "f."

type dashboardPage struct {
	dashboard.PageResult
	Board   dashboard.Board
	Filters []boardFilter
	// Others are the columns that a filter can be added on. Dates is nil where no tile has any.
	Others     []string
	Dates      *boardDates
	Shown      []boardTile
	IsFiltered bool
}

// A boardFilter is a field with the values that are chosen of it. Those are not among the offer's.
type boardFilter struct {
	dashboard.Offer
	Chosen []string
	// IsNew marks one that has just been added.
	IsNew bool
}

// boardDates is the state of the date picker.
type boardDates struct {
	Presets []string
	// Preset is the chosen one, if any. First and Last are the days that the page covers.
	Preset, First, Last string
}

// A boardTile has a Figure, unless the filters in UnreachedBy keep it from having a true one.
type boardTile struct {
	Figure                    figure
	Width                     string
	UnreachedBy, AlsoNarrowed []string
}

// boardOf finds the dashboard in the path, with the page that is asked for.
func (s *Studio) boardOf(v *visit) (dashboard.Board, catalog.Page, error) {
	boards, err := s.Dashboards.Boards(v.view)
	at := slices.IndexFunc(boards, func(b dashboard.Board) bool { return b.ID == v.id() })
	if err != nil || at < 0 {
		return dashboard.Board{}, catalog.Page{}, cmp.Or(err, error(errNoPage))
	}
	return boards[at], v.pageOf(boards[at].Dashboard), nil
}

func (s *Studio) showDashboard(v *visit) error {
	board, page, err := s.boardOf(v)
	if err != nil {
		return err
	}
	offers := s.Dashboards.Offers(v.r.Context(), v.caller, v.view, page, v.filterNames()...)
	p := dashboardPage{Board: board, Filters: engine.Map(offers.Fields, v.filterOf), Others: offers.Others}
	selection := v.selection(p.Filters)
	hasDates := selection.Start != "" || selection.End != ""
	p.IsFiltered = len(selection.Filters) > 0 || hasDates
	var refusal error
	if offers.Timed || hasDates {
		p.Dates, refusal = v.datesOf(selection)
	}
	p.PageResult, err = s.Dashboards.Render(v.r.Context(), v.caller, v.view, board.Dashboard, page.ID, selection)
	if err != nil {
		return err
	}
	var reached figures
	for i, tile := range p.Tiles {
		p.Shown = append(p.Shown, boardTile{tileFigure(tile), page.Tiles[i].Width, tile.UnreachedBy, tile.AlsoNarrowed})
		if tile.UnreachedBy == nil {
			reached = append(reached, tileFigure(tile))
		}
	}
	if shared := reached.sharedFailure(); shared != nil && p.IsFiltered {
		refusal = cmp.Or(refusal, error(shared))
	}
	if refusal != nil {
		v.Failure, p.Shown = v.Worded(refusal), nil
	}
	return v.page("dashboard", p)
}

// filterNames lists the fields that the address filters by or adds. Each is offered, so that none applies unseen.
func (v *visit) filterNames() (names []string) {
	added := v.Value("add")
	for _, key := range slices.Sorted(maps.Keys(v.r.Form)) {
		if name, isFilter := strings.CutPrefix(key, filterPrefix); isFilter && len(v.chosen(name)) > 0 {
			names = append(names, name)
		}
	}
	if added != "" {
		names = append(names, added)
	}
	return names
}

func (v *visit) chosen(name string) []string {
	values := slices.Compact(slices.Sorted(slices.Values(v.values(filterPrefix + name))))
	return slices.DeleteFunc(values, func(value string) bool { return value == "" })
}

func (v *visit) filterOf(offer dashboard.Offer) boardFilter {
	chosen := v.chosen(offer.Name)
	offer.Values = slices.DeleteFunc(offer.Values, func(value string) bool { return slices.Contains(chosen, value) })
	return boardFilter{Offer: offer, Chosen: chosen, IsNew: offer.Name == v.Value("add")}
}

// selection is what the filters and the dates keep. A preset stands for both the start and the end.
func (v *visit) selection(filters []boardFilter) metric.Selection {
	preset := v.trimmed("period")
	selection := metric.Selection{Start: cmp.Or(preset, v.trimmed("start")), End: cmp.Or(preset, v.trimmed("end"))}
	for _, f := range filters {
		if len(f.Chosen) > 0 {
			values := engine.Map(f.Chosen, func(value string) catalog.Scalar { return catalog.Scalar(value) })
			filter := catalog.Filter{Table: f.Table, Field: f.Field, Values: values}
			selection.Filters = append(selection.Filters, filter)
		}
	}
	return selection
}

func (v *visit) datesOf(selection metric.Selection) (*boardDates, error) {
	dates := &boardDates{Presets: dashboard.Presets}
	if slices.Contains(dates.Presets, v.Value("period")) {
		dates.Preset = v.Value("period")
	}
	span, err := selection.Span(v.now())
	if err == nil && selection.Start != "" {
		dates.First = span.Start.Format(time.DateOnly)
	}
	if err == nil && selection.End != "" {
		dates.Last = span.End.Add(-time.Nanosecond).Format(time.DateOnly)
	}
	return dates, err
}

type foundValues struct {
	Values  []string `json:"values"`
	HasMore bool     `json:"hasMore"`
}

// searchValues serves a filter whose field has more values than its list holds.
func (s *Studio) searchValues(v *visit) error {
	_, page, err := s.boardOf(v)
	if err != nil {
		return err
	}
	offer, err := s.Dashboards.Search(v.r.Context(), v.caller, v.view, page, v.Value("field"), v.trimmed("q"))
	return v.reply(foundValues{offer.Values, offer.HasMore}, err)
}

func tileFigure(t dashboard.TileResult) figure {
	return figure{
		Title: t.Title, Chart: t.Chart, Unit: t.Unit, Dimensions: t.Dimensions, Result: t.Result, Error: t.Error,
	}
}
