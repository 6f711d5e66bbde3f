package ingest_test

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/engine/workspace/enginetest/servers"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

func (r *remote) declared() *catalog.Snapshot { return new(expect.Must(catalog.Load(r.Root))) }

func (r *remote) amend(edit func(*catalog.Catalog)) { expect.Must(r.Ingest.Amend(edit)) }

func (r *remote) failedRun(code engine.Code) string {
	r.T.Helper()
	return expect.Refused(r.T, code, expect.Failure(r.tryRun(r.T.Context()))).Message
}

// holds reports whether any file of the workspace has a text in it.
func (r *remote) holds(text string) (found bool) {
	expect.OK(r.T, fs.WalkDir(os.DirFS(r.Root), ".", func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(r.In(path))
		found = found || bytes.Contains(content, []byte(text))
		return err
	}))
	return found
}

func leavingOut(names ...string) ingest.ConnectRequest {
	return ingest.ConnectRequest{Connection: catalog.Connection{LeaveOut: names}}
}

func TestADatabaseComesWithItsKeysAndWithoutItsSecrets(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, r *remote) {
		r.do(shopTables + `CREATE VIEW large AS SELECT id FROM orders WHERE total > 1;
			CREATE VIEW logins AS SELECT password_hash AS pw FROM orders; CREATE VIEW over_logins AS SELECT pw FROM logins;
			CREATE TABLE only_secrets (password_hash TEXT);
			CREATE TABLE nothing_yet (a INT, b INT, PRIMARY KEY (b, a));
			CREATE TABLE pairs (a INT, b INT, FOREIGN KEY (b, a) REFERENCES nothing_yet (b, a))`)
		mistyped := expect.Refused(t, engine.CodeInvalidArgument, expect.Failure(r.tryConnect(leavingOut("pasword_hash"))))
		expect.Contains(t, mistyped.Message, "password_hash")

		expect.Contains(t, told(r.connect(leavingOut("PASSWORD_HASH"))), "left out", "pairs (b, a)",
			"left out: logins, over_logins", `"only_secrets" was not copied`)
		declared := r.declared()
		expect.Equal(t, declared.Ontology("default").Links,
			catalog.Links{{From: "parts.sold_in", To: "orders.id", Cardinality: "many_to_one"}})
		expect.Equal(t, declared.Source("nothing_yet").Key, catalog.Names{"b", "a"})
		expect.Equal(t, r.rows("SELECT id, total, region FROM orders ORDER BY id"), "1|3.50|East; 2|0.10|West")
		expect.Equal(t, r.rows("SELECT (SELECT id FROM large), (SELECT COUNT(a) FROM nothing_yet)"), "1|0")
		r.connect(ingest.ConnectRequest{Ontology: "second", Tables: []string{"orders"}})
		expect.Equal(t, []bool{r.holds("West"), r.holds("hash-one"), r.holds("s3cret")}, []bool{true, false, false})
		expect.Must(r.Ingest.Validate(t.Context()))
	})
}

func TestCommentsBecomeDescriptionsAndAreFollowed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		open    opener
		comment string
	}{
		"postgres": {openPostgres,
			"COMMENT ON TABLE orders IS '%[1]s sales'; COMMENT ON COLUMN orders.total IS '%[1]s tax'"},
		"mariadb": {openMariaDB,
			"ALTER TABLE orders COMMENT '%[1]s sales', MODIFY total DECIMAL(10,2) COMMENT '%[1]s tax'"},
	} {
		t.Run(name, func(t *testing.T) {
			r := c.open(t)
			described := func() string {
				table, _ := expect.Must(r.DB.Directory()).TableOf("orders")
				return table.Description + ", " + table.Notes["total"].Description
			}
			r.do(shopTables + fmt.Sprintf(c.comment, "With"))
			r.connect(ingest.ConnectRequest{})
			expect.Equal(t, described(), "With sales, With tax")
			r.do(fmt.Sprintf(c.comment, "Without"))
			r.amend(func(c *catalog.Catalog) { c.Source("orders").Description = "Our own" })
			r.Run()
			expect.Equal(t, described()+"; "+r.versions(), "Our own, Without tax; orders 1 fresh, parts 1 fresh")
		})
	}
}

