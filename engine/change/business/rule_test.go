package business_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/change/business"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// openAccount returns a teller who is also a chief, and an account with a balance of 0.10.
func openAccount(t *testing.T) (tom worker, id string) {
	tom = openOffice(t, ledger).hire("tom", "teller", "chief")
	return tom, tom.do(tom.creating("open", `{"owner": "x"}`))
}

// booking plans a booking on an account's first version.
func (w worker) booking(id, amount string) business.Action {
	return expect.Must(w.plan(w.changing("book", id, 1, `{"last": `+amount+`}`)))
}

func TestAConditionMustHold(t *testing.T) {
	tom, id := openAccount(t)
	for name, req := range map[string]business.PlanRequest{
		"text":            tom.creating("open", `{"owner": "nobody"}`),
		"date":            tom.creating("open", `{"owner": "x", "due": "2019-12-31"}`),
		"boolean":         tom.creating("open", `{"owner": "x", "vip": true}`),
		"computed number": tom.changing("book", id, 1, `{"last": "-0.11"}`),
	} {
		t.Run(name, func(t *testing.T) {
			expect.Refused(t, business.CodeConditionFailed, expect.Failure(tom.plan(req)))
		})
	}
	_, err := tom.plan(tom.creating("open", `{"owner": "x", "due": "2026-02-30"}`))
	expect.Contains(t, expect.Refused(t, engine.CodeInvalidArgument, err).Message, "a real date")
}

func TestRulesComputeExactlyAndKeepTextAsText(t *testing.T) {
	tom, _ := openAccount(t)
	id := tom.do(tom.creating("open", `{"owner": "o'); \\ \"李", "due": "2026-03-01", "vip": false}`))
	tom.do(tom.changing("book", id, 1, `{"last": 0.2}`))
	want := business.Fields{"owner": `o'); \ "李`, "balance": "0.30", "last": "0.20", "due": "2026-03-01", "vip": false}
	expect.Equal(t, tom.record(id).Fields, want)
}

func TestApprovalIsNeededUnlessItsConditionIsFalse(t *testing.T) {
	tom, id := openAccount(t)
	for amount, needed := range map[string]bool{"100.00": false, "100.01": true, "null": true} {
		t.Run(amount, func(t *testing.T) { expect.Equal(t, tom.booking(id, amount).RequiresApproval, needed) })
	}
}

func TestTheRequesterNeedsTheirRoleWhenThePlanIsApplied(t *testing.T) {
	tom, id := openAccount(t)
	tom.hire("cho", "chief")
	plan := tom.booking(id, "12345678901234567890123456789012.01")
	expect.Refused(t, approval.CodeNotFound, tom.approve(plan, "tom")) // not_requester
	expect.OK(t, tom.approve(plan, "cho"))
	plan = tom.status(plan)

	teller := access.Permission{User: "tom", System: "ledger", Role: "teller"}
	expect.Must(tom.Access.Disallow(teller))
	expect.Refused(t, business.CodeRoleRequired, expect.Failure(tom.execute(plan)))
	tom.Allow("tom", teller)
	expect.Must(tom.execute(plan))
	expect.Equal(t, tom.record(id).Fields["balance"], "12345678901234567890123456789012.11")
}

func TestTheApproverNeedsTheirRoleWhenThePlanIsApplied(t *testing.T) {
	tom, id := openAccount(t)
	tom.hire("cho", "chief")
	plan := tom.booking(id, "500")
	expect.OK(t, tom.approve(plan, "cho"))
	expect.Must(tom.Access.Disallow(access.Permission{User: "cho", System: "ledger"}))
	expect.Refused(t, approval.CodeWithdrawn, expect.Failure(tom.execute(tom.status(plan))))
	_, err := tom.Access.CreateToken(access.TokenRequest{User: "cho", Systems: []string{"ledger"}})
	expect.Refused(t, access.CodeSystemNotFound, err)
}

func TestWhatARoleMayNotReadAnswersAsIfItDidNotExist(t *testing.T) {
	o := openOffice(t, ledger)
	tom, auditor := o.hire("tom", "teller"), o.hire("aud", "auditor")
	probe := func() []string {
		seen := []any{
			expect.Must(o.Business.Describe(auditor.caller, "ledger")), auditor.work(),
			auditor.count("closed_accounts", ""),
		}
		_, closing := auditor.plan(auditor.changing("close", "account-1", 1, "{}"))
		return []string{
			string(expect.Must(engine.Canonical(seen))),
			expect.Refused(t, business.CodeRecordNotFound, expect.Failure(auditor.tryRecord("account-1"))).Message,
			expect.Refused(t, business.CodeRecordNotFound, expect.Failure(auditor.tryRecord("memo-1"))).Message,
			expect.Refused(t, engine.CodeInvalidArgument,
				expect.Failure(auditor.tryList("closed_accounts", "open"))).Message,
			expect.Refused(t, business.CodeQueryNotFound, expect.Failure(auditor.tryList("accounts", ""))).Message,
			expect.Refused(t, business.CodeCommandNotFound, closing).Message,
		}
	}
	empty := probe()
	expect.Equal(t, strings.Contains(empty[0], "memo"), false)
	id := tom.do(tom.creating("open", `{"owner": "x"}`))
	tom.do(tom.creating("note", `{"text": "private"}`))
	expect.Equal(t, probe(), empty)

	tom.do(tom.changing("close", id, 1, "{}"))
	expect.Equal(t, []int{auditor.count("closed_accounts", ""), auditor.record(id).Version}, []int{1, 2})
}

func TestRandomCommandsAgreeWithAPlainLedger(t *testing.T) {
	tom, random := openOffice(t, ledger).hire("tom", "teller"), rand.New(rand.NewPCG(9, 9))
	type account struct {
		id, state      string
		cents, version int
	}
	var accounts []account
	money := func(cents int) string { return fmt.Sprintf("%.2f", float64(cents)/100) }
	for step := range 60 {
		if step%8 == 0 {
			tom.do(tom.creating("open", `{"owner": "x"}`))
			accounts = append(accounts, account{fmt.Sprint("account-", len(accounts)+1), "open", 10, 1})
			continue
		}
		i, cents := random.IntN(len(accounts)), random.IntN(15_000)-5_000
		was := accounts[i]
		req := tom.changing("book", was.id, was.version, `{"last": `+money(cents)+`}`)
		next := account{was.id, "open", was.cents + cents, was.version + 1}
		if random.IntN(8) == 0 {
			req = tom.changing("close", was.id, was.version, "{}")
			next = account{was.id, "closed", was.cents, was.version + 1}
		}
		switch {
		case was.state == "closed":
			expect.Refused(t, business.CodeWrongState, expect.Failure(tom.plan(req)))
		case next.cents < 0:
			expect.Refused(t, business.CodeConditionFailed, expect.Failure(tom.plan(req)))
		default:
			tom.do(req)
			accounts[i] = next
		}
	}
	for _, state := range []string{"", "open", "closed"} {
		var got, want string
		for _, a := range accounts {
			if state == "" || state == a.state {
				want += fmt.Sprintln(a.id, a.state, money(a.cents), a.version)
			}
		}
		for _, r := range expect.Must(tom.tryList("accounts", state)).Items {
			got += fmt.Sprintln(r.ID, r.State, r.Fields["balance"], len(tom.record(r.ID).History))
		}
		expect.Equal(t, got, want)
	}
}
