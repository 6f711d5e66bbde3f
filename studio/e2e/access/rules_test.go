package access

import (
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

const total = "SELECT SUM(amount) FROM sales"

func rule(w *flashtest.Workspace, verb, user string, flags ...string) {
	w.T.Helper()
	w.Run(append([]string{verb, user, "--ontology", "shop"}, flags...)...)
}

func TestARuleTakesEffectOnAnOpenConnection(t *testing.T) {
	w, _ := team(t, "")
	ana := w.Stdio(mcptest.Modern, "--user", "ana")
	eastOnly := []string{"--table", "sales", "--columns", "id, Amount", "--rows", "region = 'East'"}
	expect.Equal(t, expect.Grid(ana.Query(total)), "5430")
	rule(w, "allow", "ana", eastOnly...)
	expect.Equal(t, expect.Grid(ana.Query(total)), "30")
	expect.Contains(t, w.Run("status", "--json"), `"brokenRules": []`)

	w.Import("sales.csv", strings.Replace(sales, "region", "renamed", 1), "--ontology", "shop")
	ana.Refused(access.CodeRuleBroken, "dfc_table", mcptest.SQL(total))
	expect.Contains(t, w.Run("status"), "ana, table sales in shop", "region")
	expect.Contains(t, w.Run("user", "list"), "denied for now", "region")

	rule(w, "disallow", "ana", eastOnly...)
	ana.Refused("SQL_UNKNOWN_TABLE", "dfc_table", mcptest.SQL(total))
	expect.Equal(t, w.Try("allow", "ana", "--ontology", "shop", "--table", "sales", "--rows", "").Exit, 2)
}

func TestRevocationStopsTheNextCall(t *testing.T) {
	w, server := team(t, "")
	token := w.Token("ana")
	first := w.Stdio(mcptest.Legacy, "--user", "ana", "--client", "first")
	second := w.Stdio(mcptest.Modern, "--user", "ana")
	expect.Equal(t, slices.Contains(first.ToolNames(), "dfc_etl"), true)
	expect.Equal(t, slices.Contains(server.Agent(mcptest.Modern, "/mcp", token).ToolNames(), "dfc_etl"), false)

	revoked := func(agent *mcptest.Agent) bool {
		_, err := agent.CallTool(t.Context(), &sdk.CallToolParams{Name: "dfc_table", Arguments: mcptest.SQL(total)})
		return err != nil && strings.Contains(err.Error(), "revoked")
	}
	for _, grant := range expect.Decode[engine.List[access.GrantInfo]](t, w.Run("grant", "list", "--json")).Items {
		if grant.Client == "first" {
			w.Run("grant", "revoke", grant.ID)
		}
	}
	expect.Equal(t, []bool{revoked(first), revoked(first), revoked(second)}, []bool{true, true, false})
	w.Run("user", "role", "ana", "admin")
	w.Run("user", "remove", "ana")
	w.Run("user", "add", "ana", "--role", "admin")
	expect.Equal(t, revoked(second), true)
	expect.Equal(t, status(server, "/mcp", token), 401)
}
