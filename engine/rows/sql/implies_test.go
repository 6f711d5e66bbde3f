package sql_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

var ruledColumns = store.TableVersion{Columns: []store.Column{
	{Name: "s", Type: "VARCHAR"}, {Name: "n", Type: "BIGINT"}, {Name: "x", Type: "DECIMAL(9,2)"},
	{Name: "f", Type: "DOUBLE"}, {Name: "d", Type: "DATE"},
}}

var ruledTable = &access.Table{
	Name: "t", Version: ruledColumns, Parents: []*access.Table{{ID: 2, Name: "parent", Version: ruledColumns}},
}

func permitOf(path []store.LinkStep, conditions ...string) (p store.Permit) {
	for _, rows := range conditions {
		held := map[string][]string{"region": {"East", "West"}}
		p.Filters = append(p.Filters, store.RowFilter{Rows: rows, User: "ana", Attributes: held, Path: path})
	}
	return p
}

func keeps(old, now string) bool {
	return sql.KeepsRows(ruledTable, permitOf(nil, old), []store.Permit{permitOf(nil, now)})
}

func TestAWiderConditionKeepsRowsAndANarrowerOneDoesNot(t *testing.T) {
	t.Parallel()
	for _, c := range [][2]string{
		{"s = 'East'", "s IN ('West', 'East')"},
		{"s = 'East'", "n > 5 OR 'East' = S"},
		{"s = 'East'", "HAS_ATTR('region', s)"},
		{"HAS_ATTR('region', s) = TRUE", "s IN ('West', 'North', 'East')"},
		{"s = CURRENT_USER()", "s IN ('ana', 'bo')"},
		{"s IN ('a', 'b')", "s = 'b' OR s = 'c' OR s = 'a'"},
		{"s LIKE 'E%' AND n = 1", "s LIKE 'E%'"},
		{"s NOT IN ('a', 'b')", "s <> 'a'"},
		{"x > 200", "x > 100"},
		{"n = 3", "n IN (3.0, 4)"},
		{"n > 9", "n >= 10 OR n = 2"},
		{"f BETWEEN 2 AND 3", "f > 1.5"},
		{"d BETWEEN '2025-02-01' AND '2025-03-01'", "d >= '2025-1-5 10:00'"},
		{"x < 3", "x IS NOT NULL"},
		{"n < 3 OR n >= 3", "TRUE"},
		{"d > CURRENT_DATE", "d > CURRENT_DATE OR n = 1"},
	} {
		expect.Equal(t, []any{c, keeps(c[0], c[1]), keeps(c[1], c[0])}, []any{c, true, false})
	}
	for _, c := range [][2]string{
		{"d > '2020-01-01'", "d > CURRENT_DATE"},
		{"d < CURRENT_DATE", "d < '2020-01-01'"},
		{"f >= 0.10000000000000000001", "f > 0.1"},
		{"x > 9", "x >= 10"},
		{"s = '3'", "s = '3.0'"},
		{"s = 'a'", "s NOT IN ('b', NULL)"},
		{"d = CAST('2025-01-01 10:00' AS DATE)", "d > '2025-01-01'"},
		{"gone = 1", "n = 1"},
		{"n = 1", "gone = 1"},
	} {
		expect.Equal(t, []any{c, keeps(c[0], c[1])}, []any{c, false})
	}
}

func TestRowsAreKeptAcrossPermitsAndAlongLinks(t *testing.T) {
	t.Parallel()
	link := []store.LinkStep{{Column: "n", Table: 2, Key: "n"}}
	kept := func(old store.Permit, now ...store.Permit) bool { return sql.KeepsRows(ruledTable, old, now) }
	expect.Equal(t, kept(permitOf(nil, "n IN (1, 2)"), permitOf(nil, "n = 1"), permitOf(nil, "n = 2")), true)
	expect.Equal(t, kept(permitOf(nil, "n = 1")), false)
	expect.Equal(t, kept(permitOf(link, "x = 1"), permitOf(link, "x < 2")), true)
	expect.Equal(t, kept(permitOf(link, "x = 1"), permitOf(nil, "x < 2")), false)
	expect.Equal(t, kept(permitOf(nil, "x = 1"), permitOf(link, "TRUE")), false)
	expect.Equal(t, kept(permitOf(link, "x = 1", "s = 'a'"), permitOf(link, "x = 1 AND s = 'a'")), false)
}

