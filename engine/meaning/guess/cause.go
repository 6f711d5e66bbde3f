package guess

import (
	"context"
	"fmt"

	"github.com/otflash/flash/store"
)

// A Flaw is what keeps a link from holding.
type Flaw int

// The flaws.
const (
	// Unproved means that the rows could not be read.
	Unproved Flaw = iota
	// UnlikeTypes means that the ends are not both whole numbers or both text.
	UnlikeTypes
	// RepeatedTarget means that the column that it leads to is NULL, or the same, in some rows.
	RepeatedTarget
	// Orphans are values that the target lacks.
	Orphans
)

// An End is a column that a table's current version has.
type End struct {
	Table  store.Table
	Column string
}

// FlawOf says why two columns are not linked. With Orphans it returns the least of them. It reads no ontology's Tables.
func FlawOf(ctx context.Context, ontology Ontology, fromEnd, toEnd End) (flaw Flaw, orphan string) {
	r := &revision{Ontology: ontology, ctx: ctx}
	from, to := newTable(fromEnd.Table).column(fromEnd.Column), newTable(toEnd.Table).column(toEnd.Column)
	switch {
	case from == nil || to == nil || !from.table.hasFile() || !to.table.hasFile():
		return Unproved, ""
	case !areAlike(from, to):
		return UnlikeTypes, ""
	case !r.isTarget(to) && to.table.failure == nil:
		return RepeatedTarget, ""
	}
	rows := r.ask(from.table, fmt.Sprintf(
		"SELECT CAST(min(f.%s) AS VARCHAR) FROM %s f ANTI JOIN %s t ON f.%[1]s = t.%[4]s",
		from.Stored, r.file(from.table), r.file(to.table), to.Stored))
	if len(rows) == 0 || rows[0][0] == nil {
		return Unproved, ""
	}
	return Orphans, fmt.Sprint(rows[0][0])
}
