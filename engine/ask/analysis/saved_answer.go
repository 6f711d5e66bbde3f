package analysis

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// MaxSavedAnswers is the most that one user can keep in an ontology.
const MaxSavedAnswers = 500

// An answerRecord is a query that a person has saved without publishing it. It holds no figure.
type answerRecord struct {
	ID         store.ID      `json:"id"`
	OntologyID store.ID      `json:"ontologyId"`
	UserID     store.ID      `json:"userId"`
	Title      string        `json:"title"`
	CreatedAt  time.Time     `json:"createdAt"`
	Query      catalog.Query `json:"query"`
	Language   string        `json:"language"`
	Sharing    sharing       `json:"sharing"`
}

// savedAnswers is keyed by id, as tools spell it.
var savedAnswers = store.NewBucket[answerRecord]("saved_answers")

func (a answerRecord) item() item {
	return item{
		Saved:   Saved{ID: a.ID.String(), Kind: SavedAnswer, Title: a.Title, CreatedAt: a.CreatedAt},
		ownerID: a.UserID, ontologyID: a.OntologyID, sharing: a.Sharing,
		queries: []catalog.Query{a.Query}, language: a.Language,
	}
}

func (r *reader) answerItems() (items []item, err error) {
	err = r.DB.View(func(tx *store.Tx) error {
		return savedAnswers.Each(tx, "", func(_ string, answer answerRecord) error {
			if it := answer.item(); r.concerns(it) {
				items = append(items, it)
			}
			return nil
		})
	})
	return items, err
}

// A SaveRequest names a branch of a session's latest answer, unless that has only one, and the title to keep it under.
type SaveRequest struct {
	SessionID string `json:"sessionId"`
	BranchID  string `json:"branchId"`
	Title     string `json:"title"`
	// IfTaken says what to do where the user has an answer with that title. By default both are kept.
	IfTaken IfTaken `json:"-"`
}

// An IfTaken is a way to save under a title that is taken.
type IfTaken int

// The ways. A replaced answer keeps its id, and those whom it is shared with.
const (
	KeepBoth IfTaken = iota
	Refuse
	Replace
)

// SaveAnswer keeps a branch's query for the caller's user. Its relative periods stay relative.
func (s *Service) SaveAnswer(
	ctx context.Context, caller engine.Caller, ref engine.OntologyRef, req SaveRequest,
) (Saved, error) {
	r, err := s.reader(caller, ref)
	if err != nil {
		return Saved{}, err
	}
	answer := answerRecord{OntologyID: r.view.Ontology.ID, UserID: caller.UserID, CreatedAt: s.Now()}
	ref = engine.OntologyRef{ID: answer.OntologyID}
	err = s.visit(caller, ref, Place{SessionID: req.SessionID}, func(v visit) error {
		isOneAnswer := v.Findings != nil && len(v.Branches) == 1 && v.Branches[0].Result != nil
		if req.BranchID == "" && !isOneAnswer {
			return message.Error(engine.CodeInvalidArgument, "saved/not_one_answer")
		}
		branch, err := v.branch(req.BranchID)
		if err == nil {
			answer.Query, answer.Language = branch.Reading.Lasting(), v.Dictionary
		}
		return err
	})
	if err != nil {
		return Saved{}, err
	}
	if answer.Title, err = checkTitle(req.Title); err != nil {
		return Saved{}, err
	}
	if answer.Sharing.Quoted, err = r.quotedIn(ctx, answer.item()); err != nil {
		return Saved{}, err
	}
	err = s.DB.Update(func(tx *store.Tx) error {
		if err := answer.findPlace(tx, req.IfTaken); err != nil {
			return err
		}
		entry := caller.Audit(answer.CreatedAt, "answer.save", answer.item().label())
		return errors.Join(savedAnswers.Put(tx, answer.ID.String(), answer), tx.Audit(entry))
	})
	if err != nil {
		return Saved{}, err
	}
	_, saved, err := r.find(ctx, answer.ID.String())
	return saved, err
}

