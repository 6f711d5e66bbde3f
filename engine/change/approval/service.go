package approval

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/store"
)

// ApprovalPath is followed by a plan's id in the address of the page where a person decides.
const ApprovalPath = "/approvals/"

// A Service keeps the plans of every kind.
type Service struct {
	trust.Core
	lifetime time.Duration
	url      func() string
	kinds    map[string]Kind
}

// NewService returns a Service whose plans last for lifetime. url gives the origin that people use.
func NewService(core trust.Core, lifetime time.Duration, url func() string) *Service {
	return &Service{Core: core, lifetime: lifetime, url: url, kinds: map[string]Kind{}}
}

// Register adds a kind, before the Service is used. Its name is stored with its plans.
func (s *Service) Register(name string, kind Kind) { s.kinds[name] = kind }

// A Request names one logical operation: the same Key must always come with the same Input.
type Request struct {
	Kind, Key string
	Input     any
}

// A Draft is what a kind makes of a Request.
type Draft struct {
	Mode    Mode
	Summary Summary
	Change  any
	// Record, if set, notes the new plan's id elsewhere, in the transaction that stores it.
	Record func(tx *store.Tx, id string) error
}

// A State is a plan as its Grant sees it. Its Summary has no previews, as the Grant's rights may have changed.
type State struct {
	ID          string `json:"planId"`
	Hash        string `json:"planHash"`
	Mode        Mode   `json:"approvalMode"`
	ApprovalURL string `json:"approvalUrl"`
	// ApprovalToken is there from the approval on.
	ApprovalToken string    `json:"approvalToken,omitempty"`
	ExpiresAt     time.Time `json:"expiresAt"`
	Summary       Summary   `json:"summary"`
	Progress
	Plan Plan `json:"-"`
}

func (s *Service) state(p Plan) State {
	state := State{ID: p.ID, Hash: p.Hash, Mode: p.Mode, ApprovalURL: s.ApprovalURL(p.ID), ExpiresAt: p.ExpiresAt, Summary: p.Summary, Progress: p.Progress, Plan: p}
	if state.Summary.Previews = nil; p.Status == Ready || p.Status == Applied {
		state.ApprovalToken = s.token(p)
	}
	return state
}

// ApprovalURL is the page where a person decides a plan.
func (s *Service) ApprovalURL(id string) string { return s.url() + ApprovalPath + id }

func (s *Service) token(p Plan) string {
	return "approval_" + s.Signer.Seal(engine.Caller{GrantID: p.GrantID}, "approval", p.ID, p.Hash)
}

// Create returns the plan that the request's key already names, or else stores what prepare drafts.
// The caller's right to plan is the kind's to check, before.
func (s *Service) Create(caller engine.Caller, req Request, prepare func() (Draft, error)) (State, error) {
	keyed, err := job.UsualKey.With(req.Key, req.Input)
	if err != nil {
		return State{}, err
	}
	key := caller.GrantID + "/" + req.Kind + "/" + req.Key
	id, found, err := keys.Load(s.DB, key)
	if err == nil && !found {
		var draft Draft
		if draft, err = prepare(); err == nil {
			id, err = s.add(caller, key, Terms{Kind: req.Kind, Key: req.Key, InputHash: keyed.InputHash}, draft)
		} else if first, raced, _ := keys.Load(s.DB, key); raced { // its twin may have been applied meanwhile, and changed the target
			id, err = first, nil
		}
	}
	if err != nil {
		return State{}, err
	}
	state, err := s.Status(caller, id, req.Kind)
	if err != nil {
		return State{}, err
	}
	if err := keyed.Repeats(state.Plan.InputHash); err != nil {
		return State{}, err
	}
	return state, nil
}

// add stores a plan unless another has taken its key meanwhile, and returns the id that the key names.
func (s *Service) add(caller engine.Caller, key string, terms Terms, draft Draft) (id string, err error) {
	terms.ID, terms.GrantID, terms.UserID, terms.Mode, terms.Summary = engine.NewID("plan"), caller.GrantID, caller.UserID, draft.Mode, draft.Summary
	terms.CreatedAt = s.Now().UTC().Truncate(time.Second)
	terms.ExpiresAt = terms.CreatedAt.Add(s.lifetime)
	if terms.Change, err = json.Marshal(draft.Change); err != nil {
		return "", err
	}
	p := Plan{Terms: terms, Progress: Progress{Status: Pending}}
	if p.Hash, err = engine.CanonicalSHA256(terms); err != nil {
		return "", err
	}
	if p.Mode == PolicyAuto {
		p.Status = Ready
	}
	err = s.DB.Update(func(tx *store.Tx) error {
		var taken bool
		if id, taken, err = keys.Get(tx, key); taken || err != nil {
			return err
		}
		if id = p.ID; draft.Record != nil {
			err = draft.Record(tx, id)
		}
		return errors.Join(err, keys.Put(tx, key, id), s.forgetExpired(tx), put(tx, p), tx.Audit(caller.Audit(s.Now(), "plan.create", p.label())))
	})
	return id, err
}

func put(tx *store.Tx, p Plan) error {
	if p.Status == Pending {
		return errors.Join(plans.Put(tx, p.ID, p), waiting.Put(tx, p.waitingKey(), p.ID))
	}
	return errors.Join(plans.Put(tx, p.ID, p), waiting.Delete(tx, p.waitingKey()))
}

func (s *Service) forgetExpired(tx *store.Tx) error {
	var expired []string
	now := Plan{Terms: Terms{ExpiresAt: s.Now()}}.waitingKey()
	err := waiting.Each(tx, "", func(key, _ string) error {
		if key >= now {
			return store.ErrStop
		}
		expired = append(expired, key)
		return nil
	})
	for _, key := range expired {
		err = errors.Join(err, waiting.Delete(tx, key))
	}
	return err
}

// Status returns a plan of a kind to the Grant that made it. To any other it does not exist.
func (s *Service) Status(caller engine.Caller, id, kind string) (State, error) {
	p, err := s.load(id)
	if err == nil {
		err = s.authorize(caller, p, id, kind, false)
	}
	if err != nil {
		return State{}, err
	}
	return s.state(p), nil
}

func (s *Service) authorize(caller engine.Caller, p Plan, id, kind string, write bool) error {
	if p.GrantID != caller.GrantID || p.Kind != kind {
		return message.Error(CodeNotFound, "approval/grant_no_plan", id)
	}
	return s.kinds[kind].Authorize(caller, p, write)
}

// load returns a plan as it stands now, or the zero Plan.
func (s *Service) load(id string) (p Plan, err error) {
	err = s.DB.View(func(tx *store.Tx) error {
		p, err = s.current(tx, id)
		return err
	})
	return p, err
}

func (s *Service) current(tx *store.Tx, id string) (Plan, error) {
	p, _, err := plans.Get(tx, id)
	if err != nil || !p.isOpen() {
		return p, err
	}
	if !s.Now().Before(p.ExpiresAt) {
		p.Status = Expired
		return p, nil
	}
	grant, granted, err := store.Grants.Get(tx, p.GrantID)
	switch {
	case err != nil:
	case !granted || !grant.RevokedAt.IsZero():
		err = message.Error(CodeWithdrawn, "approval/grant_made_plan")
	default:
		err = s.kinds[p.Kind].Check(tx, p)
	}
	if conflict, ok := errors.AsType[*engine.Error](err); ok {
		p.Status, p.Conflict, err = Conflict, conflict, nil
	}
	return p, err
}
