package approval

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
)

// Statuses lists every Status.
var Statuses = []Status{Pending, Ready, Applied, Rejected, Expired, Conflict}

// An Entry is a plan in a list: what it is for and what became of it, and none of its content.
type Entry struct {
	ID        string        `json:"planId"`
	Kind      string        `json:"kind"`
	Heading   phrase.Phrase `json:"title"`
	CreatedAt time.Time     `json:"createdAt"`
	Origin
	Status   Status        `json:"status"`
	Decision *Decision     `json:"decision,omitempty"`
	Conflict *engine.Error `json:"conflict,omitempty"`
	HeldUp   *engine.Error `json:"heldUp,omitempty"`
	// Reviewable says that the user whose list it is may open the plan.
	Reviewable bool `json:"-"`
}

func entryOf(p Plan) Entry {
	return Entry{
		ID: p.ID, Kind: p.Kind, Heading: p.AsPhrase(), CreatedAt: p.CreatedAt, Origin: p.Origin,
		Status: p.Status, Decision: p.Decision, Conflict: p.Conflict, HeldUp: p.HeldUp,
	}
}

// A Listing chooses among the plans that were put to a person.
type Listing struct {
	// User keeps those that they asked for or may decide. Without one, the list is the operator's, and has all.
	User   string `json:"user,omitempty"`
	Status Status `json:"status,omitempty"`
	// Decided leaves out those that still wait.
	Decided bool `json:"decided,omitzero"`
	engine.Paging
}

// List returns a page of plans, by the time of their decision or else of their making, the newest first.
func (s *Service) List(req Listing) (page engine.List[Entry], err error) {
	req.Status = Status(strings.ToUpper(string(req.Status)))
	if req.Status != "" && !slices.Contains(Statuses, req.Status) {
		return page, message.Error(engine.CodeInvalidArgument, "approval/unknown_status", message.Commas(Statuses))
	}
	reader, err := s.readerOf(req)
	if err != nil {
		return page, err
	}
	all, err := s.putToPeople()
	if err != nil {
		return page, err
	}
	var entries []Entry
	for _, p := range all {
		reviewable := reader.ID == 0
		if !reviewable {
			if reviewable, err = s.kinds[p.Kind].MayDecide(reader, p); err != nil {
				return page, err
			}
		}
		if !reviewable && p.UserID != reader.ID {
			continue
		}
		if p, err = s.refresh(p); err != nil {
			return page, err
		}
		if req.keeps(p.Status) {
			entry := entryOf(p)
			entry.Reviewable = reviewable
			entries = append(entries, entry)
		}
	}
	return engine.Paginate(entries, req.Paging), nil
}

func (req Listing) keeps(status Status) bool {
	return cmp.Or(req.Status, status) == status && (!req.Decided || status != Pending)
}

// readerOf returns the zero User for the operator.
func (s *Service) readerOf(req Listing) (store.User, error) {
	dir, err := s.DB.Directory()
	if err != nil || req.User == "" {
		return store.User{}, err
	}
	return access.UserNamed(dir, req.User)
}

// putToPeople reads the plans that needed or got a person's decision, without what was shown to that person.
func (s *Service) putToPeople() (found []Plan, err error) {
	err = s.DB.View(func(tx *store.Tx) error {
		return plans.Each(tx, "", func(_ string, p Plan) (err error) {
			if p.Mode != HumanRequired && p.Decision == nil {
				return nil
			}
			if p.Requester == "" {
				p.Origin, err = originOf(tx, p)
			}
			p.Summary = Summary{Title: p.Summary.Title}
			found = append(found, p)
			return err
		})
	})
	sortNewestFirst(found)
	return found, err
}

func sortNewestFirst(all []Plan) {
	lastTouched := func(p Plan) time.Time {
		if p.Decision != nil {
			return p.Decision.At
		}
		return p.CreatedAt
	}
	slices.SortStableFunc(all, func(a, b Plan) int { return lastTouched(b).Compare(lastTouched(a)) })
}
