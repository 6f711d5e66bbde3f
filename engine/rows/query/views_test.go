package query_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

// viewsYAML declares views, each written as "name: SQL". The first stands on line 5 of the file.
func viewsYAML(views ...string) string {
	text := "ontologies:\n  - id: default\n    views:\n"
	for _, view := range views {
		name, query, _ := strings.Cut(view, ": ")
		text += fmt.Sprintf("      - {id: %s, sql: %q}\n", name, query)
	}
	return text
}

func withStaff(t *testing.T, views ...string) (w *enginetest.Workspace, ana engine.Caller) {
	w = enginetest.Open(t)
	w.Import("staff.csv", "id,pay,team\n1,50,a\n2,60,b\n3,70,a\n")
	w.Import("teams.csv", "team,pay,floor\na,100,4\nb,200,5\n")
	w.Import("vault.csv", "code\n7\n")
	w.Declare(map[string]string{"ontologies": viewsYAML(views...)})
	return w, w.AddUser("ana", store.RoleReader,
		access.Permission{Table: "staff", Columns: []string{"id", "team"}, Rows: "pay < 65"},
		access.Permission{Table: "teams"})
}

func TestAViewIsReadUnderEachCallersRules(t *testing.T) {
	t.Parallel()
	w, ana := withStaff(t, "people: SELECT * FROM staff",
		"sizes: WITH p AS (SELECT * FROM people) SELECT team, count(*) FROM p GROUP BY team")
	for _, c := range []struct{ sql, admin, ana string }{
		{"SELECT * FROM People ORDER BY id", "id,pay,team: 1,50,a 2,60,b 3,70,a", "id,team: 1,a 2,b"},
		{`SELECT "count(*)" n FROM default.sizes ORDER BY team`, "n: 2 1", "n: 1 1"},
		{"WITH staff AS (SELECT 9 id), p AS (SELECT 9 id) SELECT MAX(id) m FROM people, sizes", "m: 3", "m: 2"},
		{"WITH people AS (SELECT 9 id) SELECT id FROM people", "id: 9", "id: 9"},
		// To the query around a view, a hidden column is one that does not exist.
		{"SELECT COUNT(*) n FROM teams WHERE EXISTS (SELECT 1 FROM people WHERE pay > 150)", "n: 0", "n: 1"},
	} {
		for i, caller := range []engine.Caller{w.Admin, ana} {
			result, err := asPerson(w, caller, c.sql)
			expect.Equal(t, shown(t, result, err), []string{c.admin, c.ana}[i])
			expect.OK(t, w.Query.Replay(t.Context(), result))
		}
	}
	expect.Equal(t, w.Rows(ana, "SELECT COUNT(id) FROM people"), "2")

	model := meaning.Of(expect.Must(w.Access.View(ana, engine.OntologyRef{})))
	people := model.Table("people")
	expect.Equal(t, []bool{people.IsView, people.KeepsRows(), model.TableWithID(0) == nil}, []bool{true, true, true})
	expect.Equal(t, engine.Map(people.Columns, (*meaning.Column).Path), []string{"people.id", "people.team"})
}

func TestAViewThatReadsWhatIsHiddenDoesNotExist(t *testing.T) {
	t.Parallel()
	views := []string{
		"view1: SELECT code FROM vault",
		"view2: SELECT id FROM staff WHERE pay > 1",
		"view3: SELECT 1 x FROM view2",
		// Without the hidden column, each of these would still run, and mean something else.
		"view4: SELECT team FROM teams WHERE EXISTS (SELECT 1 FROM (SELECT * FROM staff) s WHERE pay > 150)",
		"view5: SELECT * FROM staff ORDER BY 2 LIMIT 1",
		"view6: SELECT MIN(id) x, 1 pay FROM staff GROUP BY pay",
		"view7: SELECT *, 1 x FROM staff UNION ALL SELECT 1 x, * FROM staff",
	}
	w, ana := withStaff(t, append(views, "viewable: SELECT * FROM staff UNION ALL SELECT * FROM staff ORDER BY 1")...)
	ask := func() (answers []string) {
		for i := range views {
			crowded := strings.Repeat("SELECT 1 FROM teams UNION ALL ", sql.MaxTables-1)
			for _, before := range []string{"", crowded} {
				failure := expect.Failure(w.TryQuery(ana, fmt.Sprintf("%sSELECT 1 FROM view%d", before, i+1)))
				answers = append(answers, expect.Refused(t, sql.CodeUnknownTable, failure).Message)
			}
		}
		return answers
	}
	for i := range views {
		w.Rows(w.Admin, fmt.Sprintf("SELECT 1 FROM view%d", i+1))
	}
	hidden := ask()
	expect.Contains(t, hidden[0], "viewable")
	expect.Equal(t, len(meaning.Of(expect.Must(w.Access.View(ana, engine.OntologyRef{}))).Tables), 3)
	w.Declare(map[string]string{"ontologies": viewsYAML("viewable: SELECT 1")})
	expect.Equal(t, hidden, ask())
}

