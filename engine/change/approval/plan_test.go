package approval

import (
	"errors"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

var notes = store.NewBucket[string]("notes")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAPlanOverTime(t *testing.T) {
	now := time.Unix(1e9, 0)
	db := must(store.OpenScratch())
	defer db.Close()
	s := NewService(must(trust.NewCore("", db, func() time.Time { return now })), time.Hour,
		func() string { return "" })
	defer func() { _ = s.Audit.Flush() }()
	var failure error
	s.Register("note", Kind{
		Authorize: func(engine.Caller, Plan, bool) error { return nil },
		MayDecide: func(user store.User, _ Plan) (bool, error) { return user.Role == store.RoleAdmin, nil },
		Check:     func(*store.Tx, Plan) error { return nil },
		Apply: func(tx *store.Tx, _ engine.Caller, p Plan) (any, error) {
			return nil, errors.Join(notes.Put(tx, p.Key, "written"), failure)
		},
	})
	caller := must(s.Access.Local(access.LocalClient{User: access.AdminName, Endpoint: engine.EndpointOntology}))
	boss := must(s.Access.AddUser(access.UserChange{Name: "boss", Role: store.RoleAdmin}))
	create := func(key string) State {
		return must(s.Create(caller, Request{Kind: "note", Key: key}, func() (Draft, error) {
			return Draft{Mode: HumanRequired}, nil
		}))
	}
	approved := func(key string) Order {
		must(s.Decide(boss, Verdict{ID: create(key).ID, Approve: true}))
		return Order{Kind: "note", ID: create(key).ID, Token: create(key).ApprovalToken}
	}
	refused := func(order Order, code engine.Code, key string, status Status) {
		t.Helper()
		_, err := s.Apply(caller, order)
		if _, written, _ := notes.Load(db, key); written || message.Public(err).Code != code || create(key).Status != status {
			t.Errorf("%s: got %v and %s, written: %t", key, err, create(key).Status, written)
		}
	}

	done, late := approved("done"), approved("late")
	failure = &engine.Error{Code: "BROKEN", Message: "It broke halfway."}
	refused(done, "BROKEN", "done", Ready)
	failure = nil
	receipt := must(s.Apply(caller, done)).Receipt.ID
	create("undecided")
	if mine, others := must(s.Waiting(boss)), must(s.Waiting(store.User{Role: store.RoleAuthor})); len(mine) != 1 || mine[0].Key != "undecided" || len(others) != 0 {
		t.Errorf("waiting: %v and %v", mine, others)
	}
	if own, others := must(s.Reminders(store.User{ID: caller.UserID})), must(s.Reminders(store.User{ID: caller.UserID + 1})); len(own) != 1 || len(others) != 0 {
		t.Errorf("reminders: %v and %v", own, others)
	}

	now = now.Add(time.Hour)
	refused(late, CodeExpired, "late", Expired)
	if _, err := s.Decide(boss, Verdict{ID: create("undecided").ID, Approve: true}); !engine.HasCode(err, CodeExpired) || len(must(s.Waiting(boss))) != 0 {
		t.Errorf("an expired plan still waits: %v", err)
	}
	if again := must(s.Apply(caller, done)).Receipt.ID; again != receipt {
		t.Errorf("got the receipts %s and %s", receipt, again)
	}

	orphan := approved("orphan")
	must(s.Access.SetRole(access.UserChange{Name: "boss", Role: store.RoleReader}))
	refused(orphan, CodeWithdrawn, "orphan", Conflict)
}
