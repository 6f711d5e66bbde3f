package artifact

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/meaning/dashboard"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// A BoardDraft is a panel as a person would go on changing it: with their own change that waits for approval, if any.
type BoardDraft struct {
	// Board has no ID until its first version is published.
	dashboard.Board
	// Waiting is the plan of that change.
	Waiting string
}

// Name is what people see it as.
func (d BoardDraft) Name() string { return cmp.Or(d.Title, d.Dashboard.ID) }

// Hash tells whether it has changed since a form showed it.
func (d BoardDraft) Hash() string {
	hash, _ := engine.CanonicalSHA256(d.Dashboard) // plain data always marshals
	return hash
}

// BoardDrafts lists the panels that a person can change. view is the caller's.
func (s *Service) BoardDrafts(caller engine.Caller, view *access.View) ([]BoardDraft, error) {
	published, err := s.readable(view, Panel)
	if err != nil {
		return nil, err
	}
	drafts := engine.Map(published, func(a artifact) BoardDraft {
		return BoardDraft{Board: dashboard.Board{
			ID: a.ID, Version: a.Version, Dashboard: effect[catalog.Dashboard](a.Effect),
		}}
	})
	asked := map[string]artifact{}
	plans, err := s.plans.Unapplied(caller, planKind, func(p approval.Plan) bool {
		c := effect[change](p.Change)
		asked[p.ID] = c.Next
		isOfPanel := c.Next.OntologyID == view.Ontology.ID && c.Next.Type == Panel
		return isOfPanel && p.Status == approval.Pending && !c.Retires
	})
	for _, plan := range slices.Backward(plans) {
		next := asked[plan.ID]
		if plan.Status != approval.Pending || !next.isReadable(view) {
			continue
		}
		draft := BoardDraft{Waiting: plan.ID, Board: dashboard.Board{
			ID: next.ID, Version: next.Version - 1, Dashboard: effect[catalog.Dashboard](next.Effect),
		}}
		if at := indexOfDraft(drafts, next.Name); at >= 0 {
			drafts[at] = draft
		} else {
			drafts = append(drafts, draft)
		}
	}
	return drafts, err
}

func indexOfDraft(drafts []BoardDraft, id string) int {
	return slices.IndexFunc(drafts, func(d BoardDraft) bool { return strings.EqualFold(d.Dashboard.ID, id) })
}

// A BoardChange is where a person's change to a panel stands.
type BoardChange struct {
	Status
	// Board is the panel's own id, as in its definition.
	Board string
}

// A Pin puts tiles at the end of a page of a panel.
type Pin struct {
	// Board and Page are ids as in the definition. Without a Board, a panel named NewName is made.
	Board, Page, NewName string
	// Tiles need no ids.
	Tiles []catalog.Tile
}

// Pin plans a panel's next version for a person, with more tiles. If policy approves, it is published.
func (s *Service) Pin(ctx context.Context, caller engine.Caller, ontology store.ID, pin Pin) (BoardChange, error) {
	b, err := s.boardWork(caller, ontology)
	if err != nil {
		return BoardChange{}, err
	}
	var draft BoardDraft
	if pin.Board == "" {
		draft, err = b.newDraft(pin.NewName, []catalog.Page{{ID: "main"}})
	} else {
		draft, err = b.draft(pin.Board)
	}
	if err != nil {
		return BoardChange{}, err
	}
	page := &draft.Pages[max(indexOfPage(draft.Pages, pin.Page), 0)]
	taken := map[string]bool{}
	for _, tile := range page.Tiles {
		taken[strings.ToLower(tile.ID)] = true
	}
	for _, tile := range pin.Tiles {
		if err := checkTitle(tile.Title); err != nil {
			return BoardChange{}, err
		}
		tile.ID = engine.UniqueName("tile", taken)
		page.Tiles = append(page.Tiles, tile)
	}
	return b.publish(ctx, draft)
}

func indexOfPage(pages []catalog.Page, id string) int {
	return slices.IndexFunc(pages, func(p catalog.Page) bool { return strings.EqualFold(p.ID, id) })
}

// A boardWork is one person's call on the panels of an ontology.
type boardWork struct {
	*Service
	caller engine.Caller
	view   *access.View
	drafts []BoardDraft
	// shown has the catalog's dashboards too.
	shown []dashboard.Board
}

func (s *Service) boardWork(caller engine.Caller, ontology store.ID) (b boardWork, err error) {
	b = boardWork{Service: s, caller: caller}
	if b.view, err = s.Access.View(caller, engine.OntologyRef{ID: ontology}, WriteScopes...); err != nil {
		return b, err
	}
	if b.shown, err = s.dashboards.Boards(b.view); err != nil {
		return b, err
	}
	b.drafts, err = s.BoardDrafts(caller, b.view)
	return b, err
}

func (b boardWork) draft(id string) (BoardDraft, error) {
	at := indexOfDraft(b.drafts, id)
	if at < 0 {
		return BoardDraft{}, message.Error(CodeNotFound, "boards/not_changeable", id)
	}
	return b.drafts[at], nil
}

func (b boardWork) newDraft(name string, pages []catalog.Page) (draft BoardDraft, err error) {
	draft.Dashboard = catalog.Dashboard{ID: name, Pages: pages}
	return draft, b.checkName(name, "")
}

// checkName refuses a name that the person sees on another dashboard than the one whose id is own.
func (b boardWork) checkName(name, own string) error {
	if problem := catalog.NameProblem(name); !problem.IsZero() {
		return message.Error(engine.CodeInvalidArgument, "boards/bad_name", problem)
	}
	drafted := engine.Map(b.drafts, func(d BoardDraft) dashboard.Board { return d.Board })
	for _, other := range slices.Concat(b.shown, drafted) {
		isNamesake := strings.EqualFold(other.Dashboard.ID, name) || strings.EqualFold(other.Title, name)
		if isNamesake && other.Dashboard.ID != own {
			return message.Error(engine.CodeNameTaken, "boards/name_taken", name)
		}
	}
	return nil
}

// publish plans a draft, in place of the plan that it was built on.
func (b boardWork) publish(ctx context.Context, draft BoardDraft) (BoardChange, error) {
	brief := Brief{Type: Panel, OntologyID: b.view.Ontology.ID, ArtifactID: draft.ID}
	on, err := b.Context(ctx, b.caller, brief)
	if err != nil {
		return BoardChange{}, err
	}
	if on.BaseVersion != draft.Version {
		return BoardChange{}, changedMeanwhile()
	}
	status, err := b.publishOn(ctx, b.caller, brief, on, draft.Dashboard)
	if err == nil && draft.Waiting != "" {
		err = b.plans.Supersede(b.caller, draft.Waiting)
	}
	return BoardChange{status, draft.Dashboard.ID}, err
}

func changedMeanwhile() error { return message.Error(CodeTargetChanged, "boards/changed_meanwhile") }
