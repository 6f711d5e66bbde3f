package ingest_test

import (
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

func typing(column, typ string) ingest.ConnectRequest {
	return ingest.ConnectRequest{Options: catalog.ReadOptions{Types: map[string]string{column: typ}}}
}

func TestARefreshDoesNotMakeTextOfNumbersOrDates(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		open                  opener
		column, change, names string
		code                  engine.Code
	}{
		{openPostgres, "v", "INSERT INTO t VALUES (7, (1 / 3.0) * (1 / 7.0))", "id = 7", source.CodeValue},
		{openPostgres, "v", "ALTER TABLE t ALTER v TYPE text", "was DECIMAL", source.CodeChanged},
		{openSQLite, "v", "INSERT INTO t VALUES (7, '', NULL)", "id = 7", source.CodeValue},
		{openSQLite, "d", "INSERT INTO t VALUES (7, 1, '3/1/2023')", "3/1/2023", source.CodeValue},
	} {
		t.Run(c.change, func(t *testing.T) {
			t.Parallel()
			r := c.open(t)
			r.do("CREATE TABLE t (id INT PRIMARY KEY, v NUMERIC, d DATE);" +
				" INSERT INTO t VALUES (1, 9.5, '2024-01-01'), (2, 100, '2024-03-01')")
			r.connect(ingest.ConnectRequest{})
			ana := r.AddUser("ana", store.RoleReader, access.Permission{Table: "t", Rows: "v < '50' AND d < '2024-02-01'"})
			r.do(c.change)
			expect.Contains(t, r.failedRun(c.code), c.names)
			expect.Equal(t, r.rows("SELECT MAX(v) FROM t")+" "+r.Rows(ana, "SELECT id FROM t"), "100.0 1")

			// Even on request, not while a rule would then match other rows.
			_, err := r.tryConnect(typing(c.column, "VARCHAR"))
			expect.Contains(t, expect.Refused(t, source.CodeChanged, err).Message, "ana")
			r.Allow("ana", access.Permission{Table: "t", Rows: "id = 1"})
			r.connect(typing(c.column, "VARCHAR"))
		})
	}
}

func TestAFixedTypeDoesNotHideAFractionOfASecond(t *testing.T) {
	t.Parallel()
	r := openSQLite(t)
	r.do("CREATE TABLE t (at DATETIME); INSERT INTO t VALUES ('2024-01-01 10:11:12.5')")
	expect.Refused(t, engine.CodeFileUnreadable, expect.Failure(r.tryConnect(typing("at", "DATETIME"))))
	r.connect(typing("at", "DATETIME(1)"))
}

func TestATableThatAFunctionReadsCannotBeEmptiedUnderTheSnapshot(t *testing.T) {
	t.Parallel()
	r := openPostgres(t)
	r.do(`CREATE TABLE base AS SELECT 1 AS n; CREATE VIEW v AS SELECT 0 AS n;
		CREATE FUNCTION f() RETURNS SETOF base STABLE LANGUAGE plpgsql AS $$ BEGIN RETURN QUERY TABLE base; END $$;
		CREATE OR REPLACE VIEW v AS SELECT n FROM f()`)
	r.connect(ingest.ConnectRequest{Tables: []string{"v"}})
	r.whenCopying("v", 0, func() { r.do("TRUNCATE base; INSERT INTO base VALUES (2)") })
	expect.Contains(t, r.failedRun(source.CodeUnavailable), "truncated")
	expect.Equal(t, r.rows("SELECT n FROM v"), "1")
}

func TestALinkNeverLosesTheRowsThatOnlyACollationJoins(t *testing.T) {
	t.Parallel()
	r := openMariaDB(t)
	r.do(`CREATE TABLE firms (code VARCHAR(9) PRIMARY KEY); INSERT INTO firms VALUES ('ABC');
		CREATE TABLE deals (firm VARCHAR(9) REFERENCES firms (code)); INSERT INTO deals VALUES ('ABC'), ('abc'), ('ABC ')`)
	expect.Contains(t, told(r.connect(ingest.ConnectRequest{})), "is no link", "(2)")
	expect.Equal(t, len(r.declared().Ontology("default").Links), 0)

	r.do("UPDATE deals SET firm = 'ABC'")
	expect.Contains(t, told(r.connect(ingest.ConnectRequest{})), "deals.firm → firms.code")
	r.do("INSERT INTO deals VALUES ('aBc')")
	expect.Contains(t, r.failedRun(source.CodeChanged), "would lose rows")
}