// findPlace gives an answer its id: a new one, or that of the one which it replaces.
func (a *answerRecord) findPlace(tx *store.Tx, ifTaken IfTaken) error {
	all, err := savedAnswers.List(tx, "")
	if err != nil {
		return err
	}
	own := slices.DeleteFunc(all, func(other answerRecord) bool {
		return other.UserID != a.UserID || other.OntologyID != a.OntologyID
	})
	at := slices.IndexFunc(own, func(other answerRecord) bool { return strings.EqualFold(other.Title, a.Title) })
	switch {
	case at >= 0 && ifTaken == Refuse:
		return message.Error(engine.CodeNameTaken, "saved/title_taken", a.Title)
	case at >= 0 && ifTaken == Replace:
		own[at].Sharing.Quoted = a.Sharing.Quoted
		a.ID, a.Sharing = own[at].ID, own[at].Sharing
		return nil
	case len(own) >= MaxSavedAnswers:
		return message.Error(engine.CodeInvalidArgument, "saved/too_many", MaxSavedAnswers)
	}
	a.ID, err = tx.NextID()
	return err
}

// ForgetOwnerless deletes the saved answers of users who have been removed.
func ForgetOwnerless(tx *store.Tx) (err error) {
	deleted := savedAnswers.DeleteWhere(tx, "", func(answer answerRecord) bool {
		_, exists, failure := store.Users.Get(tx, answer.UserID.Key())
		err = errors.Join(err, failure)
		return !exists && failure == nil
	})
	return errors.Join(err, deleted)
}

// readableAnswers lists the saved answers that the reader can run.
func (r *reader) readableAnswers(ctx context.Context) ([]Saved, error) {
	items, err := r.answerItems()
	if err != nil {
		return nil, err
	}
	list, err := r.seeAll(ctx, items)
	return slices.DeleteFunc(list, func(saved Saved) bool { return saved.Withheld }), err
}

// AnswerLister returns the Lister of the answers that the caller's user has saved or been given.
func (s *Service) AnswerLister(ctx context.Context, caller engine.Caller) access.Lister {
	return func(view *access.View) ([]engine.Resource, error) {
		if !slices.Contains(view.Scopes, engine.ScopeTableQuery) {
			return nil, nil // telling which ones the user may see takes queries
		}
		r, err := s.reader(caller, engine.OntologyRef{ID: view.Ontology.ID})
		if err != nil {
			return nil, err
		}
		list, err := r.readableAnswers(ctx)
		return engine.Map(list, func(saved Saved) engine.Resource {
			description := message.Agent.Say(phrase.Of("saved/saved_by", saved.Owner))
			return engine.Resource{ID: saved.answerID(), Name: saved.Title, Description: description, Version: 1}
		}), err
	}
}

func (s Saved) answerID() store.ID {
	id, _ := strconv.ParseUint(s.ID, 10, 64) // it was written from one
	return store.ID(id)
}

// An Answer is a saved answer with the present data, under its reader's own rules.
type Answer struct {
	Saved
	AnswerID store.ID           `json:"answerId"`
	ReadAs   string             `json:"readAs"`
	Query    catalog.Query      `json:"query"`
	Result   engine.TableResult `json:"result"`
}

// RunAnswer runs a saved answer as caller. wanted is its id, or its title if no other has that.
func (s *Service) RunAnswer(
	ctx context.Context, caller engine.Caller, ref engine.OntologyRef, wanted string, maxRows int,
) (Answer, error) {
	r, err := s.reader(caller, ref)
	if err != nil {
		return Answer{}, err
	}
	it, saved, err := r.findAmong(ctx, wanted, r.readableAnswers)
	switch {
	case err != nil:
		return Answer{}, err
	case saved.Kind != SavedAnswer:
		return Answer{}, noSuchItem(wanted)
	case saved.Withheld:
		return Answer{}, message.Error(engine.CodePermissionsChanged, "saved/withheld")
	}
	answer := Answer{Saved: saved, AnswerID: saved.answerID(), Query: it.queries[0]}
	answer.ReadAs = r.writer(it).ReadAs(answer.Query)
	tile := catalog.Tile{Query: &answer.Query}
	answer.Result, err = s.metrics.AnswerTile(ctx, caller, r.model, tile, metric.Selection{}, maxRows)
	return answer, err
}
