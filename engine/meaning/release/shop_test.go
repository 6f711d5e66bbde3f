package release_test

import (
	"fmt"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/artifact"
	"github.com/otflash/flash/engine/meaning/release"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

const sales = `order_no,customer_id,region,amount,status,quantity
1,c1,East,10.00,completed,1
2,c1,East,20.00,returned,2
3,c2,West,400.00,completed,3
4,c3,East,5.00,completed,4
`

const shopModel = `{"name": "shop",
"objects": [
  {"name": "Order", "sourceAssetRef": %q, "key": ["number"], "properties": [
    {"name": "number", "sourceField": "order_no"}, {"name": "buyer", "sourceField": "customer_id"},
    {"name": "area", "sourceField": "region"}, {"name": "price", "sourceField": "amount"},
    {"name": "state", "sourceField": "status"}, {"name": "pieces", "sourceField": "quantity"}]},
  {"name": "Customer", "sourceAssetRef": %q, "key": ["id"], "properties": [
    {"name": "id", "sourceField": "customer_id"}, {"name": "level", "sourceField": "tier"}]}],
"links": [{"name": "placed by", "cardinality": "many_to_one",
  "from": {"object": "Order", "property": "buyer"}, "to": {"object": "Customer", "property": "id"}}],
"measures": [
  {"name": "takings", "object": "Order", "aggregate": "sum", "property": "price", "unit": "CNY",
    "filters": [{"property": "state", "value": "completed"}]},
  {"name": "buyers", "object": "Customer", "aggregate": "count"},
  {"name": "golden", "object": "Order", "aggregate": "sum", "expression": "pieces * 2",
    "filters": [{"object": "Customer", "property": "level", "value": "gold"}]},
  {"name": "spread", "formula": "takings - buyers"}]}`

const (
	takings = `{"version": 1, "measures": ["takings"]}`
	byArea  = `{"version": 1, "measures": ["takings", "buyers", "spread"],
		"dimensions": [{"property": "area"}], "order": [{"field": "area"}]}`
	// The customer without orders has no area.
	areas = "NULL|NULL|1|NULL; East|15.00|2|13.00; West|400.00|1|399.00"
)

// A shop has sales and customers, a candidate for their model, and the author ana, who reads everything.
type shop struct {
	*enginetest.Workspace
	ana       engine.Caller
	candidate string
}

func openShop(t *testing.T) shop {
	t.Parallel()
	s := shop{Workspace: enginetest.Open(t)}
	s.Import("sales.csv", sales)
	s.Import("customers.csv", "customer_id,tier\nc1,gold\nc2,silver\nc3,gold\nc4,\n")
	s.ana = s.AddUser("ana", store.RoleAuthor, access.Permission{})
	s.candidate = fmt.Sprintf(shopModel, s.source("sales"), s.source("customers"))
	return s
}

func (s shop) source(table string) string {
	return release.SourceRef(s.View(s.Admin).TableNamed(table).ID)
}

func (s shop) propose() artifact.Proposal { return s.Propose(s.ana, artifact.Model, s.candidate) }

func (s shop) publish() artifact.Status { return s.Publish(s.ana, s.propose()) }

func (s shop) question(query string, selections ...release.Selection) release.Question {
	return release.Question{Query: expect.Decode[release.Query](s.T, query), Selections: selections}
}

func (s shop) ask(caller engine.Caller, releaseID, query string) (engine.TableResult, error) {
	return s.Models.QueryRelease(s.T.Context(), caller, enginetest.Only, releaseID, s.question(query))
}

func (s shop) askCandidate(p artifact.Proposal, q release.Question) (engine.TableResult, error) {
	return s.Models.QueryCandidate(s.T.Context(), s.ana, enginetest.Only, p.Revision, p.CandidateHash, q)
}

func (s shop) describe(releaseID, contract string) release.Description {
	return expect.Must(s.Models.Describe(s.ana, enginetest.Only, releaseID, contract))
}

func asJSON(value any) string { return string(expect.Must(engine.Canonical(value))) }

func issuesOf(p artifact.Proposal) string {
	return message.Agent.Say(phrase.From(&catalog.Error{Issues: p.Validation.Issues}))
}
