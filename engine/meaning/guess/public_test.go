package guess_test

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// A linkSet holds links without regard to case or direction, which a join does not tell.
type linkSet map[string]bool

func (set linkSet) add(prefix, link string) {
	from, to, _ := strings.Cut(strings.ToLower(link), " -> ")
	prefix = strings.ToLower(prefix)
	set[prefix+min(from, to)+" = "+prefix+max(from, to)] = true
}

// tpchLinks are the foreign keys of the TPC-H specification, clause 1.4.2. The last stands for one of two columns,
// which no guess can be.
var tpchLinks = []string{
	"nation.n_regionkey -> region.r_regionkey", "supplier.s_nationkey -> nation.n_nationkey",
	"customer.c_nationkey -> nation.n_nationkey", "orders.o_custkey -> customer.c_custkey",
	"partsupp.ps_partkey -> part.p_partkey", "partsupp.ps_suppkey -> supplier.s_suppkey",
	"lineitem.l_orderkey -> orders.o_orderkey", "lineitem.l_partkey -> part.p_partkey",
	"lineitem.l_suppkey -> supplier.s_suppkey", "lineitem.l_partkey -> partsupp.ps_partkey",
}

// unjoinedLinks are model-labelled. The evaluation data lists the links of only seven Spider databases,
// and in the others no query happens to join these.
var unjoinedLinks = map[string][]string{
	"battle_death": {"death.caused_by_ship_id -> ship.id"},
	"car_1":        {"countries.continent -> continents.contid"},
	"orchestra": {
		"performance.orchestra_id -> orchestra.orchestra_id", "show.performance_id -> performance.performance_id",
	},
}

var (
	aliasPattern = regexp.MustCompile(`(\w+)\s+as\s+(\w+)`)
	joinPattern  = regexp.MustCompile(`(\w+)\.(\w+)\s*=\s*(\w+)\.(\w+)`)
)

// spiderLinks returns the links that the evaluation data lists, and those that Spider's own queries join.
func spiderLinks(t *testing.T) linkSet {
	read := func(file string) string { return string(expect.Must(os.ReadFile(expect.SharedData(t, file)))) }
	truth := linkSet{}
	listed := expect.Decode[map[string][]struct{ From, To string }](t, read("questions/spider-links.json"))
	for database, links := range listed {
		for _, link := range links {
			truth.add(database+"_", link.From+" -> "+link.To)
		}
	}
	for line := range strings.Lines(read("sql/cases.jsonl")) {
		c := expect.Decode[struct{ DB, SQL string }](t, line)
		if c.DB == "tpch" || listed[c.DB] != nil {
			continue
		}
		query, tables := strings.ToLower(c.SQL), map[string]string{}
		for _, alias := range aliasPattern.FindAllStringSubmatch(query, -1) {
			tables[alias[2]] = alias[1]
		}
		for _, join := range joinPattern.FindAllStringSubmatch(query, -1) {
			truth.add("", tables[join[1]]+"."+join[2]+" -> "+tables[join[3]]+"."+join[4])
		}
	}
	for database, links := range unjoinedLinks {
		for _, link := range links {
			truth.add(database+"_", link)
		}
	}
	return truth
}

// checkLinks imports each folder as an ontology, and holds the guessed links to the true ones.
func checkLinks(t *testing.T, truth linkSet, folders ...string) {
	guessed := linkSet{}
	for _, folder := range folders {
		report := expect.Must(enginetest.Open(t).TryImport(ingest.ImportRequest{Paths: []string{folder}}))
		for _, table := range report.Tables {
			for _, link := range table.Guesses.Links {
				guessed.add("", link.From+" -> "+link.To)
			}
		}
	}
	notIn := func(set, other linkSet) []string {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(set)), func(link string) bool { return other[link] })
	}
	missed, wrong := notIn(truth, guessed), notIn(guessed, truth)
	right := len(guessed) - len(wrong)
	t.Logf("%d of %d links were guessed\nmissed: %q\nwrong: %q", right, len(truth), missed, wrong)
	if right*100 < len(truth)*70 || right*100 < len(guessed)*95 || right == 0 {
		t.Error("at least 70% of the links must be guessed, and 95% of the guesses must be true")
	}
}

func TestTheLinksOfChinook(t *testing.T) {
	t.Parallel()
	folder, foreignKeys := enginetest.Chinook(t)
	truth := linkSet{}
	for _, link := range foreignKeys {
		truth.add("", link)
	}
	checkLinks(t, truth, folder)
}

func TestTheLinksOfTPCH(t *testing.T) {
	t.Parallel()
	truth := linkSet{}
	for _, link := range tpchLinks {
		truth.add("tpch_", link)
	}
	checkLinks(t, truth, expect.SharedData(t, "sql/tpch"))
}

func TestTheLinksOfSpider(t *testing.T) {
	t.Parallel()
	folders := expect.Must(filepath.Glob(filepath.Join(expect.SharedData(t, "sql"), "*")))
	checkLinks(t, spiderLinks(t), slices.DeleteFunc(folders, func(path string) bool {
		return filepath.Base(path) == "tpch" || filepath.Ext(path) != ""
	})...)
}

func TestATableOfOrderLinesInEitherLanguage(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	for file, want := range map[string][]string{
		"superstore.csv": {
			"time Order Date", "Order ID key entity order", "Customer ID key entity customer named Customer Name",
			"Postal Code dimension", "Sales sum", "Discount avg percent",
		},
		"订单明细.csv": {"time 订单日期", "订单号 key entity 订单", "客户编号 key entity 客户 named 客户名称", "折扣 avg percent"},
	} {
		path := expect.SharedData(t, "questions/"+file)
		report := expect.Must(w.TryImport(ingest.ImportRequest{Paths: []string{path}}))
		expect.Contains(t, summaryOf(report.Tables[0]), want...)
	}
}
