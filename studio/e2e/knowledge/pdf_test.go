package knowledge

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/knowledge/doctable"
	"github.com/otflash/flash/engine/knowledge/graph"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

var number = regexp.MustCompile(`\d+([.,]\d+)*`)

func output(t *testing.T, program string, args ...string) string {
	t.Helper()
	printed, err := exec.CommandContext(t.Context(), expect.Program(t, program), args...).Output()
	expect.OK(t, err)
	return string(printed)
}

// ledger is a web page whose table runs over several printed pages, with the sum of its amounts.
func ledger() (page string, sum int) {
	random := rand.New(rand.NewPCG(1, 2))
	page = "<h1>Ledger</h1><table cellpadding=3><thead><tr><th>Item<th>Bay number<th>Amount</thead>"
	for i := range 90 {
		amount := random.IntN(1_000_000)
		page += fmt.Sprintf("<tr><td>Crate of rope<td align=right>%d<td align=right>%d", i, amount)
		sum += amount
	}
	return page + "</table>", sum
}

// One workspace serves all, since it compiles the PDF engine.
func TestPDFsOfOtherPrograms(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	page, sum := ledger()
	source := w.Write("ledger.html", page)
	folder := filepath.Dir(source)
	output(t, "chromium", "--headless", "--no-sandbox", "--user-data-dir="+t.TempDir(),
		"--print-to-pdf="+folder+"/printed.pdf", source)
	output(t, "lowriter", "-env:UserInstallation=file://"+t.TempDir(), "--headless",
		"--convert-to", "pdf", "--outdir", folder, source)
	files := expect.Must(filepath.Glob(expect.SharedData(t, "documents") + "/*.pdf"))
	files = append(files, folder+"/printed.pdf", folder+"/ledger.pdf")
	undecoded := expect.SharedData(t, "inputs/font_without_unicode.pdf")
	expect.Contains(t, w.Try(append([]string{"import", undecoded}, files...)...).Stderr, "could not be decoded",
		"Pages: 1.")

	agent := w.Stdio(mcptest.Modern)
	listed := mcptest.Call[map[string]struct{ Items []engine.Resource }](agent, "dfc_ontology_resources",
		mcptest.Args{"resourceTypes": []string{"documents"}})["documents"].Items
	read := func(file string) knowledge.Detail {
		at := slices.IndexFunc(listed, func(r engine.Resource) bool { return r.Name+".pdf" == filepath.Base(file) })
		return mcptest.Call[knowledge.Detail](agent, "dfc_knowledge_detail",
			mcptest.Args{"action": "document", "documentId": listed[at].ID})
	}
	for _, file := range files {
		haveSameRows(t, read(file).Content, output(t, "pdftotext", "-layout", file, "-"))
	}
	expect.Equal(t, read(undecoded).Source.UnreadPages, []int{1})

	gathered := mcptest.Call[graph.Gathered](agent, "dfc_ontology_query",
		mcptest.Args{"question": "crate of rope", "topK": 20})
	expect.Equal(t, len(gathered.Tables), 2)
	for _, table := range gathered.Tables {
		plan := table.Computation
		plan.Aggregates = append(plan.Aggregates, doctable.Aggregate{Op: doctable.Sum, Column: "Amount"})
		result := mcptest.Call[engine.TableResult](agent, "dfc_ontology_query", mcptest.Args{"structuredPlan": plan})
		expect.Equal(t, expect.Grid(result), fmt.Sprint(sum))
	}

	hit := slices.IndexFunc(gathered.Passages, func(p knowledge.Evidence) bool {
		return p.Source.DocumentName == "printed" && p.Source.Page == 2
	})
	w.AddUser("ana")
	w.Run("allow", "ana", "--ontology", "default")
	server := w.Serve()
	detail := mcptest.Call[knowledge.Detail](agent, "dfc_knowledge_detail",
		mcptest.Args{"action": "chunk", "evidenceId": gathered.Passages[hit].EvidenceID})
	expect.Contains(t, detail.OriginalURL, "#page=2")
	expect.Equal(t, server.SignIn("ana").Open(detail.OriginalURL).Body, w.ReadFile(folder+"/printed.pdf"))
}

// haveSameRows requires the same numbers in both texts, and the numbers of each line of want in one line of got.
func haveSameRows(t *testing.T, got, want string) {
	t.Helper()
	numbersOf := func(text string) map[string]int {
		counts := map[string]int{}
		for _, n := range number.FindAllString(text, -1) {
			counts[n]++
		}
		return counts
	}
	expect.Equal(t, numbersOf(got), numbersOf(want))
	rows := engine.Map(strings.Split(got, "\n"), numbersOf)
	for line := range strings.Lines(want) {
		wanted := numbersOf(line)
		holds := func(row map[string]int) bool {
			return !slices.ContainsFunc(slices.Collect(maps.Keys(wanted)), func(n string) bool {
				return row[n] < wanted[n]
			})
		}
		if !slices.ContainsFunc(rows, holds) {
			t.Errorf("no line has the numbers of %q", line)
		}
	}
}
