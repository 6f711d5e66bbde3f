package question_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/change/artifact"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/meaning/release"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

func importOf(path string) ingest.ImportRequest { return ingest.ImportRequest{Paths: []string{path}} }

// checkAnswers holds each line of each case to the rows of the case's SQL. " > " parts a question from its follow-ups.
func checkAnswers(t *testing.T, w *enginetest.Workspace, pattern string) {
	for _, path := range expect.Must(filepath.Glob(pattern)) {
		for _, c := range expect.ReadCases(t, path) {
			t.Run(c.Name, func(t *testing.T) {
				want := engine.Map(expect.Must(w.TryQuery(w.Admin, c.Want)).Rows, func(row engine.Row) []any {
					return row
				})
				if len(want) == 0 {
					t.Fatalf("%s finds nothing, so it proves nothing", c.Want)
				}
				for line := range strings.SplitSeq(c.Input, "\n") {
					if got := ask(w, w.Admin, strings.Split(line, " > ")...); !isRight(got, want) {
						t.Errorf("%s\n%s\nwant %.200v", line, describe(got), want[:min(len(want), 5)])
					}
				}
			})
		}
	}
}

func TestAQuestionOfLinkedTables(t *testing.T) {
	t.Parallel()
	w := toolHire(t)
	t.Run("gives the rows of its SQL", func(t *testing.T) { checkAnswers(t, w, "testdata/answers/*.txt") })
	t.Run("says how it was read, or why it was not", func(t *testing.T) {
		expect.Cases(t, "testdata/words/*.txt", func(_ *testing.T, c expect.Case) string {
			got := ask(w, w.Admin, strings.Split(c.Input, " > ")...)
			said := describe(got)
			for _, suggestion := range got.Suggestions {
				expect.Equal(t, ask(w, w.Admin, suggestion).Status, analysis.Completed)
				said += "\ntry: " + suggestion
			}
			if got.Status == analysis.Completed {
				return said + "\ntitle: " + got.Branches[0].Title
			}
			if got.Branches[0].Result == nil {
				expect.Equal(t, len(got.Facts)+len(got.Summary)+len(got.Visualizations), 0)
			}
			return said
		})
	})
	t.Run("is answered once its doubt is settled", func(t *testing.T) {
		asked := ask(w, w.Admin, "Which tool sold the most?")
		open := asked.Branches[0].Reading.Ambiguities[0]
		for i, column := range []string{"amount", "quantity"} {
			choices := []keyword.Choice{{Word: open.Word, ID: open.Candidates[i].ID}}
			req := analysis.Request{Question: asked.Question, Choices: choices, WaitMillis: new(60_000)}
			got := expect.Must(w.Analysis.Ask(t.Context(), w.Admin, enginetest.Only, req))
			expect.Equal(t, expect.Grid(*got.Branches[0].Result), w.Rows(w.Admin, "SELECT tool_name, SUM("+column+
				") FROM hire_lines l JOIN tools t ON l.tool_id = t.tool_id GROUP BY 1 ORDER BY 2 DESC LIMIT 1"))
		}
	})
	t.Run("knows no word of what is hidden", func(t *testing.T) {
		ana := w.AddUser("ana", store.RoleReader,
			access.Permission{
				Ontology: "default", Table: "hires", Rows: "depot = 'North'", Columns: []string{"hire_id", "depot"},
			})
		for _, question := range []string{"How many hires in Quay?", "number of cancelled hires", "How many members?"} {
			got := ask(w, ana, question)
			expect.Equal(t, len(got.UnusedWords), 1)
			expect.Equal(t, strings.Contains(strings.Join(got.Suggestions, " "), "status"), false)
		}
		expect.Equal(t, expect.Grid(*ask(w, ana, "How many hires?").Branches[0].Result),
			w.Rows(w.Admin, "SELECT COUNT(*) FROM hires WHERE depot = 'North'"))
	})
}

func TestTheColumnsThatFlashPicksGoTogether(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("staff.csv", "id,region,name,salary,bonus\n1,East,Ada,10.50,1.25\n2,West,Bram,20.50,2.25\n")
	ana := w.AddUser("ana", store.RoleReader)
	for _, columns := range []string{"id region salary", "name region bonus"} {
		w.AddGroup(columns[:2], []string{"ana"}, access.Permission{Table: "staff", Columns: strings.Fields(columns)})
	}
	for _, text := range []string{"list staff", "list staff with bonus over 2", "by region"} {
		if got := ask(w, ana, text); got.Status != analysis.Completed {
			t.Errorf("%s: %s", text, describe(got))
		}
	}
}

func TestAQuestionInChinese(t *testing.T) {
	t.Parallel()
	w := bakery(t)
	checkAnswers(t, w, "testdata/chinese.txt")
	got := ask(w, w.Admin, "2025年各门店外卖的销售额").Branches[0]
	expect.Equal(t, got.ReadAs, "按门店统计销售金额的总和，条件是下单日期在2025，且是否外卖为是。")
}

