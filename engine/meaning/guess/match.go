package guess

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/store/catalog"
)

// An agreement is how well a column's name says that it refers to a table. A smaller one is better.
type agreement int

const (
	// byTableName is customer_id, or customer, for the table customers.
	byTableName agreement = iota
	// byAbbreviation is supp_key for suppliers, which has a supp_key too.
	byAbbreviation
	// byRole is ship_to_address_id for addresses.
	byRole
	// byRelation is manager_id for employees, or parent_id for its own table.
	byRelation
	// byKeyName is sku for a table of any name whose key is sku.
	byKeyName
)

// A match is a table that a column's name points to.
type match struct {
	table     *table
	agreement agreement
	// unexplained counts the words of the two names that do not agree.
	unexplained int
	// needsTellingValues says that the names agree too loosely for small numbers to prove anything.
	needsTellingValues bool
}

func (m match) compare(other match) int {
	return cmp.Or(cmp.Compare(m.agreement, other.agreement), cmp.Compare(m.unexplained, other.unexplained))
}

// subject is what a column would refer to: "customer" for customer_id, customer_name and customer.
// It is empty for a column that refers to nothing.
func (c *column) subject() name {
	last := c.words.last()
	switch {
	case !c.canIdentify() || c.note().Role == catalog.RoleFlag:
		return nil
	case c.isReference():
		return c.stem
	case c.isText():
		return c.words.trim(nameWord)
	case last.isPlural || c.words.has(measureWord|periodWord):
		return nil // a number named "orders" or "rating" is a figure
	}
	return c.words
}

// matchTo says whether and how a column, with that subject, is named for a table.
func (c *column) matchTo(subject name, t *table) (match, bool) {
	namesake := func() *column {
		return t.first(func(other *column) bool { return other != c && other.words.equals(c.words) })
	}
	for _, words := range []name{t.thing, t.words} {
		if rest, found := words.before(subject); found {
			// status_id in tickets does not surely mean order_statuses, as it does in orders.
			isLoose := len(rest.less(c.table.words)) > 0 && (!c.isReference() || namesake() == nil)
			return match{t, byTableName, len(t.words) - len(words) + len(rest), isLoose}, true
		}
	}
	if subject.abbreviates(t.thing) && c.isReference() && (t == c.table || namesake() != nil) {
		return match{t, byAbbreviation, len(t.words), false}, true
	}
	for start := range t.thing {
		role, found := subject.before(t.thing[start:])
		if found && c.table.sharesStart(t, start) {
			// parent_category_id means categories, but sub_category_id may mean a table that is not there.
			isRole := role.less(c.table.words).only(roleWord) || role.last().is(roleWord)
			return match{t, byRole, len(role), !isRole}, true
		}
	}
	if c.isRelationTo(subject, t) {
		return match{t, byRelation, len(t.words), false}, true
	}
	if t != c.table && t.Guess.Key != nil && c.isReference() && !subject.only(serialWord) {
		key := t.column(t.Guess.Key[0])
		if key != nil && key.isKey() && key.words.equals(c.words) {
			return match{t, byKeyName, 0, t.Guess.Title == "" || c.isKey()}, true
		}
	}
	return match{}, false
}

// sharesStart reports whether the first words of another table's thing are in this table's name too, as a prefix is.
func (t *table) sharesStart(other *table, words int) bool {
	return len(other.thing[:words].less(t.words)) == 0
}

func (c *column) isRelationTo(subject name, t *table) bool {
	if t.thing.last().is(staffWord) && isNamedAsStaff(subject) {
		return true
	}
	// A student's parent is no student.
	return t == c.table && subject.only(parentWord) && !t.thing.last().is(personWord)
}

// isNamedAsStaff is true of manager_id, sales_rep and reports_to.
func isNamedAsStaff(subject name) bool {
	return subject.last().is(postWord) || subject.has(reportsWord) && subject.last().is(roleWord)
}

// agreesLoosely reports whether a number is named otherwise than the id that it would lead to. Then it may be
// something else: page_number need not be a page's id, nor attendance the id of a row that has no name.
func (c *column) agreesLoosely(target *column) bool {
	if c.isText() || c.words.last().is(postWord|roleWord) {
		return false
	}
	if !c.isReference() {
		return target.table.Guess.Title == ""
	}
	return !c.words.has(idWord) && target.words.has(idWord)
}

// targetsIn lists the columns of a matched table that a column may lead to, the likeliest first.
func (c *column) targetsIn(m match) (targets []*column) {
	for _, other := range m.table.columns {
		isIdentifier := other.isOwnReference() ||
			other.isKey() && (m.agreement == byKeyName || other.words.last().is(identifierWord))
		isName := other.isText() && (other.Name == m.table.Guess.Title || m.table.isNamedBy(other.words))
		if other != c && other.canIdentify() && other.isText() == c.isText() && (isIdentifier || isName) {
			targets = append(targets, other)
		}
	}
	distance := func(other *column) int {
		switch {
		case other.words.last().text == c.words.last().text:
			return 0
		case other.isKey():
			return 1
		}
		return 2
	}
	slices.SortStableFunc(targets, func(a, b *column) int { return cmp.Compare(distance(a), distance(b)) })
	if !c.isText() && len(targets) > 1 {
		return targets[:1] // with every further try, chance is likelier to pass for proof
	}
	return targets
}
