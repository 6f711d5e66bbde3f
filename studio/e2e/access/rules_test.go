package access

import (
	"slices"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

const total = "SELECT SUM(amount) FROM sales"

func rule(w *flashtest.Workspace, verb, user string, flags ...string) {
	w.T.Helper()
	w.Run(append([]string{verb, user, "--ontology", "shop"}, flags...)...)
}

func TestTwoUsersInterleave(t *testing.T) {
	w, server := team(t, "")
	w.Run("user", "add", "bo")
	rule(w, "allow", "ana", "--table", "sales", "--columns", "id, Amount", "--rows", "region = 'East'")
	rule(w, "allow", "bo", "--table", "sales", "--rows", "region = 'West' OR margin > 3")
	var users sync.WaitGroup
	for user, want := range map[string][]string{"ana": {"30", "1; 2"}, "bo": {"5400", "3; 4"}} {
		agent := server.Agent(flashtest.Modern, "/mcp", w.Token(user))
		users.Go(func() {
			cached := 0
			for i := range 100 {
				result := agent.Query([]string{total, "SELECT id FROM sales ORDER BY id"}[i%2])
				expect.Equal(t, expect.Grid(result), want[i%2])
				if result.Receipt.ServedFrom == "cache" {
					cached++
				}
			}
			expect.Equal(t, cached, 98)
		})
	}
	users.Wait()
}

func TestRulesNeverWiden(t *testing.T) {
	w, _ := team(t, "")
	ana := w.Stdio(flashtest.Modern, "--user", "ana")
	reimport := func(content string) { w.Import("sales.csv", content, "--ontology", "shop") }
	eastOnly := func() {
		rule(w, "allow", "ana", "--table", "sales", "--columns", "amount", "--rows", "region = 'East'")
	}
	expect.Equal(t, expect.Grid(ana.Query(total)), "5430")
	eastOnly()
	expect.Equal(t, expect.Grid(ana.Query(total)), "30")

	reimport(strings.Replace(sales, "margin", "added", 1))
	ana.Refused("SQL_UNKNOWN_COLUMN", "dfc_table", flashtest.SQL("SELECT added FROM sales"))
	for _, column := range []string{"region", "amount"} {
		reimport(strings.Replace(sales, column, "renamed", 1))
		expect.Equal(t, strings.Contains(ana.Refused(access.CodeRuleBroken, "dfc_table", flashtest.SQL("SELECT COUNT(*) FROM sales")).Message, column), false)
		expect.Contains(t, w.Run("status"), "ana, table sales in shop", column)
	}

	w.Run("remove", "sales")
	reimport(sales)
	ana.Refused("SQL_UNKNOWN_TABLE", "dfc_table", flashtest.SQL(total))
	expect.Contains(t, w.Run("status"), "removed or moved")
	eastOnly()
	expect.Equal(t, expect.Grid(ana.Query(total)), "30")
	expect.Contains(t, w.Run("status", "--json"), `"brokenRules": []`)

	rule(w, "disallow", "ana", "--table", "sales", "--rows", "region = 'East'")
	ana.Refused("SQL_UNKNOWN_TABLE", "dfc_table", flashtest.SQL(total))
	rule(w, "disallow", "ana")
	ana.Refused(engine.CodeOntologyNotFound, "dfc_table", flashtest.SQL(total))

	expect.Contains(t, w.Refused("SQL_UNKNOWN_COLUMN", "allow", "ana", "--ontology", "shop", "--table", "sales", "--rows", "regoin = 'East'").Message, "region")
	w.Refused(engine.CodeInvalidArgument, "disallow", "admin", "--ontology", "shop")
	expect.Equal(t, w.Try("allow", "ana", "--ontology", "shop", "--table", "sales", "--rows", "").Exit, 2)
}

func TestRevocationStopsTheNextCall(t *testing.T) {
	w, server := team(t, "")
	w.Run("user", "role", "ana", "admin")
	token := w.Token("ana", "--ontology", "default")
	first, second, remote := w.Stdio(flashtest.Legacy, "--user", "ana", "--client", "first"), w.Stdio(flashtest.Modern, "--user", "ana"), server.Agent(flashtest.Modern, "/mcp", token)
	expect.Equal(t, []bool{slices.Contains(first.ToolNames(), "dfc_etl"), slices.Contains(remote.ToolNames(), "dfc_etl")}, []bool{true, false})
	reach := func(agent *flashtest.Agent) int {
		return flashtest.Call[engine.List[engine.Resource]](agent, "dfc_ontologies", nil).Total
	}
	expect.Equal(t, []int{reach(first), reach(remote)}, []int{2, 1})
	w.Run("user", "role", "ana", "reader")
	expect.Equal(t, []int{reach(first), reach(remote)}, []int{1, 0})

	revoked := func(agent *flashtest.Agent) bool {
		_, err := agent.CallTool(t.Context(), &sdk.CallToolParams{Name: "dfc_table", Arguments: flashtest.SQL(total)})
		return err != nil && strings.Contains(err.Error(), "revoked")
	}
	for _, grant := range expect.Decode[engine.List[access.GrantInfo]](t, w.Run("grant", "list", "--json")).Items {
		if grant.Client == "first" {
			w.Run("grant", "revoke", grant.ID)
		}
	}
	expect.Equal(t, []bool{revoked(first), revoked(first), revoked(second)}, []bool{true, true, false})
	w.Run("user", "remove", "ana")
	w.Run("user", "add", "ana", "--role", "admin")
	expect.Equal(t, revoked(second), true)
	expect.Equal(t, status(server, "/mcp", token), 401)

	w.Run("user", "remove", "ana")
	expect.Contains(t, w.Refused(engine.CodeInvalidArgument, "user", "remove", "admin").Message, "only admin")
}
