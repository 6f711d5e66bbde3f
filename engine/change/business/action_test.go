package business_test

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/change/business"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

const refund = `{"order_no": "SO1", "amount": "5"}`

func TestAKeyMakesOneRecordAndKeepsEveryDigit(t *testing.T) {
	ana := openOffice(t, returns).hire("ana", "clerk")
	req := ana.creating("request_refund", `{"order_no": "SO1", "amount": 9007199254740993.1}`)
	expect.Equal(t, []string{ana.do(req), ana.do(req)}, []string{"refund-1", "refund-1"})
	expect.Equal(t, ana.record("refund-1").Fields, business.Fields{"order_no": "SO1", "amount": "9007199254740993.10"})
	req.Payload["amount"] = []byte("9007199254740993.2")
	expect.Refused(t, job.CodeKeyReused, expect.Failure(ana.plan(req)))
}

func TestAnAppliedKeyOutlivesEveryRetention(t *testing.T) {
	ana := openOffice(t, returns).hire("ana", "clerk")
	req := ana.creating("request_refund", refund)
	ana.do(req)
	ana.Clock.Advance(3650 * 24 * time.Hour)
	expect.OK(t, ana.Sweep(t.Context()))
	expect.Equal(t, ana.do(req), "refund-1")
	expect.Equal(t, ana.count("refunds", ""), 1)
}

func TestAPlanMustFitTheReleaseAndTheRecord(t *testing.T) {
	ana := openOffice(t, returns).hire("ana", "clerk")
	id := ana.do(ana.creating("request_refund", refund))
	type request = business.PlanRequest
	for _, c := range []struct {
		name   string
		change func(*request)
		code   engine.Code
	}{
		{"release id", func(r *request) { r.ReleaseID = "0" }, business.CodeStaleRelease},
		{"release hash", func(r *request) { r.ReleaseHash = "0" }, business.CodeStaleRelease},
		{"rules hash", func(r *request) { r.RulesHash = "0" }, business.CodeStaleRelease},
		{"manifest hash", func(r *request) { r.ManifestHash = "0" }, business.CodeStaleRelease},
		{"version", func(r *request) { r.Version = 2 }, business.CodeStaleVersion},
		{"no version", func(r *request) { r.Version = 0 }, engine.CodeInvalidArgument},
		{"record", func(r *request) { r.RecordID = "refund-01" }, business.CodeRecordNotFound},
		{"target of a creation", func(r *request) { r.Command = "request_refund" }, engine.CodeInvalidArgument},
		{"payload", func(r *request) { r.Payload["amount"] = []byte("1") }, engine.CodeInvalidArgument},
	} {
		t.Run(c.name, func(t *testing.T) {
			req := ana.changing("pay_refund", id, 1, "{}")
			c.change(&req)
			expect.Refused(t, c.code, expect.Failure(ana.plan(req)))
		})
	}
}

func TestAValueIsNeverRoundedOrGuessed(t *testing.T) {
	ana := openOffice(t, returns).hire("ana", "clerk")
	for amount, says := range map[string]string{
		`"1.005"`: "payload.amount has more decimal places than DECIMAL(18,2) holds.",
		`"1,50"`:  "plain number",
		`"1e17"`:  "too large",
		`true`:    "DECIMAL",
		`null`:    "required",
		`[1]`:     "must be a string",
	} {
		t.Run(amount, func(t *testing.T) {
			_, err := ana.plan(ana.creating("request_refund", `{"order_no": "SO2", "amount": `+amount+`}`))
			expect.Contains(t, expect.Refused(t, engine.CodeInvalidArgument, err).Message, says)
		})
	}
}

func TestARefundIsPaidOnceAManagerApproves(t *testing.T) {
	o := openOffice(t, returns)
	ana, mia := o.hire("ana", "clerk"), o.hire("mia", "manager")
	id := ana.do(ana.creating("request_refund", refund))
	plan := expect.Must(ana.plan(ana.changing("pay_refund", id, 1, "{}")))
	expect.Equal(t, []any{plan.Status, plan.Risk, plan.RequiresApproval}, []any{approval.Pending, "HIGH", true})
	expect.Equal(t, plan.Summary.Title, "Returns desk: pay_refund on refund-1 (HIGH risk)")
	expect.Contains(t, string(plan.Summary.Before), `"state":"requested"`)
	expect.Contains(t, string(plan.Summary.After), `"state":"paid"`)
	expect.Refused(t, approval.CodeNotApproved, expect.Failure(ana.execute(plan)))
	expect.Equal(t, ana.work().Items[0].Kind, "RECORD")
	expect.Equal(t, []any{mia.work().Total, mia.work().Items[0].PlanID}, []any{1, plan.ID})
	expect.Refused(t, business.CodeRoleRequired, expect.Failure(mia.plan(mia.changing("pay_refund", id, 1, "{}"))))

	for _, user := range []string{"ana", "admin"} {
		expect.Refused(t, approval.CodeNotFound, o.approve(plan, user))
	}
	expect.OK(t, o.approve(plan, "mia"))
	expect.Equal(t, ana.record(id).Version, 1)
	expect.Must(ana.execute(ana.status(plan)))

	paid := ana.record(id)
	expect.Equal(t, []any{paid.State, paid.Version, len(paid.History)}, []any{"paid", 2, 2})
	expect.Equal(t, []string{paid.History[1].User, paid.History[1].ApprovedBy}, []string{"ana", "mia"})
	expect.Equal(t, []int{ana.count("refunds", "paid"), ana.count("refunds", "requested")}, []int{1, 0})
	expect.Refused(t, business.CodeWrongState, expect.Failure(ana.plan(ana.changing("pay_refund", id, 2, "{}"))))
}

func TestANewReleaseEndsThePlansOfTheOld(t *testing.T) {
	ana := openOffice(t, returns).hire("ana", "clerk")
	late := expect.Must(ana.plan(ana.creating("request_refund", refund)))
	expect.Must(ana.publish(strings.Replace(returns, "> 0", "> 5", 1)))
	expect.Refused(t, business.CodeStaleRelease, expect.Failure(ana.execute(late)))
	expect.Equal(t, []any{ana.status(late).Status, ana.count("refunds", "")}, []any{approval.Conflict, 0})
}

func TestOfTwoPlansOnOneVersionOneTakesEffectOnce(t *testing.T) {
	tom, id := openAccount(t)
	plans := []business.Action{tom.booking(id, `"1"`), tom.booking(id, `"2"`)}
	outcomes := make([]string, 50)
	var all sync.WaitGroup
	for i := range outcomes {
		all.Go(func() {
			done, err := tom.execute(plans[i%2])
			if err != nil {
				outcomes[i] = string(message.Public(err).Code)
			} else {
				outcomes[i] = done.Receipt.ID
			}
		})
	}
	all.Wait()
	winner := slices.IndexFunc(plans, func(p business.Action) bool { return tom.status(p).Status == approval.Applied })
	want := []string{"BUSINESS_RECORD_VERSION_STALE", "BUSINESS_RECORD_VERSION_STALE"}
	want[winner] = tom.status(plans[winner]).Receipt.ID
	expect.Equal(t, outcomes, slices.Repeat(want, 25))
	expect.Equal(t, tom.status(plans[1-winner]).Status, approval.Conflict)
	expect.Equal(t, tom.record(id).Fields["balance"], any([]string{"1.10", "2.10"}[winner]))
	expect.Equal(t, len(tom.record(id).History), 2)
}
