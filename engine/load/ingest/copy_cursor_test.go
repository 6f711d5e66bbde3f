package ingest_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store/catalog"
)

// eventsWithCursor has rows of an hour before the others, which no overlap reaches.
func eventsWithCursor(r *remote) {
	timeType := "TIMESTAMP(6)"
	if strings.HasPrefix(r.url, "mysql") {
		timeType = "DATETIME(6)"
	}
	r.do(`CREATE TABLE events (id INT PRIMARY KEY, n INT, seen ` + timeType + `); CREATE TABLE log (seen DATE);
		INSERT INTO events VALUES (1, 1, '2026-06-01 09:00:00'), (2, 2, '2026-06-01 10:00:00.000002'),
			(3, 3, NULL), (4, 4, '2999-01-01 00:00:00.5')`)
	expect.Contains(r.T, told(r.connect(ingest.ConnectRequest{Cursors: []string{"seen"}})), `"log" has no key`)
}

func TestACursorReadsOnlyWhatIsNewAndLosesNoneOfIt(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, r *remote) {
		eventsWithCursor(r)
		after := func(change string) string {
			t.Helper()
			r.do(change)
			said := told(r.Run())
			return r.rows("SELECT n FROM events ORDER BY id") + "\n" + said + "\n" + r.versions()
		}
		// A run that finds nothing keeps its place: the change to an old row shows that it is not read.
		expect.Contains(t, after("UPDATE events SET n = 0 WHERE id = 1"), "1; 2; 3; 4\n", "events 1 fresh")
		expect.Contains(t, after("SELECT 1"), "1; 2; 3; 4\n", "events 1 fresh")
		// A row with the cursor's very value, one that commits late, and changes to rows without a place in time.
		expect.Contains(t, after(`INSERT INTO events VALUES (5, 5, '2026-06-01 10:00:00.000002'),
			(6, 6, '2026-06-01 09:58:00');
			UPDATE events SET n = 30 WHERE id = 3`), "1; 2; 30; 4; 5; 6\n", "by the cursor seen: 3")
		expect.Contains(t, after("UPDATE events SET n = 20, seen = '2026-06-02 00:00:00' WHERE id = 2"),
			"1; 20; 30; 4; 5; 6\n", "by the cursor seen: 1", "events 3 fresh")

		// What no cursor sees is found by the count, or else by the next full copy.
		expect.Contains(t, after("DELETE FROM events WHERE id = 5"), "0; 20; 30; 4; 6\n", "copied whole")
		expect.Contains(t, after("INSERT INTO events VALUES (7, 7, '2020-01-01 00:00:00')"), "0; 20; 30; 4; 6; 7\n")
		expect.Contains(t, after("UPDATE events SET n = 1 WHERE id = 1"), "0; 20")
		r.Clock.Advance(catalog.DefaultFullCopy)
		expect.Contains(t, after("SELECT 1"), "1; 20", "events 6 fresh")

		// A full copy of what the cursor has brought already makes no version.
		expect.Contains(t, after("INSERT INTO events VALUES (8, 8, '2026-06-03 00:00:00')"), "events 7 fresh")
		r.Clock.Advance(catalog.DefaultFullCopy)
		expect.Contains(t, after("SELECT 1"), "events 7 fresh")

		// A new column is filled for the old rows too.
		r.do("ALTER TABLE events ADD COLUMN added INT DEFAULT 1")
		r.Run()
		expect.Equal(t, r.rows("SELECT SUM(added) FROM events"), "7")
	})
}

func TestACursorsNewDigitsWidenItsTable(t *testing.T) {
	t.Parallel()
	r := openPostgres(t, inShanghai)
	r.do(`CREATE TABLE t (id INT PRIMARY KEY, v NUMERIC, at TIMESTAMPTZ, label TEXT);
		INSERT INTO t VALUES (1, 1.5, '2026-06-01 00:00+00'), (2, 2, '2026-06-01 01:00+00')`)
	_, err := r.tryConnect(ingest.ConnectRequest{Cursors: []string{"label"}})
	expect.Contains(t, expect.Refused(t, engine.CodeInvalidArgument, err).Message, "label")
	r.connect(ingest.ConnectRequest{Cursors: []string{"t.at"}})
	r.do("INSERT INTO t VALUES (3, 3, '2026-06-01 02:00+00')")
	expect.Contains(t, told(r.Run()), "by the cursor at: 1")
	r.do("INSERT INTO t VALUES (4, 0.125, '2026-06-01 03:00+00')")
	r.Run()
	expect.Equal(t, r.rows("SELECT SUM(v), MAX(at) FROM t"), "6.625|2026-06-01 11:00:00")
}

func TestACopyByCursorEqualsItsSourceAfterAnyChanges(t *testing.T) {
	t.Parallel()
	keepsNone := func(o *workspace.Options) { o.Retention.TableVersions = time.Second }
	r, random := openSQLite(t, keepsNone), rand.New(rand.NewPCG(20, 1))
	r.do("CREATE TABLE t (a INT, b TEXT, n INT, revision INT, PRIMARY KEY (a, b)); INSERT INTO t VALUES (0, 'x', 0, 1)")
	r.connect(ingest.ConnectRequest{Cursors: []string{"revision"}})
	r.amend(func(c *catalog.Catalog) {
		c.Source("t").Reader.Overlap = "1"
		c.Source("t").Transforms = []catalog.Transform{{Kind: catalog.FilterRows, Expression: "n >= 0"}}
	})
	want, revision, merges := map[string]int{"0|x": 0}, 1, 0
	for step := range 16 {
		for range 1 + random.IntN(3) {
			a, b, n := random.IntN(10), string(rune('x'+random.IntN(3))), random.IntN(100)-20
			revision += random.IntN(3)
			key := fmt.Sprint(a, "|", b)
			r.do(fmt.Sprintf("REPLACE INTO t VALUES (%d, '%s', %d, %d)", a, b, n, revision))
			if want[key] = n; n < 0 {
				delete(want, key)
			}
		}
		if step == 13 {
			r.do("DELETE FROM t WHERE a = 0")
			maps.DeleteFunc(want, func(key string, _ int) bool { return key[0] == '0' })
		}
		merges += strings.Count(told(r.Run()), "by the cursor")
		// Only the current version and its chunks outlast this.
		r.Clock.Advance(time.Minute)
		expect.OK(t, r.Ingest.Sweep(t.Context()))
		rows := engine.Map(slices.Sorted(maps.Keys(want)), func(key string) string {
			return fmt.Sprint(key, "|", want[key])
		})
		expect.Equal(t, r.rows("SELECT a, b, n FROM t ORDER BY a, b"), strings.Join(rows, "; "))
	}
	expect.Equal(t, merges, 15)
}
