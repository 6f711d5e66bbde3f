package business

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/oauth2"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func TestARefundFromConsentToReadBack(t *testing.T) {
	w, server := team(t, "returns", returns, "ana", "clerk", "mia", "manager")
	w.Run("system", "publish", w.Write("ledger.yaml", ledger))
	w.Run("system", "publish", w.Write("hidden.yaml", strings.Replace(ledger, "id: ledger", "id: hidden", 1)))
	w.Run("allow", "ana", "--system", "ledger", "--role", "teller")

	const callback = "http://127.0.0.1:8765/callback"
	registered := expect.Decode[flashtest.Args](t, server.Do("POST", "/oauth/register", `{"client_name":"desk","redirect_uris":["`+callback+`"]}`).Body)
	client := oauth2.Config{ClientID: registered["client_id"].(string), RedirectURL: callback, Endpoint: oauth2.Endpoint{
		AuthURL: server.URL + "/oauth/authorize", TokenURL: server.URL + "/oauth/token", AuthStyle: oauth2.AuthStyleInParams,
	}}
	verifier, ana := oauth2.GenerateVerifier(), server.SignIn("ana")
	consent := ana.Open(client.AuthCodeURL("s", oauth2.S256ChallengeOption(verifier), oauth2.SetAuthURLParam("resource", server.URL+path)))
	expect.Contains(t, consent.Body, "Returns desk", "Ledger")
	expect.Equal(t, strings.Contains(consent.Body, `name="system" value="hidden"`), false)
	for _, systems := range [][]string{nil, {"hidden"}} {
		expect.Equal(t, ana.Submit(consent, url.Values{"decision": {"allow"}, "system": systems}).Status, 400)
	}
	back, _ := url.Parse(ana.Submit(consent, url.Values{"decision": {"allow"}, "system": {"returns"}}).Header.Get("Location"))
	token, err := client.Exchange(t.Context(), back.Query().Get("code"), oauth2.VerifierOption(verifier))
	if err != nil {
		t.Fatal(err)
	}
	d := sitAt(server.Agent(flashtest.Modern, path, token.AccessToken), "returns")
	expect.Equal(t, len(d.ToolNames()), 8)
	expect.Equal(t, d.call("dfb_systems", flashtest.Args{}).Items, []reply{{ID: "returns"}})
	d.Refused("BUSINESS_SYSTEM_NOT_FOUND", "dfb_system_describe", flashtest.Args{"systemId": "ledger"})
	for endpoint, foreign := range map[string]string{"/mcp": token.AccessToken, path: w.Token("admin")} {
		expect.Equal(t, server.Do("POST", endpoint, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, "Authorization", "Bearer "+foreign).Status, 401)
	}

	request := d.creating("request_refund", flashtest.Args{"order_no": "SO1", "amount": json.Number("9007199254740993.1")})
	id := d.do(request)
	expect.Equal(t, d.do(request), id)
	d.Refused("IDEMPOTENCY_KEY_REUSED", planTool, with(request, "payload", flashtest.Args{"order_no": "SO1", "amount": json.Number("9007199254740993.2")}))
	before := d.record(id)
	expect.Equal(t, before.Fields, flashtest.Args{"order_no": "SO1", "amount": "9007199254740993.10"})

	for name := range d.pin {
		if name != "systemId" {
			d.Refused("BUSINESS_RELEASE_STALE", planTool, with(d.changing("pay_refund", id, 1, nil), name, "0"))
		}
	}
	d.Refused("BUSINESS_RECORD_VERSION_STALE", planTool, d.changing("pay_refund", id, 2, nil))
	d.Refused("BUSINESS_CONDITION_FAILED", planTool, d.creating("request_refund", flashtest.Args{"order_no": "SO2", "amount": "0.00"}))
	for amount, cause := range map[any]string{"1.005": "decimal places", "1,50": "plain number", "1e17": "too large", true: "DECIMAL", nil: "required"} {
		expect.Contains(t, d.Refused("INVALID_ARGUMENT", planTool, d.creating("request_refund", flashtest.Args{"order_no": "SO2", "amount": amount})).Message, cause)
	}
	d.Refused("INVALID_ARGUMENT", planTool, d.changing("pay_refund", id, 1, flashtest.Args{"amount": "1"}))

	plan := d.call(planTool, d.changing("pay_refund", id, 1, nil))
	expect.Equal(t, []any{plan.Status, plan.RiskClass, plan.RequiresApproval, plan.Summary.Before.State, plan.Summary.After.State}, []any{"PENDING_APPROVAL", "HIGH", true, "requested", "paid"})
	d.Refused("APPROVAL_REQUIRED", execute, plan.order())
	expect.Equal(t, d.call("dfb_work_items", d.system).Items[0].Kind, "RECORD")
	manager := sitAt(w.Stdio(flashtest.Legacy, "--endpoint", "business", "--user", "mia"), "returns")
	expect.Equal(t, engine.Map(manager.call("dfb_work_items", d.system).Items, func(r reply) string { return r.Kind + r.PlanID }), []string{"APPROVAL" + plan.PlanID})
	manager.Refused("BUSINESS_ROLE_REQUIRED", planTool, d.changing("pay_refund", id, 1, nil))
	expect.Equal(t, []int{approve(w, plan, "ana").Exit, approve(w, plan, "mia").Exit}, []int{1, 0})
	expect.Equal(t, []any{d.record(id), d.query("refunds").Total}, []any{before, 1})

	refreshed, err := client.TokenSource(t.Context(), &oauth2.Token{RefreshToken: token.RefreshToken}).Token()
	if err != nil {
		t.Fatal(err)
	}
	d.Agent = server.Agent(flashtest.Modern, path, refreshed.AccessToken)
	d.Refused("APPROVAL_TOKEN_INVALID", execute, plan.order())
	plan = d.status(plan)
	other := connect(w, server, "ana", "returns")
	other.Refused("PLAN_NOT_FOUND", status, flashtest.Args{"planId": plan.PlanID})
	other.Refused("PLAN_NOT_FOUND", execute, plan.order())
	expect.Equal(t, d.call(execute, with(plan.order(), "systemId", "returns")).Status, "APPLIED")

	after := d.record(id)
	expect.Equal(t, []any{after.State, after.Version, len(after.History), after.History[1].User, after.History[1].ApprovedBy}, []any{"paid", 2, 2, "ana", "mia"})
	d.Refused("BUSINESS_WRONG_STATE", planTool, d.changing("pay_refund", id, 2, nil))
	expect.Equal(t, []any{d.record(id), d.query("refunds", "state", "paid").Total, d.query("refunds", "state", "requested").Total}, []any{after, 1, 0})

	late := d.call(planTool, d.creating("request_refund", flashtest.Args{"order_no": "SO3", "amount": "1"}))
	w.Run("system", "publish", w.Write("returns.yaml", strings.Replace(returns, "> 0", "> 5", 1)))
	d.Refused("BUSINESS_RELEASE_STALE", execute, late.order())
	expect.Equal(t, []any{d.status(late).Status, d.query("refunds").Total}, []any{"CONFLICT", 1})
}

