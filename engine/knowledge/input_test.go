package knowledge

import (
	"errors"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/model"
	"github.com/otflash/flash/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestInputsAndScopesOfAModel(t *testing.T) {
	now := time.Unix(1e9, 0)
	db := must(store.OpenScratch())
	defer db.Close()
	s := NewService(must(engine.NewCore(t.TempDir(), db, func() time.Time { return now })), nil)
	defer func() { _ = errors.Join(s.Close(), s.Audit.Flush()) }()
	caller, shop := must(s.Access.Local(engine.LocalClient{User: engine.AdminName, Endpoint: engine.EndpointOntology})), engine.OntologyRef{ID: 50}
	var prepared model.Preparation
	var release model.Coordinates
	must(0, db.Update(func(tx *store.Tx) error {
		candidate := model.Candidate{Model: store.Model{Measures: []store.Measure{{Element: store.Element{Name: "sales"}}}}}
		prepared, release = must(model.Revise(tx, caller, shop.ID, model.Revision{}, candidate, "hash")), must(model.Publish(tx, store.Release{OntologyID: shop.ID, DomainID: 51}))
		return store.Ontologies.Put(tx, shop.ID.Key(), store.Ontology{ID: shop.ID, Name: "shop"})
	}))

	must(s.ProposeInput(caller, shop, "in", InputRequest{WorkspaceID: prepared.WorkspaceID, Revision: 1, LocalRef: "sales", Digest: prepared.Digest, Input: Statement{"Tax", "Sales include tax."}}))
	req := QuestionRequest{InputKey: "in", QuestionRevision: must(s.PreviewInput(caller, shop, "in")).QuestionRevision, ValidFrom: now.Add(time.Hour), ValidUntil: now.Add(2 * time.Hour)}
	now = now.Add(60 * time.Second)
	first := must(s.SubmitQuestion(caller, shop, "first", req))
	req.ExpectedRevision = &first.Revision
	second := must(s.SubmitQuestion(caller, shop, "second", req))
	now = now.Add(time.Second)
	if _, err := s.SubmitQuestion(caller, shop, "late", req); !engine.HasCode(err, CodePreviewExpired) || must(s.SubmitQuestion(caller, shop, "second", req)) != second {
		t.Errorf("after the window: %v", err)
	}
	admin := store.User{Name: "admin", Role: store.RoleAdmin}
	if _, err := s.Confirm(admin, first.ID); !engine.HasCode(err, model.CodeRevisionConflict) || len(must(s.Unconfirmed(admin))) != 1 {
		t.Errorf("a replaced question was confirmed: %v", err)
	}
	must(s.Confirm(admin, second.ID))
	for _, want := range []int{0, 1, 0} {
		if hits := must(s.Search(t.Context(), caller, shop, SearchRequest{Query: "tax"})).Hits; len(hits) != want {
			t.Errorf("at %s: got %v", now, hits)
		}
		now = now.Add(time.Hour)
	}

	models := model.NewService(s.Core, nil)
	models.HasSystem = func(_ *store.Tx, id string) (bool, error) { return id == "returns", nil }
	scope := model.ScopeRequest{DomainRID: release.Domain.RID, RevisionID: release.ReleaseID, SystemID: "returns"}
	if one, other := must(models.InitializeScope(caller, shop, "a", scope)), must(models.InitializeScope(caller, shop, "b", scope)); one != other || one.Status != "INITIALIZED" {
		t.Errorf("got %v and %v", one, other)
	}
}
