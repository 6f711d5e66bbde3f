package business_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/change/business"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

const expenses = `version: 1
id: expenses
name: Expenses
roles: [clerk, manager, auditor]
objects:
  - key: claim
    fields: {owner: VARCHAR, region: VARCHAR, receipt: VARCHAR, amount: "DECIMAL(18,2)", due: DATE}
    states: [filed, withdrawn, paid]
    unique: [receipt]
queries:
  - {key: mine, object: claim, roles: [clerk], where: owner = CURRENT_USER()}
  - {key: large_paid, object: claim, states: [paid], roles: [clerk], where: amount > 100}
  - {key: regional, object: claim, roles: [manager], where: "HAS_ATTR('region', region)"}
  - {key: all, object: claim, roles: [auditor]}
commands:
  - {type: file, object: claim, creates: filed, optional: [region, receipt, amount, due], set: {owner: CURRENT_USER()},
     require: "COALESCE(due >= CURRENT_DATE, TRUE)", roles: [clerk], risk: LOW}
  - {type: correct, object: claim, from: [filed], optional: [receipt, owner], roles: [clerk], risk: LOW}
  - {type: withdraw, object: claim, from: [filed], to: withdrawn, roles: [clerk], risk: LOW}
  - {type: pay, object: claim, from: [filed], to: paid, roles: [clerk], risk: HIGH,
     approval: {roles: [manager], when: "NOT HAS_ATTR('region', region)"}}
`

// inRegions sets the worker's attribute.
func (w worker) inRegions(regions ...string) worker {
	user := expect.Must(w.Access.Rights(w.caller)).User.Name
	change := access.AttributeChange{User: user, Attributes: map[string][]string{"region": regions}}
	expect.Must(w.Access.SetAttributes(change))
	return w
}

func (w worker) files(payload string) string { return w.do(w.creating("file", payload)) }

func (w worker) ids(query string) string {
	return strings.Join(engine.Map(expect.Must(w.tryList(query, "")).Items, func(r business.Record) string {
		return r.ID
	}), " ")
}

func TestAColleaguesClaimShowsInNoWay(t *testing.T) {
	o := openOffice(t, expenses)
	ana, bo := o.hire("ana", "clerk"), o.hire("bo", "clerk")
	west := o.hire("wes", "manager").inRegions("West")
	expect.Equal(t, ana.record(ana.files(`{"region": "West"}`)).Fields["owner"], "ana")
	planID := "plan_0"
	probe := func() string {
		seen := []any{
			expect.Must(ana.tryList("mine", "")), expect.Must(ana.tryList("mine", "filed")), ana.work(),
			expect.Must(west.tryList("regional", "")), west.work(), expect.Must(o.Plans.Waiting(o.User("wes"))),
			expect.Must(o.Plans.List(approval.Listing{User: "wes"})),
		}
		for _, err := range []error{
			expect.Failure(ana.tryRecord("claim-2")), expect.Failure(west.tryRecord("claim-2")),
			expect.Failure(ana.plan(ana.changing("withdraw", "claim-2", 1, "{}"))),
			expect.Failure(ana.plan(ana.changing("withdraw", "claim-2", 7, "{}"))),
			expect.Failure(o.Plans.Review(o.User("wes"), planID)),
			expect.Failure(o.Plans.Decide(o.User("wes"), approval.Verdict{ID: planID, Approve: true})),
		} {
			seen = append(seen, strings.ReplaceAll(message.Public(err).Message, planID, "PLAN"))
		}
		return string(expect.Must(engine.Canonical(seen)))
	}
	before := probe()
	theirs := bo.files(`{"region": "East", "amount": 500}`)
	planID = expect.Must(bo.plan(bo.changing("pay", theirs, 1, "{}"))).ID
	expect.Equal(t, probe(), before)

	west.inRegions("East", "West")
	expect.Equal(t, []any{west.ids("regional"), west.work().Items[0].PlanID}, []any{"claim-1 claim-2", planID})
}

func TestARoleDoesNotLendItsCommandsToTheRecordsOfAnother(t *testing.T) {
	o := openOffice(t, expenses)
	ana, bo := o.hire("ana", "clerk", "auditor"), o.hire("bo", "clerk")
	theirs, own := bo.files("{}"), ana.files("{}")
	expect.Equal(t, []any{ana.ids("all"), ana.ids("mine"), ana.work().Total}, []any{theirs + " " + own, own, 1})
	expect.Equal(t, ana.record(theirs).Commands, []string{})
	expect.Refused(t, business.CodeRoleRequired, expect.Failure(ana.plan(ana.changing("withdraw", theirs, 1, "{}"))))
	ana.do(ana.changing("withdraw", own, 1, "{}"))
}

