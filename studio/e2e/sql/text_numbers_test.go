package sql

import (
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func TestTextThatIsNoNumber(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Import("t.csv", "shop,amount\na,5\na,\nb,about 7\nb,2\n")
	w.Run("user", "add", "ana")
	w.Run("allow", "ana", "--ontology", "default", "--table", "t", "--rows", "shop = 'a'")
	admin := w.Stdio(flashtest.Modern)
	verified := func(result engine.TableResult) []bool {
		return engine.Map(result.Columns, func(c engine.ColumnContract) bool { return c.SemanticsVerified })
	}
	for _, query := range []string{"SUM(amount), COUNT(*) FROM t", "AVG(v), COUNT(v) FROM (SELECT amount v FROM t UNION ALL SELECT '1') u", "amount * 2, shop FROM t"} {
		result := admin.Query("SELECT " + query)
		expect.Equal(t, verified(result), []bool{false, true})
		expect.Contains(t, string(result.Warnings[0].Code)+result.Warnings[0].Message, "TEXT_NOT_NUMERIC", "'about 7'")
	}
	for _, result := range []engine.TableResult{
		admin.Query("SELECT SUM(CAST(amount AS DOUBLE)), COUNT(*) FROM t"), w.Query("SELECT SUM(amount), COUNT(*) FROM t", "--user", "ana"),
	} {
		expect.Equal(t, verified(result), []bool{true, true})
		expect.Equal(t, len(result.Warnings), 0)
	}
	expect.Contains(t, w.Try("query", "SELECT SUM(amount) FROM t", "-o", "out.csv").Stderr, "TEXT_NOT_NUMERIC", "Wrote 1 row")
	expect.Contains(t, w.Try("query", "SELECT shop FROM t WHERE shop = 'c'", "-o", "out.parquet").Stderr, "FILTER_VALUE_NOT_FOUND")
}