func TestARunMakesAVersionOnlyOfWhatChanged(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, r *remote) {
		r.do(shopTables)
		r.connect(ingest.ConnectRequest{})
		saved := expect.Must(r.TryQuery(r.Admin, "SELECT SUM(amount) FROM parts"))
		// The same rows, in another order.
		r.do("DELETE FROM parts WHERE id = 1; INSERT INTO parts VALUES (1, 1, 1.25)")
		r.Run()
		r.connect(ingest.ConnectRequest{})
		expect.Equal(t, r.versions(), "orders 1 fresh, parts 1 fresh")

		r.do("UPDATE parts SET amount = 3.5 - amount WHERE sold_in = 1; DELETE FROM parts WHERE id = 3")
		r.Run()
		expect.Equal(t, r.versions(), "orders 1 fresh, parts 2 fresh")
		expect.Equal(t, r.rows("SELECT amount FROM parts ORDER BY id"), "2.25; 1.25")
		expect.OK(t, r.Query.Replay(t.Context(), saved))
	})
}

func TestColumnsAreFollowedUnlessSomethingNeedsThem(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, r *remote) {
		r.do(shopTables)
		r.connect(leavingOut("password_hash"))
		ana := r.AddUser("ana", store.RoleReader,
			access.Permission{Table: "orders", Columns: []string{"id"}, Rows: "region = 'East'"})

		r.do("ALTER TABLE orders ADD COLUMN note INT DEFAULT 7; ALTER TABLE parts RENAME COLUMN amount TO price")
		expect.Contains(t, told(r.Run()), "note is new")
		expect.Equal(t, r.rows("SELECT SUM(note), SUM(price) FROM orders JOIN parts ON sold_in = orders.id"), "21|3.60")
		expect.Refused(t, "SQL_UNKNOWN_COLUMN", expect.Failure(r.TryQuery(ana, "SELECT note FROM orders")))

		r.do("UPDATE parts SET price = 0")
		for _, c := range [][4]string{
			{"orders", "region", "area", "ana"},
			{"parts", "sold_in", "of_order", "link"},
			{"parts", "id", "number", "primary key"},
			{"orders", "password_hash", "digest", "may be the same column"},
		} {
			const rename = "ALTER TABLE %s RENAME COLUMN %s TO %s"
			r.do(fmt.Sprintf(rename, c[0], c[1], c[2]))
			expect.Contains(t, r.failedRun(source.CodeChanged), c[3])
			expect.Equal(t, r.versions(), "orders 2 stale, parts 2 stale")
			expect.Equal(t, r.Rows(ana, "SELECT id FROM orders"), "1")
			r.do(fmt.Sprintf(rename, c[0], c[2], c[1]))
		}

		// Another import takes the keys as they are.
		r.do("ALTER TABLE parts RENAME COLUMN sold_in TO of_order; ALTER TABLE parts RENAME COLUMN id TO number")
		r.connect(ingest.ConnectRequest{})
		declared := r.declared()
		expect.Equal(t,
			[]any{declared.Source("parts").Key[0], declared.Ontology("default").Links[0].From, r.holds("hash-one")},
			[]any{"number", "parts.of_order", false})

		r.do("DROP TABLE parts")
		expect.Contains(t, r.failedRun(source.CodeChanged), "no longer has a table")
		expect.Must(r.Ingest.Remove(t.Context(), ingest.RemoveRequest{Name: "parts"}))
		r.Run()
		expect.Must(r.Ingest.Remove(t.Context(), ingest.RemoveRequest{Name: "orders"}))
		expect.Equal(t, len(r.declared().Pipelines.Connections), 0)
	})
}

