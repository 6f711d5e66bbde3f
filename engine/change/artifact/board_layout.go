package artifact

import (
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/meaning/dashboard"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// A Layout says how a dashboard and one of its pages are to look. It changes nothing that a tile counts.
type Layout struct {
	// Board is the dashboard's resource id, and Hash that of the draft which the person saw.
	Board       store.ID
	Hash        string
	Name        string
	Description string
	Page        string
	// Tiles are those of the page that stay, in their order.
	Tiles []TileLayout
}

// A TileLayout says how a tile is to look.
type TileLayout struct{ ID, Title, Chart, Width string }

// BoardDraft returns a dashboard for a person to lay out. One that they cannot change, such as the catalog's, comes
// without an ID, as the start of a copy.
func (s *Service) BoardDraft(caller engine.Caller, ontology, id store.ID) (BoardDraft, error) {
	b, err := s.boardWork(caller, ontology)
	if err != nil {
		return BoardDraft{}, err
	}
	return b.draftOrCopy(id)
}

func (b boardWork) draftOrCopy(id store.ID) (BoardDraft, error) {
	at := slices.IndexFunc(b.shown, func(board dashboard.Board) bool { return board.ID == id })
	if at < 0 {
		return BoardDraft{}, message.Error(CodeNotFound, "boards/not_changeable", id.String())
	}
	if own := slices.IndexFunc(b.drafts, func(d BoardDraft) bool { return d.ID == id }); own >= 0 {
		return b.drafts[own], nil
	}
	return BoardDraft{Board: dashboard.Board{Dashboard: b.shown[at].Dashboard}}, nil
}

// Arrange plans a layout for a person, as a panel's next version or as a copy. If policy approves, it is published.
func (s *Service) Arrange(
	ctx context.Context, caller engine.Caller, ontology store.ID, layout Layout,
) (BoardChange, error) {
	b, err := s.boardWork(caller, ontology)
	if err != nil {
		return BoardChange{}, err
	}
	draft, err := b.draftOrCopy(layout.Board)
	if err != nil {
		return BoardChange{}, err
	}
	at := indexOfPage(draft.Pages, layout.Page)
	if draft.Hash() != layout.Hash || at < 0 {
		return BoardChange{}, changedMeanwhile()
	}
	switch {
	case draft.ID == 0:
		draft, err = b.newDraft(layout.Name, draft.Pages)
	case layout.Name != draft.Name():
		draft.Title, err = layout.Name, b.checkName(layout.Name, draft.Dashboard.ID)
	}
	if err != nil {
		return BoardChange{}, err
	}
	draft.Description = layout.Description
	if draft.Pages[at].Tiles, err = laidOut(draft.Pages[at].Tiles, layout.Tiles); err != nil {
		return BoardChange{}, err
	}
	draft.Pages = slices.DeleteFunc(draft.Pages, func(p catalog.Page) bool { return len(p.Tiles) == 0 })
	if len(draft.Pages) == 0 {
		return BoardChange{}, message.Error(engine.CodeInvalidArgument, "boards/last_tile")
	}
	return b.publish(ctx, draft)
}

func laidOut(tiles []catalog.Tile, layouts []TileLayout) (kept []catalog.Tile, err error) {
	for _, layout := range layouts {
		at := slices.IndexFunc(tiles, func(t catalog.Tile) bool { return t.ID == layout.ID })
		if at < 0 {
			return nil, changedMeanwhile()
		}
		if err := checkTitle(layout.Title); err != nil {
			return nil, err
		}
		tile := tiles[at]
		tile.Title, tile.Chart, tile.Width = layout.Title, layout.Chart, layout.Width
		kept = append(kept, tile)
	}
	return kept, nil
}

func checkTitle(title string) error {
	isTooLong := utf8.RuneCountInString(title) > analysis.MaxTitleChars
	if title == "" || isTooLong || strings.ContainsFunc(title, unicode.IsControl) {
		return message.Error(engine.CodeInvalidArgument, "saved/bad_title", analysis.MaxTitleChars)
	}
	return nil
}
