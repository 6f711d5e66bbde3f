package guess

import (
	"fmt"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store"
)

// headRows is how many rows are looked at before a guess is worth a pass over them all.
const headRows = 250

// Every query here names only files and stored columns, so no user's text is part of one.

func (r *revision) file(t *table) string { return r.rowsOf(t.Current) }

// rowsOf is a version's rows in a query. In place of damaged ones it puts what makes the query fail.
func (r *revision) rowsOf(version store.TableVersion) string {
	if err := r.Check(version.Files()...); err != nil {
		return "(SELECT error('a stored file is damaged'))"
	}
	return sql.DuckRows(r.Root, version)
}

// ask runs a query on behalf of a table. It returns nil if the table has no rows to read, or if a query has failed.
func (r *revision) ask(t *table, query string) (rows [][]any) {
	if t.hasFile() && t.failure == nil {
		rows, t.failure = r.Rows(r.ctx, query)
	}
	if t.failure != nil {
		return nil
	}
	return rows
}

// holds reports whether a query's one value is true.
func (r *revision) holds(t *table, format string, args ...any) bool {
	rows := r.ask(t, fmt.Sprintf(format, args...))
	return len(rows) == 1 && rows[0][0] == true
}

// firstValues returns a column's values in the first rows, as text. NULL is nil.
func (r *revision) firstValues(c *column) []any {
	t := c.table
	if t.head == nil {
		t.head = r.ask(t, fmt.Sprintf("SELECT CAST(COLUMNS(*) AS VARCHAR) FROM (SELECT %s FROM %s LIMIT %d)",
			storedNames(t.columns), r.file(t), headRows))
	}
	return engine.Map(t.head, func(row []any) any { return row[c.index] })
}

func storedNames(columns []*column) string {
	return strings.Join(engine.Map(columns, func(c *column) string { return c.Stored }), ", ")
}

// isUnique proves that a column is never NULL, and never the same twice.
func (r *revision) isUnique(c *column) bool {
	if c.isUnique == nil {
		c.isUnique = new(r.areUnique(c))
	}
	return *c.isUnique
}

// areUnique proves that columns are never NULL, and together never the same twice.
func (r *revision) areUnique(columns ...*column) bool {
	t := columns[0].table
	firstRows := make([]string, len(r.firstValues(columns[0])))
	for _, c := range columns {
		for i, value := range r.firstValues(c) {
			if value == nil {
				return false
			}
			firstRows[i] += fmt.Sprintf("%q", value)
		}
	}
	if countDistinct(firstRows) < len(firstRows) || t.failure != nil || !t.hasFile() {
		return false
	}
	if int64(len(firstRows)) == t.Current.Rows {
		return true
	}
	// Values whose hashes differ do too, and a hash takes the same memory however long its value is.
	// The rare collision costs a guess, and never makes a wrong one.
	present := engine.Map(columns, func(c *column) string { return c.Stored + " IS NOT NULL" })
	return r.holds(t, "SELECT count(*) = %d FROM (SELECT DISTINCT hash(%s) FROM %s WHERE %s)",
		t.Current.Rows, storedNames(columns), r.file(t), strings.Join(present, " AND "))
}

func countDistinct[T comparable](values []T) int {
	seen := make(map[T]bool, len(values))
	for _, value := range values {
		seen[value] = true
	}
	return len(seen)
}

// determines proves that rows with one value of a key have one value of another column.
func (r *revision) determines(key, other *column) bool {
	return r.holds(key.table, `SELECT count(*) = 0 FROM (SELECT 1 FROM %s WHERE %s IS NOT NULL GROUP BY %[2]s
		HAVING min(hash(%s)) <> max(hash(%[3]s)))`, r.file(key.table), key.Stored, other.Stored)
}

// overlap counts a column's values but NULL, and says whether each is a value of another column, which is unique.
func (r *revision) overlap(from, to *column) (values int64, isContained bool) {
	query := fmt.Sprintf("SELECT count(f.%s), count(t.%s) FROM %s f LEFT JOIN %s t ON f.%[1]s = t.%[2]s",
		from.Stored, to.Stored, r.file(from.table), r.file(to.table))
	rows := r.ask(from.table, query)
	if len(rows) == 0 {
		return 0, false
	}
	values, _ = rows[0][0].(int64)
	return values, rows[0][0] == rows[0][1]
}

// hasTellingValues proves that a column's values are not the small numbers or short codes
// that any two tables share by chance.
func (r *revision) hasTellingValues(c *column) bool {
	telling := "min(" + c.Stored + ") > 100"
	if c.isText() {
		telling = "min(strlen(" + c.Stored + ")) > 3"
	}
	return r.holds(c.table, "SELECT %s AND min(%s) < max(%[2]s) FROM %s", telling, c.Stored, r.file(c.table))
}

// A claim is a condition on every value of a column, and what follows if they all meet it.
type claim struct {
	condition string
	then      func()
}

// settle proves claims in one pass over a table. One on a column without values holds.
func (r *revision) settle(t *table, claims []claim) {
	if len(claims) == 0 {
		return
	}
	tests := engine.Map(claims, func(c claim) string { return "bool_and(" + c.condition + ") IS NOT FALSE" })
	for _, row := range r.ask(t, "SELECT "+strings.Join(tests, ", ")+" FROM "+r.file(t)) {
		for i, holds := range row {
			if holds == true {
				claims[i].then()
			}
		}
	}
}