func TestRulesAndRoles(t *testing.T) {
	w, server := team(t, "ledger", ledger, "tom", "teller", "tom", "chief", "cho", "chief", "aud", "auditor")
	d, auditor := connect(w, server, "tom", "ledger"), connect(w, server, "aud", "ledger")
	probe := func() (answers []string) {
		for _, tool := range []string{"dfb_system_describe", "dfb_work_items"} {
			text, _ := auditor.Try(tool, d.system)
			answers = append(answers, text)
		}
		for _, id := range []string{"account-1", "memo-1"} {
			answers = append(answers, auditor.Refused("BUSINESS_RECORD_NOT_FOUND", "dfb_record", with(d.system, "recordId", id)).Message)
		}
		expect.Equal(t, auditor.query("closed_accounts").Total, 0)
		auditor.Refused("INVALID_ARGUMENT", "dfb_query", with(d.system, "queryKey", "closed_accounts", "state", "open"))
		auditor.Refused("BUSINESS_QUERY_NOT_FOUND", "dfb_query", with(d.system, "queryKey", "accounts"))
		return append(answers, auditor.Refused("BUSINESS_COMMAND_NOT_FOUND", planTool, d.changing("close", "account-1", 1, nil)).Message)
	}
	empty := probe()
	expect.Equal(t, strings.Contains(empty[0], "memo"), false)

	for _, payload := range []flashtest.Args{{"owner": "nobody"}, {"owner": "x", "due": "2019-12-31"}, {"owner": "x", "vip": true}} {
		d.Refused("BUSINESS_CONDITION_FAILED", planTool, d.creating("open", payload))
	}
	d.Refused("INVALID_ARGUMENT", planTool, d.creating("open", flashtest.Args{"owner": "x", "due": "2026-02-30"}))
	id := d.do(d.creating("open", flashtest.Args{"owner": `o'); \ "李`, "due": "2026-03-01", "vip": false}))
	d.do(d.creating("note", flashtest.Args{"text": "private"}))
	d.do(d.changing("book", id, 1, flashtest.Args{"last": 0.2}))
	expect.Equal(t, d.record(id).Fields, flashtest.Args{"owner": `o'); \ "李`, "balance": "0.30", "last": "0.20", "due": "2026-03-01", "vip": false})
	d.Refused("BUSINESS_CONDITION_FAILED", planTool, d.changing("book", id, 2, flashtest.Args{"last": "-0.31"}))
	for last, needed := range map[any]bool{"100.00": false, "100.01": true, nil: true} {
		expect.Equal(t, d.call(planTool, d.changing("book", id, 2, flashtest.Args{"last": last})).RequiresApproval, needed)
	}
	expect.Equal(t, probe(), empty)

	large := d.call(planTool, d.changing("book", id, 2, flashtest.Args{"last": "12345678901234567890123456789012.01"}))
	expect.Equal(t, []int{approve(w, large, "tom").Exit, approve(w, large, "cho").Exit}, []int{1, 0})
	large = d.status(large)
	w.Run("disallow", "tom", "--system", "ledger", "--role", "teller")
	d.Refused("BUSINESS_ROLE_REQUIRED", execute, large.order())
	w.Run("allow", "tom", "--system", "ledger", "--role", "teller")
	d.call(execute, large.order())
	expect.Equal(t, d.record(id).Fields["balance"], "12345678901234567890123456789012.31")

	withdrawn := d.call(planTool, d.changing("book", id, 3, flashtest.Args{"last": "500"}))
	expect.Equal(t, approve(w, withdrawn, "cho").Exit, 0)
	w.Run("disallow", "cho", "--system", "ledger")
	d.Refused("APPROVAL_WITHDRAWN", execute, d.status(withdrawn).order())
	w.Refused("BUSINESS_SYSTEM_NOT_FOUND", "token", "create", "--user", "cho", "--system", "ledger")

	d.do(d.changing("close", id, 3, nil))
	expect.Equal(t, []int{auditor.query("closed_accounts").Total, auditor.record(id).Version}, []int{1, 4})
	reader := server.Agent(flashtest.Modern, path, w.Token("tom", "--system", "ledger", "--scope", "business.system:read"))
	expect.Equal(t, len(reader.ToolNames()), 6)
}

func TestTheDemoHasAReturnsDesk(t *testing.T) {
	t.Parallel()
	w := flashtest.Sample(t, "zh")
	d := sitAt(w.Stdio(flashtest.Modern, "--endpoint", "business"), "returns")
	first := d.query("refunds").Items[0]
	expect.Equal(t, []any{first.Fields["order_no"], first.Fields["amount"]}, []any{"SO10018", "79.80"})
	d.do(d.changing("decline_refund", first.RecordID, 1, flashtest.Args{"reason": "已拆封"}))
	w.Run("demo", "--once")
	expect.Equal(t, []int{d.query("refunds").Total, d.query("refunds", "state", "declined").Total}, []int{9, 1})
}
