package doris

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/doris"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func TestStreamLoad(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	w := c.workspace(t)
	agent, total := w.Stdio(flashtest.Modern), ""
	for i, step := range []struct {
		mishaps []string
		code    engine.Code
	}{
		{[]string{"lost midway", "503"}, ""},
		{[]string{"lost after", "running"}, ""},
		{[]string{"publish timeout"}, ""},
		{[]string{"fail"}, doris.CodeLoadFailed},
		{[]string{"short"}, doris.CodeLoadFailed},
		{[]string{"twice"}, doris.CodeLoadFailed},
		{[]string{"401"}, doris.CodeMisconfigured},
		{[]string{"503", "503", "503", "503", "lost midway"}, doris.CodeUnavailable},
	} {
		for _, mishap := range step.mishaps {
			c.mishaps <- mishap
		}
		file := w.Write("t.csv", fmt.Sprintf("v\n%d\n100\n", i))
		if step.code == "" {
			w.Run("import", file)
			total = fmt.Sprintf("2|%d", 100+i)
		} else {
			expect.Equal(t, w.Refused(step.code, "import", file).Retryable, step.code == doris.CodeUnavailable || step.mishaps[0] == "twice")
		}
		expect.Equal(t, expect.Grid(agent.Query(fmt.Sprintf("SELECT COUNT(*), SUM(v) FROM t WHERE v <> -%d - 1", i))), total)
		expect.Equal(t, len(c.mishaps), 0)
	}
	expect.Eventually(t, "only the three published versions are left", func() bool { return c.tables() == 3 })

	stranger := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a load left the cluster") }))
	defer stranger.Close()
	c.redirect.Store(new(stranger.Listener.Addr().String()))
	refusal := w.Refused(doris.CodeMisconfigured, "run")
	expect.Contains(t, refusal.Message, "not a known backend")
	expect.Equal(t, strings.Contains(refusal.Message+w.ReadFile(w.In("state/owner.log")), "s3cret"), false)
	c.redirect.Store(nil)

	var large strings.Builder
	for i := range 20000 {
		fmt.Fprintf(&large, "%d\n", i*7919)
	}
	before := c.loads.Load()
	w.Import("large.csv", "v\n"+large.String())
	expect.Equal(t, c.loads.Load()-before > 1, true)
	expect.Equal(t, expect.Grid(agent.Query("SELECT COUNT(DISTINCT v), SUM(v) FROM large")), fmt.Sprint("20000|", 7919*19999*10000))
}

func TestSyncAndRetention(t *testing.T) {
	t.Parallel()
	c, w := startCluster(t), flashtest.New(t)
	w.Run("init")
	w.Import("t.csv", "k,v\na,1\n")
	saved := w.Write("saved.json", w.Run("query", "--json", "SELECT v FROM t"))
	w.Write(w.In("catalog/processors.yaml"), "version: 1\nprocessors:\n  - {id: p, source: t, group_by: [k], states: {total: {type: sum, column: v}}}\n")
	w.Write(w.In("catalog/metrics.yaml"), "version: 1\nmetrics:\n  - {id: total, processor: p, expression: total}\n")
	w.Import("t.csv", "k,v\na,2\na,3\n")
	c.do("CREATE TABLE flash.flash_version_of_another_workspace (n INT)")

	c.point(w, "doris")
	w.Refused(doris.CodeNotSynced, "query", "SELECT v FROM t")
	c.granted.Store(new("Select_priv,Load_priv,Create_priv"))
	expect.Contains(t, w.Run("status"), "Doris frontend", "lacks ALTER_PRIV, DROP_PRIV", "flash backend sync")
	expect.Equal(t, expect.Decode[doris.Synced](t, w.Run("backend", "sync", "--json")), doris.Synced{Loaded: 3})
	expect.Equal(t, expect.Decode[doris.Synced](t, w.Run("backend", "sync", "--json")), doris.Synced{Present: 3})
	w.Run("verify", saved, "--replay")

	c.point(w, "doris", `query.timeout = "1ms"`, `retention.table_versions = "1ms"`)
	w.Run("run")
	expect.Eventually(t, "the old version is dropped, and nothing else", func() bool { return c.tables() == 3 })
	c.point(w, "doris")
	metric := flashtest.Call[engine.TableResult](w.Stdio(flashtest.Modern), "metric_query", flashtest.Args{"metrics": []string{"total"}})
	expect.Equal(t, []string{expect.Grid(metric), metric.Receipt.Backend, metric.Receipt.ServedFrom}, []string{"5", "doris", "rollup"})
}
