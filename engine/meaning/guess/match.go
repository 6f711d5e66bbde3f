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
	// byKeyName is sku for a table of any name whose key is sku.
	byKeyName
	// byOwnRelation is parent_id for its own table, or manager_id in employees.
	byOwnRelation
	// byRelation is manager_id for employees, or owner_id for users.
	byRelation
)

// A match is a table that a column's name points to.
type match struct {
	table     *table
	agreement agreement
	// shared counts the words before the subject in the table's name, if the referring table's name has them all:
	// "purchase" of purchase_orders, for order_id in purchase_order_lines.
	shared int
	// unexplained counts the words of the two names that do not agree.
	unexplained int
	// needsTellingValues says that the names agree too loosely for small numbers to prove anything.
	needsTellingValues bool
}

func (m match) compare(other match) int {
	return cmp.Or(cmp.Compare(m.agreement, other.agreement), cmp.Compare(other.shared, m.shared),
		cmp.Compare(m.unexplained, other.unexplained))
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
			return match{
				table: t, agreement: byTableName, shared: c.sharedWith(t, rest, subject),
				unexplained: len(t.words) - len(words) + len(rest), needsTellingValues: isLoose,
			}, true
		}
	}
	if subject.abbreviates(t.thing) && c.isReference() && (t == c.table || namesake() != nil) {
		return match{table: t, agreement: byAbbreviation, unexplained: len(t.words)}, true
	}
	for start := range t.thing {
		role, found := subject.before(t.thing[start:])
		if found && c.table.sharesStart(t, start) {
			// parent_category_id means categories, but sub_category_id may mean a table that is not there.
			isRole := role.less(c.table.words).only(roleWord) || role.last().is(roleWord)
			return match{
				table: t, agreement: byRole, shared: c.sharedWith(t, t.thing[:start], t.thing[start:]),
				unexplained: len(role), needsTellingValues: !isRole,
			}, true
		}
	}
	if t != c.table && t.Guess.Key != nil && c.isReference() && !subject.only(serialWord) {
		key := t.column(t.Guess.Key[0])
		if key != nil && key.isKey() && key.words.equals(c.words) {
			return match{table: t, agreement: byKeyName, needsTellingValues: t.Guess.Title == "" || c.isKey()}, true
		}
	}
	if t == c.table && t.hasRelationWithin(subject) {
		return match{table: t, agreement: byOwnRelation}, true
	}
	return match{table: t, agreement: byRelation, unexplained: len(t.words)}, c.isRelationTo(subject, t)
}

// sharesStart reports whether the first words of another table's thing are in this table's name too, as a prefix is.
func (t *table) sharesStart(other *table, words int) bool {
	return len(other.thing[:words].less(t.words)) == 0
}

// sharedWith counts the words of the prefix that a table has before a thing's name, if the column's table has them too.
// A table that only refers to such things, as user_roles does to roles, is no table of them.
func (c *column) sharedWith(t *table, prefix, thing name) int {
	isOwnPart := t != c.table && len(t.thing.less(c.table.words)) == 0 && len(c.table.thing) > len(t.thing)
	switch {
	case len(prefix.less(c.table.words)) > 0:
		return 0
	case t == c.table && c.subject().equals(thing) && (!c.isKey() || c.index > 0): // it is not the id of its own rows
		return 0
	case t.onlyRefersTo(thing) && !isOwnPart:
		return 0
	}
	return len(prefix)
}

// onlyRefersTo reports whether the id of a thing is no key of the table. A number beside a key of its own,
// as order_no is beside id, is a second name for its rows.
func (t *table) onlyRefersTo(thing name) bool {
	return t.first(func(c *column) bool {
		return c.isReference() && c.stem.equals(thing) && !c.isKey() && (c.words.has(idWord) || len(t.Guess.Key) != 1)
	}) != nil
}

func (t *table) hasRelationWithin(subject name) bool {
	rows := t.thing.last()
	// A student's parent is no student.
	return subject.only(parentWord) && !rows.is(personWord) || rows.is(staffWord) && isNamedAsStaff(subject)
}

func (c *column) isRelationTo(subject name, t *table) bool {
	rows := t.thing.last()
	isPerson := isNamedAsStaff(subject) || c.isNamedAsActor(subject)
	return isPerson && (rows.is(staffWord) || rows.is(userWord) && !subject.last().is(badgeWord))
}

// isNamedAsStaff is true of manager_id, sales_rep, reports_to and 上级工号.
func isNamedAsStaff(subject name) bool {
	last := subject.last()
	return last.is(postWord) || subject.has(reportsWord) && last.is(roleWord) || last.is(badgeWord) && len(subject) > 1
}

// isNamedAsActor is true of owner_id and invited_by_id, and false of external_owner_id.
func (c *column) isNamedAsActor(subject name) bool {
	isOwn := len(subject.less(c.table.words)) <= 1
	isActor := subject.last().is(actorWord) && isOwn || len(subject) == 2 && subject[1].text == "by"
	return isActor && c.isReference() && !c.isKey()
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
