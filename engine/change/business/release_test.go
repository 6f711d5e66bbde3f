package business_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/business"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// openImporting returns a clerk, and a request for 25 old refunds, of which every third is paid.
// A 26th in the table has too many decimals.
func openImporting(t *testing.T) (worker, business.ImportRequest) {
	ana := openOffice(t, returns).hire("ana", "clerk")
	rows := "Order_No,total,State\n"
	for i := 1; i <= 25; i++ {
		rows += fmt.Sprintf("SO%d,%d.5,%s\n", i, i, []string{"Paid", "requested", "requested"}[i%3])
	}
	ana.Import("old.csv", rows+"SO26,1.005,paid\n")
	columns := map[string]string{"amount": "total"}
	return ana, business.ImportRequest{SystemID: "returns", Table: "old", Columns: columns, Where: "order_no <> 'SO26'"}
}

func (o office) importRecords(req business.ImportRequest) (business.Imported, error) {
	return o.Business.Import(o.T.Context(), o.Admin, enginetest.Only, req)
}

func TestEachHashChangesOnlyWithWhatItCovers(t *testing.T) {
	ana := openOffice(t, returns).hire("ana", "clerk")
	respelled := expect.Must(ana.publish(strings.Replace(returns, "amount > 0", "(amount>0)", 1)))
	expect.Equal(t, []any{respelled.Pin, respelled.Unchanged}, []any{ana.pin, true})

	renamed := expect.Must(ana.publish(strings.Replace(returns, "Returns desk", "Refunds", 1)))
	expect.Equal(t, renamed.RulesHash, ana.pin.RulesHash)
	expect.Equal(t, renamed.ReleaseID == ana.pin.ReleaseID, false)
	expect.Equal(t, renamed.ReleaseHash == ana.pin.ReleaseHash, false)
	expect.Equal(t, renamed.ManifestHash == ana.pin.ManifestHash, false)
}

func TestAnImportTakesEveryRowOrNone(t *testing.T) {
	ana, fitting := openImporting(t)
	type request = business.ImportRequest
	for says, change := range map[string]func(*request){
		`Row 26 of those read from old: "1.005" in total has more decimal`: func(r *request) { r.Where = "" },
		`"lost" is not one of the states`:                                  func(r *request) { r.State = "lost" },
		`no field "sum" to fill`: func(r *request) {
			r.Columns = map[string]string{"sum": "total"}
		},
		`no column "sum"`: func(r *request) {
			r.Columns = map[string]string{"amount": "sum"}
		},
		"no rows to import": func(r *request) { r.Where = "total < 0" },
	} {
		t.Run(says, func(t *testing.T) {
			req := fitting
			change(&req)
			_, err := ana.importRecords(req)
			expect.Contains(t, expect.Refused(t, engine.CodeInvalidArgument, err).Message, says)
			expect.Equal(t, ana.count("refunds", ""), 0)
		})
	}
}

func TestImportedRecordsAreListedPageByPage(t *testing.T) {
	ana, req := openImporting(t)
	expect.Must(ana.importRecords(req))
	expect.Refused(t, business.CodeHasRecords, expect.Failure(ana.importRecords(req)))
	for number, want := range []string{"3.50 6.50 9.50 true", "12.50 15.50 18.50 true", "21.50 24.50 false"} {
		paging := engine.Paging{Page: number + 1, PageSize: 3}
		paid := business.QueryRequest{SystemID: "returns", Query: "refunds", State: "paid", Paging: paging}
		page := expect.Must(ana.Business.Query(ana.caller, paid))
		amounts := engine.Map(page.Items, func(r business.Record) any { return r.Fields["amount"] })
		expect.Equal(t, fmt.Sprintln(append(amounts, page.HasMore)...), want+"\n")
	}
	expect.Equal(t, ana.work().Total, 17)
	third := ana.record("refund-3")
	expect.Equal(t, []any{third.Fields["order_no"], third.History[0].Source}, []any{"SO3", "old"})
}

func TestAReleaseMayNotStrandRecords(t *testing.T) {
	ana, req := openImporting(t)
	expect.Must(ana.importRecords(req))
	for _, c := range []struct{ name, old, changed, says string }{
		{"state", "paid", "settled", "published:\n  the state paid of refund is gone: refund-3, refund-6"},
		{"field", "order_no", "reference", "field order_no of refund is gone"},
		{"type", "order_no: VARCHAR", "order_no: DATE", "holds VARCHAR values, which cannot become DATE"},
		{"scale", "(18,2)", "(18,0)", "refund-10 and 15 more"},
		{"object", ": refund,", ": claim,", "object refund is gone"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := ana.publish(strings.ReplaceAll(returns, c.old, c.changed))
			expect.Contains(t, expect.Refused(t, business.CodeStranded, err).Message, c.says)
		})
	}
	expect.Must(ana.publish(strings.Replace(returns, `"DECIMAL(18,2)"`, `"DECIMAL(18,4)", note: VARCHAR`, 1)))
	expect.Equal(t, ana.record("refund-1").Fields, business.Fields{"order_no": "SO1", "amount": "1.5000", "note": nil})
}

func TestARoleThatComesBackHasNoHolders(t *testing.T) {
	mia := openOffice(t, returns).hire("mia", "manager")
	expect.Must(mia.publish(strings.ReplaceAll(returns, "manager", "chief")))
	expect.Must(mia.publish(returns))
	expect.Refused(t, access.CodeSystemNotFound, expect.Failure(mia.tryList("refunds", "")))
}

func TestAClosedSystemKeepsAgentsOutAndLosesNothing(t *testing.T) {
	ana := openOffice(t, returns).hire("ana", "clerk")
	setClosed := func(closed bool) {
		expect.Must(ana.Business.SetClosed(business.Switch{SystemID: "returns", Closed: closed}))
	}
	plan := expect.Must(ana.plan(ana.creating("request_refund", refund)))
	setClosed(true)
	expect.Equal(t, expect.Must(ana.Business.Systems(ana.caller, engine.Paging{})).Total, 0)
	expect.Refused(t, access.CodeSystemClosed, expect.Failure(ana.execute(plan)))
	_, err := ana.Access.CreateToken(access.TokenRequest{User: "ana", Systems: []string{"returns"}})
	expect.Refused(t, access.CodeSystemClosed, err)
	setClosed(false)
	expect.Equal(t, expect.Must(ana.execute(plan)).RecordID, "refund-1")

	setClosed(true)
	expect.Must(ana.publish(strings.Replace(returns, "Returns desk", "Refunds", 1)))
	expect.Refused(t, access.CodeSystemClosed, expect.Failure(ana.tryList("refunds", "")))
}
