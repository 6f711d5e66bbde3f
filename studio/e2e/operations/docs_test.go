package operations

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/daemon"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func pages() []string {
	all, _ := filepath.Glob(expect.Path("docs/*.md"))
	return append(all, expect.Path("README.md"))
}

// examples returns a page's fenced blocks in one language.
func examples(w *flashtest.Workspace, page, language string) []string {
	return engine.Map(regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(w.ReadFile(page), -1),
		func(match []string) string { return match[1] })
}

// needsMore matches the commands that run until stopped, ask a person, or need an id from elsewhere.
// Other tests run those.
var needsMore = regexp.MustCompile(
	`^flash (serve|stdio|demo|user passwd|approve|backend|import (postgres|mysql|s3|shop\.sqlite))\b`)

// typeIn runs a line of a page in a shell, in the workspace's folder, and returns what it printed on stdout.
func typeIn(w *flashtest.Workspace, home, line string) string {
	var stderr strings.Builder
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir, cmd.Stderr = w.Dir, &stderr
	path := filepath.Dir(flashtest.Binary(w.T)) + ":" + os.Getenv("PATH")
	cmd.Env = slices.Concat(os.Environ(), w.Env, []string{"HOME=" + home, "PATH=" + path})
	stdout, err := cmd.Output()
	if err != nil {
		w.T.Errorf("%s%v\n%s%s", line, err, stdout, &stderr)
	}
	return string(stdout)
}

var tutorial = expect.Path("docs/tutorial.md")

// catalogFile matches the comment that names the file of a YAML example.
var catalogFile = regexp.MustCompile(`^# (\w+\.yaml)\n`)

func TestTheTutorialGivesWhatItShows(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	expect.OK(t, os.Mkdir(w.Dir, 0o755))
	page, printed := w.ReadFile(tutorial), ""
	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(page, -1) {
		switch language, text := block[1], block[2]; language {
		case "csv":
			w.Write("orders.csv", text)
		case "yaml":
			w.Write(w.In("catalog/"+catalogFile.FindStringSubmatch(text)[1]), text)
		case "sh":
			for line := range strings.Lines(text) {
				printed = typeIn(w, w.Outside, line)
			}
		case "text":
			expect.Equal(t, strings.TrimSpace(printed), strings.TrimSpace(text))
		case "json":
			result := mcptest.Call[engine.TableResult](clientOf(w), "metric_query", expect.Decode[mcptest.Args](t, text))
			expect.Contains(t, page, "`"+string(expect.Must(json.Marshal(result.Rows)))+"`")
		}
	}
}

// clientOf starts Flash as a client does that has read the workspace's .mcp.json.
func clientOf(w *flashtest.Workspace) *mcptest.Agent {
	type configuration struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
		}
	}
	server := expect.Decode[configuration](w.T, w.ReadFile(w.In(".mcp.json"))).MCPServers["flash"]
	cmd := exec.Command(server.Command, server.Args...)
	cmd.Env = append(os.Environ(), w.Env...)
	return mcptest.Connect(w.T, &sdk.CommandTransport{Command: cmd}, mcptest.Modern)
}

func TestLimitsStandOnlyOnTheirOwnPage(t *testing.T) {
	t.Parallel()
	limit := regexp.MustCompile(`(?i)(at most|up to|within)\s+\d[\d,]*\b[^.]|\d (KiB|characters)`)
	for _, page := range pages() {
		// That page has targets for speed, which are no limits.
		if name := filepath.Base(page); name != "limits.md" && name != "performance.md" {
			expect.Equal(t, limit.FindAllString(string(expect.Must(os.ReadFile(page))), -1), nil)
		}
	}
}

func TestTheDocsCommandsRun(t *testing.T) {
	t.Parallel()
	w := flashtest.Sample(t, "en")
	server := w.Serve()
	w.Write("sales.csv", w.ReadFile(w.In("data/sales.csv")))
	w.Write("policies/returns.md", "# Returns\nRevenue excludes returns.")
	w.Write(w.In("keys.json"), server.Do("GET", "/.well-known/flash-receipt-keys", "").Body)
	w.Write(w.In("expenses.yaml"), examples(w, expect.Path("docs/business.md"), "yaml")[0])
	w.Write("claims.csv", "purpose,total\nTaxi,31.50\n")
	ran := 0
	for _, page := range pages() {
		if page == tutorial {
			continue
		}
		// The first pages start from nothing, and the others from the sample.
		on := w
		if name := filepath.Base(page); name == "README.md" || name == "getting-started.md" {
			on = flashtest.New(t)
			on.Write(on.In("sales.csv"), w.ReadFile(w.In("data/sales.csv")))
		}
		for line := range strings.Lines(strings.Join(examples(w, page, "sh"), "")) {
			if !strings.HasPrefix(line, "flash ") || needsMore.MatchString(line) {
				continue
			}
			typeIn(on, w.Outside, strings.ReplaceAll(line, "http://127.0.0.1:8750", server.URL))
			ran++
		}
	}
	expect.Equal(t, ran > 12, true)
}

