package business

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cockroachdb/apd/v3"

	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

const tickets = `version: 1
id: tickets
name: Tickets
roles: [agent]
objects:
  - key: ticket
    fields: {title: VARCHAR, cost: "DECIMAL(9,2)"}
    states: [open, done]
queries:
  - {key: all, object: ticket, roles: [agent]}
commands:
  - type: finish
    object: ticket
    from: [open]
    to: done
    set: {cost: before.cost + 1, title: null}
    require: cost > 0
    roles: [agent]
    risk: low
`

func TestMistakesNameTheirLine(t *testing.T) {
	// Each case replaces a text of the file by another, and gives a part of the refusal, if there is one.
	for _, c := range [][3]string{
		{"version: 1", "\ufeffversion: 1", ""},
		{"\n", "\r\n", ""},
		{"version: 1", "version: 2", ":1: version"},
		{"id: tickets", "id: a/b", ":2: the id"},
		{"name: Tickets", "title: Tickets", ":3: unknown field"},
		{"[open, done]", "[open, Open]", ":8: the state \"Open\" is declared twice"},
		{`"DECIMAL(9,2)"`, "DOUBLE", ":7: DOUBLE is not exact"},
		{`"DECIMAL(9,2)"`, "DECIMAL(9,2)", ":7: "},
		{"title: VARCHAR", "state: VARCHAR", ":7: a field cannot"},
		{"ticket, roles: [agent]", "ticket, roles: [agnet]", `:10: there is no role "agnet". Did you mean "agent"?`},
		{"to: done", "to: done2", `f.yaml:15: there is no state "done2". Did you mean "done"?`},
		{"to: done", "creates: done", ":12: a command has either"},
		{"+ 1", "* 0.15", "The expression gives 4 decimal places"},
		{"cost > 0", "cots > 0", `:17: in the expression "cots > 0": ticket has no field "cots". Did you mean "cost"?`},
		{
			"cost > 0",
			"TIMESTAMPDIFF(DAY, CURRENT_DATE, DATE_ADD(CURRENT_TIMESTAMP, INTERVAL 1 DAY)) < EXTRACT(YEAR FROM NOW())",
			"",
		},
		{"cost > 0", "&positive cost > 0\n    approval: {roles: [agent], when: *positive}", ""},
		{"title: null", "title: current_user()", ""},
		{"cost > 0", "HAS_ATTR('desk', title) OR before.title = CURRENT_USER()", ""},
		{"cost > 0", "NOT HAS_ATTR('desk', title)", ":17: "},
		{"risk: low", "risk: low\n    approval: {roles: [agent], when: \"cost > 9 OR NOT HAS_ATTR('a', title)\"}", ""},
		{"risk: low", "risk: low\n    approval: {roles: [agent], when: \"HAS_ATTR('a', title)\"}", "spared approval"},
		{"ticket, roles: [agent]", "ticket, roles: [agent], where: titel = 'a'", `:10: in the expression`},
		{"ticket, roles: [agent]", "ticket, roles: [agent], where: before.cost > 0", "earlier values"},
		{"ticket, roles: [agent]", "ticket, roles: [agent], where: null", ":10: where is empty"},
		{"[open, done]", "[open, done]\n    unique: [titel]", `:9: there is no field "titel". Did you mean "title"?`},
		{"cost > 0", "0 < cost <= 50", "a < b AND b < c"},
		{"cost > 0", "! (cost > 0)", ":17: YAML drops a !"},
		{"cost > 0", "[cost > 0]", ":17: the value must be one text"},
		{"from: [open]", "from: open", ":14: the value must be a list"},
		{"to: done", "to:", ":15: to is empty"},
		{"title: null", `title: ""`, ":16: title is empty"},
		{"title: null", "title: ", ":16: title is empty"},
		{"cost > 0", "title <> '\xbc\xd7'", ":17: the file is not UTF-8"},
		{"risk: low", "risk: low\n    approval: {roles: [agent], not_requester: }", ":20: not_requester is empty"},
		{
			"risk: low", "risk: low\n    approval: {roles: [agent], not_requester: yes}",
			":20: the value must be true or false",
		},
		{"risk: low", "risk: low\n    description:", ""},
		{tickets, "\xff\xfe" + strings.Join(strings.Split(tickets, ""), "\x00") + "\x00", ""},
		{"cost > 0", "cost", "The expression gives DECIMAL"},
		{"cost > 0", "SUM(cost) > 0", "An expression reads one record"},
		{"cost > 0", "cost > (SELECT 1)", "An expression reads one record"},
		{"risk: low", "risk: low\n    approval: {}", ":20: roles must name"},
		{"risk: low", "risk: low\n    approval:", ":20: "},
		{"require: cost > 0", "require:", ":17: "},
		{"risk: low", "risk: low\n---\nid: more", "several YAML documents"},
		{tickets, "", "empty"},
	} {
		t.Run(c[1], func(t *testing.T) {
			_, err := compile(File{Name: "f.yaml", Text: []byte(strings.ReplaceAll(tickets, c[0], c[1]))})
			if c[2] == "" {
				expect.OK(t, err)
			} else {
				expect.Contains(t, expect.Refused(t, CodeInvalid, err).Message, c[2])
			}
		})
	}
}

func TestANumberIsKeptExactlyOrRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		text := fmt.Sprintf("%d.%03de%d", random.IntN(2000)-1000, random.IntN(1000), random.IntN(9)-3)
		typ := sql.DecimalType(1+random.IntN(9), random.IntN(5))
		want, _, _ := apd.NewFromString(text)
		flags, err := apd.BaseContext.WithPrecision(uint32(typ.Precision)).Quantize(want, want, -int32(typ.Scale))
		got, refusal := conform(text, typ)
		if fits := err == nil && !flags.Inexact(); fits != (refusal == nil) || fits && got != want.Text('f') {
			t.Fatalf("%s as %s: want %s (%v), got %v (%v)", text, typ, want, flags, got, refusal)
		}
	}
}
