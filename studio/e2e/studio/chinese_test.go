package studio

import (
	"regexp"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
	"github.com/otflash/flash/studio/e2e/flashtest/browser"
)

var (
	chinese = regexp.MustCompile(`\p{Han}{2}`)
	// foreign matches English prose, a tool, an argument, a command or a flag.
	foreign = regexp.MustCompile(`[a-z]{2,} [a-z]{2,}|df[cb]_|[a-z]Id\b|flash |--[a-z]`)
)

// readsInChinese checks the notices on the page, which must name something of the visitor's own.
func (b tab) readsInChinese(name, selector, own string) {
	b.t.Helper()
	b.see(name)
	notice := b.script("document.querySelector(" + quote(selector) + ").innerText")
	expect.Contains(b.t, notice, own)
	if !chinese.MatchString(notice) || foreign.MatchString(notice) {
		b.t.Errorf("%s is not for a Chinese visitor: %s", name, notice)
	}
}

func TestAChineseVisitorReadsFailuresAndWarningsInChinese(t *testing.T) {
	chromium := browser.New(t)
	w := flashtest.New(t)
	w.Import("sales.csv", "region,amount\nEast,10\n")
	b := tab{chromium, t, w.Serve().URL}
	w.AddUser("lin", "--role", "admin")
	b.signIn("lin")
	b.visit("/language?to=zh&next=/")
	b.follow("数据")
	b.follow("SQL")
	run := func(sql string) {
		b.fill("[name=sql]", sql)
		b.follow("运行")
	}
	run("SELECT amont FROM sales")
	b.readsInChinese("zh-sql-error", ".notice.bad", "amount")
	run("SELECT amount FROM sale")
	b.readsInChinese("zh-missing-table", ".notice.bad", "sales")
	run("SELECT amount FROM sales WHERE region = 'Eats'")
	b.readsInChinese("zh-warning", ".notice.warn", "East")

	// The saved result keeps the words that were signed.
	saved := b.script(`document.querySelector("[data-result]").dataset.result`)
	expect.Contains(t, saved, "FILTER_VALUE_NOT_FOUND")
	w.Run("verify", w.Write("saved.json", saved))

	b.Open(regexp.MustCompile(`/sql.*`).ReplaceAllString(b.Location(), "/tables/999"))
	b.readsInChinese("zh-no-such-table", ".notice.bad", "999")
	b.follow("上传")
	b.upload(w.Write("days.csv", "day\n01/02/2026\n"))
	b.readsInChinese("zh-upload-refused", ".job .notice.bad", "日期顺序")
}
