package web

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/change/artifact"
	"github.com/otflash/flash/engine/meaning/dashboard"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/store/catalog"
)

// filterPrefix starts the name of a query parameter that filters a dashboard by a field.
const filterPrefix = "f."

type boardsPage struct {
	Boards  []dashboard.Board
	Metrics []metric.Info
	Answers []engine.Resource
	// Unpublished are the user's requests that have not taken effect.
	Unpublished []approval.Entry
	// Changeable are the artifacts that the user can ask to retire.
	Changeable            []artifact.Published
	SavedAnswers, Reports []analysis.Saved
}

func (s *Studio) showBoards(v *visit) (err error) {
	p := boardsPage{Metrics: metric.Visible(v.view)}
	p.Boards, err = s.Dashboards.Boards(v.view)
	if err != nil {
		return err
	}
	// A new dashboard has no resource id until its plan is applied, so what leads to it goes by its own id.
	isOpened := func(b dashboard.Board) bool { return b.Dashboard.ID == v.Value("open") }
	if at := slices.IndexFunc(p.Boards, isOpened); at >= 0 {
		query := url.Values{"page": {v.Value("page")}, "done": {"saved"}}
		return v.redirect(v.In("dashboards/"+p.Boards[at].ID.String()) + "?" + query.Encode())
	}
	p.Answers, err = s.Artifacts.ListAnswers(v.view)
	if err != nil {
		return err
	}
	p.Unpublished, err = s.Artifacts.Unpublished(v.caller, v.view.Ontology.ID)
	if err != nil {
		return err
	}
	p.Changeable, err = s.Artifacts.Changeable(v.view)
	if err != nil {
		return err
	}
	saved, err := s.Analysis.ListSaved(v.r.Context(), v.caller, v.ontology())
	if err != nil {
		return err
	}
	for _, item := range saved {
		if item.Kind == analysis.SavedReport {
			p.Reports = append(p.Reports, item)
		} else {
			p.SavedAnswers = append(p.SavedAnswers, item)
		}
	}
	return v.page("dashboards", p)
}

type dashboardPage struct {
	dashboard.PageResult
	Description string
	Offers      dashboard.Offers
	Figures     figures
	Filtered    bool
}

func (s *Studio) showDashboard(v *visit) error {
	boards, err := s.Dashboards.Boards(v.view)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(boards, func(b dashboard.Board) bool { return b.ID == v.id() })
	if at < 0 {
		return errNoPage
	}
	board := boards[at].Dashboard
	shown := v.pageOf(board)
	p := dashboardPage{
		Description: board.Description,
		Offers:      s.Dashboards.Offers(v.r.Context(), v.caller, v.view, shown),
	}
	selection := v.selection(&p.Offers)
	p.Filtered = len(selection.Filters) > 0 || selection.Start != "" || selection.End != ""
	p.PageResult, err = s.Dashboards.Render(v.r.Context(), v.caller, v.view, board, shown.ID, selection)
	if err != nil {
		return err
	}
	p.Figures = engine.Map(p.Tiles, tileFigure)
	if err := p.Figures.sharedFailure(); err != nil && p.Filtered {
		v.Failure = v.Worded(err)
		p.Figures = nil
	}
	return v.page("dashboard", p)
}

func tileFigure(t dashboard.TileResult) figure {
	return figure{
		Title: t.Title, Chart: t.Chart, Unit: t.Unit, Dimensions: t.Dimensions, Result: t.Result, Error: t.Error,
	}
}

// selection reads the filters in the address. It adds to offers those that they lack, so that none applies unseen.
func (v *visit) selection(offers *dashboard.Offers) metric.Selection {
	selection := metric.Selection{Start: v.trimmed("start"), End: v.trimmed("end")}
	offers.Timed = offers.Timed || selection.Start != "" || selection.End != ""
	for _, name := range slices.Sorted(maps.Keys(v.r.Form)) {
		field, isFilter := strings.CutPrefix(name, filterPrefix)
		value := v.Value(name)
		if !isFilter || value == "" {
			continue
		}
		at := slices.IndexFunc(offers.Fields, func(o dashboard.Offer) bool { return o.Field == field })
		if at < 0 {
			at = len(offers.Fields)
			offers.Fields = append(offers.Fields, dashboard.Offer{Field: field})
		}
		offer := &offers.Fields[at]
		if len(offer.Values) > 0 && !slices.Contains(offer.Values, value) {
			offer.Values = append(offer.Values, value)
		}
		filter := catalog.Filter{Table: offer.Table, Field: field, Value: new(catalog.Scalar(value))}
		selection.Filters = append(selection.Filters, filter)
	}
	return selection
}

type metricPage struct {
	metric.Info
	Figures figures
}

// showMetric charts one metric by a dimension, by time or by both.
func (s *Studio) showMetric(v *visit) error {
	metrics := metric.Visible(v.view)
	at := slices.IndexFunc(metrics, func(m metric.Info) bool { return m.ID == v.Value("name") })
	if at < 0 {
		return errNoPage
	}
	info := metrics[at]
	req := metric.Request{Metrics: []string{info.ID}, Grain: v.Value("grain"), MaxRows: query.MaxRows}
	drawn := figure{Title: info.ID, Unit: info.Unit, Chart: "kpi"}
	if req.Grain != "" {
		req.GroupBy, drawn.Chart = []string{info.TimeColumn}, "line"
	}
	if by := v.Value("by"); by != "" {
		req.GroupBy = append(req.GroupBy, by)
		if req.Grain == "" {
			req.OrderBy, drawn.Chart = []catalog.Order{{Field: info.ID, Direction: "desc"}}, "bar"
		}
	}
	if result, err := s.Metrics.Query(v.r.Context(), v.caller, v.ontology(), req); err != nil {
		drawn.Error = message.Public(err)
	} else {
		drawn.Result, drawn.Dimensions = &result, len(result.Columns)-1
		drawn.Title = strings.Join(slices.Concat([]string{info.ID}, req.GroupBy), " · ")
	}
	return v.page("metric", metricPage{info, figures{drawn}})
}
