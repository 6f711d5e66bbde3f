package business_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/change/business"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func TestAPersonsCommandIsAppliedOnceItMayBe(t *testing.T) {
	o := openOffice(t, returns)
	clerk := o.hire("cleo", "clerk")
	o.hire("max", "manager")
	person := expect.Must(o.Access.InPerson(o.User("cleo"), engine.EndpointBusiness))
	submit := func(req business.PlanRequest) business.Action {
		return expect.Must(o.Business.Submit(t.Context(), person, req))
	}
	request := clerk.creating("request_refund", `{"order_no": "A", "amount": 5}`)
	id := submit(request).RecordID
	expect.Equal(t, submit(request).RecordID, id)
	expect.Equal(t, clerk.count("refunds", ""), 1)

	payment := submit(clerk.changing("pay_refund", id, 1, `{}`))
	expect.Equal(t, payment.Status, approval.Pending)
	expect.Equal(t, clerk.record(id).State, "requested")
	expect.OK(t, o.approve(payment, "max"))
	expect.Equal(t, clerk.record(id).State, "paid")
}

const visits = `version: 1
id: visits
name: Visits
roles: [rep]
objects:
  - {key: visit, fields: {rep: VARCHAR, shop: VARCHAR, cost: "DECIMAL(9,2)", at: DATETIME}, states: [made]}
queries:
  - {key: mine, object: visit, where: rep = CURRENT_USER(), roles: [rep]}
commands:
  - {type: log, object: visit, creates: made, payload: [shop], optional: [cost, at], set: {rep: CURRENT_USER()},
     roles: [rep], risk: LOW}
`

func TestASearchStaysWithinItsQuery(t *testing.T) {
	o := openOffice(t, visits)
	ana, bo := o.hire("ana", "rep"), o.hire("bo", "rep")
	ana.do(ana.creating("log", `{"shop": "North Mill", "cost": 9, "at": "2026-03-01 16:00:00"}`))
	ana.do(ana.creating("log", `{"shop": "South Mill", "cost": 10, "at": "2026-03-02 00:00:00"}`))
	ana.do(ana.creating("log", `{"shop": "Dock"}`))
	bo.do(bo.creating("log", `{"shop": "East Mill", "cost": 9}`))
	search := func(text string, paging engine.Paging, filters ...business.FieldFilter) (string, error) {
		query := business.QueryRequest{SystemID: o.system, Query: "mine", Paging: paging}
		req := business.SearchRequest{QueryRequest: query, Text: text, Filters: filters}
		list, err := o.Business.Search(ana.caller, req)
		shops := engine.Map(list.Items, func(r business.Record) string { return fmt.Sprint(r.Fields["shop"]) })
		return fmt.Sprint(list.Total, " ", strings.Join(shops, ", ")), err
	}
	var all engine.Paging
	expect.Equal(t, expect.Must(search("MILL", all)), "2 North Mill, South Mill")
	expect.Equal(t, expect.Must(search("mill south", all)), "1 South Mill")
	expect.Equal(t, expect.Must(search("mill", engine.Paging{Page: 2, PageSize: 1})), "2 South Mill")
	for filter, want := range map[business.FieldFilter]string{
		{Field: "cost", From: "9.5"}:         "1 South Mill",
		{Field: "cost", Through: "9"}:        "1 North Mill",
		{Field: "at", Through: "2026-03-01"}: "1 North Mill",
		{Field: "at", From: "2026-03-02"}:    "1 South Mill",
		{Field: "shop", Has: "east"}:         "0 ",
	} {
		expect.Equal(t, expect.Must(search("", all, filter)), want)
	}
	refusal := expect.Failure(search("", all, business.FieldFilter{Field: "cost", From: "nine"}))
	expect.Contains(t, expect.Refused(t, engine.CodeInvalidArgument, refusal).Message, "cost")
}
