package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/engine/workspace/enginetest/servers"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// insertOrders is PostgreSQL for rows shaped like the English sample's, which were changed a second apart.
const insertOrders = `INSERT INTO orders SELECT i, DATE '2020-01-01' + abs(hashint4(i)) %% 730,
	'C' || abs(hashint4(i + 1)) %% 5000, 'Region ' || i %% 4, 'Product ' || abs(hashint4(i + 2)) %% 200,
	1 + i %% 9, abs(hashint4(i + 3)) %% 500000 * 0.01,
	CASE WHEN i %% 8 = 0 THEN 'returned' ELSE 'completed' END, TIMESTAMPTZ '2020-01-01' + i * INTERVAL '1 second'
	FROM generate_series(%d, %d) AS i`

func BenchmarkCopyPostgreSQL(b *testing.B) {
	const rows, newRows = 5_000_000, 1000
	db := servers.StartPostgres(b)
	b.Cleanup(db.Kill)
	db.Do(b, "postgres", `CREATE TABLE orders (id BIGINT, order_date DATE, customer_id TEXT, region TEXT, product TEXT,
		quantity INT, amount NUMERIC(18,2), status TEXT, updated_at TIMESTAMPTZ)`, fmt.Sprintf(insertOrders, 1, rows),
		"ALTER TABLE orders ADD PRIMARY KEY (id)", "CREATE INDEX ON orders (updated_at)", "VACUUM ANALYZE")
	url, dump := db.SuperuserURL("postgres"), filepath.Join(b.TempDir(), "orders.csv")

	var psql, whole, added, changed samples
	var peak float64
	last := rows
	for b.Loop() {
		for range 3 {
			w := flashtest.New(b)
			w.Run("init")
			server := w.Serve()
			psql.time(func() { db.Do(b, "postgres", `\copy orders TO '`+dump+`' CSV`) })
			expect.OK(b, os.Remove(dump))
			whole.time(func() { w.Run("import", url, "--cursor", "updated_at") })
			db.Do(b, "postgres", fmt.Sprintf(insertOrders, last+1, last+newRows))
			last += newRows
			added.time(func() { expect.Contains(b, w.Run("run"), "by the cursor updated_at: 1000") })
			db.Do(b, "postgres", fmt.Sprintf(`UPDATE orders SET quantity = quantity + 1,
				updated_at = (SELECT max(updated_at) FROM orders) WHERE id %% 5000 = 0 AND id <= %d`, rows))
			changed.time(func() { expect.Contains(b, w.Run("run"), "by the cursor updated_at: 1000") })
			peak = max(peak, megabytes(b, server.PID, "VmHWM"))
		}
	}
	b.ReportMetric(whole.p50(), "flash-ms")
	b.ReportMetric(whole.p50()/psql.p50(), "ratio")
	b.ReportMetric(peak, "peak-MB")
	b.ReportMetric(added.p50(), "new-rows-ms")
	b.ReportMetric(changed.p50(), "scattered-changes-ms")
}
