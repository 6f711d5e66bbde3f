package access_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

// shop is a store with the ontologies a and b, the tables t0 and t1 and the knowledge base k in a, and the reader ana.
type shop struct {
	*access.Service
	db     *store.DB
	t      *testing.T
	caller engine.Caller
}

func newShop(t *testing.T) *shop {
	db, err := store.OpenScratch()
	s := &shop{Service: access.NewService(db, enginetest.NewClock().Now), db: db, t: t}
	expect.OK(s.t, err)
	t.Cleanup(func() { _ = db.Close() })
	_, err = s.AddUser(access.UserChange{Name: "ana", Role: store.RoleReader})
	expect.OK(s.t, err)
	s.caller, err = s.Local(access.LocalClient{User: "ana", Endpoint: engine.EndpointOntology})
	expect.OK(s.t, err)
	expect.OK(s.t, db.Update(func(tx *store.Tx) (err error) {
		for id, name := range map[store.ID]string{9001: "a", 9002: "b"} {
			err = errors.Join(err, store.Ontologies.Put(tx, id.Key(), store.Ontology{ID: id, Name: name}))
		}
		for i := range store.ID(2) {
			name, columns := "t"+i.String(), []store.Column{{Name: "x"}, {Name: "y"}}
			err = errors.Join(err, store.Tables.Put(tx, (9010+i).Key(), store.Table{
				ID:         9010 + i,
				OntologyID: 9001,
				Name:       name,
				SourceID:   name,
				Current:    store.TableVersion{Parts: []store.Part{{File: name}}, Columns: columns},
			}))
		}
		return errors.Join(err,
			store.KnowledgeBases.Put(tx, "k", store.KnowledgeBase{
				ID: 9020, OntologyID: 9001, Name: "k", Enabled: true,
			}),
			store.KnowledgeBases.Put(tx, "off", store.KnowledgeBase{ID: 9021, OntologyID: 9001, Name: "off"}))
	}))
	return s
}

// seen lists each column and knowledge base that ana reads, in whichever ontology.
func (s *shop) seen() []string {
	rights, err := s.Rights(s.caller)
	expect.OK(s.t, err)
	seen := map[string]bool{}
	for _, ontology := range rights.Ontologies() {
		view, err := rights.View(engine.OntologyRef{ID: ontology.ID})
		expect.OK(s.t, err)
		for _, table := range view.Tables {
			for _, column := range table.Columns {
				seen[table.Name+"."+column.Name] = true
			}
		}
		for _, base := range view.KnowledgeBases {
			seen[base.Name] = true
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

// replace gives a table a new id, as removing and importing it does, or else moves it to the other ontology.
func (s *shop) replace(name string, move bool) {
	dir, err := s.db.Directory()
	expect.OK(s.t, err)
	table, _ := dir.TableOf(name)
	expect.OK(s.t, s.db.Update(func(tx *store.Tx) error {
		err := store.Tables.Delete(tx, table.ID.Key())
		if move {
			table.OntologyID = 9001 + 9002 - table.OntologyID
		} else if err == nil {
			table.ID, err = tx.NextID()
		}
		return errors.Join(err, store.Tables.Put(tx, table.ID.Key(), table))
	}))
}

func TestEachRuleReachesOnlyItsResource(t *testing.T) {
	s := newShop(t)
	for _, step := range []struct {
		change func(access.Permission) ([]access.Permission, error)
		p      access.Permission
		want   string
	}{
		{s.Allow, access.Permission{KnowledgeBase: "K"}, "[k]"},
		{s.Allow, access.Permission{Table: "t0", Columns: []string{"X"}}, "[k t0.x]"},
		{s.Disallow, access.Permission{KnowledgeBase: "k"}, "[t0.x]"},
		{s.Allow, access.Permission{}, "[k t0.x t1.x t1.y]"},
		{s.Disallow, access.Permission{KnowledgeBase: "k", Table: "t0"}, "[t1.x t1.y]"},
		{s.Allow, access.Permission{Table: "t0"}, "[t0.x t0.y t1.x t1.y]"},
		{s.Disallow, access.Permission{}, "[]"},
	} {
		step.p.User, step.p.Ontology = "ana", "a"
		_, err := step.change(step.p)
		if got := fmt.Sprint(s.seen()); err != nil || got != step.want {
			t.Fatalf("%v: got %s, want %s (%v)", step.p, got, step.want, err)
		}
	}
}

func TestOnlyAllowWidens(t *testing.T) {
	s, random := newShop(t), rand.New(rand.NewPCG(1, 0))
	for step := range 600 {
		before, table := s.seen(), fmt.Sprint("t", random.IntN(2))
		p := access.Permission{
			User:     "ana",
			Ontology: []string{"a", "b"}[random.IntN(2)],
			Table:    []string{"", table, table}[random.IntN(3)],
		}
		// A table that is not in the ontology is refused, which changes nothing.
		switch random.IntN(6) {
		case 0, 1:
			p.Columns = []string{"x"}
			_, _ = s.Allow(p)
			continue
		case 2:
			s.replace(table, true) // moving a table shares it with the readers of its new ontology
			continue
		case 3:
			s.replace(table, false)
		default:
			_, _ = s.Disallow(p)
		}
		after := s.seen()
		if slices.ContainsFunc(after, func(name string) bool { return !slices.Contains(before, name) }) {
			t.Fatalf("step %d (%v) widened %v to %v", step, p, before, after)
		}
	}
}
