package access_test

import (
	"cmp"
	"strings"
	"sync"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/trust/audit"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

const (
	sales = "id,region,amount,margin\n1,East,10,1\n2,East,20,2\n3,West,400,3\n4,North,5000,4\n"
	total = "SELECT SUM(amount) FROM sales"
)

var eastOnly = access.Permission{Table: "sales", Columns: []string{"id", " Amount"}, Rows: "region = 'East'"}

// openShop returns a workspace with the sales, and the reader ana, who has the permissions.
func openShop(t *testing.T, permissions ...access.Permission) (*enginetest.Workspace, engine.Caller) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("sales.csv", sales)
	return w, w.AddUser("ana", store.RoleReader, permissions...)
}

func problemsOf(w *enginetest.Workspace) (problems string) {
	for _, p := range expect.Must(w.Access.Permissions()) {
		problems += message.Terminal.Say(p.Problem)
	}
	return problems
}

func TestTwoUsersInterleave(t *testing.T) {
	w, ana := openShop(t, eastOnly)
	bo := w.AddUser("bo", store.RoleReader, access.Permission{Table: "sales", Rows: "region = 'West' OR margin > 3"})
	queries := []string{total, "SELECT id FROM sales ORDER BY id"}
	ask := func(caller engine.Caller, want ...string) {
		for i := range 100 {
			result := expect.Must(w.TryQuery(caller, queries[i%2]))
			expect.Equal(t, expect.Grid(result), want[i%2])
			expect.Equal(t, result.Receipt.ServedFrom == "cache", i >= 2)
		}
	}
	var users sync.WaitGroup
	users.Go(func() { ask(ana, "30", "1; 2") })
	users.Go(func() { ask(bo, "5400", "3; 4") })
	users.Wait()
}

func TestATablesOwnRuleWinsOverTheOntologys(t *testing.T) {
	w, ana := openShop(t, access.Permission{})
	expect.Equal(t, w.Rows(ana, total), "5430")
	w.Allow("ana", eastOnly)
	expect.Equal(t, w.Rows(ana, total), "30")
}

func TestAColumnAddedLaterStaysHidden(t *testing.T) {
	w, ana := openShop(t, access.Permission{}, eastOnly)
	w.Import("sales.csv", strings.Replace(sales, "margin", "added", 1))
	expect.Refused(t, "SQL_UNKNOWN_COLUMN", expect.Failure(w.TryQuery(ana, "SELECT added FROM sales")))
}

func TestARuleThatNoLongerFitsDeniesAndTellsOnlyTheAdminWhy(t *testing.T) {
	for _, column := range []string{"region", "amount"} {
		t.Run(column, func(t *testing.T) {
			w, ana := openShop(t, access.Permission{}, eastOnly)
			w.Import("sales.csv", strings.Replace(sales, column, "renamed", 1))
			_, err := w.TryQuery(ana, "SELECT COUNT(*) FROM sales")
			expect.Equal(t, strings.Contains(expect.Refused(t, access.CodeRuleBroken, err).Message, column), false)
			expect.Contains(t, strings.ToLower(problemsOf(w)), column)
		})
	}
}

func TestARestrictedTableThatComesBackIsWithheldUntilItIsAllowedAgain(t *testing.T) {
	w, ana := openShop(t, access.Permission{}, eastOnly)
	expect.Must(w.Load.Remove(t.Context(), load.RemoveRequest{RemoveRequest: ingest.RemoveRequest{Name: "sales"}}))
	w.Import("sales.csv", sales)
	expect.Refused(t, "SQL_UNKNOWN_TABLE", expect.Failure(w.TryQuery(ana, total)))
	expect.Contains(t, problemsOf(w), "removed or moved")

	w.Allow("ana", eastOnly)
	expect.Equal(t, w.Rows(ana, total), "30")
	expect.Equal(t, problemsOf(w), "")
}

func TestDisallowTakesTheWholeResourceAway(t *testing.T) {
	w, ana := openShop(t, access.Permission{}, eastOnly)
	expect.Must(w.Access.Disallow(access.Permission{User: "ana", Table: "sales", Rows: "region = 'East'"}))
	expect.Refused(t, "SQL_UNKNOWN_TABLE", expect.Failure(w.TryQuery(ana, total)))
	expect.Must(w.Access.Disallow(access.Permission{User: "ana"}))
	expect.Refused(t, engine.CodeOntologyNotFound, expect.Failure(w.TryQuery(ana, total)))
}

func TestARuleThatCannotHoldIsRefused(t *testing.T) {
	w, _ := openShop(t)
	for _, c := range []struct {
		name string
		rule access.Permission
		code engine.Code
		says string
	}{
		{"filter", access.Permission{Table: "sales", Rows: "regoin = 'East'"}, "SQL_UNKNOWN_COLUMN", "region"},
		{"column", access.Permission{Table: "sales", Columns: []string{"amont"}}, "INVALID_ARGUMENT", `"amount"`},
		{"table", access.Permission{Table: "sale"}, "TABLE_NOT_FOUND", `Did you mean "sales"?`},
		{"knowledge base", access.Permission{KnowledgeBase: "k"}, "INVALID_ARGUMENT", `no knowledge base "k"`},
		{"ontology", access.Permission{Ontology: "shop"}, "ONTOLOGY_NOT_FOUND", "Available: default (id "},
		{"user", access.Permission{User: "anna"}, "USER_NOT_FOUND", `"ana"`},
		{"admin", access.Permission{User: "admin", Table: "sales", Rows: "id = 1"}, "INVALID_ARGUMENT", "admins see"},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.rule.User = cmp.Or(c.rule.User, "ana")
			expect.Contains(t, expect.Refused(t, c.code, expect.Failure(w.Access.Allow(c.rule))).Message, c.says)
		})
	}
	expect.Refused(t, engine.CodeInvalidArgument, expect.Failure(w.Access.Disallow(access.Permission{User: "admin"})))
}

func TestTheAuditLogKeepsARuleInItsReleasedWords(t *testing.T) {
	w, _ := openShop(t, access.Permission{Table: "sales", Columns: []string{"id", "amount"}, Rows: "id > 1"})
	lines := expect.Must(w.Audit.Search(w.Admin, audit.Request{Filter: audit.Filter{Text: "rule.allow"}, Limit: 5}))
	expect.Equal(t, lines[0].Subject, "ana: table sales in default, columns id,amount, rows where id > 1")
}