func TestAPlanKeepsNothingOfARecordThatHasChangedHands(t *testing.T) {
	ana := openOffice(t, expenses).hire("ana", "clerk")
	id := ana.files(`{"amount": 7}`)
	open := expect.Must(ana.plan(ana.changing("withdraw", id, 1, "{}")))
	handover := expect.Must(ana.plan(ana.changing("correct", id, 1, `{"owner": "bo"}`)))
	expect.Contains(t, string(handover.Summary.After), "7.00")
	expect.Equal(t, expect.Must(ana.execute(handover)).Withheld, true)
	lapsed := ana.status(open)
	expect.Equal(t, []any{lapsed.Conflict.Code, len(lapsed.Summary.Before)}, []any{approval.CodeWithdrawn, 0})
}

func TestWhatIsCheckedAgainAtExecution(t *testing.T) {
	o := openOffice(t, expenses)
	ana, mia := o.hire("ana", "clerk").inRegions("East"), o.hire("mia", "manager").inRegions("West")
	paying := func(region string) business.Action {
		return expect.Must(ana.plan(ana.changing("pay", ana.files(`{"region": "`+region+`"}`), 1, "{}")))
	}
	exempt, approved := paying("East"), paying("West")
	expect.OK(t, o.approve(approved, "mia"))
	approved = ana.status(approved)
	today := expect.Must(ana.plan(ana.creating("file", `{"due": "`+o.Now().Format(time.DateOnly)+`"}`)))
	expect.Equal(t, []any{exempt.Status, approved.Status, today.Status},
		[]any{approval.Ready, approval.Ready, approval.Ready})

	ana.inRegions("North")
	mia.inRegions("North")
	o.Clock.Advance(23 * time.Hour)
	for says, plan := range map[string]business.Action{"now does": exempt, "mia approved": approved} {
		expect.Contains(t, expect.Refused(t, approval.CodeWithdrawn, expect.Failure(ana.execute(plan))).Message, says)
	}
	expect.Refused(t, business.CodeConditionFailed, expect.Failure(ana.execute(today)))
	expect.Equal(t, []int{ana.count("mine", ""), ana.count("mine", "paid")}, []int{2, 0})
}

func TestADisabledUserHasLostTheRightAndAClosedSystemOnlyHoldsAPlanUp(t *testing.T) {
	o := openOffice(t, returns)
	ana, bo := o.hire("ana", "clerk"), o.hire("bo", "clerk")
	o.hire("mia", "manager")
	o.hire("max", "manager")
	approved := func(by worker, approver string) business.Action {
		plan := expect.Must(by.plan(by.changing("pay_refund", by.do(by.creating("request_refund", refund)), 1, "{}")))
		expect.OK(t, o.approve(plan, approver))
		return by.status(plan)
	}
	plans := []business.Action{approved(bo, "mia"), approved(ana, "max"), approved(ana, "mia")}
	for _, name := range []string{"bo", "max"} {
		expect.Must(o.Access.DisableUser(access.UserChange{Name: name}))
	}
	expect.Must(o.Business.SetClosed(business.Switch{SystemID: "returns", Closed: true}))
	expect.Equal(t, engine.Map(plans, func(plan business.Action) string {
		review := expect.Must(o.Plans.Review(o.User("mia"), plan.ID))
		return fmt.Sprint(review.Status, " ", review.HeldUp != nil)
	}), []string{"CONFLICT false", "CONFLICT false", "READY true"})
	expect.Must(o.Business.SetClosed(business.Switch{SystemID: "returns"}))
	expect.Must(ana.execute(plans[2]))
}

