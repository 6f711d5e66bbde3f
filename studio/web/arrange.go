package web

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/artifact"
	"github.com/otflash/flash/store/catalog"
)

type arrangePage struct {
	artifact.BoardDraft
	// Back is the dashboard's page. Name and Description are those in the form.
	Back, Name, Description string
	Shown                   catalog.Page
	Rows                    []tileRow
}

// pageOf picks the page of a dashboard that the visit names, or else its first.
func (v *visit) pageOf(board catalog.Dashboard) catalog.Page {
	asked := slices.IndexFunc(board.Pages, func(p catalog.Page) bool { return p.ID == v.Value("page") })
	return board.Pages[max(asked, 0)]
}

// showArrange shows a page of a dashboard as a form. All that is changed in it becomes one plan.
func (s *Studio) showArrange(v *visit) error {
	draft, err := s.Artifacts.BoardDraft(v.caller, v.view.Ontology.ID, v.id())
	if err != nil {
		return err
	}
	p := arrangePage{
		BoardDraft: draft, Back: v.In("dashboards/" + v.id().String()), Shown: v.pageOf(draft.Dashboard),
		Name: draft.Name(), Description: draft.Description,
	}
	p.Rows = v.tileRows(engine.Map(p.Shown.Tiles, func(tile catalog.Tile) catalog.Tile {
		tile.Title = cmp.Or(tile.Title, tile.ID)
		return tile
	}))
	switch {
	case v.Failure != nil:
		p.Name, p.Description = v.Value("name"), v.Value("description")
	case draft.ID == 0:
		p.Name, err = v.T("arrange.copy_of", p.Name)
	}
	if err := cmp.Or(err, s.preview(v, p.Rows)); err != nil {
		return err
	}
	return v.page("arrange", p)
}

func (s *Studio) arrange(v *visit) error {
	layout := artifact.Layout{
		Board: v.id(), Hash: v.Value("hash"), Page: v.Value("page"),
		Name: v.trimmed("name"), Description: v.trimmed("description"),
	}
	for _, id := range v.values("tile") {
		if !v.Ticked("without", id) {
			layout.Tiles = append(layout.Tiles, artifact.TileLayout{
				ID: id, Title: v.trimmed("title." + id), Chart: v.Value("chart." + id), Width: v.Value("width." + id),
			})
		}
	}
	change, err := s.Artifacts.Arrange(v.r.Context(), v.caller, v.view.Ontology.ID, layout)
	if engine.HasCode(err, artifact.CodeTargetChanged) {
		// The form must show the other change, or sending it again would undo that unseen.
		v.Failure = v.Worded(err)
		v.r.Form.Del("tile")
		return s.showArrange(v)
	}
	if err != nil {
		return v.again(s.showArrange, err)
	}
	return v.boardPlanned(change, layout.Page)
}