func TestTheDocsCatalogsAndSettingsWork(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	for _, page := range pages() {
		for _, settings := range examples(w, page, "toml") {
			if _, err := daemon.LoadSettings(filepath.Dir(w.Write("flash.toml", settings))); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
	declare := func(w *flashtest.Workspace, page string) {
		for _, text := range examples(w, expect.Path(page), "yaml") {
			if name := catalogFile.FindStringSubmatch(text); name != nil {
				w.Write(w.In("catalog/"+name[1]), text)
			}
		}
	}
	w.Write(w.In("data/sales-2025.csv"), "day,region,status,amount,refund,customer_id\n"+
		"2024-01-05,East,done,8.00,,1\n2025-01-05,East,done,12.00,2,1\n")
	w.Write(w.In("data/customers.csv"), "id\n1\n")
	declare(w, "docs/metrics.md")
	w.Run("run")
	request := expect.Decode[mcptest.Args](t, examples(w, expect.Path("docs/metrics.md"), "json")[0])
	expect.Equal(t,
		expect.Grid(mcptest.Call[engine.TableResult](w.Stdio(mcptest.Modern), "metric_query", request)),
		"2025-01-01|East|10.000000|8.000000|2.000000|0.2500000000")

	for _, stem := range []string{"processors", "metrics", "dashboards"} {
		w.Write(w.In("catalog/"+stem+".yaml"), "version: 1\n")
	}
	declare(w, "docs/data.md")
	w.Run("validate")
}

func TestTheMeaningPagesExamplesWork(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	tables := map[string]string{
		"invoices": "invoice_id,number,issued,refunded,total,refund,rebate,currency,payer_id,payer_name,state,batch\n" +
			"1,A1,2025-01-05,2025-02-01,1200.00,1.00,0.1,EUR,7,Ann,paid,3\n" +
			"2,A2,2025-01-06,,4.00,,0.2,EUR,7,Ann,open,3\n",
		"lines":      "invoice_id,article_id,quantity\n1,5,3\n2,6,1\n2,5,1\n",
		"articles":   "article_id,price\n5,2.00\n6,7.00\n",
		"payers":     "payer_id,land\n7,NO\n8,PE\n",
		"statements": "day,account,amount\n2025-01-31,a,1\n2025-02-28,a,2\n",
	}
	blocks := examples(w, expect.Path("docs/meaning.md"), "yaml")
	for name, rows := range tables {
		w.Write(w.In("data/"+name+".csv"), rows)
		if name != "invoices" {
			blocks[0] += "  - {id: " + name + ", reader: {kind: csv, files: data/" + name + ".csv}}\n"
		}
	}
	for _, text := range blocks[:3] {
		w.Write(w.In("catalog/"+catalogFile.FindStringSubmatch(text)[1]), text)
	}
	w.Write(w.In("catalog/processors.yaml"), "version: 1\n")
	tile := "version: 1\ndashboards:\n- id: d\n  pages:\n  - id: p\n    tiles:\n" +
		"    - id: t\n      chart: table\n      query:"
	w.Write(w.In("catalog/dashboards.yaml"), tile+strings.ReplaceAll("\n"+blocks[3], "\n", "\n        "))
	w.Run("run")
	w.Run("validate")
	request := mcptest.Args{"metrics": []string{"revenue", "per_invoice"}, "filters": []string{"large invoices"}}
	result := mcptest.Call[engine.TableResult](w.Stdio(mcptest.Modern), "metric_query", request)
	expect.Equal(t, expect.Grid(result), "6.00|6.000000")
}

func TestTheDocsLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	links := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	anchors := strings.NewReplacer(" ", "-", ",", "", "`", "", ":", "")
	for _, page := range pages() {
		if name := filepath.Base(page); name != "README.md" {
			expect.Contains(t, w.ReadFile(expect.Path("README.md")), "(docs/"+name+")")
		}
		for _, link := range links.FindAllStringSubmatch(w.ReadFile(page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			_, err := os.Stat(target)
			hasHeading := func() bool {
				return strings.Contains(anchors.Replace(strings.ToLower(w.ReadFile(target))), "#-"+link[2]+"\n")
			}
			if err != nil || link[2] != "" && !hasHeading() {
				t.Errorf("%s: %s leads nowhere", filepath.Base(page), link[0])
			}
		}
	}
}