func TestAUniqueValueBelongsToOneRecord(t *testing.T) {
	o := openOffice(t, expenses)
	ana, bo := o.hire("ana", "clerk"), o.hire("bo", "clerk")
	rival := expect.Must(bo.plan(bo.creating("file", `{"receipt": "R1"}`)))
	id := ana.files(`{"receipt": "R1"}`)
	expect.Refused(t, business.CodeNotUnique, expect.Failure(bo.execute(rival)))
	refusal := expect.Refused(t, business.CodeNotUnique,
		expect.Failure(bo.plan(bo.creating("file", `{"receipt": "R1"}`))))
	expect.Equal(t, refusal.Message, "Another claim has this receipt, which must be unique.")

	ana.do(ana.changing("correct", id, 1, `{"receipt": "R1"}`))
	ana.do(ana.changing("correct", id, 2, `{"receipt": "R2"}`))
	bo.files(`{"receipt": "R1"}`)
	bo.files("{}")
	bo.files("{}")

	o.Import("old.csv", "n,receipt\n1,R2\n2,R3\n3,R3\n")
	req := business.ImportRequest{SystemID: "expenses", Table: "old", State: "paid", Append: true}
	for where, says := range map[string]string{"n < 3": `"R2", as claim-1 has`, "n > 1": `"R3", as row 1 has`} {
		req.Where = where
		refusal := expect.Refused(t, business.CodeNotUnique, expect.Failure(o.importRecords(req)))
		expect.Contains(t, refusal.Message, says)
	}
	req.Where = "n = 2"
	expect.Must(o.importRecords(req))
	expect.Refused(t, business.CodeNotUnique, expect.Failure(bo.plan(bo.creating("file", `{"receipt": "R3"}`))))
}

func TestAFieldBecomesUniqueOnlyIfItsRecordsAre(t *testing.T) {
	ana := openOffice(t, expenses).hire("ana", "clerk")
	ana.files(`{"amount": 5}`)
	ana.files(`{"amount": 6}`)
	_, err := ana.publish(strings.Replace(expenses, "[receipt]", "[owner]", 1))
	expect.Contains(t, expect.Refused(t, business.CodeStranded, err).Message, "claim-1, claim-2")

	byAmount := strings.Replace(expenses, "[receipt]", "[amount]", 1)
	for _, definition := range []string{byAmount, strings.Replace(byAmount, "18,2", "18,3", 1)} {
		ana.pin = expect.Must(ana.publish(definition)).Pin
		expect.Refused(t, business.CodeNotUnique, expect.Failure(ana.plan(ana.creating("file", `{"amount": "5.0"}`))))
	}
}

func TestConditionsAgreeWithPlainGoOnRandomRecords(t *testing.T) {
	o, random := openOffice(t, expenses), rand.New(rand.NewPCG(21, 1))
	texts := []string{"ana", "Ana", "ana ", "", "o'x", "a\nb", "华东"}
	ana, mia := o.hire("ana", "clerk").inRegions("West"), o.hire("mia", "manager").inRegions("o'x", "华东")
	var own, large, regional []string
	for range 30 {
		owner, region, cents := texts[random.IntN(3)], texts[random.IntN(len(texts))], 9_998+random.IntN(5)
		isPaid := random.IntN(2) == 0
		if isPaid {
			region = "West" // there ana needs no approval
		}
		id := ana.files(fmt.Sprintf(`{"region": %q, "amount": "%d.%02d"}`, region, cents/100, cents%100))
		if isPaid {
			ana.do(ana.changing("pay", id, 1, "{}"))
		} else {
			ana.do(ana.changing("correct", id, 1, fmt.Sprintf(`{"owner": %q}`, owner)))
		}
		if isPaid || owner == "ana" {
			own = append(own, id)
		}
		if isPaid && cents > 10_000 {
			large = append(large, id)
		}
		if region == "o'x" || region == "华东" {
			regional = append(regional, id)
		}
	}
	expect.Equal(t, []string{ana.ids("mine"), ana.ids("large_paid"), mia.ids("regional")},
		[]string{strings.Join(own, " "), strings.Join(large, " "), strings.Join(regional, " ")})
	second := business.QueryRequest{SystemID: "expenses", Query: "mine", Paging: engine.Paging{Page: 2, PageSize: 3}}
	page := expect.Must(o.Business.Query(ana.caller, second))
	expect.Equal(t, []any{page.Items[0].ID, page.Total, page.HasMore}, []any{own[3], len(own), true})
}

// The hashes are those that the released format 1 gives this file.
func TestASystemWithoutTheNewerKeysKeepsItsHashes(t *testing.T) {
	pin := openOffice(t, ledger).hire("tom", "teller").pin
	expect.Equal(t, pin.RulesHash, "d7ddac3bde05ed1d9cb6695762aa7a87e856411c012ab4c116bc1418a06a6171")
	expect.Equal(t, pin.ManifestHash, "c4f979ac271aef901bfed9762319ac2cdae3310b316000b97e5beb4ecc719877")
}
