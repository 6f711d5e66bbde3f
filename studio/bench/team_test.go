package bench

import (
	"fmt"
	"testing"

	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// team serves a workspace, and returns a call of the same cached query for each of its users. Every group gives the
// whole ontology, limits the sales by an attribute, and has rules on five other tables. A user is in up to three.
func team(b *testing.B, users, groups, tables int) (calls []func() string) {
	w := enginetest.Open(b)
	paths := []string{w.Write("sales.csv", "region,amount\nr0,1\nr1,2\nr2,4\nr3,8\n")}
	for i := 1; i < tables; i++ {
		paths = append(paths, w.Write(fmt.Sprintf("t%d.csv", i), fmt.Sprintf("a%d,b%[1]d,c%[1]d\n1,x,2.5\n", i)))
	}
	expect.Must(w.TryImport(ingest.ImportRequest{Paths: paths}))
	members, tokens := make([][]string, groups), make([]string, users)
	for i := range users {
		name := fmt.Sprint("user", i)
		expect.Must(w.Access.AddUser(access.UserChange{Name: name, Role: store.RoleReader}))
		w.SetAttribute(name, "region", fmt.Sprint("r", i%4))
		for _, group := range []int{i % groups, i / 10 % groups, i / 3 % groups} {
			members[group] = append(members[group], name)
		}
	}
	for i := range groups {
		rules := []access.Permission{{}, {Table: "sales", Rows: "HAS_ATTR('region', region)"}}
		for table := 5*i + 1; table < min(5*i+6, tables); table++ {
			rules = append(rules, access.Permission{Table: fmt.Sprint("t", table), Rows: fmt.Sprintf("a%d > 0", table)})
		}
		w.AddGroup(fmt.Sprint("group", i), members[i], rules...)
	}
	for i := range tokens {
		tokens[i] = w.Token(fmt.Sprint("user", i))
	}
	expect.OK(b, w.Close())

	served := flashtest.New(b)
	served.Dir = w.Root
	server := served.Serve()
	for _, token := range tokens {
		call := toolCall(b, server, "/mcp", token, "dfc_table", mcptest.SQL("SELECT SUM(amount) FROM sales"))
		call()
		expect.Contains(b, call(), `"servedFrom":"cache"`)
		calls = append(calls, call)
	}
	return calls
}

// The team's users take turns, so that no call finds what the one before it left.
func BenchmarkCachedCallInATeam(b *testing.B) {
	alone, many := team(b, 1, 1, 1), team(b, 1000, 100, 500)
	var single, crowd samples
	for turn := 0; b.Loop(); turn++ {
		single.time(func() { alone[0]() })
		crowd.time(func() { many[turn%len(many)]() })
	}
	b.ReportMetric(single.p50(), "single-ms")
	b.ReportMetric(crowd.p50(), "team-ms")
	b.ReportMetric(crowd.p50()/single.p50(), "ratio")
}
