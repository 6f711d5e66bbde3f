package metric

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/query"
	"github.com/otflash/flash/engine/sql"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// CodeNoDashboard reports a dashboard or page that is missing or hidden.
const CodeNoDashboard engine.Code = "DASHBOARD_NOT_FOUND"

// A Board is a dashboard and its resource id.
type Board struct {
	ID store.ID
	// Version is zero for the catalog's.
	Version store.ID
	catalog.Dashboard
}

// VisiblePart returns a dashboard with only the tiles that the user may see, and the pages that have some.
func VisiblePart(view *engine.View, dashboard catalog.Dashboard) catalog.Dashboard {
	pages := dashboard.Pages
	dashboard.Pages = nil
	for _, page := range pages {
		page.Tiles = slices.DeleteFunc(slices.Clone(page.Tiles), func(tile catalog.Tile) bool { return view.User.Role != store.RoleAdmin && !shows(view, tile) })
		if len(page.Tiles) > 0 || view.User.Role == store.RoleAdmin {
			dashboard.Pages = append(dashboard.Pages, page)
		}
	}
	return dashboard
}

func shows(view *engine.View, tile catalog.Tile) bool {
	if tile.Query != nil {
		_, err := Compile(view, view.Links(), *tile.Query)
		return err == nil
	}
	metric, err := find(view, tile.Metric)
	names := append(engine.Map(tile.Filters, func(f catalog.Filter) string { return f.Field }), tile.X, tile.Series)
	return err == nil && (tile.Grain == "" || metric.hasTime()) && !slices.ContainsFunc(names, func(name string) bool { return name != "" && metric.table.Column(name) == nil })
}

// Boards lists the dashboards that have something for the user: the catalog's, and then the others.
func (s *Service) Boards(view *engine.View) (boards []Board, err error) {
	if s.Pinboards != nil {
		if boards, err = s.Pinboards(view); err != nil {
			return nil, err
		}
	}
	boards = append(engine.Map(declared(view).Dashboards.Dashboards, func(d catalog.Dashboard) Board {
		return Board{ID: view.Ontology.Analytics.DashboardIDs[strings.ToLower(d.ID)], Dashboard: d}
	}), boards...)
	for i := range boards {
		boards[i].Dashboard = VisiblePart(view, boards[i].Dashboard)
	}
	return slices.DeleteFunc(boards, func(b Board) bool { return len(b.Pages) == 0 }), nil
}

// ListPinboards is the Lister of dashboards.
func (s *Service) ListPinboards(view *engine.View) ([]engine.Resource, error) {
	boards, err := s.Boards(view)
	return engine.Map(boards, func(b Board) engine.Resource {
		return engine.Resource{ID: b.ID, Name: b.Dashboard.ID, Description: cmp.Or(b.Description, b.Title), Version: b.Version}
	}), err
}

// A DashboardRequest asks for one page of a dashboard, by default the first.
type DashboardRequest struct {
	// Dashboard is its name or resource id, and may be empty where there is only one.
	Dashboard, Page string
	Selection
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
	Dimensions int                 `json:"dimensions"`
	Result     *engine.TableResult `json:"result,omitempty"`
	Error      *engine.Error       `json:"error,omitempty"`
}

// Dashboard answers a page's tiles as caller.
func (s *Service) Dashboard(ctx context.Context, caller engine.Caller, ontology engine.OntologyRef, req DashboardRequest) (PageResult, error) {
	view, err := s.Access.View(caller, ontology, query.Scopes...)
	if err != nil {
		return PageResult{}, err
	}
	boards, err := s.Boards(view)
	if err != nil {
		return PageResult{}, err
	}
	names := engine.Map(boards, func(b Board) string { return b.Dashboard.ID })
	at := slices.IndexFunc(boards, func(b Board) bool { return b.ID.String() == req.Dashboard || req.Dashboard == "" && len(boards) == 1 })
	if named := indexFold(names, req.Dashboard); named >= 0 {
		at = named
	}
	if at < 0 {
		return PageResult{}, engine.Errorf(CodeNoDashboard, "There is no dashboard %.80q in this ontology.%s", req.Dashboard, engine.Suggest(req.Dashboard, names)).
			Remedy("Use the name or id of a pinboard in dfc_ontology_resources.")
	}
	return s.Render(ctx, caller, view, boards[at].Dashboard, req.Page, req.Selection)
}

