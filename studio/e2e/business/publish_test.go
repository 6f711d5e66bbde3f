package business

import (
	"fmt"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func TestImportAndLaterReleases(t *testing.T) {
	w, server := team(t, "returns", returns, "admin", "clerk")
	publish := func(old, replacement string) []string {
		return []string{"system", "publish", w.Write("next.yaml", strings.ReplaceAll(returns, old, replacement))}
	}
	d := connect(w, server, "admin", "returns")
	expect.Contains(t, w.Refused("BUSINESS_SYSTEM_INVALID", publish("to: paid", "to: paid2")...).Message, "next.yaml:11: ", `"paid"`)
	expect.Equal(t, expect.Decode[flashtest.Args](t, w.Run(append(publish("amount > 0", "(amount>0)"), "--json")...))["releaseId"], d.pin["releaseId"])
	renamed := expect.Decode[flashtest.Args](t, w.Run(append(publish("Returns desk", "Refunds"), "--json")...))
	for name, kept := range map[string]bool{"releaseId": false, "releaseHash": false, "agentManifestHash": false, "canonicalIrHash": true} {
		expect.Equal(t, renamed[name] == d.pin[name], kept)
	}

	rows, paid := "Order_No,total,State\n", []string{}
	for i := 1; i <= 25; i++ {
		state := "requested"
		if i%3 == 0 {
			state, paid = "Paid", append(paid, fmt.Sprintf("SO%d %d.50", i, i))
		}
		rows += fmt.Sprintf("SO%d,%d.5,%s\n", i, i, state)
	}
	w.Import("old.csv", rows+"SO26,1.005,paid\n")
	load := []string{"system", "import", "returns", "old", "--column", "amount=total"}
	expect.Contains(t, w.Refused("INVALID_ARGUMENT", load...).Message, "Row 26", "1.005")
	expect.Equal(t, d.query("refunds").Total, 0)
	load = append(load, "--where", "order_no <> 'SO26'")
	w.Run(load...)
	w.Refused("BUSINESS_RECORDS_EXIST", load...)
	var listed []string
	for page, more := 1, true; more; page++ {
		found := d.query("refunds", "state", "paid", "page", page, "pageSize", 3)
		listed = append(listed, engine.Map(found.Items, func(r reply) string { return fmt.Sprint(r.Fields["order_no"], " ", r.Fields["amount"]) })...)
		more = found.HasMore
	}
	expect.Equal(t, listed, paid)
	expect.Equal(t, []any{d.call("dfb_work_items", d.system).Total, d.record("refund-3").History[0].ImportedFrom}, []any{17, "old"})

	for _, change := range [][3]string{
		{"paid", "settled", "state paid of refund is gone: refund-3, refund-6"},
		{"order_no", "reference", "field order_no"},
		{"(18,2)", "(18,0)", "refund-10 and 15 more"},
		{": refund,", ": claim,", "object refund"},
	} {
		expect.Contains(t, w.Refused("BUSINESS_RECORDS_STRANDED", publish(change[0], change[1])...).Message, change[2])
	}
	w.Run(publish(`"DECIMAL(18,2)"`, `"DECIMAL(18,4)", note: VARCHAR`)...)
	expect.Equal(t, d.record("refund-1").Fields, flashtest.Args{"order_no": "SO1", "amount": "1.5000", "note": nil})
}

func TestAClosedSystemKeepsAgentsOutAndLosesNothing(t *testing.T) {
	w, server := team(t, "returns", returns, "admin", "clerk")
	d := connect(w, server, "admin", "returns")
	plan := d.call(planTool, d.creating("request_refund", flashtest.Args{"order_no": "SO1", "amount": "5"}))
	w.Run("system", "close", "returns")
	expect.Equal(t, d.call("dfb_systems", flashtest.Args{}).Total, 0)
	d.Refused("BUSINESS_SYSTEM_CLOSED", execute, plan.order())
	w.Refused("BUSINESS_SYSTEM_CLOSED", "token", "create", "--user", "admin", "--system", "returns")
	w.Run("system", "open", "returns")
	expect.Equal(t, d.call(execute, plan.order()).RecordID, "refund-1")

	w.Run("system", "close", "returns")
	w.Run("system", "publish", w.Write("next.yaml", strings.ReplaceAll(returns, "Returns desk", "Refunds")))
	d.Refused("BUSINESS_SYSTEM_CLOSED", "dfb_query", with(d.system, "queryKey", "refunds"))
}
