package authoring_test

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/authoring"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

const sales = `order_id,day,region,status,amount,refund,note
1,2025-01-05,East,done,10.00,,private-remark
2,2025-01-06,West,returned,30.00,30.00,
3,2025-02-01,East,done,20.00,,
`

var sample = authoring.Sample{Path: "data/sales.csv"}

// An author drafts on the sample under one Grant.
type author struct {
	*enginetest.Workspace
	caller engine.Caller
}

func open(t *testing.T) author {
	t.Parallel()
	w := enginetest.Open(t)
	w.Write(w.In(sample.Path), sales)
	return author{w, w.Admin}
}

// openConfined returns an author whose Grant reaches the table kept in shop, and not payroll in closed.
func openConfined(t *testing.T) author {
	a := open(t)
	for file, ontology := range map[string]string{"kept.csv": "shop", "payroll.csv": "closed"} {
		expect.Must(a.TryImport(ingest.ImportRequest{Paths: []string{a.Write(file, "n\n1\n")}, Ontology: ontology}))
	}
	scopes := []engine.Scope{engine.ScopeCatalogWrite}
	token := expect.Must(a.Access.CreateToken(access.TokenRequest{
		User: "admin", Ontologies: []string{"shop"}, Scopes: scopes,
	}))
	a.caller = expect.Must(a.Access.Authenticate(token.Token, engine.EndpointOntology))
	a.caller.Authoring = true
	return a
}

func (a author) tryCreate(req authoring.CreateRequest) (authoring.Draft, error) {
	req.Path = cmp.Or(req.Path, sample.Path)
	return a.Authoring.Create(a.T.Context(), a.caller, req)
}

func (a author) create() authoring.Draft { return expect.Must(a.tryCreate(authoring.CreateRequest{})) }

// update takes operations as JSON.
func (a author) update(d authoring.Draft, operations string) (authoring.Draft, error) {
	req := authoring.UpdateRequest{DraftID: d.DraftID, ExpectedRevision: d.Revision}
	expect.OK(a.T, json.Unmarshal([]byte(operations), &req.Operations))
	return a.Authoring.Update(a.caller, req)
}

func (a author) preview(d authoring.Draft) authoring.Preview {
	return expect.Must(a.Authoring.Preview(a.T.Context(), a.caller, d.DraftID))
}

// reviewed previews a draft that must be valid, and returns what applies it.
func (a author) reviewed(d authoring.Draft) authoring.ApplyRequest {
	a.T.Helper()
	preview := a.preview(d)
	if !preview.OK {
		a.T.Fatal(preview.Issues)
	}
	return authoring.ApplyRequest{DraftID: d.DraftID, ReviewToken: preview.ReviewToken}
}

func (a author) apply(req authoring.ApplyRequest) (authoring.Receipt, error) {
	return a.Authoring.Apply(a.T.Context(), a.caller, req)
}

// publish applies a draft and runs it.
func (a author) publish(d authoring.Draft) {
	a.T.Helper()
	expect.Must(a.apply(a.reviewed(d)))
	expect.Must(a.Authoring.Run(a.T.Context(), a.caller, "", engine.Silent))
}

func (a author) ask(name string, groupBy ...string) (string, error) {
	req := metric.Request{Metrics: []string{name}, GroupBy: groupBy}
	result, err := a.Metrics.Query(a.T.Context(), a.Admin, enginetest.Only, req)
	return expect.Grid(result), err
}

// setSource is the operation that declares a source of shop.
func setSource(id, files, transforms string) string {
	return fmt.Sprintf(`[{"op": "set", "kind": "sources", "value": {"id": %q, "ontology": "shop",
		"reader": {"kind": "csv", "files": %q}, "transforms": [%s]}}]`, id, files, transforms)
}