// Render answers a page of any dashboard that has passed Check. A tile that cannot take the selection has an error, never unfiltered data.
func (s *Service) Render(ctx context.Context, caller engine.Caller, view *engine.View, dashboard catalog.Dashboard, pageID string, selection Selection) (PageResult, error) {
	ids := engine.Map(dashboard.Pages, func(p catalog.Page) string { return p.ID })
	at := indexFold(ids, cmp.Or(pageID, ids[0]))
	if at < 0 {
		return PageResult{}, engine.Errorf(CodeNoDashboard, "The dashboard has no page %.80q.%s", pageID, engine.Suggest(pageID, ids)).Remedy("Leave pageId out for the first page.")
	}
	page := PageResult{
		DashboardID: dashboard.ID, Title: cmp.Or(dashboard.Title, dashboard.ID), PageID: ids[at], Tiles: []TileResult{}, ConfigHash: view.Ontology.Analytics.ConfigHash,
		Pages: engine.Map(dashboard.Pages, func(p catalog.Page) PageTitle { return PageTitle{ID: p.ID, Title: cmp.Or(p.Title, p.ID)} }),
	}
	for _, tile := range dashboard.Pages[at].Tiles {
		shown := TileResult{ID: tile.ID, Title: cmp.Or(tile.Title, tile.ID), Chart: tile.Chart, Metric: tile.Metric}
		result, err := s.answerTile(ctx, caller, view, tile, selection)
		switch {
		case ctx.Err() != nil:
			return PageResult{}, context.Cause(ctx)
		case err != nil:
			shown.Error = engine.Public(err)
		case tile.Query != nil:
			shown.Result, shown.Dimensions = &result, len(tile.Query.Dimensions)
		default:
			shown.Result, shown.Dimensions, shown.Unit = &result, len(result.Columns)-1, declared(view).Metric(tile.Metric).Unit
		}
		page.Tiles = append(page.Tiles, shown)
	}
	return page, nil
}

func tileRequest(tile catalog.Tile, selection Selection) Request {
	selection.Filters = slices.Concat(tile.Filters, selection.Filters)
	req := Request{Metrics: []string{tile.Metric}, Grain: tile.Grain, Selection: selection, MaxRows: query.MaxRows}
	req.GroupBy = slices.DeleteFunc([]string{tile.X, tile.Series}, func(name string) bool { return name == "" })
	if tile.Top != 0 {
		req.Top = &catalog.Top{N: tile.Top}
	}
	return req
}

func (s *Service) answerTile(ctx context.Context, caller engine.Caller, view *engine.View, tile catalog.Tile, selection Selection) (engine.TableResult, error) {
	if tile.Query == nil {
		return s.Answer(ctx, caller, view, tileRequest(tile, selection))
	}
	q := *tile.Query
	q.Filters = slices.Concat(q.Filters, selection.Filters)
	for _, end := range [][2]string{{">=", selection.Start}, {"<=", selection.End}} {
		at := slices.IndexFunc(q.Dimensions, func(d catalog.Dimension) bool { return d.Grain != "" })
		if end[1] != "" && at < 0 {
			return engine.TableResult{}, engine.Errorf(CodeNoTime, "This tile has no time, so it takes no start or end.").Remedy("Filter one of its table's dates instead.")
		} else if end[1] != "" {
			q.Filters = append(q.Filters, catalog.Filter{Table: q.Dimensions[at].Table, Field: q.Dimensions[at].Field, Op: end[0], Value: new(catalog.Scalar(end[1]))})
		}
	}
	return s.Run(ctx, caller, view, view.Links(), q, query.MaxRows)
}

// CheckTile says why a tile cannot be answered on a view, or returns nil.
func CheckTile(view *engine.View, tile catalog.Tile) (err error) {
	var tree *sql.Query
	if tile.Query != nil {
		tree, err = Compile(view, view.Links(), *tile.Query)
	} else {
		view = query.WithRollups(view)
		tree, _, err = plan(view, tileRequest(tile, Selection{}))
	}
	if err == nil {
		_, err = ResolveFixed(tree.String(), view)
	}
	return err
}
