package question_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// A maker writes seeded rows. The clock's today is 15 June 2026.
type maker struct {
	*rand.Rand
	strings.Builder
}

func newMaker(header string) *maker {
	m := &maker{Rand: rand.New(rand.NewPCG(3, uint64(len(header))))}
	m.WriteString(header + "\n")
	return m
}

func (m *maker) pick(choices ...string) string { return choices[m.IntN(len(choices))] }

func (m *maker) money(most int) string { return fmt.Sprintf("%d.%02d", 1+m.IntN(most), m.IntN(100)) }

func (m *maker) row(cells ...any) {
	m.WriteString(strings.Join(engine.Map(cells, func(cell any) string { return fmt.Sprint(cell) }), ",") + "\n")
}

func day(after int) string {
	return time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC).AddDate(0, 0, after).Format(time.DateOnly)
}

var (
	givenNames  = strings.Fields("Ada Bram Cleo Dov Edda Finn Gus Hana")
	familyNames = strings.Fields("Oakes Pike Quill Rowan Sage")
	toolNames   = strings.Fields("Auger Chisel Drill Grinder Ladder Mixer Planer Router Sander Trowel Winch Wrench")
)

// toolHire is a firm that hires out tools, imported with nothing declared. The last members and the last tool have
// never been in a hire, members 31 to 34 have had none since 2024, and some hires have no clerk.
func toolHire(t testing.TB) *enginetest.Workspace {
	w := enginetest.Open(t)
	members := newMaker("member_id,member_name,town,age,email,join_date,is_active")
	for i := range 40 {
		name := givenNames[i%8] + " " + familyNames[i/8]
		members.row(i+1, name, members.pick("Leeds", "Hull", "Bath"), 18+i*37%53,
			[]string{"", fmt.Sprint("m", i, "@example.org")}[min(i%5, 1)],
			day(i*20-100), members.pick("true", "true", "false"))
	}
	tools := newMaker("tool_id,tool_name,tool_type,price,weight_kg,discontinued")
	for i, name := range toolNames {
		tools.row(i+1, name, []string{"Power", "Hand", "Access"}[i%3], fmt.Sprint(5+i*7%23, ".50"),
			fmt.Sprint(1+i*5%13, ".5"), []string{"Y", "N", "N", "N"}[i%4])
	}
	clerks := newMaker("clerk_id,first_name,last_name,manager_id")
	for i, manager := range []string{"", "1", "1", "2"} {
		clerks.row(i+1, []string{"Ivo", "Juno", "Kit", "Lux"}[i], []string{"Tarn", "Usk", "Vale", "Wren"}[i], manager)
	}
	hires := newMaker("hire_id,member_id,clerk_id,hire_date,return_date,depot,status")
	lines := newMaker("line_id,hire_id,tool_id,quantity,amount,profit,discount")
	for i, line := 0, 1; i < 440; i++ {
		member, returned := 1+hires.IntN(30), day(2*i+9)
		if i < 8 {
			member = 31 + i%4
		}
		if i%7 == 0 {
			returned = ""
		}
		hires.row(i+1, member, hires.pick("1", "2", "2", "3", "4", ""), day(2*i), returned,
			hires.pick("North", "North", "South", "Quay"), hires.pick("done", "done", "open", "cancelled"))
		for range 1 + hires.IntN(3) {
			tool := 1 + lines.IntN(11)
			profit := lines.money(40)
			if tool%4 == 0 {
				profit = "-" + profit
			}
			lines.row(line, i+1, tool, 1+lines.IntN(5), lines.money(300), profit,
				lines.pick("0", "0", "0.1", "0.25", ""))
			line++
		}
	}
	for name, table := range map[string]*maker{
		"members": members, "tools": tools, "clerks": clerks, "hires": hires, "hire_lines": lines,
	} {
		w.Write(w.Outside+"/hire/"+name+".csv", table.String())
	}
	expect.Must(w.TryImport(importOf(w.Outside + "/hire")))
	return w
}

// bakery is one table of the lines of orders, in Chinese.
func bakery(t testing.TB) *enginetest.Workspace {
	w := enginetest.Open(t)
	rows := newMaker("订单编号,下单日期,会员编号,会员姓名,门店,品名,销量,销售金额,是否外卖")
	for i := range 300 {
		member, shop, isSent := rows.IntN(20), rows.pick("城东店", "城西店", "江北店"), rows.pick("是", "否", "否")
		if i < 3 {
			member = 20 + i
		}
		for range 1 + rows.IntN(3) {
			rows.row(fmt.Sprint("D", 1000+i), day(3*i), fmt.Sprint("H", member),
				fmt.Sprint("会员", string(rune('甲'+member))), shop,
				rows.pick("吐司", "吐司", "蛋挞", "贝果", "泡芙", "麻薯"), 1+rows.IntN(4), rows.money(900), isSent)
		}
	}
	w.Import("流水.csv", rows.String())
	return w
}

// ask asks some texts, each as a follow-up of the one before, and returns the last answer.
func ask(w *enginetest.Workspace, caller engine.Caller, texts ...string) (result analysis.Result) {
	for _, text := range texts {
		req := analysis.Request{Question: text, FollowUpOf: result.SessionID, WaitMillis: new(60_000)}
		result = expect.Must(w.Analysis.Ask(w.T.Context(), caller, enginetest.Only, req))
	}
	return result
}

// describe writes an answer's status and what it says of each branch.
func describe(result analysis.Result) string {
	lines := []string{string(result.Status)}
	if result.Error != nil {
		return lines[0] + "\n" + result.Error.Message
	}
	for _, b := range result.Branches {
		if b.Error != nil {
			lines = append(lines, b.Error.Message)
		}
		if b.ReadAs != "" {
			lines = append(lines, b.ReadAs)
		}
		lines = append(lines, engine.Map(b.Limitations, func(w engine.Warning) string { return w.Message })...)
		for _, open := range b.Reading.Ambiguities {
			lines = append(lines, open.Question)
		}
	}
	return strings.Join(lines, "\n")
}

// isRight reports a completed answer of which some branch holds the rows.
func isRight(result analysis.Result, want [][]any) bool {
	for i := 0; result.Status == analysis.Completed && i < len(result.Branches); i++ {
		if expect.Among(result.Branches[i].Result.Rows, want) {
			return true
		}
	}
	return false
}
