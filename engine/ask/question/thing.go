package question

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/guess"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

// A thing is what can be counted, listed, ranked and grouped by: the rows of a table, the values of a column,
// or periods of time.
type thing struct {
	table *meaning.Table
	// key is the column whose values the things are. It is nil for a table's rows.
	key *meaning.Column
	// title names them, where the key does not.
	title *meaning.Column
	// isEntity marks things that only have no table of their own, unlike a category.
	isEntity bool
	// via is the column that leads to them, where that is what they are named by, as "manager".
	via string

	// grain makes them periods of the date in key or, without one, of the default date.
	grain string
	// isFrequency marks "monthly" against "month".
	isFrequency bool
}

func rowsOf(table *meaning.Table) *thing { return &thing{table: table} }

func valuesOf(column *meaning.Column) *thing { return &thing{table: column.Table, key: column} }

func (t *thing) isRows() bool { return t != nil && t.key == nil && t.grain == "" }

func (t *thing) same(other *thing) bool {
	return t != nil && other != nil && t.table == other.table && t.key == other.key && t.grain == other.grain
}

func (t *thing) id() string {
	switch {
	case t.grain != "":
		return "keyword:" + t.grain
	case t.key != nil:
		return "thing:" + t.key.Path()
	case t.via != "":
		return "table:" + t.via + "." + t.table.Name
	}
	return "table:" + t.table.Name
}

// identifier is the one column that tells the things apart, or nil.
func (t *thing) identifier() *meaning.Column {
	if t.isRows() && len(t.table.Key) == 1 {
		return t.table.Key[0]
	}
	return t.key
}

// isNamedBy reports whether a column tells which of the things a row is.
func (t *thing) isNamedBy(column *meaning.Column) bool {
	if t.isRows() {
		return column == t.table.Title || column == t.identifier()
	}
	return column == t.key || column == t.title
}

// titles lists the columns that name the things to a person. There may be none.
func (r *Reader) titles(t *thing) []*meaning.Column {
	switch {
	case t.title != nil:
		return []*meaning.Column{t.title}
	case t.key != nil:
		return []*meaning.Column{t.key}
	case t.grain != "":
		return nil

	}
	given, family := r.columnEndingIn(t.table, r.names.givenNames), r.columnEndingIn(t.table, r.names.familyNames)
	switch title := t.table.Title; {
	case given != nil && family != nil && (title == nil || title == family || title == given):
		return []*meaning.Column{given, family}
	case title != nil:
		return []*meaning.Column{title}
	}
	return nil
}

func (r *Reader) columnEndingIn(table *meaning.Table, endings []string) *meaning.Column {
	at := slices.IndexFunc(table.Columns, func(c *meaning.Column) bool { return r.nameOf(c.Name).endsInAny(endings) })
	if at < 0 {
		return nil
	}
	return table.Columns[at]
}

// isMeasure reports a number that is a figure, and no key or label.
func isMeasure(column *meaning.Column) bool {
	return column != nil && column.Role == catalog.RoleMeasure && column.Type.IsNumeric()
}

// addsUp reports a figure whose total is what its bare name means.
func addsUp(column *meaning.Column) bool { return isMeasure(column) && column.Aggregate == "sum" }

// isAmount reports one of those that is known to add up, and not only guessed to for want of another guess.
func isAmount(column *meaning.Column) bool {
	return addsUp(column) && (column.DeclaredNote().Aggregate != "" || guess.NamesAmount(column.Name))
}

func isFlag(column *meaning.Column) bool { return column != nil && column.Role == catalog.RoleFlag }

func isText(column *meaning.Column) bool { return column != nil && column.Type.Kind == sql.Varchar }

func isDate(column *meaning.Column) bool { return column != nil && column.Type.IsTemporal() }

// isYear reports a whole number that is named as a year, or as what happened in it: "founded".
func (r *Reader) isYear(column *meaning.Column) bool {
	if column == nil || !column.Type.IsNumeric() {
		return false
	}
	own := r.nameOf(column.Name)
	isEvent := len(own.words) == 1 && strings.HasSuffix(own.plain, "ed") && column.Type.IsInteger()
	return !isMeasure(column) && own.hasAny(r.names.years) || isEvent && column.DeclaredNote().Role == ""
}

// hasNames reports things that a person knows by name, unlike orders or visits.
func (r *Reader) hasNames(t *thing) bool {
	if t.isRows() {
		return len(r.titles(t)) > 0 && !r.isEvent(t.table) || guess.NamesPeople(t.table.Name)
	}
	return t.title != nil || t.key != nil && (!t.isEntity || guess.NamesPeople(t.key.Entity))
}

// isEvent reports a table of dated rows with amounts, whose title is only a number.
func (r *Reader) isEvent(table *meaning.Table) bool {
	if table.Title == nil {
		return table.Time != nil
	}
	return r.nameOf(table.Title.Name).endsInAny(r.names.ids)
}
