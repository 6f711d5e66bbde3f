// Package dashboard lists the dashboards that a caller may see, and answers their tiles.
package dashboard

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// CodeNotFound reports a dashboard or page that is missing or hidden.
var CodeNotFound = engine.NotFound.Code("DASHBOARD_NOT_FOUND")

// A Service answers the tiles of dashboards.
type Service struct {
	trust.Core
	// Pinboards lists the dashboards that are kept outside the catalog, if there are any.
	Pinboards func(*access.View) ([]Board, error)

	metrics *metric.Service
}

// NewService returns a Service.
func NewService(core trust.Core, metrics *metric.Service) *Service {
	return &Service{Core: core, metrics: metrics}
}

// A Board is a dashboard and its resource id.
type Board struct {
	ID store.ID
	// Version is zero for the catalog's.
	Version store.ID
	catalog.Dashboard
}

// VisiblePart returns a dashboard with only the tiles that the user may see, and the pages that have some.
func VisiblePart(model *meaning.Model, dashboard catalog.Dashboard) catalog.Dashboard {
	isAdmin := model.View.User.Role == store.RoleAdmin
	isHidden := func(tile catalog.Tile) bool { return !isAdmin && !metric.Shows(model, tile) }
	var pages []catalog.Page
	for _, page := range dashboard.Pages {
		page.Tiles = slices.DeleteFunc(slices.Clone(page.Tiles), isHidden)
		if len(page.Tiles) > 0 || isAdmin {
			pages = append(pages, page)
		}
	}
	dashboard.Pages = pages
	return dashboard
}

// Boards lists the dashboards that have something for the user: the catalog's, and then the others.
func (s *Service) Boards(view *access.View) ([]Board, error) {
	analytics := view.Ontology.Analytics
	boards := engine.Map(analytics.Catalog.Dashboards.Dashboards, func(d catalog.Dashboard) Board {
		return Board{ID: analytics.DashboardIDs[strings.ToLower(d.ID)], Dashboard: d}
	})
	if s.Pinboards != nil {
		others, err := s.Pinboards(view)
		if err != nil {
			return nil, err
		}
		boards = append(boards, others...)
	}
	model := meaning.Of(view)
	for i := range boards {
		boards[i].Dashboard = VisiblePart(model, boards[i].Dashboard)
	}
	return slices.DeleteFunc(boards, func(b Board) bool { return len(b.Pages) == 0 }), nil
}

// ListPinboards is the Lister of dashboards.
func (s *Service) ListPinboards(view *access.View) ([]engine.Resource, error) {
	boards, err := s.Boards(view)
	return engine.Map(boards, func(b Board) engine.Resource {
		return engine.Resource{
			ID: b.ID, Name: b.Dashboard.ID, Description: cmp.Or(b.Description, b.Title), Version: b.Version,
		}
	}), err
}

// A Request asks for one page of a dashboard, by default the first.
type Request struct {
	// Dashboard is its name or resource id, and may be empty where there is only one.
	Dashboard, Page string
	metric.Selection
}

// A PageResult is a page of a dashboard, with its data.
type PageResult struct {
	DashboardID string       `json:"dashboardId"`
	Title       string       `json:"title"`
	PageID      string       `json:"pageId"`
	Pages       []PageTitle  `json:"pages"`
	Tiles       []TileResult `json:"tiles"`
	ConfigHash  string       `json:"configHash"`
}

// A PageTitle names a page.
type PageTitle struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}

// A TileResult has a Result, whose first Dimensions columns are dimensions, or else an Error.
type TileResult struct {
	ID         string              `json:"id"`
	Title      string              `json:"title"`
	Chart      string              `json:"chart"`
	Metric     string              `json:"metric,omitempty"`
	Unit       string              `json:"unit,omitempty"`
	Format     string              `json:"format,omitempty"`
	Dimensions int                 `json:"dimensions"`
	Result     *engine.TableResult `json:"result,omitempty"`
	Error      *engine.Error       `json:"error,omitempty"`
	// UnreachedBy is set where the Error is only that the tile cannot be filtered by these fields, or by $time.
	UnreachedBy []string `json:"unreachedBy,omitempty"`
	// AlsoNarrowed lists the filtered fields, or $time, on which the tile has a condition of its own that holds too.
	AlsoNarrowed []string `json:"alsoNarrowed,omitempty"`
}

// Answer answers a page's tiles as caller.
func (s *Service) Answer(
	ctx context.Context, caller engine.Caller, ontology engine.OntologyRef, req Request,
) (PageResult, error) {
	view, err := s.Access.View(caller, ontology, query.Scopes...)
	if err != nil {
		return PageResult{}, err
	}
	boards, err := s.Boards(view)
	if err != nil {
		return PageResult{}, err
	}
	board, err := find(boards, req.Dashboard)
	if err != nil {
		return PageResult{}, err
	}
	return s.Render(ctx, caller, view, board.Dashboard, req.Page, req.Selection)
}

// find picks a dashboard by its name, or else by its resource id. The only one needs neither.
func find(boards []Board, wanted string) (Board, error) {
	names := engine.Map(boards, func(b Board) string { return b.Dashboard.ID })
	if at := engine.IndexFold(names, wanted); at >= 0 {
		return boards[at], nil
	}
	for _, board := range boards {
		if board.ID.String() == wanted || wanted == "" && len(boards) == 1 {
			return board, nil
		}
	}
	return Board{}, message.Error(CodeNotFound, "dashboard/not_found", wanted, message.Suggest(wanted, names))
}

// Render answers a page of any dashboard that has a page.
// A tile that cannot take the selection has an error, never unfiltered data.
func (s *Service) Render(
	ctx context.Context, caller engine.Caller, view *access.View,
	dashboard catalog.Dashboard, pageID string, selection metric.Selection,
) (PageResult, error) {
	ids := engine.Map(dashboard.Pages, func(p catalog.Page) string { return p.ID })
	at := engine.IndexFold(ids, cmp.Or(pageID, ids[0]))
	if at < 0 {
		return PageResult{}, message.Error(CodeNotFound, "dashboard/no_page", pageID, message.Suggest(pageID, ids))
	}
	page := PageResult{
		DashboardID: dashboard.ID, Title: cmp.Or(dashboard.Title, dashboard.ID), PageID: ids[at],
		Tiles: []TileResult{}, ConfigHash: view.Ontology.Analytics.ConfigHash,
	}
	for _, each := range dashboard.Pages {
		page.Pages = append(page.Pages, PageTitle{ID: each.ID, Title: cmp.Or(each.Title, each.ID)})
	}
	model := meaning.Of(view)
	for _, tile := range dashboard.Pages[at].Tiles {
		shown := TileResult{ID: tile.ID, Title: cmp.Or(tile.Title, tile.ID), Chart: tile.Chart, Metric: tile.Metric}
		result, err := s.metrics.AnswerTile(ctx, caller, model, tile, selection, query.MaxRows)
		switch {
		case ctx.Err() != nil:
			return PageResult{}, context.Cause(ctx)
		case err != nil:
			shown.Error, shown.UnreachedBy = message.Public(err), unreachedBy(model, tile, selection, s.Now())
		default:
			shown.Result, shown.Dimensions = &result, metric.DimensionsOf(tile, result)
			shown.AlsoNarrowed = alsoNarrowed(model, tile, selection)
			if charted, err := model.Metric(tile.Metric); err == nil {
				shown.Unit, shown.Format = charted.Unit, charted.Format
			}
		}
		page.Tiles = append(page.Tiles, shown)
	}
	return page, nil
}
