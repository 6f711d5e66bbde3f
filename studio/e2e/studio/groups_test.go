package studio

import (
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// groups goes on from restrict, where ana has her own rule on the sales.
func (m *team) groups(b tab) {
	m.Run("group", "add", "field")
	m.Run("group", "join", "field", "ana")
	m.Run("user", "set", "ana", "tier=gold")
	field := []string{"allow", "--group", "field", "--ontology", "retail", "--table"}
	m.Run(append(field, "customers", "--rows", "HAS_ATTR('tier', tier)", "--follow-links")...)
	m.Run(append(field, "sales", "--columns", "amount")...)
	b.follow("Access")
	b.see("users-groups", "Groups: field")
	b.follow("ana")
	b.see("user-groups", "Through the group field", "the user's own rule wins", "tier = gold")
	expect.Contains(b.t, b.Text(), "Also limits: sales") // her own rule narrows within it

	b.Follow("[value=inherit]")
	expect.Contains(b.t, b.Text(), "Also limits: sales")
	b.follow("View as ana")
	b.follow("sales")
	b.see("viewas-linked", "Rows that belong to those where")
	b.follow("ana")
	b.Click("details:has([value=disable]) summary")
	b.Follow("[value=disable]")
	b.see("user-disabled", "This user is disabled")
	m.Run("user", "enable", "ana")

	b.visit("/audit")
	b.fill("[name=user]", "nobody")
	b.Follow("[role=search] button")
	b.see("audit-refused", "no user named")
	b.fill("[name=q]", "-- mine\nselect region, product, quantity from sales",
		"[name=user]", "ana", "[name=table]", "sales")
	b.Follow("[role=search] button")
	b.see("audit-query", "ana · Studio", "Export as CSV")
	exported := b.script(`(() => {
		const form = document.querySelector("[action='/audit/export']"), request = new XMLHttpRequest();
		request.open("POST", form.action, false);
		request.send(new URLSearchParams(new FormData(form, form.querySelector("[value=jsonl]"))));
		return request.responseText;
	})()`)
	expect.Contains(b.t, exported, `"user":"ana"`, `"tables":["sales"]`)
	lacks(b.t, exported, `"user":"admin"`)
}
