package business

import (
	"strings"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
)

func TestAnOperatorPublishesImportsAndCloses(t *testing.T) {
	w, server := team(t, map[string]string{"ana": "clerk"})
	publish := func(old, replacement string) []string {
		return []string{
			"system", "publish", w.Write("next.yaml", strings.ReplaceAll(returns, old, replacement)), "--json",
		}
	}
	d := connect(w, server, "ana", "returns")
	invalid := w.Refused("BUSINESS_SYSTEM_INVALID", publish("to: paid", "to: paid2")...)
	expect.Contains(t, invalid.Message, "next.yaml:12: ", `"paid"`)
	same := expect.Decode[mcptest.Args](t, w.Run(publish("amount > 0", "(amount>0)")...))
	expect.Equal(t, same["releaseId"], d.pin["releaseId"])

	w.Import("old.csv", "Order_No,total,State\nSO1,1.5,Paid\nSO2,1.005,paid\n")
	load := []string{"system", "import", "returns", "old", "--column", "amount=total"}
	refusal := w.Refused("INVALID_ARGUMENT", load...)
	expect.Contains(t, refusal.Message+refusal.Remediation, "Row 2", "1.005", "--where")
	load = append(load, "--where", "order_no <> 'SO2'")
	w.Run(load...)
	expect.Contains(t, w.Refused("BUSINESS_RECORDS_EXIST", load...).Remediation, "--append")
	expect.Equal(t, d.record("refund-1").History[0].ImportedFrom, "old")
	stranded := w.Refused("BUSINESS_RECORDS_STRANDED", publish("paid", "settled")...)
	expect.Contains(t, stranded.Message, "state paid of refund is gone: refund-1")

	w.Run("system", "close", "returns")
	d.Refused("BUSINESS_SYSTEM_CLOSED", "dfb_query", with(d.system, "queryKey", "refunds"))
	w.Run("system", "open", "returns")
	expect.Equal(t, d.query("refunds", "state", "paid", "page", 1, "pageSize", 3).Items[0].Fields["amount"], "1.50")
}
