package studio

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/analysis"
	"github.com/otflash/flash/engine/artifact"
	"github.com/otflash/flash/engine/metric"
	"github.com/otflash/flash/engine/query"
	"github.com/otflash/flash/store/catalog"
)

const (
	filterPrefix   = "is."
	reportPatience = 5 * time.Second
)

var errSwitchedOff = engine.Errorf(analysis.CodeDisabled, "This feature is switched off.").Remedy("An admin can switch it on under [features] in flash.toml.")

func (s *Studio) dashboards(v *visit, at standpoint) (err error) {
	shown := struct {
		Boards    []metric.Board
		Answers   []engine.Resource
		Reports   []analysis.Report
		MayReport bool
		Key       string
	}{MayReport: s.Features.Reports, Key: engine.NewID("key")}
	if shown.Boards, err = s.Metrics.Boards(at.view); err != nil {
		return err
	}
	if shown.Answers, err = s.Artifacts.ListAnswers(at.view); err != nil {
		return err
	}
	if shown.MayReport {
		if shown.Reports, err = s.Analysis.Reports(at.caller, at.ref); err != nil {
			return err
		}
	}
	return v.page("dashboards", shown)
}

// A filterOffer is a dimension of a dashboard, with the values that its tiles show.
type filterOffer struct {
	Field, Chosen string
	Values        []string
}

func (s *Studio) dashboard(v *visit, at standpoint) error {
	req := metric.DashboardRequest{Dashboard: v.r.PathValue("id"), Page: v.Value("tab")}
	page, err := s.Metrics.Dashboard(v.r.Context(), at.caller, at.ref, req)
	if err != nil {
		return err
	}
	offers := filterOffers(page.Tiles)
	req.Start, req.End = v.Value("start"), v.Value("end")
	for i, offer := range offers {
		if offers[i].Chosen = v.Value(filterPrefix + offer.Field); offers[i].Chosen != "" {
			req.Filters = append(req.Filters, catalog.Filter{Field: offer.Field, Op: "=", Value: new(catalog.Scalar(offers[i].Chosen))})
		}
	}
	if len(req.Filters) > 0 || req.Start != "" || req.End != "" {
		if page, err = s.Metrics.Dashboard(v.r.Context(), at.caller, at.ref, req); err != nil {
			return err
		}
	}
	return v.page("dashboard", struct {
		metric.PageResult
		Filters []filterOffer
	}{page, offers})
}

func filterOffers(tiles []metric.TileResult) (offers []filterOffer) {
	for _, tile := range tiles {
		if tile.Result == nil {
			continue
		}
		for i, column := range tile.Result.Columns[:tile.Dimensions] {
			if strings.HasPrefix(column.SQLDataType, "DATE") {
				continue
			}
			at := slices.IndexFunc(offers, func(o filterOffer) bool { return o.Field == column.Name })
			if at < 0 {
				at, offers = len(offers), append(offers, filterOffer{Field: column.Name})
			}
			for _, row := range tile.Result.Rows {
				if value := fmt.Sprint(row[i]); row[i] != nil && !slices.Contains(offers[at].Values, value) {
					offers[at].Values = append(offers[at].Values, value)
				}
			}
		}
	}
	return offers
}

func (s *Studio) answer(v *visit, at standpoint) error {
	answer, err := s.Artifacts.Answer(v.r.Context(), at.caller, at.ref, artifact.AnswerRequest{Answer: v.r.PathValue("id"), MaxRows: query.MaxRows})
	if err != nil {
		return err
	}
	return v.page("answer", struct {
		Description string
		Tiles       []metric.TileResult
	}{answer.Description, []metric.TileResult{{Title: cmp.Or(answer.Title, answer.ID), Chart: answer.Chart, Dimensions: len(answer.Query.Dimensions), Result: &answer.Result}}})
}

func (s *Studio) createReport(v *visit, at standpoint) error {
	if !s.Features.Reports {
		return errSwitchedOff
	}
	report, err := s.Analysis.CreateReport(at.caller, at.ref, analysis.ReportRequest{Goal: v.Value("question"), Language: questionLanguage(v), IdempotencyKey: v.Value("key")})
	if v.failed(err) {
		return s.dashboards(v, at)
	}
	return v.redirect("/reports/" + report.ID + "?o=" + url.QueryEscape(v.Ontology))
}

func (s *Studio) report(v *visit, at standpoint) error {
	if !s.Features.Reports {
		return errSwitchedOff
	}
	report, err := s.Analysis.ReadReport(v.r.Context(), at.caller, at.ref, v.r.PathValue("id"), reportPatience)
	if err != nil {
		return err
	}
	if report.Status == analysis.Running {
		v.w.Header().Set("Refresh", "1")
	}
	return v.page("report", report)
}
