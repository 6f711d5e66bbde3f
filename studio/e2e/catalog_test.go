package e2e

import (
	"os"
	"syscall"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func TestImportKeepsWhatIsTheUsers(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Run("init")
	w.Write(w.In("data/t.csv"), "mine\n")
	expect.Contains(t, w.Import("t.csv", "n,price\n1,2.50\n"), "version 1", "DECIMAL(18,2)")
	expect.Equal(t, w.ReadFile(w.In("data/t.csv")), "mine\n")
	pipelines := w.In("catalog/pipelines.yaml")
	w.Write(pipelines, "# top\n"+w.ReadFile(pipelines)+"    columns: {price: {description: Net}}  # keep me\n")

	other := w.Write("other/t.csv", "price,n\n1.125,2\n")
	w.Refused("NAME_TAKEN", "import", other)
	w.Run("import", other, "--append")
	w.Import("t.csv", "n,price\n1,3.50\n")
	expect.Equal(t, expect.Grid(w.Query("SELECT n, price FROM t ORDER BY n")), "1|3.500; 2|1.125")
	w.Refused("NAME_TAKEN", "import", w.Write("twin.csv", w.ReadFile(other)), "--name", "t", "--append")

	before := w.ReadFile(pipelines)
	expect.Contains(t, w.Refused("FILE_UNREADABLE", "import", other, "--type", "price=INT").Message, "line 2")
	expect.Equal(t, w.ReadFile(pipelines), before)
	w.Run("import", other, "--replace")
	w.Import("t.tsv", "a\tb\n1\t2\n", "--ontology", "second")
	expect.Contains(t, w.ReadFile(pipelines), "# top\n", "    columns: {price: {description: Net}}  # keep me\n")
	expect.Equal(t, expect.Grid(w.Query("SELECT n FROM t"))+expect.Grid(w.Query("SELECT a, b FROM t", "--ontology", "second")), "21|2")

	w.Refused(engine.CodeOntologyRequired, "remove", "t")
	w.Run("remove", "t", "--ontology", "second")
	w.Refused("SQL_UNKNOWN_TABLE", "query", "SELECT a FROM t", "--ontology", "second")
	expect.Equal(t, w.ReadFile(w.In("data/t.tsv")), "a\tb\n1\t2\n")
}

func TestRunValidateAndStatusFollowTheFiles(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Import("t.csv", "n\n1\n")
	expect.Contains(t, w.Run("run"), "unchanged")
	w.Write(w.In("data/t.csv"), "n\n1\n2\n")
	expect.Contains(t, w.Run("status"), "stale")
	expect.Contains(t, w.Run("run"), "2 rows, version 2")
	expect.Contains(t, w.Run("run", "t", "--force"), "version 3")
	expect.Contains(t, w.Run("status"), "fresh")

	w.Write(w.In("catalog/ontologies.yaml"), "version: 1\nontologies:\n  - id: default\n    links:\n      - {from: t.n, to: t.m, cardinality: one_to_one}\n")
	expect.Contains(t, w.Refused(engine.CodeCatalogInvalid, "validate").Message, "catalog/ontologies.yaml:5", `no column "m"`)
	w.StopOwner(syscall.SIGTERM)
	w.Write(w.In("catalog/metrics.yaml"), "version: 1\nmetrix: []\n")
	expect.Contains(t, w.Refused(engine.CodeCatalogInvalid, "validate").Message, "catalog/metrics.yaml:2", "metrix")
	expect.Equal(t, os.Remove(w.In("catalog/metrics.yaml")), nil)
	expect.Contains(t, w.Refused(engine.CodeCatalogInvalid, "status").Message, "catalog/metrics.yaml", "missing")
}