func TestOrdersAndTheirLinesAgreeUnderConcurrentWrites(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, r *remote) {
		r.do(shopTables)
		r.connect(ingest.ConnectRequest{})
		var mu sync.Mutex
		id := 10
		write := func() error {
			mu.Lock()
			defer mu.Unlock()
			id++
			return r.try(fmt.Sprintf(`BEGIN; INSERT INTO orders VALUES (%[1]d, %[1]d, 'East', '');
				INSERT INTO parts VALUES (%[1]d, %[1]d, %[1]d); UPDATE orders SET total = total + 1 WHERE id = 2;
				UPDATE parts SET amount = amount + 1 WHERE id = 3; COMMIT`, id))
		}
		writing, stop := context.WithCancel(t.Context())
		var writer sync.WaitGroup
		writer.Go(func() {
			for ; writing.Err() == nil; time.Sleep(10 * time.Millisecond) {
				if err := write(); err != nil {
					t.Error(err)
				}
			}
		})
		defer writer.Wait()
		defer stop()
		const disagreeing = `SELECT COUNT(*) FROM orders FULL JOIN
			(SELECT sold_in, SUM(amount) AS amount FROM parts GROUP BY sold_in) p
			ON sold_in = id WHERE NOT total <=> amount`
		for range 3 {
			// One write surely falls between the reading of the two tables.
			r.whenCopying("parts", 0, func() { expect.OK(t, write()) })
			expect.Must(r.tryRun(t.Context()))
			expect.Equal(t, r.rows(disagreeing), "0")
		}
		expect.Equal(t, r.rows("SELECT COUNT(*) >= 4 FROM orders"), "true")
	})
}

func TestPostgreSQLCannotEmptyATableUnderTheSnapshot(t *testing.T) {
	t.Parallel()
	// With a grant on only some columns, a table cannot be locked before the snapshot.
	for _, grant := range []string{"", "REVOKE SELECT ON parts FROM PUBLIC; GRANT SELECT (id, amount) ON parts TO PUBLIC"} {
		r := openPostgres(t)
		r.do(shopTables + grant)
		r.whenCopying("orders", 0, func() {
			err := r.try("SET lock_timeout = 50; ALTER TABLE parts ALTER COLUMN amount TYPE NUMERIC(12,3)")
			expect.Contains(t, fmt.Sprint(err), "lock timeout")
		})
		report := r.connect(ingest.ConnectRequest{})
		expect.Equal(t, r.rows("SELECT COUNT(*) FROM parts"), "3")
		expect.Equal(t, strings.Contains(told(report), "sold_in is left out, as the account may not read it"), grant != "")

		// A rewrite that holds its lock as the copy begins, and commits once the copy waits for it.
		var rewriter sync.WaitGroup
		rewriter.Go(func() {
			err := r.try(`BEGIN; TRUNCATE parts; INSERT INTO parts VALUES (9, 1, 1); DO $$ BEGIN
				WHILE NOT EXISTS (SELECT FROM pg_locks WHERE NOT granted AND mode = 'AccessShareLock'
					AND relation = 'parts'::regclass
					AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))
				LOOP PERFORM pg_sleep(0.01); END LOOP; END $$; COMMIT`)
			if err != nil {
				t.Error(err)
			}
		})
		expect.Eventually(t, "the rewrite has its lock", func() bool {
			return r.try("BEGIN; LOCK parts IN ROW SHARE MODE NOWAIT") != nil
		})
		r.Run()
		rewriter.Wait()
		expect.Equal(t, r.rows("SELECT id FROM parts"), "9")
	}
}

func TestRowSecurityIsAnErrorAndNotAShorterCopy(t *testing.T) {
	t.Parallel()
	r := openPostgres(t)
	r.do(shopTables + "ALTER TABLE orders ENABLE ROW LEVEL SECURITY; CREATE POLICY east ON orders USING (region = 'East')")
	refusal := expect.Refused(t, source.CodeRefused, expect.Failure(r.tryConnect(ingest.ConnectRequest{})))
	expect.Contains(t, refusal.Message+refusal.Remediation, "orders", "BYPASSRLS")
}

func TestSchemasPartitionsAndChosenTables(t *testing.T) {
	t.Parallel()
	r := openPostgres(t)
	r.do(shopTables + `CREATE SCHEMA old; GRANT USAGE ON SCHEMA old TO PUBLIC;
		CREATE TABLE old.orders ("a ""b""" INT) PARTITION BY LIST ("a ""b""");
		CREATE TABLE old.rest PARTITION OF old.orders DEFAULT;
		INSERT INTO old.orders VALUES (5); CREATE TABLE hidden (n INT); REVOKE ALL ON hidden FROM PUBLIC`)
	_, err := r.tryConnect(ingest.ConnectRequest{Tables: []string{"part"}})
	expect.Contains(t, expect.Refused(t, ingest.CodeNoSource, err).Message, `"parts"`)
	r.connect(ingest.ConnectRequest{Tables: []string{"Parts"}})
	expect.Contains(t, told(r.connect(ingest.ConnectRequest{})),
		"account: hidden", "copies: old", "parts.sold_in → orders.id")
	r.connect(ingest.ConnectRequest{Schemas: []string{"old"}})
	expect.Equal(t, r.versions(), "parts 1 fresh, orders 1 fresh, old_orders 1 fresh")
	expect.Equal(t, r.rows("SELECT `a \"b\"` FROM old_orders"), "5")
}

