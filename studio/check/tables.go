package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/receipt"
)

func (r *run) structure() {
	r.needs("dfc_table")
	for _, listed := range r.resources("tables") {
		table := call[query.TableDetail](r.agent, "dfc_table", r.in(args{"action": "detail", "id": listed.ID}))
		typed := !slices.ContainsFunc(table.Columns, func(c query.ColumnDetail) bool {
			_, err := sql.ParseType(c.SQLDataType)
			return err != nil
		})
		r.expect(table.SchemaComplete && table.Name == listed.Name && len(table.Columns) > 0 && typed,
			"%q is complete at version %s, with %d typed columns.", table.Name, table.Version, len(table.Columns))
		r.tables = append(r.tables, table)
	}
	skipUnless(len(r.tables) > 0, "The ontology has no table.")
	// The widest table has the most to ask about.
	slices.SortStableFunc(r.tables, func(a, b query.TableDetail) int { return len(b.Columns) - len(a.Columns) })
}

func (r *run) table() query.TableDetail {
	skipUnless(len(r.tables) > 0, "No table was read.")
	return r.tables[0]
}

// column finds the table's last column of a type, since ids tend to come first.
func (r *run) column(typ string) string {
	for _, column := range slices.Backward(r.table().Columns) {
		if strings.HasPrefix(column.SQLDataType, typ) {
			return column.Name
		}
	}
	return ""
}

// query runs SQL and checks its receipt against the server's public keys.
func (r *run) query(maxRows int, format string, parts ...any) engine.TableResult {
	text, refusal := r.agent.try("dfc_table", r.in(args{
		"action": "query", "sql": fmt.Sprintf(format, parts...), "maxRows": maxRows,
	}))
	if refusal != nil {
		must(refusal)
	}
	result, err := receipt.Verify(text, r.keys)
	must(err)
	return result
}

func (r *run) count(format string, parts ...any) int {
	n, err := strconv.Atoi(r.query(1, format, parts...).Rows[0][0].(string))
	must(err)
	return n
}

func (r *run) sql() {
	r.needs("dfc_table")
	columns, table := r.table().Columns, sql.QuoteName(r.table().Name)
	first, last := sql.QuoteName(columns[0].Name), sql.QuoteName(columns[len(columns)-1].Name)
	total := r.count("SELECT COUNT(*) FROM %s", table)
	r.saw("%s has %d rows, under a receipt that verifies; so do those below.", table, total)
	keys := []string{last, first + ", " + last}
	if date := r.column("DATE"); date != "" {
		keys = append(keys, "YEAR("+sql.QuoteName(date)+")")
	}
	for _, key := range keys {
		sum := r.count("SELECT COALESCE(SUM(n), 0) FROM (SELECT COUNT(*) AS n FROM %s GROUP BY %s) AS g", table, key)
		r.expect(sum == total, "The counts by %s add up to that.", key)
	}
	joined := r.count(
		"SELECT COUNT(*) FROM %s AS t JOIN (SELECT DISTINCT %s AS k FROM %[1]s) AS u ON t.%[2]s <=> u.k", table, first)
	r.expect(joined == total, "A join to its own distinct keys keeps each row once.")
	top := r.query(10, "SELECT %s, COUNT(*) AS n FROM %s GROUP BY 1 QUALIFY ROW_NUMBER() "+
		"OVER (ORDER BY COUNT(*) DESC, %[1]s) <= 3 ORDER BY n DESC, 1", last, table)
	limited := r.query(10, "SELECT %s, COUNT(*) AS n FROM %s GROUP BY 1 ORDER BY n DESC, 1 LIMIT 3", last, table)
	r.expect(top.RowsSHA256 == limited.RowsSHA256, "The top 3 by a window equals the top 3 by LIMIT.")
	cut := r.query(1, "SELECT %s FROM %s", first, table)
	r.expect(cut.Truncated == (total > 1) && !top.Truncated,
		"An answer is marked as truncated exactly when rows were cut.")
	r.refuses(r.agent, "SELECT *", "dfc_table", r.in(args{"action": "query", "sql": "SELECT * FROM " + table}))
	r.refuses(r.agent, "A write", "dfc_table", r.in(args{
		"action": "query", "sql": "DELETE FROM " + table + " WHERE 1 = 0",
	}))
}

func (r *run) recovery() {
	r.needs("dfc_table")
	counting := "SELECT COUNT(*) FROM " + sql.QuoteName(r.table().Name)
	before := r.query(1, "%s", counting)
	impatient, cancel := context.WithTimeout(r.ctx, 50*time.Microsecond)
	defer cancel()
	_, err := r.connect("/mcp", r.Token, "").ListTools(impatient, nil)
	after := r.query(1, "%s", counting)
	tableChanged := !slices.Equal(after.Receipt.Tables, before.Receipt.Tables)
	r.expect(errors.Is(err, context.DeadlineExceeded) && (after.RowsSHA256 == before.RowsSHA256 || tableChanged),
		"After a call that timed out, the same query gives the same rows, under a new receipt.")

	r.needs("dfc_ontology_graph")
	found := call[struct{ Nodes []struct{ RouteLocator args } }](r.agent,
		"dfc_ontology_graph", r.in(args{"action": "search", "query": r.table().Name}))
	locator := found.Nodes[0].RouteLocator
	neighbors := r.in(args{"action": "neighbors", "routeLocator": locator})
	call[any](r.agent, "dfc_ontology_graph", neighbors)
	locator["version"] = locator["version"].(string) + "0"
	r.refuses(r.agent, "A locator for another version of its source", "dfc_ontology_graph", neighbors)
	r.saw("No source was updated for this. Repeated writes are checked in steps 7 to 9.")
}
