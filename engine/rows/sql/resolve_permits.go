package sql

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
)

// A user can have several rules on one table, through their groups. Uniting the columns and the rows apart would show
// cells that no rule gives, so a statement reads each table under the rules that give all that it reads there:
//
//  1. Find the columns that can bear on the answer, anywhere in the statement. One that a subquery only passes on,
//     and that nothing reads, does not. A rollup's column counts as those that it was computed from.
//  2. Keep the permits that each give all of those columns, and that each of its rollups can apply. If none, refuse.
//  3. Every scan of the table has the rows of any of them, so that all figures of one answer are over the same rows.
//  4. Warn if one of the other permits may have more rows.

// CodeColumnsApart refuses columns that the caller may each read, but under no one rule.
var CodeColumnsApart = engine.Invalid.Code("ACCESS_COLUMNS_APART")

// WarnRowsDependOnColumns says that a query of fewer columns could count more rows.
const WarnRowsDependOnColumns engine.Code = "ROWS_DEPEND_ON_COLUMNS"

func (s *Statement) choosePermits(scans []*scan) {
	read := s.columnsRead()
	for i, first := range s.Tables {
		isSame := func(t *access.Table) bool { return t.ID == first.ID && (t == first || t.ID != 0) }
		if slices.ContainsFunc(s.Tables[:i], isSame) {
			continue
		}
		own := slices.DeleteFunc(slices.Clone(scans), func(one *scan) bool { return !isSame(one.table) })
		var columns []string
		var unserved []int
		for _, one := range own {
			columns, unserved = append(columns, read[one]...), append(unserved, one.table.Unserved...)
		}
		columns = slices.Compact(slices.Sorted(slices.Values(columns)))
		s.admit(baseOf(s.view, first), columns, unserved)
		for _, one := range own {
			one.keepTo(columns, unserved)
		}
	}
}

// admit records what the statement sees of a table, or refuses it.
func (s *Statement) admit(table *access.Table, columns []string, unserved []int) {
	permits := table.PermitsFor(columns...)
	partial := slices.DeleteFunc(slices.Clone(columns), func(column string) bool {
		return len(table.PermitsFor(column)) >= len(table.Permits)
	})
	if len(permits) == 0 {
		s.apart = table
		sets := engine.Map(table.Permits, func(p store.Permit) string {
			return "(" + strings.Join(table.ColumnsOf(p), ", ") + ")"
		})
		panic(refuse(0, CodeColumnsApart, "team/columns_apart", table.Name, listed(partial), message.Either(sets)))
	}
	hasMoreRows := func(other store.Permit) bool {
		return !slices.ContainsFunc(permits, func(p store.Permit) bool { return p.HasRowsOf(other) })
	}
	if slices.ContainsFunc(table.Permits, hasMoreRows) {
		warning := message.Warning(WarnRowsDependOnColumns, "team/rows_depend_on_columns", table.Name, listed(partial))
		s.Narrowed = append(s.Narrowed, warning)
	}
	if len(unserved) > 0 {
		permits = s.servedOf(table, columns, unserved)
	}
	s.Seen = append(s.Seen, store.Seen{Table: table.ID, Permits: engine.Map(permits, func(p store.Permit) store.Permit {
		return store.Permit{Columns: columns, Filters: p.Filters}
	})})
}

// servedOf returns the permits that give the columns and that the rollups can apply. It warns if others are left out.
func (s *Statement) servedOf(table *access.Table, columns []string, unserved []int) (served []store.Permit) {
	for i, permit := range table.Permits {
		if permit.Gives(columns...) && !slices.Contains(unserved, i) {
			served = append(served, permit)
		}
	}
	if len(served) == 0 {
		panic(refuse(0, CodeColumnsApart, "team/rollups_apart", table.Name))
	}
	if len(served) < len(table.PermitsFor(columns...)) {
		warning := message.Warning(WarnRowsDependOnColumns, "team/rollup_under_some_rules", table.Name)
		s.Narrowed = append(s.Narrowed, warning)
	}
	return served
}

func listed(columns []string) phrase.Phrase { return message.Both(message.Quoted(columns)) }

