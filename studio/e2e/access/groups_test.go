package access

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
)

func TestOneRuleServesAGroupAndTheLogTellsOfIt(t *testing.T) {
	w, server := team(t, "")
	w.Import("lines.csv", "sale,qty\n1,1\n2,2\n3,4\n4,8\n", "--ontology", "shop")
	w.Write(w.In("catalog/ontologies.yaml"),
		"version: 1\nontologies: [{id: shop, links: [{from: lines.sale, to: sales.id, cardinality: many_to_one}]}]\n")
	w.Run("run")
	w.Run("group", "add", "field")
	w.Run("group", "join", "field", "ana")
	w.Run("user", "set", "ana", "region=East", "Region=North")
	w.Run("allow", "--group", "field", "--ontology", "shop")
	rule(w, "allow", "ana", "--inherit")
	own := []string{
		"allow", "--group", "field", "--ontology", "shop", "--table", "sales", "--rows", "HAS_ATTR('region', region)",
	}
	expect.Contains(t, w.Try(own...).Stderr, "leaves open", "lines", "--follow-links")
	expect.Contains(t, w.Try(append(own, "--follow-links")...).Stderr, "limits lines")
	expect.Contains(t, w.Run("explain", "ana"), "Groups: field", `region = "East", "North"`,
		"only rows that belong to sales where HAS_ATTR('region', region), by the rule of group field on sales")
	expect.Contains(t, w.Run("user", "list"), "through group field")

	const pieces = "select sum(qty) from lines"
	ana, token := w.Stdio(mcptest.Modern, "--user", "ana", "--client", "desk"), w.Token("ana")
	expect.Equal(t, expect.Grid(ana.Query(pieces)), "11")
	w.Run("user", "set", "ana", "region=West")
	expect.Equal(t, expect.Grid(ana.Query(pieces)), "4")

	status := func() int { return server.Do("GET", "/api/v1/metrics", "", "Authorization", "Bearer "+token).Status }
	w.Run("user", "disable", "ana")
	expect.Equal(t, status(), http.StatusUnauthorized)
	w.Run("user", "enable", "ana")
	expect.Equal(t, status(), http.StatusOK)
	w.Run("group", "leave", "field", "ana")
	w.Refused("ONTOLOGY_NOT_FOUND", "query", pieces, "--user", "ana")

	w.Run("user", "remove", "ana")
	search := []string{"audit", "--user", "ana", "--client", "desk", "--table", "lines", "--search", pieces}
	expect.Equal(t, strings.Count(w.Run(search...), "ana (removed)"), 2)
	file := filepath.Join(w.Outside, "log.csv")
	w.Run(append(search, "--output", file)...)
	expect.Equal(t, strings.Count(w.ReadFile(file), ",user,ana,"), 2)
	w.Run("audit", "--verify")
}
