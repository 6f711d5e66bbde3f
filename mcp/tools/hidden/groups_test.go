package hidden

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/store/catalog"
)

// Through one group the user reads every employee's team, and through another the wage and grade of those at their
// own site. A third gives them the trips that they booked, with the legs of those, but not the trips' table itself.
func init() {
	join(area{write: writeStaff, probes: groupProbes, permit: permitThroughGroups, volatile: []string{
		"type", "key", "guessed", "configHash", "ingestedAt",
		"sessionId", "resultId", "receiptId", "policyHash", "proof",
	}})
}

func permitThroughGroups(w *enginetest.Workspace) {
	on := func(table, rows string, columns ...string) access.Permission {
		return access.Permission{Ontology: ontology, Table: table, Rows: rows, Columns: columns}
	}
	members := []string{user}
	w.SetAttribute(user, "site", "Bern")
	w.AddGroup("directory", members, on("staff", "", "badge", "team"))
	w.AddGroup("pay", members, on("staff", "HAS_ATTR('site', site)", "badge", "team", "wage", "grade"))
	booked := on("trips", "booker = CURRENT_USER()")
	booked.FollowLinks = true
	w.AddGroup("travel", members, booked, on("legs", ""))
	expect.Must(w.Access.Disallow(access.Permission{Group: "travel", Ontology: ontology, Table: "trips"}))
}

func writeStaff(w *enginetest.Workspace, round int, shown, hidden *rand.Rand) {
	staff := []string{"badge,team,site,wage,grade"}
	trips, legs := []string{"trip,booker"}, []string{"trip,carrier,miles"}
	for i := range 8 {
		team, grade := pick(shown, "red", "blue"), pick(shown, "junior", "senior")
		staff = append(staff, fmt.Sprintf("%d,%s,Bern,%d,%s", i, team, shown.IntN(2), grade),
			fmt.Sprintf("%d,green,%s,%d,senio%[2]s", 10+i, secret, pick(hidden, 5, 7, 9223372036854775807)))
		trips = append(trips, fmt.Sprintf("%d,%s", i, user))
		legs = append(legs, fmt.Sprintf("%d,%s,%d", i, pick(shown, "ferry", "coach"), shown.IntN(2)))
		// Hidden legs belong to others' trips, or to none.
		for range min(round, 1) * (1 + hidden.IntN(3)) {
			trips = append(trips, fmt.Sprintf("%d,%s", 100+len(trips), secret))
			legs = append(legs, fmt.Sprintf("%s,%s,9223372036854775807",
				pick(hidden, fmt.Sprint(99+len(trips)), "999", ""), pick(hidden, "ferry", "ferr"+secret)))
		}
	}
	importInto(w, "", w.Write("staff.csv", strings.Join(staff, "\n")),
		w.Write("trips.csv", strings.Join(trips, "\n")), w.Write("legs.csv", strings.Join(legs, "\n")))
	if round > 0 {
		return
	}
	expect.Must(w.Ingest.Amend(func(c *catalog.Catalog) {
		shop := c.Ontology(ontology)
		shop.Links = append(shop.Links, catalog.Link{From: "legs.trip", To: "trips.trip", Cardinality: "many_to_one"})
	}))
}

func groupProbes(*mcptest.Agent, *rand.Rand) (probes []probe) {
	const narrowed = "ROWS_DEPEND_ON_COLUMNS"
	for _, query := range [][2]string{
		{`[["16"]]`, "SELECT COUNT(team) FROM staff"},
		{narrowed, "SELECT team, SUM(wage), MAX(grade) FROM staff GROUP BY team ORDER BY team"},
		{narrowed, "SELECT badge FROM staff WHERE wage > 4"},
		{narrowed, "SELECT badge FROM staff ORDER BY wage DESC, badge LIMIT 3"},
		{narrowed, "SELECT COUNT(*) FROM staff WHERE wage * wage > 0"},
		{narrowed, "SELECT a.badge FROM staff a JOIN staff b ON a.badge = b.wage ORDER BY 1"},
		{narrowed, "SELECT badge, RANK() OVER (ORDER BY wage) FROM staff ORDER BY 1"},
		{narrowed, "SELECT badge FROM staff s WHERE EXISTS (SELECT 1 FROM legs WHERE miles < s.wage) ORDER BY 1"},
		{narrowed, "WITH t AS (SELECT badge, wage FROM staff) SELECT MAX(wage) FROM t"},
		{`[["16"]]`, "WITH t AS (SELECT badge, wage FROM staff) SELECT COUNT(badge) FROM t"},
		{"FILTER_VALUE_NOT_FOUND", "SELECT badge FROM staff WHERE grade = 'senio'"},
		{unknownColumn, "SELECT site FROM staff"},
		{rows, "SELECT carrier, COUNT(*), SUM(miles) FROM legs GROUP BY 1 ORDER BY 1"},
		{rows, "SELECT COUNT(*) FROM legs WHERE miles * miles > 0"},
		{rows, "SELECT COUNT(*) FROM legs WHERE CAST(miles AS TINYINT) + 1 > 0 OR trip IS NULL"},
		{rows, "SELECT COUNT(*) FROM legs a JOIN legs b ON a.miles * 2 = b.trip"},
		{rows, "SELECT MAX(miles + 9223372036854775806) FROM legs"},
		{"FILTER_VALUE_NOT_FOUND", "SELECT trip FROM legs WHERE carrier = 'ferr'"},
		{unknownTable, "SELECT booker FROM trips"},
	} {
		probes = append(probes, probe{tool: "dfc_table", args: mcptest.SQL(query[1]), want: query[0]})
	}
	schema := func(search, want string) probe {
		return probe{tool: "dfc_table", args: mcptest.Args{"action": "schema", "search": search}, want: want}
	}
	ask := func(question, want string) probe {
		return probe{tool: "dfc_analysis_ask", args: mcptest.Args{"question": question}, want: want}
	}
	return append(probes,
		schema("staff", `"values":["blue","green","red"]`), schema("grade", `"values":["junior","senior"]`),
		schema("legs", `"values":["coach","ferry"]`),
		probe{tool: "dfc_table", args: mcptest.Args{"action": "detail", "id": "legs"}, want: `"rowFiltered":true`},
		probe{tool: "dfc_ontology_graph", args: mcptest.Args{"action": "search", "query": "legs trips"}, want: "legs"},
		ask("total wage by team", narrowed), ask("total miles by carrier", rows),
		searching("search", "wage by grade", narrowed, "staff"),
		searching("search", "miles ferry", rows, "legs"),
		searching("associateSearch", "grade = sen", "senior", "staff"),
		searching("associateSearch", "team = gr", "green", "staff"),
		searching("associateSearch", "carrier = fer", "ferry", "legs"),
	)
}