// keepTo limits a scan to the rows of the permits that give the columns.
func (s *scan) keepTo(columns []string, unserved []int) {
	var conditions []*node
	for i, permit := range s.table.Permits {
		if permit.Gives(columns...) && !slices.Contains(unserved, i) {
			s.permits, conditions = append(s.permits, permit), append(conditions, s.conditions[i])
		}
	}
	switch {
	case len(conditions) == 0 || slices.Contains(conditions, nil):
		s.filter = nil // the table has no permits, or one of them has every row
	case len(conditions) == 1:
		s.filter = conditions[0]
	default:
		s.filter = holds("OR", conditions...)
	}
}

// LimitsRows reports whether a rule limits the rows that the statement reads of one of its tables.
func (s *Statement) LimitsRows(table *access.Table) bool {
	hasEveryRow := func(p store.Permit) bool { return len(p.Filters) == 0 }
	return slices.ContainsFunc(s.Seen, func(seen store.Seen) bool {
		return seen.Table == table.ID && !slices.ContainsFunc(seen.Permits, hasEveryRow)
	})
}

// keepsToItsPermits reports whether a probe that was made of a statement's scans reads, in their rows, only what
// their rules give there.
func (s *Statement) keepsToItsPermits() bool {
	for one, columns := range s.columnsRead() {
		if slices.ContainsFunc(one.permits, func(p store.Permit) bool { return !p.Gives(columns...) }) {
			return false
		}
	}
	return true
}

// columnsRead names, for each scan, the columns of its table that can bear on the answer.
func (s *Statement) columnsRead() map[*scan][]string {
	u := usage{entered: map[*selection]bool{}, marked: map[*node]bool{}, fields: map[*field]bool{}}
	u.enter(s.root, true)
	read := map[*scan][]string{}
	for f := range u.fields {
		if one := f.source.scan; one != nil {
			read[one] = append(read[one], s.storedBehind(f)...)
		}
	}
	return read
}

// storedBehind names the columns of a table that a field of it, or of one of its rollups, is made of.
func (s *Statement) storedBehind(f *field) (columns []string) {
	table := f.source.scan.table
	if !table.Rollup {
		return []string{f.name}
	}
	base := baseOf(s.view, table)
	reads := rollupColumnOf(s.view, base, table.Column(f.name).Column).reads
	if reads == nil {
		return base.ColumnsOf(store.Permit{}) // nobody can tell, so it may be any
	}
	Rewrite(reads, func(part Expr) Expr {
		if name, isName := part.(*Name); isName {
			columns = append(columns, name.Column)
		}
		return nil
	})
	return columns
}

// A usage collects the fields that an answer depends on.
type usage struct {
	entered map[*selection]bool
	marked  map[*node]bool
	fields  map[*field]bool
}

// enter marks what decides a selection's rows, and its outputs if all are needed.
func (u usage) enter(sel *selection, needsOutputs bool) {
	if u.entered[sel] && !needsOutputs {
		return
	}
	u.entered[sel] = true
	for _, out := range sel.outputs {
		// A computed output can fail, and so tell of its value, even if nothing reads it.
		if needsOutputs || sel.distinct || out.value.field == nil {
			u.mark(out.value)
		}
	}
	for _, value := range append([]*node{sel.where, sel.having, sel.qualify}, sel.keys...) {
		u.mark(value)
	}
	for _, key := range sel.order {
		u.mark(key.value)
	}
	sel.from.each(func(src *source) {
		if src.join != nil {
			u.mark(src.join.on)
		}
		for _, body := range src.bodies() {
			u.enter(body, src.union != nil)
		}
	})
}

func (u usage) mark(n *node) {
	if n == nil || u.marked[n] {
		return
	}
	u.marked[n] = true
	for _, child := range n.children() {
		u.mark(child)
	}
	if n.subquery != nil {
		u.enter(n.subquery, true)
	}
	if n.field != nil && !u.fields[n.field] {
		u.fields[n.field] = true
		for _, body := range n.field.source.bodies() {
			u.mark(n.field.valueIn(body))
		}
	}
}
