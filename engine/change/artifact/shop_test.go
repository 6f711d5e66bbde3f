package artifact_test

import (
	"fmt"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/change/artifact"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

const (
	sales = "id,region,amount\n1,East,10\n2,East,20\n3,West,400\n"
	sums  = "East|30; West|400"
)

// A shop has the sales, and the author ana, who reads everything.
type shop struct {
	*enginetest.Workspace
	ana engine.Caller
}

func openShop(t *testing.T) shop {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("sales.csv", sales)
	return shop{w, w.AddUser("ana", store.RoleAuthor, access.Permission{})}
}

func byRegion(aggregate string) string {
	return `{"table": "sales", "dimensions": [{"field": "region"}], "order": [{"field": "region"}],
		"measures": [{"name": "figure", "aggregate": "` + aggregate + `", "field": "amount"}]}`
}

func view(name, aggregate string) string {
	return fmt.Sprintf(`{"id": %q, "query": %s}`, name, byRegion(aggregate))
}

var panel = `{"id": "regions", "pages": [{"id": "main", "tiles": [
	{"id": "sum", "chart": "bar", "query": ` + byRegion("sum") + `}]}]}`

func (s shop) proposeView(name string) artifact.Proposal {
	return s.Propose(s.ana, artifact.View, view(name, "sum"))
}

func (s shop) trySubmit(submission artifact.Submission) (artifact.Proposal, error) {
	return s.Artifacts.Submit(s.T.Context(), s.ana, submission)
}

func (s shop) statusOf(p artifact.Proposal) (artifact.Status, error) {
	return s.Artifacts.Status(s.ana, artifact.StatusRequest{ProposalID: p.ID})
}

func (s shop) answer(req artifact.AnswerRequest) (string, error) {
	answer, err := s.Artifacts.Answer(s.T.Context(), s.ana, enginetest.Only, req)
	return expect.Grid(answer.Result), err
}

func (s shop) setPolicy(mode approval.Mode) {
	expect.Must(s.Plans.SetPolicy(approval.Policy{Ontology: "default", Mode: mode}))
}

func (s shop) withholdSales() {
	expect.Must(s.Access.Disallow(access.Permission{User: "ana", Table: "sales"}))
}

func issuesOf(p artifact.Proposal) string {
	return message.Agent.Say(phrase.From(&catalog.Error{Issues: p.Validation.Issues}))
}
