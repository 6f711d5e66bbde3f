package analysis

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// CodeSavedNotFound reports a saved answer or report that does not exist, or that the caller may not see.
var CodeSavedNotFound = engine.NotFound.Code("SAVED_ITEM_NOT_FOUND")

// The kinds of Saved.
const (
	SavedAnswer = "answer"
	SavedReport = "report"
)

// A Saved is an answer or a report that a person keeps, as one reader sees it.
type Saved struct {
	ID        string    `json:"id"`
	Kind      string    `json:"kind"`
	Title     string    `json:"title"`
	Owner     string    `json:"owner"`
	CreatedAt time.Time `json:"createdAt"`
	// The rest is for the owner alone. A Withheld one has no Title, and can only be removed.
	IsOwn      bool     `json:"own"`
	SharedWith Audience `json:"sharedWith,omitzero"`
	Status     Status   `json:"status,omitempty"`
	Withheld   bool     `json:"withheld,omitzero"`
	// Warnings come from Share.
	Warnings []engine.Warning `json:"warnings,omitempty"`
}

// An item is what saved answers and reports have in common.
type item struct {
	Saved
	ownerID, ontologyID store.ID
	sharing             sharing
	// queries and bases are what another reader's run would read. language is that of its sentences.
	queries  []catalog.Query
	bases    []store.ID
	language string
	// report is nil for an answer.
	report *reportRecord
}

func (r reportRecord) item() item {
	it := item{
		Saved: Saved{
			ID: r.Report.ID, Kind: SavedReport, Title: r.Report.Title, CreatedAt: r.Report.CreatedAt,
			Status: r.Report.Status,
		},
		ownerID: r.UserID, ontologyID: r.Report.OntologyID, sharing: r.Sharing, report: &r,
	}
	if found := r.Report.Findings; found != nil {
		it.language = found.Dictionary
		for _, b := range found.Branches {
			if b.Result != nil {
				it.queries = append(it.queries, b.Reading.Query)
			}
		}
		for _, passage := range found.Evidence.Passages {
			it.bases = append(it.bases, passage.Source.KnowledgeID)
		}
	}
	return it
}

// A reader is a caller who looks at saved items in one ontology.
type reader struct {
	*Service
	caller engine.Caller
	rights access.Rights
	dir    *store.Directory
	view   *access.View
	model  *meaning.Model
	// words is loaded when a title first needs it.
	words *keyword.Vocabulary
}

func (s *Service) reader(caller engine.Caller, ref engine.OntologyRef) (r *reader, err error) {
	r = &reader{Service: s, caller: caller}
	if r.rights, err = s.Access.Rights(caller, query.Scopes...); err != nil {
		return nil, err
	}
	if r.view, err = r.rights.View(ref); err != nil {
		return nil, err
	}
	r.model = meaning.Of(r.view)
	r.dir, err = s.DB.Directory()
	return r, err
}

// concerns reports whether an item is the reader's own, or shared with them. A person in the Studio owns the reports
// that they made through any client; an agent reads only its own Grant's.
func (r *reader) concerns(it item) bool {
	_, hasOwner := r.dir.User(it.ownerID)
	switch {
	case !hasOwner || it.ontologyID != r.view.Ontology.ID:
		return false
	case it.ownerID == r.view.User.ID:
		return it.report == nil || access.IsPersonal(r.rights.Grant)
	}
	return it.sharing.includes(r.dir, r.view.User.ID)
}

// see returns an item as the reader may see it. To one who may not see all that it names, it does not exist.
func (r *reader) see(ctx context.Context, it item) (saved Saved, exists bool, err error) {
	if !r.concerns(it) {
		return Saved{}, false, nil
	}
	owner, _ := r.dir.User(it.ownerID) // concerns has found them
	saved = it.Saved
	saved.Owner, saved.IsOwn = owner.Name, it.ownerID == r.view.User.ID
	if saved.IsOwn {
		saved.SharedWith = it.sharing.audience(r.dir)
		saved.Withheld = r.hasLostOwn(it)
		if saved.Withheld {
			saved.Title, saved.Status = "", ""
		}
		return saved, true, nil
	}
	if may, err := r.maySeeWhatItNames(ctx, it); !may || err != nil {
		return Saved{}, false, err
	}
	saved.Status = ""
	saved.Title, err = r.titleOf(ctx, it)
	return saved, saved.Title != "", err
}

