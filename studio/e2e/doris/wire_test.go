package doris

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/rows/doris"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func TestOutagesErrorsAndCancellation(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	w := c.workspace(t, `query.cache_size = "0"`)
	w.Run("import", w.Write("t.csv", "v,s\n1,a\n"), w.Write("terms.md", "# Refunds\n\nRefunds take a week.\n"))
	expect.Contains(t, w.Run("status"), "Backend doris", "privileges and tables are in place")
	agent, query := w.Stdio(flashtest.Modern), flashtest.SQL("SELECT v FROM t")
	answers := func() { expect.Equal(t, expect.Grid(agent.Query("SELECT v FROM t")), "1") }

	c.frontends[0].stop()
	answers()
	c.frontends[1].stop()
	expect.Equal(t, agent.Refused(doris.CodeUnavailable, "dfc_table", query).Retryable, true)
	asked := flashtest.Call[analysis.Result](agent, "dfc_analysis_ask", flashtest.Args{"question": "v by s, and cite how long refunds take"})
	expect.Equal(t, []any{asked.Status, asked.Branches[0].Error.Code, asked.Evidence.Status}, []any{analysis.Partial, doris.CodeUnavailable, analysis.Completed})
	expect.Contains(t, w.Run("status"), string(doris.CodeUnavailable))
	c.frontends[0].down.Store(false)
	answers()

	for message, code := range map[string]engine.Code{
		"Arithmetic overflow when converting value hidden":    engine.CodeOverflow,
		"[MEM_LIMIT_EXCEEDED] hidden":                         engine.CodeQueryMemory,
		"tablet 1 has no queryable replicas. hidden":          doris.CodeUnavailable,
		"Table [hidden] does not exist in database [flash].":  doris.CodeNotSynced,
		"Permission denied: user has no privilege for hidden": doris.CodeMisconfigured,
		"query timeout hidden":                                engine.CodeQueryTimeout,
		"something about hidden":                              engine.CodeQueryFailed,
	} {
		c.instead.Store(new("SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1105, MESSAGE_TEXT = 'errCode = 2, detailMessage = " + message + "'"))
		refusal := agent.Refused(code, "dfc_table", query)
		expect.Equal(t, refusal.Retryable, code == doris.CodeUnavailable)
		expect.Equal(t, strings.Contains(refusal.Message+refusal.Remediation+w.ReadFile(w.In("state/owner.log")), "hidden"), false)
	}
	c.instead.Store(new("SELECT 1.5"))
	expect.Contains(t, agent.Refused(engine.CodeQueryFailed, "dfc_table", query).Message, "rather than a wrong one")

	// Unlike SLEEP, this goes on when its client has gone.
	const endless = "SELECT BENCHMARK(1e12, MD5(1))"
	running := func(want int) func() bool {
		return func() bool {
			return c.number("SELECT COUNT(*) FROM information_schema.processlist WHERE info = '"+endless+"'") == want
		}
	}
	c.instead.Store(new(endless))
	ctx, cancel := context.WithCancel(t.Context())
	go func() { _, _ = agent.CallTool(ctx, &sdk.CallToolParams{Name: "dfc_table", Arguments: query}) }()
	expect.Eventually(t, "the query runs", running(1))
	cancel()
	expect.Eventually(t, "the query is killed", running(0))
	expect.Equal(t, c.kills.Load(), 1)
	answers()

	_ = agent.Close()
	c.point(w, "doris", `query.timeout = "1s"`)
	c.instead.Store(new(endless))
	w.Refused(engine.CodeQueryTimeout, "query", "SELECT v FROM t")
	expect.Eventually(t, "the query is killed", running(0))
}

