package tools

import (
	"context"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/dashboard"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/store/catalog"
)

type metricListArgs struct {
	InOntology
	Search string `json:"search"`
	engine.Paging
}

// Selecting is embedded in the arguments of the tools that choose a metric's rows.
type Selecting struct {
	Filters catalog.Filters `json:"filters"`
	Start   string          `json:"start" doc:"2025-03-01, 2025-03, 2025 or \"last 6 months\"."`
	End     string          `json:"end" doc:"Included."`
}

func (s Selecting) selection() metric.Selection {
	return metric.Selection{Filters: s.Filters, Start: s.Start, End: s.End}
}

type metricQueryArgs struct {
	InOntology
	Metrics []string `json:"metrics" required:"true"`
	GroupBy []string `json:"groupBy" doc:"A linked table's field is table.column, here and in filters."`
	Selecting
	Grain   string           `json:"grain" enum:"hour,day,week,month,quarter,year"`
	Has     []catalog.Has    `json:"has" doc:"Keeps rows with linked rows, or with none."`
	Having  []catalog.Filter `json:"having"`
	OrderBy []catalog.Order  `json:"orderBy"`
	TopN    int              `json:"topN" min:"1" doc:"By the first metric."`
	TopNPer []string         `json:"topNPer" doc:"Dimensions that each get their own top."`
	Compare string           `json:"compare" enum:"previous_period,previous_year"`
	MaxRows int              `json:"maxRows" min:"1" max:"200"`
}

func (a metricQueryArgs) request() metric.Request {
	req := metric.Request{
		Metrics: a.Metrics, GroupBy: a.GroupBy, Grain: a.Grain, Selection: a.selection(),
		Has: a.Has, Having: a.Having, OrderBy: a.OrderBy, Compare: a.Compare, MaxRows: a.MaxRows,
	}
	if a.TopN > 0 || len(a.TopNPer) > 0 {
		req.Top = &catalog.Top{N: a.TopN, Per: a.TopNPer}
	}
	return req
}

type dashboardArgs struct {
	InOntology
	DashboardID catalog.Scalar `json:"dashboardId" doc:"A pinboard's name or id."`
	PageID      string         `json:"pageId"`
	Selecting
}

func (s adapters) metricTools() []*Tool {
	return []*Tool{{
		Name:        "metric_list",
		title:       "List metrics",
		description: "Lists the reviewed metrics, with their dimensions, grains and freshness.",
		actions:     []action{does(unnamed, query.Scopes, s.listMetrics)},
	}, {
		Name:  "metric_query",
		title: "Query metrics",
		description: "Exact values of metrics by dimensions and time, with a receipt. " +
			"Prefer it to SQL where a metric fits.",
		actions: []action{does(unnamed, query.Scopes, s.queryMetrics)},
	}, {
		Name:        "dashboard_get",
		title:       "Read a dashboard",
		description: "A dashboard page's tiles, each with its table result.",
		actions:     []action{does(unnamed, query.Scopes, s.readDashboard)},
	}}
}

func (s adapters) listMetrics(_ context.Context, caller engine.Caller, args metricListArgs) (any, error) {
	return s.Metrics.List(caller, args.ref(), args.Search, args.Paging)
}

func (s adapters) queryMetrics(ctx context.Context, caller engine.Caller, args metricQueryArgs) (any, error) {
	return s.Metrics.Query(ctx, caller, args.ref(), args.request())
}

func (s adapters) readDashboard(ctx context.Context, caller engine.Caller, args dashboardArgs) (any, error) {
	return s.Dashboards.Answer(ctx, caller, args.ref(), dashboard.Request{
		Dashboard: string(args.DashboardID), Page: args.PageID, Selection: args.selection(),
	})
}
