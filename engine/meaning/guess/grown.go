package guess

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

// divide returns the parts that a table had when its standing guesses were proved, and the parts that are new.
func (r *revision) divide(t *table) (proved, added store.TableVersion) {
	var before []store.Part
	at := slices.IndexFunc(r.Before, func(was store.Table) bool { return was.ID == t.ID })
	if at >= 0 && r.Before[at].Guess.Version == r.Before[at].Current.Number && !r.Before[at].Guess.Failed {
		before = r.Before[at].Current.Parts
	}
	proved.Columns, added.Columns = t.Current.Columns, t.Current.Columns
	for _, part := range t.Current.Parts {
		side := &added
		if slices.ContainsFunc(before, func(was store.Part) bool { return was.File == part.File }) {
			side = &proved
		}
		side.Parts, side.Rows = append(side.Parts, part), side.Rows+part.Rows
	}
	return proved, added
}

// staysUnique proves a standing key on a table that has grown a little. It gathers only the new rows' keys, and looks
// for those among the old.
func (r *revision) staysUnique(key []*column) bool {
	t := key[0].table
	proved, added := r.divide(t)
	if added.Rows == 0 || added.Rows >= proved.Rows {
		return false
	}
	present := engine.Map(key, func(c *column) string { return c.Stored + " IS NOT NULL" })
	const query = `WITH added AS (SELECT DISTINCT %s FROM %s WHERE %s)
		SELECT (SELECT count(*) FROM added) = %d
		AND (SELECT count(*) FROM %s AS proved SEMI JOIN added USING (%[1]s)) = 0`
	holds := r.holds(t, query, storedNames(key), r.rowsOf(added), strings.Join(present, " AND "),
		added.Rows, r.rowsOf(proved))
	if holds && len(key) == 1 {
		key[0].isUnique = &holds
	}
	return holds
}
