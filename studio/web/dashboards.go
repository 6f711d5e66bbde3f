package web

import (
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

type boardsPage struct {
	Boards  []dashboard.Board
	Metrics []metric.Info
	Answers []engine.Resource
	// Unpublished are the user's requests that have not taken effect.
	Unpublished []approval.Entry
	// Changeable are the artifacts that the user can ask to retire.
	Changeable            []artifact.Published
	SavedAnswers, Reports []analysis.Saved
	Unclear               *unclearReport
}

func (s *Studio) showBoards(v *visit) error { return s.showBoardsWith(v, nil) }

func (s *Studio) showBoardsWith(v *visit, unclear *unclearReport) (err error) {
	p := boardsPage{Metrics: metric.Visible(v.view), Unclear: unclear}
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
