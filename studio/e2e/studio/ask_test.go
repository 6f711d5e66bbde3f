package studio

import (
	"fmt"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
	"github.com/otflash/flash/studio/e2e/flashtest/browser"
)

// awaitInTurn waits until the answer to the nth question has a text.
func (b tab) awaitInTurn(n int, text string) {
	b.t.Helper()
	b.Await(fmt.Sprintf(`document.querySelectorAll(".turn[data-ended]")[%d]?.innerText.includes(%s)`, n-1, quote(text)))
}

func TestAConversationFollowsUpSuggestsAndAsksBack(t *testing.T) {
	chromium := browser.New(t)
	w := flashtest.New(t)
	w.Import("orders.csv", "day,region,product,amount,quantity\n"+
		"2025-01-05,East,tea,700,1\n2025-02-05,East,rice,13,9\n2025-02-06,West,tea,20,2\n2024-03-01,East,tea,4000,1\n")
	b := tab{chromium, t, w.Serve().URL}
	w.AddUser("lin", "--role", "admin")
	b.signIn("lin")
	b.follow("Ask")

	b.Type("#question", "What were our sales in 2025?\r")
	b.awaitInTurn(1, "733")
	b.Type("#question", "only East\r")
	b.awaitInTurn(2, "713")
	b.see("ask-follow-up", "Total amount, where day is in 2025 and region is East.")

	b.Type("#question", "Which product sold the most?\r")
	b.await(".turn:last-child .flash-note button")
	b.see("ask-back", "Product with the highest quantity")
	b.Click(".turn:last-child .flash-note button:last-child")
	b.awaitInTurn(3, "rice")

	b.Type("#question", "amount by region for wholesale\r")
	b.awaitInTurn(4, "wholesale")
	b.see("ask-unread")
	expect.Equal(t, b.script(`document.querySelectorAll(".turn:last-child :is(table, .kpi)").length`), "0")
	b.Click(".turn:last-child .flash-note button")
	b.awaitInTurn(4, "Total amount by region.")
	b.see("ask-suggested", "highest is East, at 4,713")
}