// hasLostOwn reports whether the reader has lost something that their own report shows, or that their answer reads.
func (r *reader) hasLostOwn(it item) bool {
	if it.report != nil {
		return it.report.checkReadable(r.view) != nil
	}
	return !r.fits(it.queries[0])
}

// ListSaved lists, newest first, the answers and reports that the caller's user keeps or has been given.
func (s *Service) ListSaved(ctx context.Context, caller engine.Caller, ref engine.OntologyRef) ([]Saved, error) {
	r, err := s.reader(caller, ref)
	if err != nil {
		return nil, err
	}
	return r.list(ctx)
}

func (r *reader) list(ctx context.Context) ([]Saved, error) {
	items, err := r.answerItems()
	if err != nil {
		return nil, err
	}
	err = r.DB.View(func(tx *store.Tx) error {
		return reports.Each(tx, "", func(_ string, record reportRecord) error {
			if it := record.item(); r.concerns(it) {
				items = append(items, it)
			}
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return r.seeAll(ctx, items)
}

func (r *reader) seeAll(ctx context.Context, items []item) ([]Saved, error) {
	var list []Saved
	for _, it := range items {
		saved, exists, err := r.see(ctx, it)
		if err != nil {
			return nil, err
		}
		if exists {
			list = append(list, saved)
		}
	}
	slices.SortFunc(list, func(a, b Saved) int {
		return cmp.Or(b.CreatedAt.Compare(a.CreatedAt), cmp.Compare(a.ID, b.ID))
	})
	return list, nil
}

// itemIn reads an answer or a report by its id. One that does not exist has no owner.
func itemIn(tx *store.Tx, id string) (item, error) {
	if answer, found, err := savedAnswers.Get(tx, id); found || err != nil {
		return answer.item(), err
	}
	report, _, err := reports.Get(tx, id)
	return report.item(), err
}

// find returns an item that the reader may see, both whole and as they see it.
func (r *reader) find(ctx context.Context, id string) (it item, saved Saved, err error) {
	err = r.DB.View(func(tx *store.Tx) error {
		it, err = itemIn(tx, id)
		return err
	})
	if err != nil {
		return item{}, Saved{}, err
	}
	saved, exists, err := r.see(ctx, it)
	if err == nil && !exists {
		return item{}, Saved{}, noSuchItem(id)
	}
	return it, saved, err
}

// findAmong is find for an id, or else for a title that just one of some items has.
func (r *reader) findAmong(
	ctx context.Context, wanted string, among func(context.Context) ([]Saved, error),
) (item, Saved, error) {
	it, saved, missing := r.find(ctx, wanted)
	if !engine.HasCode(missing, CodeSavedNotFound) {
		return it, saved, missing
	}
	list, err := among(ctx)
	list = slices.DeleteFunc(list, func(s Saved) bool { return s.Withheld || !strings.EqualFold(s.Title, wanted) })
	switch {
	case err != nil || len(list) == 0:
		return item{}, Saved{}, cmp.Or(err, missing)
	case len(list) > 1:
		return item{}, Saved{}, message.Error(engine.CodeInvalidArgument, "artifact/several_named",
			wanted, list[0].ID, list[1].ID)
	}
	return r.find(ctx, list[0].ID)
}

func noSuchItem(id string) error { return message.Error(CodeSavedNotFound, "saved/not_found", id) }

// FindSaved returns one of ListSaved, by its id or its title.
func (s *Service) FindSaved(
	ctx context.Context, caller engine.Caller, ref engine.OntologyRef, id string,
) (Saved, error) {
	r, err := s.reader(caller, ref)
	if err != nil {
		return Saved{}, err
	}
	_, saved, err := r.findAmong(ctx, id, r.list)
	return saved, err
}
