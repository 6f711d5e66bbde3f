package access

import (
	"slices"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/otflash/flash/engine"
	. "github.com/otflash/flash/studio/flashtest"
)

const total = "SELECT SUM(amount) FROM sales"

func rule(w *Workspace, verb, user string, flags ...string) {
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
		agent := server.Agent(Modern, "/mcp", w.Token(user))
		users.Go(func() {
			cached := 0
			for i := range 100 {
				result := agent.Query([]string{total, "SELECT id FROM sales ORDER BY id"}[i%2])
				Equal(t, Grid(result), want[i%2])
				if result.Receipt.ServedFrom == "cache" {
					cached++
				}
			}
			Equal(t, cached, 98)
		})
	}
	users.Wait()
}

func TestRulesNeverWiden(t *testing.T) {
	w, _ := team(t, "")
	ana := w.Stdio(Modern, "--user", "ana")
	reimport := func(content string) { w.Import("sales.csv", content, "--ontology", "shop") }
	eastOnly := func() {
		rule(w, "allow", "ana", "--table", "sales", "--columns", "amount", "--rows", "region = 'East'")
	}
	Equal(t, Grid(ana.Query(total)), "5430")
	eastOnly()
	Equal(t, Grid(ana.Query(total)), "30")

	reimport(strings.Replace(sales, "margin", "added", 1))
	ana.Refused("SQL_UNKNOWN_COLUMN", "dfc_table", SQL("SELECT added FROM sales"))
	for _, column := range []string{"region", "amount"} {
		reimport(strings.Replace(sales, column, "renamed", 1))
		Equal(t, strings.Contains(ana.Refused(engine.CodeRuleBroken, "dfc_table", SQL("SELECT COUNT(*) FROM sales")).Message, column), false)
		Contains(t, w.Run("status"), "ana, table sales in shop", column)
	}

	w.Run("remove", "sales")
	reimport(sales)
	ana.Refused("SQL_UNKNOWN_TABLE", "dfc_table", SQL(total))
	Contains(t, w.Run("status"), "removed or moved")
	eastOnly()
	Equal(t, Grid(ana.Query(total)), "30")
	Contains(t, w.Run("status", "--json"), `"brokenRules": []`)

	rule(w, "disallow", "ana", "--table", "sales", "--rows", "region = 'East'")
	ana.Refused("SQL_UNKNOWN_TABLE", "dfc_table", SQL(total))
	rule(w, "disallow", "ana")
	ana.Refused(engine.CodeOntologyNotFound, "dfc_table", SQL(total))

	Contains(t, w.Refused("SQL_UNKNOWN_COLUMN", "allow", "ana", "--ontology", "shop", "--table", "sales", "--rows", "regoin = 'East'").Message, "region")
	w.Refused(engine.CodeInvalidArgument, "disallow", "admin", "--ontology", "shop")
	Equal(t, w.Try("allow", "ana", "--ontology", "shop", "--table", "sales", "--rows", "").Exit, 2)
}

func TestRevocationStopsTheNextCall(t *testing.T) {
	w, server := team(t, "")
	w.Run("user", "role", "ana", "admin")
	token := w.Token("ana", "--ontology", "default")
	first, second, remote := w.Stdio(Legacy, "--user", "ana", "--client", "first"), w.Stdio(Modern, "--user", "ana"), server.Agent(Modern, "/mcp", token)
	Equal(t, []bool{slices.Contains(first.ToolNames(), "dfc_etl"), slices.Contains(remote.ToolNames(), "dfc_etl")}, []bool{true, false})
	reach := func(agent *Agent) int { return Call[engine.List[engine.Resource]](agent, "dfc_ontologies", nil).Total }
	Equal(t, []int{reach(first), reach(remote)}, []int{2, 1})
	w.Run("user", "role", "ana", "reader")
	Equal(t, []int{reach(first), reach(remote)}, []int{1, 0})

	revoked := func(agent *Agent) bool {
		_, err := agent.CallTool(t.Context(), &sdk.CallToolParams{Name: "dfc_table", Arguments: SQL(total)})
		return err != nil && strings.Contains(err.Error(), "revoked")
	}
	for _, grant := range Decode[engine.List[engine.GrantInfo]](t, w.Run("grant", "list", "--json")).Items {
		if grant.Client == "first" {
			w.Run("grant", "revoke", grant.ID)
		}
	}
	Equal(t, []bool{revoked(first), revoked(first), revoked(second)}, []bool{true, true, false})
	w.Run("user", "remove", "ana")
	w.Run("user", "add", "ana", "--role", "admin")
	Equal(t, revoked(second), true)
	Equal(t, status(server, "/mcp", token), 401)

	w.Run("user", "remove", "ana")
	Contains(t, w.Refused(engine.CodeInvalidArgument, "user", "remove", "admin").Message, "only admin")
}
