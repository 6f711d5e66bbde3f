package hidden

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/store/catalog"
)

// The user reads the East's invoices but not their region or fee, and all of their items. In later rounds, hidden
// invoices have other currencies and texts, and there are ever more views of what is hidden.
func init() {
	var workspace *enginetest.Workspace
	join(area{
		write: writeInvoices, volatile: []string{"type"},
		permit: func(w *enginetest.Workspace) {
			workspace = w
			w.Allow(user, access.Permission{Ontology: ontology, Table: "items"})
			w.Allow(user, access.Permission{
				Ontology: ontology, Table: "invoices", Rows: "region = 'East'",
				Columns: []string{"nr", "office", "currency", "gross", "ref", "due"},
			})
		},
		probes: func(*mcptest.Agent, *rand.Rand) []probe { return warningProbes(workspace) },
	})
}

func writeInvoices(w *enginetest.Workspace, round int, _, hidden *rand.Rand) {
	invoices := []string{
		"nr,office,currency,gross,ref,due,region,fee",
		"1,Oslo,EUR,1.50,7,2025-01-01,East,1", "2,Oslo,EUR,2.50,8,2025-02-01,East,2", "3,Lima,USD,4.00,x,soon,East,3",
	}
	views := []catalog.View{
		{ID: "billed", SQL: "SELECT * FROM invoices"},
		{ID: "offices", SQL: "SELECT office, AVG(nr) AS middle, COUNT(*) AS n FROM billed GROUP BY office"},
	}
	for i := range round {
		invoices = append(invoices, fmt.Sprintf("%d,Oslo,A%s,%d.00,%[2]s,%[2]s,West,1", 9+i, secret, 1+hidden.IntN(9)),
			fmt.Sprintf("%d,Osl,ZAR,9.00,!%s,!%[2]s,West,1", 19+i, secret))
		views = append(views, catalog.View{ID: fmt.Sprint("billed", i), SQL: "SELECT fee FROM invoices"},
			catalog.View{ID: fmt.Sprint(secret, i), SQL: "SELECT * FROM payroll"})
	}
	importInto(w, "", w.Write("invoices.csv", strings.Join(invoices, "\n")),
		w.Write("items.csv", "invoice,pieces,amount\n1,2,1.5\n1,3,2.5\n9,4,3.5\n"))
	expect.Must(w.Ingest.Amend(func(c *catalog.Catalog) {
		shop := c.Ontology(ontology)
		shop.Views = views
		if round == 0 {
			link := catalog.Link{From: "items.invoice", To: "invoices.nr", Cardinality: "many_to_one"}
			shop.Links = append(shop.Links, link)
		}
	}))
	if round == 1 {
		// A hidden table falls behind its file.
		importInto(w, "", w.Write("audits.csv", "n\n1\n"))
		w.Write(w.In("data/audits.csv"), "n\n2\n")
	}
}

const noWarning = `"warnings":[]`

var warnedQueries = [][2]string{
	{"MIXED_CURRENCIES", "SELECT SUM(gross) FROM invoices"},
	{noWarning, "SELECT office, SUM(gross) FROM billed GROUP BY office ORDER BY office"},
	{"NOT_ADDITIVE", "SELECT SUM(middle) FROM offices"},
	{"FILTER_VALUE_NOT_FOUND", "SELECT COUNT(*) FROM invoices WHERE office IN ('Oslo', 'Osl') OR nr IN (1, 9)"},
	{"TEXT_NOT_NUMERIC", "SELECT COUNT(*) FROM billed WHERE ref > 7"},
	{"TEXT_NOT_DATE", "SELECT COUNT(*) FROM billed WHERE due > DATE '2025-01-01'"},
	{"MIXED_ROW_ACCESS", "SELECT (SELECT SUM(pieces) FROM items) / SUM(n) FROM offices"},
	{noWarning, "SELECT SUM(pieces) / COUNT(DISTINCT nr) FROM items JOIN billed ON nr = invoice"},
	{"MIXED_ROW_ACCESS", "SELECT pieces FROM items WHERE invoice NOT IN (SELECT nr FROM invoices)"},
	{`"semanticsVerified":false`, "SELECT SUM(amount) FROM items"},
	{"TEXT_NOT_DATE", "SELECT COUNT(*) FROM billed WHERE due > '2025-01-01'"},
	{unknownColumn, "SELECT fee FROM billed"},
	{unknownTable, "SELECT fee FROM billed0"},
	{unknownTable, "SELECT 1 FROM billed9"},
}

func warningProbes(w *enginetest.Workspace) (probes []probe) {
	for _, warned := range warnedQueries {
		probes = append(probes, probe{tool: "dfc_table", args: mcptest.SQL(warned[1]), want: warned[0]})
	}
	probes = append(probes, probe{
		tool: "dfc_table", args: mcptest.Args{"action": "schema", "search": "billed"}, want: "billed",
	})
	// Stars are for people, who do not come through a tool.
	for _, text := range []string{"SELECT * FROM invoices ORDER BY 1", "SELECT b.* FROM billed b ORDER BY 1"} {
		probes = append(probes, probe{tool: text, want: `"name":"due"`, run: func(*mcptest.Agent) string {
			result := expect.Must(w.Query.Run(w.T.Context(), w.As(user), query.Request{SQL: text, Stars: true}))
			return string(expect.Must(json.Marshal(result)))
		}})
	}
	return probes
}
