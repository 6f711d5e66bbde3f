package knowledge_test

import (
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

const handbook = `# Definition of hours

Hours are counted from clocking in. This policy has no exceptions.

# Access to code and secrets

Only engineers read the source code.

# Time off

Staff have 25 days of paid vacation a year. Unused leave lapses in March.

# Travel

Train tickets are refunded within two weeks.

# 年假

员工每年有十天带薪年假。

# 代码规范

代码须经两人评审。
`

func TestOnlyAPassageThatCoversTheSubjectIsCited(t *testing.T) {
	w := enginetest.Open(t)
	w.Import("staff.md", handbook)
	cite := func(req knowledge.CiteRequest) string {
		req.Limit = 3
		found := expect.Must(w.Knowledge.Cite(t.Context(), w.Admin, enginetest.Only, req))
		return strings.Join(engine.Map(found.Passages, func(e knowledge.Evidence) string { return e.Source.Heading }),
			", ")
	}
	for question, want := range map[string]string{
		"How many vacation days do I get?":           "Time off",
		"HOW MANY VACATION DAYS DO I GET":            "Time off",
		"What's the company's vacation policy?":      "Time off",
		"Cite the definition of hours":               "Definition of hours",
		"Who can read the source code?":              "Access to code and secrets",
		"How long do refunds of train tickets take?": "Travel",
		"What is the policy?":                        "Definition of hours",
		"我每年有多少天年假？":                                 "年假",
		"Cite the definition of overtime":            "",
		"What is the dress code policy?":             "",
		"How many days of paid sick leave a year?":   "",
		"How many vacation days do contractors get?": "",
		"Are plane tickets refunded?":                "",
		"How much?":                                  "",
		"着装规范是什么？":                                   "",
		"病假有多少天？":                                    "",
	} {
		t.Run(question, func(t *testing.T) {
			expect.Equal(t, cite(knowledge.CiteRequest{Text: question, Question: question}), want)
		})
	}
	const mixed = "sales by region, and cite how hours are counted"
	expect.Equal(t, cite(knowledge.CiteRequest{Text: mixed, Question: mixed}), "")
	expect.Equal(t, cite(knowledge.CiteRequest{Text: mixed, Question: mixed, AsksForFigures: true}),
		"Definition of hours")
	const clause = "check the definitions"
	expect.Equal(t, cite(knowledge.CiteRequest{Text: clause, Question: "hours by team, " + clause}),
		"Definition of hours")
	expect.Equal(t, cite(knowledge.CiteRequest{Text: clause, Question: "sales by region, " + clause}), "")
}
