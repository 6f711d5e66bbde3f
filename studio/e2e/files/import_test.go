package files

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/grid"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func TestATableFromImportToRemoval(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Run("init")
	file := w.Write("t.csv", "d;v\n01/02/2024;1.234\nTotal;1.234\n")
	expect.Contains(t, w.Refused(grid.CodeAmbiguous, "import", file, "--decimal", ",").Remediation, "--date-order")
	told := w.Run("import", file, "--decimal", ",", "--date-order", "dmy")
	expect.Contains(t, told, "version 1", "BIGINT", "decimal comma", "order dmy", "--footer-rows")

	more := w.Write("more/t.csv", "V,D\n5,2024-12-31\n")
	w.Refused(engine.CodeNameTaken, "import", more)
	w.Run("import", more, "--append")
	expect.Equal(t, expect.Grid(w.Query("SELECT d, v FROM t")), "2024-02-01|1234; 2024-12-31|5")
	w.Run("import", more, "--replace")
	expect.Contains(t, w.Run("run"), "unchanged")

	w.Write(w.In("data/imports/2/t.csv"), "V,D\n5,2024-12-31\n6,\n")
	expect.Contains(t, w.Run("status"), "stale")
	expect.Contains(t, w.Run("run"), "2 rows, version 4")
	expect.Contains(t, w.Run("run", "t", "--force"), "version 5")
	expect.Contains(t, w.Run("status"), "fresh")

	w.Import("t.tsv", "a\n1\n", "--ontology", "second")
	w.Refused(engine.CodeOntologyRequired, "remove", "t")
	w.Run("remove", "t", "--ontology", "second", "--cascade")
	w.Refused("SQL_UNKNOWN_TABLE", "query", "SELECT a FROM t", "--ontology", "second")
}

func TestEachReadingFlagReachesTheCatalog(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	flags := strings.Fields(`--encoding gbk --delimiter pipe --decimal , --date-order mdy --header-row 2 --first-row 4
		--footer-rows 1 --pad-rows --sheet s --member m --type v=INT`)
	w.Import("t.csv", "Title\nk|v|w\nunits\na|1\nEnd\n", flags...)
	declared := expect.Must(catalog.Load(w.Dir))
	expect.Equal(t, declared.Source("t").Reader.ReadOptions, catalog.ReadOptions{
		Encoding: "gbk", Delimiter: "pipe", Decimal: ",", DateOrder: "mdy", HeaderRow: 2, FirstRow: 4,
		FooterRows: new(1), PadRows: true, Sheet: "s", Member: "m", Types: map[string]string{"v": "INT"},
	})
}

func TestABrokenCatalogIsNamedWithOrWithoutAnOwner(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Import("t.csv", "n\n1\n")
	const link = "{from: t.n, to: t.m, cardinality: one_to_one}"
	w.Write(w.In("catalog/ontologies.yaml"), "version: 1\nontologies:\n  - id: default\n    links:\n      - "+link)
	expect.Contains(t, w.Refused(engine.CodeCatalogInvalid, "validate").Message, "catalog/ontologies.yaml:5",
		`no column "m"`)
	w.StopOwner(syscall.SIGTERM)
	w.Write(w.In("catalog/metrics.yaml"), "version: 1\nmetrix: []\n")
	expect.Contains(t, w.Refused(engine.CodeCatalogInvalid, "validate").Message, "catalog/metrics.yaml:2", "metrix")
	expect.OK(t, os.Remove(w.In("catalog/metrics.yaml")))
	expect.Contains(t, w.Refused(engine.CodeCatalogInvalid, "status").Message, "catalog/metrics.yaml", "missing")
}

func TestAServerRefreshesItsSources(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Run("init")
	w.StopOwner(syscall.SIGTERM)
	w.Write(w.In("data/a.csv"), "n\n1\n")
	w.Write(w.In("catalog/pipelines.yaml"),
		"version: 1\nsources: [{id: t, refresh: 1s, reader: {kind: csv, files: data/*.csv}}]\n")
	agent := w.Serve().Agent(mcptest.Modern, "/mcp", w.Token("admin"))
	awaitSum := func(want string) {
		expect.Eventually(t, "the sum is "+want, func() bool {
			answer, _ := agent.Try("dfc_table", mcptest.SQL("SELECT SUM(n) FROM t"))
			return strings.Contains(answer, `[["`+want+`"]]`)
		})
	}
	awaitSum("1")
	// The file appears whole, under a name that the source reads.
	expect.OK(t, os.Rename(w.Write(w.In("data/new"), "n\n2\n"), w.In("data/b.csv")))
	awaitSum("3")
}

func TestATableGrowsAndShrinksByItsFiles(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Import("t.csv", "k,v\na,10\n")
	piped := w.Feed("k,v\nb,1\nTotal,99\n", "import", "-", "--name", "t", "--append", "--footer-rows", "1")
	expect.Equal(t, piped.Exit, 0)
	expect.Equal(t, w.Feed("k,v\n", "import", "-").Exit, 2)
	expect.Contains(t, w.Run("files", "t"), "data/t.csv", "data/stdin-", "footer_rows: 1")

	other := w.Write("u.csv", "k,v\nc,5\n")
	expect.Contains(t, w.Try("import", other, "--name", "t", "--replace", "--dry-run").Stderr, "2 in all", "dry run")
	w.Run("import", other, "--name", "t", "--replace", "--file", "t.csv")
	expect.Equal(t, w.Try("remove", "t", "--file", "").Exit, 2)
	w.Run("remove", "t", "--file", "u.csv")
	expect.Equal(t, expect.Grid(w.Query("SELECT v FROM t")), "1")
	w.Run("undo", "t")
	expect.Equal(t, expect.Grid(w.Query("SELECT v FROM t")), "5; 1")
}