func TestAViewOverLimitedRowsSaysSo(t *testing.T) {
	t.Parallel()
	w, ana := withStaff(t, "v: SELECT id FROM u", "u: SELECT * FROM staff", "floors: SELECT floor FROM teams")
	isFiltered := func(caller engine.Caller, name string) bool {
		return expect.Must(w.Query.Describe(caller, engine.OntologyRef{}, name)).RowFiltered
	}
	expect.Equal(t, []bool{isFiltered(ana, "v"), isFiltered(ana, "floors"), isFiltered(w.Admin, "v")},
		[]bool{true, false, false})
	_, err := w.Query.Describe(ana, engine.OntologyRef{}, "nothing")
	expect.Contains(t, fmt.Sprint(*expect.Refused(t, engine.CodeTableNotFound, err)), "dfc_table")
}

func TestAViewsSQLMayChange(t *testing.T) {
	t.Parallel()
	w, _ := withStaff(t, `v: SELECT id FROM w WHERE team NOT IN ('b', 'it''s \\')`, "w: SELECT * FROM staff")
	const count = "SELECT COUNT(*) FROM v"
	before := expect.Must(w.TryQuery(w.Admin, count))
	w.Declare(map[string]string{"ontologies": viewsYAML("v: SELECT code FROM vault")})
	after := expect.Must(w.TryQuery(w.Admin, count))
	expect.Equal(t, []string{expect.Grid(before), expect.Grid(after)}, []string{"2", "1"})
	expect.Equal(t, before.Receipt.QuerySHA256 == after.Receipt.QuerySHA256, false)

	w.Declare(map[string]string{"ontologies": viewsYAML()})
	w.Import("v.csv", "id\n1\n2\n3\n")
	expect.OK(t, w.Query.Replay(t.Context(), before))
	expect.OK(t, w.Query.Replay(t.Context(), after))
}

func TestFaultyViewsAreRefused(t *testing.T) {
	t.Parallel()
	w, ana := withStaff(t)
	doubling := []string{"v: SELECT a.id FROM v1 a, v1 b", "v40: SELECT 1 id"}
	for i := 1; i < 40; i++ {
		doubling = append(doubling, fmt.Sprintf("v%d: SELECT a.id FROM v%d a, v%[2]d b", i, i+1))
	}
	validate := func(views ...string) string {
		w.Write(w.In("catalog/ontologies.yaml"), "version: 1\n"+viewsYAML(views...))
		return expect.Refusal(t, expect.Failure(w.Ingest.Validate(t.Context())))
	}
	for want, views := range map[string][]string{
		`"v" → "u" → "v"`:         {"v: SELECT * FROM u", "u: SELECT * FROM v"},
		"more than 64 tables":     doubling,
		`columns are called "id"`: {"v: SELECT id, * FROM staff"},
		`Did you mean "team"`:     {"v: SELECT teem FROM staff"},
		"DELETE":                  {"v: DELETE FROM staff"},
		`The view "u" cannot`:     {"v: SELECT * FROM u", "u: SELECT FROM"},
	} {
		expect.Contains(t, validate(views...), "ontologies.yaml:5", want)
		w.Run()
		const text = "SELECT 1 FROM v"
		refusal := expect.Refused(t, sql.CodeViewBroken, expect.Failure(w.TryQuery(w.Admin, text)))
		expect.Contains(t, refusal.Message, want)
		expect.Refused(t, sql.CodeUnknownTable, expect.Failure(w.TryQuery(ana, text)))
	}
	expect.Contains(t, validate("Staff: SELECT 1"), "ontologies.yaml:5", "both a view and a table")
	expect.Contains(t, validate("v: SELECT 1", "V: SELECT 2"), "ontologies.yaml:6")
}