func TestTheModelsOwnWords(t *testing.T) {
	t.Parallel()
	w := toolHire(t)
	w.Declare(map[string]string{
		"metrics": `
metrics:
  - {id: takings, source: hire_lines, expression: SUM(amount - profit), synonyms: [revenue]}
  - {id: finished, source: hires, expression: COUNT(*), filter: "status = 'done'"}`,
		"ontologies": `
ontologies:
  - id: default
    links: [{from: clerks.manager_id, to: clerks.clerk_id, cardinality: many_to_one}]
    filters: [{id: big lines, source: hire_lines, expression: amount > 250}]
    views: [{id: late_hires, sql: "SELECT hire_id, depot FROM hires WHERE return_date IS NULL"}]`,
	})
	checkAnswers(t, w, "testdata/declared.txt")
	for _, question := range []string{"average revenue", "revenue by big lines"} {
		expect.Equal(t, question+": "+string(ask(w, w.Admin, question).Status), question+": FAILED")
	}
}

func TestAMetricOfATableThatKeepsOnlyAggregates(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Write(w.In("data/t.csv"), "region,amount\nEast,10\nEast,5\nWest,2\n")
	w.Declare(map[string]string{
		"pipelines":  "sources: [{id: t, retain: aggregates, reader: {kind: csv, files: data/t.csv}}]",
		"processors": "processors: [{id: p, source: t, group_by: [region], states: {s: {type: sum, column: amount}}}]",
		"metrics":    "metrics: [{id: revenue, processor: p, expression: s}]",
	})
	expect.Equal(t, expect.Grid(*ask(w, w.Admin, "revenue by region").Branches[0].Result), "East|15; West|2")
}

func TestAPublishedMeasureTurnsNoAnswerIntoADoubt(t *testing.T) {
	t.Parallel()
	w := toolHire(t)
	model := fmt.Sprintf(`{"name": "audit",
		"objects": [{"name": "Line", "sourceAssetRef": %q, "key": ["id"], "properties": [
			{"name": "id", "sourceField": "line_id"}, {"name": "gain", "sourceField": "profit"}]}],
		"measures": [{"name": "price", "object": "Line", "aggregate": "sum", "property": "gain"},
			{"name": "audited gain", "object": "Line", "aggregate": "max", "property": "gain"}]}`,
		release.SourceRef(w.View(w.Admin).TableNamed("hire_lines").ID))
	before := describe(ask(w, w.Admin, "price by tool type"))
	w.Publish(w.Admin, w.Propose(w.Admin, artifact.Model, model))
	expect.Equal(t, describe(ask(w, w.Admin, "price by tool type")), before)
	expect.Equal(t, expect.Grid(*ask(w, w.Admin, "audited gain").Branches[0].Result),
		w.Rows(w.Admin, "SELECT MAX(profit) FROM hire_lines"))
}

func TestNamesThatHoldAScaleOrASuperlative(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("clubs.csv", "name,net_worth_millions,highest_rank\nOtters,12.5,1\nHerons,30,4\nVoles,0.4,9\n")
	for _, question := range []string{"clubs with net worth over 20 million", "clubs with net worth over 20"} {
		expect.Equal(t, expect.Grid(*ask(w, w.Admin, question).Branches[0].Result), "Herons")
	}
	expect.Equal(t, ask(w, w.Admin, "which club has the highest rank").Status, analysis.Failed)
}

func TestThingsThatStandForTheirMoneyAreDividedAsMoney(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("teams.csv", "team_id,name,budget\n1,Red,100\n2,Blue,400\n")
	w.Import("expenses.csv", "expense_id,team_id,amount\n1,1,10\n2,1,15\n3,2,200\n")
	got := ask(w, w.Admin, "expenses as a share of budget by team").Branches[0]
	expect.Equal(t, expect.Grid(*got.Result), "Blue|0.5; Red|0.25")
}

func TestAQuestionGoesToTablesOrToDocuments(t *testing.T) {
	t.Parallel()
	w := toolHire(t)
	w.Import("staff.md", "# Handbook\n\n## Vacation days\n\nEveryone gets 25 vacation days a year.\n\n"+
		"## Hire deposits\n\nThe deposit for a hire is paid back at the depot. Sales by depot are posted monthly.\n")
	for question, want := range map[string][2]int{
		"How many vacation days do I get?":                   {0, 1},
		"When is the deposit for a hire paid back?":          {0, 1},
		"How are sales by depot?":                            {1, 0},
		"How do sales compare by depot?":                     {1, 0},
		"各depot的amount怎么样":                                   {1, 0},
		"Is the hire deposit paid back?":                     {0, 1},
		"and the month before?":                              {1, 0},
		"sales by depot in Narnia":                           {1, 0},
		"Sales by depot, and cite the rule on hire deposits": {1, 1},
	} {
		got := ask(w, w.Admin, question)
		if found := [2]int{len(got.Branches), min(len(got.Evidence.Passages), 1)}; found != want {
			t.Errorf("%s has %v branches and passages, want %v", question, found, want)
		}
	}
}
