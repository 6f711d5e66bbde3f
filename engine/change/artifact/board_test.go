package artifact_test

import (
	"fmt"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/change/artifact"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// A pinner is a user in person, in the shop's ontology.
type pinner struct {
	shop
	person   engine.Caller
	ontology store.ID
}

func (s shop) pinner(caller engine.Caller) pinner {
	view := s.View(caller)
	return pinner{s, expect.Must(s.Access.InPerson(view.User, engine.EndpointOntology)), view.Ontology.ID}
}

func (p pinner) pin(board, newName, title string) (artifact.BoardChange, error) {
	tile := catalog.Tile{Title: title, Chart: "kpi", SQL: "SELECT SUM(amount) FROM sales"}
	pin := artifact.Pin{Board: board, NewName: newName, Tiles: []catalog.Tile{tile}}
	return p.Artifacts.Pin(p.T.Context(), p.person, p.ontology, pin)
}

// published lists the only dashboard's title and tiles.
func (p pinner) published() (id store.ID, tiles []string) {
	board := expect.Must(p.Dashboards.Boards(p.View(p.Admin)))[0]
	return board.ID, append([]string{board.Title}, engine.Map(board.Pages[0].Tiles, func(t catalog.Tile) string {
		return fmt.Sprint(t.Title, " ", t.Chart, " ", t.Width)
	})...)
}

func TestPinsThatWaitBecomeOnePlan(t *testing.T) {
	p := openShop(t)
	ana := p.pinner(p.ana)
	first := expect.Must(ana.pin("", "Sales", "One"))
	expect.Refused(t, engine.CodeNameTaken, expect.Failure(ana.pin("", "SALES", "Two")))
	second := expect.Must(ana.pin("Sales", "", "Two"))
	expect.Equal(t, len(expect.Must(p.Dashboards.Boards(p.View(p.Admin)))), 0)
	waiting := expect.Must(p.Plans.Waiting(p.View(p.Admin).User))
	expect.Equal(t, []any{len(waiting), waiting[0].ID, first.Status.Status}, []any{1, second.ID, approval.Pending})
	p.approve(second.Status)
	expect.Equal(t, len(expect.Must(p.Artifacts.Unpublished(ana.person, ana.ontology))), 0)
	_, tiles := ana.published()
	expect.Equal(t, tiles, []string{"", "One kpi ", "Two kpi "})

	// One who cannot see every tile would drop the others.
	bob := p.pinner(p.AddUser("bob", store.RoleAuthor, access.Permission{Table: "sales", Columns: []string{"region"}}))
	expect.Refused(t, artifact.CodeNotFound, expect.Failure(bob.pin("Sales", "", "Three")))
}

func TestALayoutOrdersRenamesAndRemovesTiles(t *testing.T) {
	p := openShop(t)
	p.setPolicy(approval.PolicyAuto)
	ana := p.pinner(p.ana)
	expect.Must(ana.pin("", "Sales", "One"))
	expect.Must(ana.pin("Sales", "", "Two"))
	expect.Must(ana.pin("Sales", "", "Three"))
	id, _ := ana.published()
	draft := expect.Must(p.Artifacts.BoardDraft(ana.person, ana.ontology, id))
	layout := artifact.Layout{Board: id, Hash: draft.Hash(), Name: "Revenue", Page: "main"}
	arrange := func() error {
		_, err := p.Artifacts.Arrange(t.Context(), ana.person, ana.ontology, layout)
		return err
	}
	expect.Contains(t, expect.Refused(t, engine.CodeInvalidArgument, arrange()).Message, "at least one tile")
	layout.Tiles = []artifact.TileLayout{
		{ID: "tile_3", Title: "Last", Chart: "table", Width: "full"}, {ID: "tile", Title: "One", Chart: "kpi"},
	}
	expect.Equal(t, arrange(), nil)
	_, tiles := ana.published()
	expect.Equal(t, tiles, []string{"Revenue", "Last table full", "One kpi "})
	expect.Refused(t, artifact.CodeTargetChanged, arrange())
}

func TestPublishingUnderATakenNameIsRefusedOrReplaces(t *testing.T) {
	p := openShop(t)
	p.setPolicy(approval.PolicyAuto)
	ana := p.pinner(p.ana)
	save := func(name, sql string, replaces bool) (artifact.Status, error) {
		spec := artifact.ViewSpec{ID: name, SQL: sql}
		return p.Artifacts.SaveAnswer(t.Context(), ana.person, ana.ontology, "", spec, replaces)
	}
	first := expect.Must(save("Sum", "SELECT SUM(amount) FROM sales", false))
	expect.Refused(t, engine.CodeNameTaken, expect.Failure(save("sum", "SELECT MAX(amount) FROM sales", false)))
	expect.Equal(t, expect.Must(save("sum", "SELECT MAX(amount) FROM sales", true)).ArtifactID, first.ArtifactID)
	expect.Equal(t, expect.Must(p.answer(artifact.AnswerRequest{Answer: "Sum"})), "400")
}

func TestACatalogDashboardIsEditedAsACopy(t *testing.T) {
	p := openShop(t)
	p.setPolicy(approval.PolicyAuto)
	p.Declare(map[string]string{"dashboards": `dashboards: [{id: own, ontology: default, pages: [{id: main, tiles: [
  {id: sum, chart: kpi, sql: "SELECT SUM(amount) FROM sales"}]}]}]`})
	ana := p.pinner(p.ana)
	id, before := ana.published()
	layout := artifact.Layout{
		Board: id, Hash: expect.Must(p.Artifacts.BoardDraft(ana.person, ana.ontology, id)).Hash(), Name: "own",
		Page: "main", Tiles: []artifact.TileLayout{{ID: "sum", Title: "Sum", Chart: "kpi"}},
	}
	_, err := p.Artifacts.Arrange(t.Context(), ana.person, ana.ontology, layout)
	expect.Refused(t, engine.CodeNameTaken, err)
	layout.Name = "Mine"
	expect.Must(p.Artifacts.Arrange(t.Context(), ana.person, ana.ontology, layout))
	_, after := ana.published()
	copied := expect.Must(p.Dashboards.Boards(p.View(p.ana)))[1]
	expect.Equal(t, []any{after, copied.Dashboard.ID, copied.Pages[0].Tiles[0].Title}, []any{before, "Mine", "Sum"})
}