func TestATableWithoutSnapshotsIsSaidToBeOne(t *testing.T) {
	t.Parallel()
	r := openMariaDB(t)
	r.do("CREATE TABLE t ENGINE = MyISAM SELECT seq FROM seq_1_to_30")
	expect.Contains(t, told(r.connect(ingest.ConnectRequest{})), "MyISAM")
	expect.Equal(t, r.rows("SELECT COUNT(*) FROM t"), "30")
}

func TestAServerThatDiesDuringACopyLeavesTheOldVersionsStale(t *testing.T) {
	t.Parallel()
	for name, open := range map[string]func(*testing.T) (*remote, string){
		"postgres": func(t *testing.T) (*remote, string) {
			return postgresOn(t, servers.StartPostgres(t)), "generate_series(1, %d) AS seq"
		},
		"mariadb": func(t *testing.T) (*remote, string) { return mariaDBOn(t, servers.StartMariaDB(t)), "seq_1_to_%d" },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, series := open(t)
			t.Cleanup(r.server.Kill)
			const view = "CREATE OR REPLACE VIEW wide AS SELECT seq, repeat('x', 500) AS filler FROM "
			r.do(shopTables + view + fmt.Sprintf(series, 1))
			r.connect(ingest.ConnectRequest{})
			r.do("UPDATE orders SET total = 0; " + view + fmt.Sprintf(series, 200_000))

			interrupted, interrupt := context.WithCancel(t.Context())
			r.whenCopying("wide", 1, interrupt)
			expect.Refused(t, engine.CodeCancelled, expect.Failure(r.tryRun(interrupted)))
			expect.Equal(t, r.versions(), "orders 1 fresh, parts 1 fresh, wide 1 fresh")

			r.Clock.Advance(time.Hour)
			r.whenCopying("wide", 1, r.server.Kill)
			expect.Contains(t, r.failedRun(source.CodeUnavailable), "wide", "was lost")
			r.Restart()
			expect.Equal(t, r.versions(), "orders 1 stale, parts 1 stale, wide 1 stale")
			answer := expect.Must(r.TryQuery(r.Admin, "SELECT SUM(total) FROM orders"))
			expect.Equal(t, []any{expect.Grid(answer), answer.Warnings[0].Code}, []any{"3.60", query.WarnStale})
			status := expect.Must(r.Ingest.SourceStatuses())[0]
			expect.Equal(t, []any{status.Failing, status.LastError.Code, status.LastErrorAt.Sub(status.LastSuccess)},
				[]any{true, source.CodeUnavailable, time.Hour})
			expect.Contains(t, expect.Failure(r.tryConnect(ingest.ConnectRequest{})).Error(), "cannot be reached")
		})
	}
}

func TestASilentSourceIsGivenUpOn(t *testing.T) {
	t.Parallel()
	mute := expect.Must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = mute.Close() })
	for _, url := range []string{"postgres://u@%s/shop", "mysql://u@%s/shop", ""} {
		t.Run(url, func(t *testing.T) {
			t.Parallel()
			r := openPostgres(t)
			r.do("CREATE VIEW slow AS SELECT pg_sleep(60)::text")
			connection := catalog.Connection{URL: strings.Replace(url, "%s", mute.Addr().String(), 1), Timeout: "1s"}
			_, err := r.tryConnect(ingest.ConnectRequest{Connection: connection})
			expect.Contains(t, expect.Refused(t, source.CodeUnavailable, err).Message, "sent nothing for 1s")
		})
	}
}

