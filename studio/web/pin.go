package web

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/change/artifact"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/store/catalog"
)

// PinSQL gives the template "pin" the tile that shows a SQL text. chart may be empty.
func (*visit) PinSQL(text, chart string) []catalog.Tile {
	return []catalog.Tile{{SQL: text, Chart: chart}}
}

// PinQuery gives the template "pin" the tile that shows a typed query. chart may be empty.
func (*visit) PinQuery(query catalog.Query, chart string) []catalog.Tile {
	return []catalog.Tile{{Query: &query, Chart: chart}}
}

// PinField writes tiles as the field of a form. They need no id, and without a title or a chart they are given one.
func (*visit) PinField(tiles []catalog.Tile) (string, error) {
	encoded, err := engine.Canonical(tiles)
	return string(encoded), err
}

type pinPage struct {
	// Offered are the tiles as they were sent, and Rows are the same as the form shows them.
	Offered []catalog.Tile
	Rows    []tileRow
	Boards  []artifact.BoardDraft
}

// pin asks on which dashboard some tiles are to go, and with the answer plans that.
func (s *Studio) pin(v *visit) error {
	offered, err := s.tilesToPin(v)
	if err != nil {
		return err
	}
	if v.Value("do") != "pin" {
		return s.showPin(v, offered)
	}
	place, _ := url.ParseQuery(v.Value("place")) // what does not parse names no dashboard
	pin := artifact.Pin{Board: place.Get("board"), Page: place.Get("page"), NewName: v.trimmed("name")}
	for _, row := range v.tileRows(offered) {
		if !row.IsLeftOut {
			pin.Tiles = append(pin.Tiles, row.Tile)
		}
	}
	var change artifact.BoardChange
	if len(pin.Tiles) == 0 {
		err = v.mistake("pin.nothing")
	} else {
		change, err = s.Artifacts.Pin(v.r.Context(), v.caller, v.view.Ontology.ID, pin)
	}
	if err != nil {
		return v.again(func(v *visit) error { return s.showPin(v, offered) }, err)
	}
	return v.boardPlanned(change, pin.Page)
}

// tilesToPin reads the tiles of a form, or the answer of a conversation that it names.
func (s *Studio) tilesToPin(v *visit) (tiles []catalog.Tile, err error) {
	if session := v.Value("session"); session != "" {
		q, err := s.Analysis.LastingQuery(v.caller, v.ontology(), analysis.Place{SessionID: session}, v.Value("branch"))
		if err != nil {
			return nil, err
		}
		tiles = v.PinQuery(q, "")
	} else if err := engine.DecodeStrictly("tiles", []byte(v.Value("tiles")), &tiles); err != nil {
		return nil, err
	}
	if len(tiles) == 0 || len(tiles) > catalog.MaxTilesPerPage {
		return nil, v.mistake("pin.nothing")
	}
	taken := map[string]bool{}
	for i, tile := range tiles {
		tiles[i].ID = engine.UniqueName("tile", taken)
		if tile.Query != nil {
			said, err := s.Analysis.Say(v.view, v.Language, *tile.Query)
			if err != nil {
				return nil, err
			}
			tiles[i].Title, tiles[i].Chart = cmp.Or(tile.Title, said.Title), cmp.Or(tile.Chart, chartFor(*tile.Query))
		}
		tiles[i].Title, tiles[i].Chart = cmp.Or(tiles[i].Title, tile.Metric), cmp.Or(tiles[i].Chart, "table")
	}
	return tiles, nil
}

func (s *Studio) showPin(v *visit, offered []catalog.Tile) (err error) {
	p := pinPage{Offered: offered, Rows: v.tileRows(offered)}
	if p.Boards, err = s.Artifacts.BoardDrafts(v.caller, v.view); err != nil {
		return err
	}
	if err := s.preview(v, p.Rows); err != nil {
		return err
	}
	return v.page("pin", p)
}

// Place is the value that chooses a page of a dashboard.
func (pinPage) Place(board, page string) string {
	return url.Values{"board": {board}, "page": {page}}.Encode()
}

// HasSQL reports whether a tile is one that no filter can reach.
func (p pinPage) HasSQL() bool {
	return slices.ContainsFunc(p.Offered, func(t catalog.Tile) bool { return t.SQL != "" })
}

// A tileRow is a tile in a form that lays tiles out.
type tileRow struct {
	catalog.Tile
	IsLeftOut bool
	Figure    figure
}

// tileRows returns tiles as the form that was sent has them, and in its order. Before that they are as they were.
func (v *visit) tileRows(tiles []catalog.Tile) []tileRow {
	order := v.values("tile")
	rows := engine.Map(tiles, func(tile catalog.Tile) tileRow {
		if !slices.Contains(order, tile.ID) {
			return tileRow{Tile: tile}
		}
		tile.Title, tile.Chart = v.trimmed("title."+tile.ID), v.Value("chart."+tile.ID)
		tile.Width = v.Value("width." + tile.ID)
		return tileRow{Tile: tile, IsLeftOut: v.Ticked("without", tile.ID)}
	})
	slices.SortStableFunc(rows, func(a, b tileRow) int { return slices.Index(order, a.ID) - slices.Index(order, b.ID) })
	return rows
}

// preview gives each row its figure.
func (s *Studio) preview(v *visit, rows []tileRow) error {
	page := catalog.Page{ID: "preview", Tiles: engine.Map(rows, func(row tileRow) catalog.Tile { return row.Tile })}
	board := catalog.Dashboard{Pages: []catalog.Page{page}}
	shown, err := s.Dashboards.Render(v.r.Context(), v.caller, v.view, board, page.ID, metric.Selection{})
	for i, tile := range shown.Tiles {
		rows[i].Figure = tileFigure(tile)
		rows[i].Figure.Title = ""
	}
	return err
}

// boardPlanned goes on to the dashboard once a change has taken effect, and before that as afterPlan says.
func (v *visit) boardPlanned(change artifact.BoardChange, page string) error {
	board := v.In("dashboards") + "?" + url.Values{"open": {change.Board}, "page": {page}}.Encode()
	switch {
	case change.Status.Status != approval.Pending:
		return v.redirect(board)
	case v.IsAdmin():
		return v.redirect(approval.ApprovalPath + change.ID + "?next=" + url.QueryEscape(board))
	}
	return v.done(v.In("dashboards"), "asked")
}
