package sql

import (
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func TestDescribePrintsWhatTheToolGives(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Import("orders.csv", "order_id,region,amount\n1,East,1.50\n2,East,2.50\n3,West,4.00\n")
	w.Run("user", "add", "ana")
	w.Run("allow", "ana", "--ontology", "default", "--table", "orders", "--rows", "amount < 3")
	expect.Contains(t, w.Run("describe"), "orders: 3 rows", "values: East, West")
	own := w.Run("describe", "orders", "--user", "ana")
	expect.Contains(t, own, "orders: 2 rows under this user's rule", "values: East")
	expect.Equal(t, strings.Contains(own, "West"), false)
	w.Refused(engine.CodeTableNotFound, "describe", "order")

	tool := mcptest.Call[any](w.Stdio(mcptest.Modern), "dfc_table", mcptest.Args{"action": "schema"})
	expect.Equal(t, expect.Decode[any](t, w.Run("describe", "--json")), tool)

	w.Run("describe", "--write")
	w.Run("validate")
	expect.Equal(t, strings.Contains(w.Run("describe"), "guessed"), false)
}
