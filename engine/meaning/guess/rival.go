package guess

import (
	"slices"
	"strings"
)

const (
	// maxModule is the most letters of the prefix that names a module, as "oms" does in oms_order.
	maxModule = 3
	// minModules is how many such prefixes make a convention.
	minModules = 3
)

// isUnsure reports whether a column's name, which fits a table best, may yet mean another.
func (r *revision) isUnsure(c *column, subject name, m match) bool {
	t := m.table
	if m.agreement != byRelation {
		// item_id in order_item_notes may mean a row of order_items, or the item that such a row refers to.
		thing := t.thing[min(m.shared, len(t.thing)):]
		isBare := func(other *table) bool { return other.thing.equals(thing) }
		return m.shared > 0 && t != c.table && t.onlyRefersTo(thing) && slices.ContainsFunc(r.tables, isBare)
	}
	// An owner may be anyone, and a manager an employee or a user.
	rivals := staffWord | personWord
	isStaff := t.thing.last().is(staffWord)
	switch {
	case isStaff && subject.last().is(badgeWord):
		rivals = staffWord
	case isStaff && isNamedAsStaff(subject):
		rivals = staffWord | userWord
	}
	return slices.ContainsFunc(r.tables, func(other *table) bool { return other != t && other.thing.last().is(rivals) })
}

// crossesModules reports whether a table's name is the subject after the prefix of a module, as ums_member is for
// member_id. Every table must have a short prefix. Even so, "job" in job_statuses may say which statuses they are,
// so the subject must be a thing that is the same in every module: no status, type or the like.
func (r *revision) crossesModules(subject name, m match) bool {
	if m.agreement != byTableName || !m.table.words[1:].equals(subject) || subject.last().is(categoryWord|partWord) {
		return false
	}
	modules := map[string]bool{}
	for _, t := range r.tables {
		prefix, _, hasPrefix := strings.Cut(strings.ToLower(t.Name), "_")
		if !hasPrefix || prefix == "" || len(prefix) > maxModule {
			return false
		}
		modules[prefix] = true
	}
	return len(modules) >= minModules
}
