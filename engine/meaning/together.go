package meaning

import "slices"

// GoTogether reports whether, in each table, one of the caller's rules gives all of these columns.
func GoTogether(columns ...*Column) bool {
	names := map[*Table][]string{}
	for _, column := range columns {
		if column.passesOn != nil {
			column = column.passesOn
		}
		names[column.Table] = append(names[column.Table], column.Name)
	}
	for table, wanted := range names {
		if len(table.PermitsFor(wanted...)) == 0 {
			return false
		}
	}
	return true
}

// Beside picks, in order, the choices that can be read together and with the needed columns. It serves where Flash
// chooses the columns. If none can, it returns all, so that the query is refused with the reason.
func Beside(needed, choices []*Column) []*Column {
	if GoTogether(slices.Concat(needed, choices)...) {
		return choices
	}
	var picked []*Column
	for _, column := range choices {
		if GoTogether(slices.Concat(needed, picked, []*Column{column})...) {
			picked = append(picked, column)
		}
	}
	if len(picked) == 0 {
		return choices
	}
	return picked
}