func TestTablesQueriedInPlace(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	w := c.workspace(t)
	c.do("CREATE DATABASE shop")
	c.do("CREATE TABLE shop.`or``ders` (`re``gion'; --` VARCHAR(9), amount DECIMAL(9,2), picture BLOB)")
	c.do("INSERT INTO shop.`or``ders` VALUES ('east', 1.50, NULL), ('west', 2, NULL)")
	w.Write(w.In("catalog/pipelines.yaml"), "version: 1\nsources:\n  - id: orders\n    reader: {kind: doris, table: \"shop.or`ders\"}\n")
	w.Run("validate")
	expect.Contains(t, w.Run("run"), "queried in place", `"picture"`)
	w.Refused("NAME_TAKEN", "import", w.Write("orders.csv", "a\n1\n"))
	w.Import("other.csv", "a\n1\n")
	w.Run("user", "add", "ana")
	w.Run("allow", "ana", "--ontology", "default", "--table", "orders", "--columns", "amount", "--rows", "\"re`gion'; --\" = 'east'")
	ana, total := w.Stdio(flashtest.Modern, "--user", "ana"), "SELECT SUM(amount) FROM orders"
	expect.Equal(t, expect.Grid(ana.Query(total)), "1.50")
	c.do("INSERT INTO shop.`or``ders` VALUES ('east', 1, NULL)")
	result := ana.Query(total)
	expect.Equal(t, expect.Grid(result)+" "+result.Receipt.ServedFrom, "2.50 table")
	id := result.Receipt.Tables[0].ID
	expect.Equal(t, result.Receipt.Tables, []engine.ReceiptTable{{ID: id, RowFiltered: true, Live: true}})
	session := flashtest.Call[analysis.Result](ana, "dfc_analysis_ask", flashtest.Args{"question": "amount"}).SessionID
	expect.Equal(t, expect.Grid(flashtest.Call[analysis.Page](ana, "dfc_analysis_page", flashtest.Args{"sessionId": session}).Result), "2.50")
	saved := w.Write("saved.json", w.Run("query", "--json", total))
	w.Run("verify", saved)
	w.Refused("REPLAY_UNAVAILABLE", "verify", saved, "--replay")

	c.do("ALTER TABLE shop.`or``ders` MODIFY amount DECIMAL(12,3)")
	ana.Refused(doris.CodeSchemaIncomplete, "dfc_table", flashtest.SQL(total))
	ana.Refused(doris.CodeSchemaIncomplete, "dfc_table", flashtest.Args{"action": "detail", "id": id})
	w.Run("run")
	expect.Equal(t, expect.Grid(ana.Query(total)), "2.500")
	c.do("DROP DATABASE shop")
	ana.Refused(doris.CodeSchemaIncomplete, "dfc_table", flashtest.SQL(total))
}

func TestTLSAndPasswords(t *testing.T) {
	t.Parallel()
	w, issuer := flashtest.New(t), httptest.NewTLSServer(nil)
	issuer.Close()
	encoded := func(kind string, der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	cert := w.Write("cert.pem", encoded("CERTIFICATE", issuer.Certificate().Raw))
	key := w.Write("key.pem", encoded("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(issuer.TLS.Certificates[0].PrivateKey))))
	server := startMariaDB(t, "--ssl-cert="+cert, "--ssl-key="+key)
	server.do("ALTER USER flash@'127.0.0.1' REQUIRE SSL")
	right := fmt.Sprintf("password_file = %q\n", w.Write("right", password+"\n"))
	trusting := fmt.Sprintf("tls = true\nca_file = %q\n", cert)
	w.Run("init")
	for settings, want := range map[string]string{
		// Only a connection that is encrypted and signed in learns what the server is.
		trusting + right:       "not Doris 4.0",
		"tls = true\n" + right: "no TLS certificate that Flash trusts",
		right:                  "refuses Flash's account",
		trusting + `password_env = "FLASH_TEST_UNSET"`: "is not set",
	} {
		w.StopOwner(syscall.SIGTERM)
		w.Write(w.In("flash.toml"), fmt.Sprintf("engine.backend = \"doris\"\n[doris]\nconnect_timeout = \"30s\"\nfrontends = [%q]\n%s", server.address, settings))
		expect.Contains(t, w.Refused(doris.CodeMisconfigured, "query", "SELECT 1").Message, want)
	}
}