func TestAProofTakesLongListsAndGivesUpOnTooManyCases(t *testing.T) {
	t.Parallel()
	var numbers, pairs []string
	for i := range 1000 {
		numbers = append(numbers, fmt.Sprint(2*i))
		pairs = append(pairs, fmt.Sprintf("s LIKE 'a%d' AND s LIKE 'b%[1]d'", i))
	}
	list, tangle := strings.Join(numbers, ", "), strings.Join(pairs[:60], " OR ")
	expect.Equal(t, keeps("n IN ("+list+") AND x IN ("+list+")", "x IN (1, "+list+") AND n IN ("+list+")"), true)
	expect.Equal(t, keeps(tangle, tangle+" OR n = 1"), false)
}

var ruledValues = map[string][]string{
	"s": {"'a'", "'A'", "'a '", "'b'", "'1'"},
	"n": {"1", "2", "2.0", "2.5", "'3'"},
	"x": {"1", "1.5", "2.00", "2e0"},
	"f": {"0.1", "1", "1e-1", "1.50"},
	"d": {"'2025-01-01'", "'2025-01-02'", "'2025-01-01 12:00'", "20250103"},
}

func randomCondition(random *rand.Rand, columns []string, depth int) string {
	pick := func(among ...string) string { return among[random.IntN(len(among))] }
	if depth > 0 {
		a, b := randomCondition(random, columns, depth-1), randomCondition(random, columns, random.IntN(depth))
		return fmt.Sprintf(pick("(%s AND %s)", "(%s OR %s)", "(NOT (%s) OR %s)", "NOT (%s AND %s)",
			"((%s) IS NOT TRUE AND %s)", "((%s) = FALSE OR (%s) IS FALSE)"), a, b)
	}
	column := pick(columns...)
	value := func() string { return pick(append(slices.Repeat(ruledValues[column], 3), "NULL")...) }
	comparison, not := pick("=", "<>", "<", "<=", ">", ">=", "<=>"), pick(" ", " NOT ")
	return pick(column+comparison+value(), value()+comparison+column, column+" IS"+not+"NULL",
		column+not+"IN ("+value()+", "+value()+")", column+not+"BETWEEN "+value()+" AND "+value())
}

// The engine itself evaluates each condition, on a table with rows at, between and beyond the constants.
func TestNoProofLosesARow(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("one.csv", "k\n1\n")
	values := func(column, typ, list string) string {
		selects := "SELECT CAST(NULL AS " + typ + ") AS " + column
		for value := range strings.SplitSeq(list, ",") {
			selects += " UNION ALL SELECT CAST('" + value + "' AS " + typ + ")"
		}
		return "(" + selects + ") " + column + "s"
	}
	sources := map[string]string{
		"s": values("s", "VARCHAR", "0,1,2,A,B,a,a ,aa,b,c"), "n": values("n", "BIGINT", "0,1,2,3,4"),
		"x": values("x", "DECIMAL(9,2)", "0,1,1.2,1.5,1.7,2,3"), "f": values("f", "DOUBLE", "0,0.1,0.5,1,1.2,1.5,2"),
		"d": values("d", "DATE", "2024-12-31,2025-01-01,2025-01-02,2025-01-03,2025-01-04"),
	}
	random, proved := rand.New(rand.NewPCG(21, 1)), 0
	for _, columns := range [][]string{{"s", "n"}, {"x", "d"}, {"f", "n"}, {"d", "s"}} {
		conditions, outputs := make([]string, 50), make([]string, 50)
		for i := range conditions {
			conditions[i] = randomCondition(random, columns, i%3)
			outputs[i] = fmt.Sprintf("IF(%s, 'y', 'n') AS c%d", conditions[i], i)
		}
		result := expect.Must(w.TryQuery(w.Admin, "SELECT DISTINCT "+strings.Join(outputs, ", ")+
			" FROM "+sources[columns[0]]+" CROSS JOIN "+sources[columns[1]]))
		rows := strings.Split(expect.Grid(result), "; ")
		for i, old := range conditions {
			for j, now := range conditions {
				if i == j || !keeps(old, now) {
					continue
				}
				proved++
				if slices.ContainsFunc(rows, func(row string) bool { return row[2*i] == 'y' && row[2*j] == 'n' }) {
					t.Errorf("%s\nis said to keep every row of\n%s", now, old)
				}
			}
		}
	}
	if proved < 500 {
		t.Errorf("only %d pairs were proved", proved)
	}
}
