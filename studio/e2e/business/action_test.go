package business

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/oauth2"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// consent takes ana through OAuth for the system returns, of the two that she could choose.
func consent(t *testing.T, w *flashtest.Workspace, server *flashtest.Server) (oauth2.Config, *oauth2.Token) {
	w.Run("system", "publish", w.Write("ledger.yaml", ledger))
	w.Run("system", "publish", w.Write("hidden.yaml", strings.Replace(ledger, "id: ledger", "id: hidden", 1)))
	w.Run("allow", "ana", "--system", "ledger", "--role", "clerk")

	const callback = "http://127.0.0.1:8765/callback"
	registration := server.Do("POST", "/oauth/register", `{"client_name":"desk","redirect_uris":["`+callback+`"]}`)
	client := oauth2.Config{
		ClientID:    expect.Decode[mcptest.Args](t, registration.Body)["client_id"].(string),
		RedirectURL: callback,
		Endpoint: oauth2.Endpoint{
			AuthURL:   server.URL + "/oauth/authorize",
			TokenURL:  server.URL + "/oauth/token",
			AuthStyle: oauth2.AuthStyleInParams,
		},
	}
	verifier, ana := oauth2.GenerateVerifier(), server.SignIn("ana")
	resource := oauth2.SetAuthURLParam("resource", server.URL+path)
	form := ana.Open(client.AuthCodeURL("s", oauth2.S256ChallengeOption(verifier), resource))
	expect.Contains(t, form.Body, "Returns desk", "Ledger")
	expect.Equal(t, strings.Contains(form.Body, `name="system" value="hidden"`), false)
	allow := func(systems ...string) flashtest.Page {
		return ana.Submit(form, url.Values{"decision": {"allow"}, "system": systems})
	}
	expect.Equal(t, []int{allow().Status, allow("hidden").Status}, []int{400, 400})
	code := expect.Must(url.Parse(allow("returns").Header.Get("Location"))).Query().Get("code")
	return client, expect.Must(client.Exchange(t.Context(), code, oauth2.VerifierOption(verifier)))
}

func TestARefundFromConsentToReadBack(t *testing.T) {
	w, server := team(t, map[string]string{"ana": "clerk", "mia": "manager"})
	client, token := consent(t, w, server)
	d := workerOf(server.Agent(mcptest.Modern, path, token.AccessToken), "returns")
	expect.Equal(t, len(d.ToolNames()), 8)
	expect.Equal(t, d.call("dfb_systems", mcptest.Args{}).Items, []reply{{ID: "returns"}})
	d.Refused("BUSINESS_SYSTEM_NOT_FOUND", "dfb_system_describe", mcptest.Args{"systemId": "ledger"})
	for endpoint, foreign := range map[string]string{"/mcp": token.AccessToken, path: w.Token("admin")} {
		const listing = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
		expect.Equal(t, server.Do("POST", endpoint, listing, "Authorization", "Bearer "+foreign).Status, 401)
	}
	reading := w.Token("ana", "--system", "returns", "--scope", "business.system:read")
	expect.Equal(t, len(server.Agent(mcptest.Modern, path, reading).ToolNames()), 6)

	id := d.do(d.creating("request_refund", mcptest.Args{
		"order_no": "SO1", "amount": json.Number("9007199254740993.1"),
	}))
	expect.Equal(t, d.record(id).Fields, mcptest.Args{"order_no": "SO1", "amount": "9007199254740993.10"})
	plan := d.call(planTool, d.changing("pay_refund", id, 1, nil))
	expect.Equal(t, []any{plan.Status, plan.RiskClass, plan.RequiresApproval}, []any{"PENDING_APPROVAL", "HIGH", true})
	manager := workerOf(w.Stdio(mcptest.Legacy, "--endpoint", "business", "--user", "mia"), "returns")
	waiting := manager.call("dfb_work_items", d.system).Items[0]
	expect.Equal(t, []string{waiting.Kind, waiting.PlanID}, []string{"APPROVAL", plan.PlanID})
	expect.Equal(t, []int{approve(w, plan, "ana").Exit, approve(w, plan, "mia").Exit}, []int{1, 0})

	// A refreshed token is of the same Grant, and a new token is not.
	refreshed := expect.Must(client.TokenSource(t.Context(), &oauth2.Token{RefreshToken: token.RefreshToken}).Token())
	d.Agent = server.Agent(mcptest.Modern, path, refreshed.AccessToken)
	d.Refused("APPROVAL_TOKEN_INVALID", execute, plan.order())
	plan = d.status(plan)
	other := connect(w, server, "ana", "returns")
	other.Refused("PLAN_NOT_FOUND", status, mcptest.Args{"planId": plan.PlanID})
	other.Refused("PLAN_NOT_FOUND", execute, plan.order())
	expect.Equal(t, d.call(execute, with(plan.order(), "systemId", "returns")).Status, "APPLIED")

	paid := d.record(id)
	expect.Equal(t, []any{paid.State, paid.Version, paid.History[1].ApprovedBy}, []any{"paid", 2, "mia"})
}

func TestTheDemoHasAReturnsDesk(t *testing.T) {
	t.Parallel()
	w := flashtest.Sample(t, "zh")
	d := workerOf(w.Stdio(mcptest.Modern, "--endpoint", "business"), "returns")
	first := d.query("refunds").Items[0]
	expect.Equal(t, []any{first.Fields["order_no"], first.Fields["amount"]}, []any{"SO10018", "79.80"})
	d.do(d.changing("decline_refund", first.RecordID, 1, mcptest.Args{"reason": "已拆封"}))
	w.Run("demo", "--once")
	expect.Equal(t, []int{d.query("refunds").Total, d.query("refunds", "state", "declined").Total}, []int{9, 1})
}
