package query_test

import (
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

func asPerson(w *enginetest.Workspace, caller engine.Caller, text string) (engine.TableResult, error) {
	return w.Query.Run(w.T.Context(), caller, query.Request{SQL: text, Stars: true})
}

// shown writes a result's names and rows on one line, or else its error's code.
func shown(t *testing.T, result engine.TableResult, err error) string {
	if err != nil {
		return expect.Answer(t, result, err)
	}
	names := engine.Map(result.Columns, func(c engine.ColumnContract) string { return c.Name })
	rows := engine.Map(result.Rows, func(row engine.Row) string {
		return strings.Join(engine.Map(row, func(cell any) string { return cell.(string) }), ",")
	})
	return strings.Join(names, ",") + ": " + strings.Join(rows, " ")
}

func TestAStarIsTheColumnsThatAPersonMaySee(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("t.csv", "id,pay,team\n1,50,a\n2,60,b\n")
	ana := w.AddUser("ana", store.RoleReader, access.Permission{Table: "t", Columns: []string{"team", "id"}})
	for text, want := range map[string]string{
		"SELECT * FROM t ORDER BY 2 DESC":                         "id,team: 2,b 1,a",
		"SELECT b.*, a.id FROM t a JOIN t b ON b.id = a.id + 1":   "id,team,id: 2,b,1",
		"SELECT *, 7 x FROM (SELECT *, id FROM t WHERE id = 1) s": "id,team,id,x: 1,a,1,7",
		"SELECT * FROM t EXCEPT SELECT 1, 'a'":                    "id,team: 2,b",
		"SELECT *, *, pay FROM t":                                 string(sql.CodeUnknownColumn),
		"SELECT u.* FROM t":                                       string(sql.CodeUnknownTable),
		"SELECT * FROM t GROUP BY id":                             string(sql.CodeGrouping),
		"SELECT *":                                                string(sql.CodeWildcard),
		"SELECT t.* AS x FROM t":                                  string(sql.CodeWildcard),
	} {
		result, err := asPerson(w, ana, text)
		expect.Contains(t, shown(t, result, err), want)
		if err == nil {
			expect.OK(t, w.Query.Replay(t.Context(), result))
			expect.Refused(t, sql.CodeWildcard, expect.Failure(w.TryQuery(ana, text)))
		}
	}
	doubling := strings.Repeat("SELECT *, * FROM (", 30) + "SELECT * FROM t" + strings.Repeat(") s", 30)
	expect.Refused(t, sql.CodeTooComplex, expect.Failure(asPerson(w, ana, doubling)))
}
