package business

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func TestRandomCommandsAgreeWithAPlainLedger(t *testing.T) {
	w, server := team(t, "ledger", ledger, "admin", "teller")
	d, random := connect(w, server, "admin", "ledger"), rand.New(rand.NewPCG(9, 9))
	type account struct {
		state          string
		cents, version int
	}
	var accounts []account
	money := func(cents int) string { return fmt.Sprintf("%.2f", float64(cents)/100) }
	for step := range 60 {
		if step%8 == 0 {
			d.do(d.creating("open", flashtest.Args{"owner": "x"}))
			accounts = append(accounts, account{"open", 10, 1})
			continue
		}
		i, cents := random.IntN(len(accounts)), random.IntN(15_000)-5_000
		was, id := accounts[i], fmt.Sprint("account-", i+1)
		request, next := d.changing("book", id, was.version, flashtest.Args{"last": money(cents)}), account{"open", was.cents + cents, was.version + 1}
		if random.IntN(8) == 0 {
			request, next = d.changing("close", id, was.version, nil), account{"closed", was.cents, was.version + 1}
		}
		switch {
		case was.state == "closed":
			d.Refused("BUSINESS_WRONG_STATE", planTool, request)
		case next.cents < 0:
			d.Refused("BUSINESS_CONDITION_FAILED", planTool, request)
		default:
			d.do(request)
			accounts[i] = next
		}
	}
	for _, state := range []string{"", "open", "closed"} {
		want := []string{}
		for i, a := range accounts {
			if state == "" || state == a.state {
				want = append(want, fmt.Sprintln(fmt.Sprint("account-", i+1), a.state, money(a.cents), a.version))
			}
		}
		expect.Equal(t, engine.Map(d.query("accounts", "state", state).Items, func(r reply) string {
			return fmt.Sprintln(r.RecordID, r.State, r.Fields["balance"], len(d.record(r.RecordID).History))
		}), want)
	}
}