func TestTLSAndThePasswordAreAsTheURLAndTheCatalogSay(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		open           opener
		checked, trust string
	}{
		"postgres": {openPostgres, "?sslmode=verify-full", "&sslrootcert="},
		"mariadb":  {openMariaDB, "?ssl-mode=VERIFY_IDENTITY", "&ssl-ca="},
	} {
		t.Run(name, func(t *testing.T) {
			r := c.open(t)
			r.do(shopTables)
			with := func(parameters, password string) error {
				return expect.Failure(r.tryConnect(ingest.ConnectRequest{
					Connection: catalog.Connection{URL: r.url + parameters}, Secret: source.Secret{Password: password},
				}))
			}
			expect.Contains(t, expect.Refused(t, source.CodeUnavailable, with(c.checked, "")).Message, "certificate")
			expect.Refused(t, engine.CodeInvalidArgument, with("?sslmode=surely", ""))
			expect.Refused(t, source.CodeSignIn, with("", "wrong"))
			expect.OK(t, with(c.checked+c.trust+r.server.CAFile, ""))

			// The password is remembered for as long as the workspace is open, and only for that URL.
			r.Run()
			r.amend(func(c *catalog.Catalog) { c.Pipelines.Connections[0].URL = r.url })
			expect.Contains(t, r.failedRun(source.CodeSignIn), "not set")
			file := r.Write("password", servers.Password+"\n")
			r.amend(func(c *catalog.Catalog) {
				c.Pipelines.Connections[0].PasswordEnv, c.Pipelines.Connections[0].PasswordFile = "", file
			})
			r.Run()
			expect.Equal(t, r.versions(), "orders 1 fresh, parts 1 fresh")
		})
	}
}

func TestAURLWithAPasswordIsRefusedWithoutRepeatingIt(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t, withDrivers)
	for _, url := range []string{
		"postgres://u:hunter2@127.0.0.1:1/db", "mysql://u@127.0.0.1:1/db?password=hunter2", "mssql://u:hunter2@127.0.0.1:1",
		"postgres://u:hunter2/x@127.0.0.1:1/db", "postgres://u:12#hunter2@127.0.0.1:1/db", "s3://key:hunter2@bucket/x",
	} {
		_, err := w.Load.Connect(t.Context(), ingest.ConnectRequest{Connection: catalog.Connection{URL: url}}, engine.Silent)
		if refusal := expect.Refused(t, engine.CodeInvalidArgument, err); strings.Contains(refusal.Message, "hunter2") {
			t.Errorf("%s is repeated in: %s", url, refusal.Message)
		}
	}
}

func TestACopyIsATableLikeAnyOther(t *testing.T) {
	t.Parallel()
	r := openSQLite(t)
	r.do(shopTables)
	r.Import("orders.csv", "n\n1\n")
	expect.Refused(t, engine.CodeNameTaken, expect.Failure(r.tryConnect(ingest.ConnectRequest{})))
	expect.Equal(t, r.connect(ingest.ConnectRequest{Replace: true, DryRun: true}).Tables[0].Rows, int64(2))
	expect.Equal(t, r.versions(), "orders 1 fresh")
	r.connect(ingest.ConnectRequest{Replace: true, Connection: catalog.Connection{Refresh: "1h"}})

	r.amend(func(c *catalog.Catalog) {
		c.Source("parts").Transforms = []catalog.Transform{{Kind: catalog.Derive, Name: "twice", Expression: "amount * 2"}}
		c.Source("parts").Retain = catalog.RetainAggregates
		states := map[string]catalog.State{"s": {Type: "sum", Column: "twice"}}
		c.Processors.Processors = []catalog.Processor{{ID: "p", Source: "parts", GroupBy: []string{}, States: states}}
		c.Metrics.Metrics = []catalog.Metric{{ID: "doubled", Processor: "p", Expression: "s"}}
	})
	expect.Equal(t, r.versions(), "orders 2 fresh, parts 1 stale")
	r.Run()
	expect.Equal(t, expect.Grid(expect.Must(tryMetrics(r.Workspace, metric.Request{Metrics: []string{"doubled"}}))), "7.20")
	r.Run()
	expect.Equal(t, r.versions(), "orders 2 fresh, parts 2 fresh")

	_, err := r.Ingest.Undo(t.Context(), ingest.TableRequest{Name: "orders"}, engine.Silent)
	expect.Refused(t, ingest.CodeUnsupported, err)
	r.Clock.Advance(3 * time.Hour) // and nothing has refreshed it
	expect.Equal(t, r.versions(), "orders 2 stale, parts 2 stale")
}
