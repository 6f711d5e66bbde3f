package guess

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store"
)

// maxPrefix is the most letters of a prefix that all of a table's columns have, as in c_name and c_phone.
const maxPrefix = 2

// A table is a stored table while its Guess is revised.
type table struct {
	store.Table
	// words are those of its name, and thing those that say what a row is: "customer" in dim_customers.
	words, thing name
	columns      []*column

	// isReproved says that its own guesses have just been made, so links at either end need a new proof.
	isReproved bool
	// head holds its first rows as text, once they are read. They rule guesses out, and prove none.
	head [][]any
	// failure is the first query that failed. From then on nothing can be proved of the table.
	failure error
}

// A column is a column with the words of its name.
type column struct {
	store.Column
	table *table
	index int
	typ   sql.Type
	// stem is its words, less those such as "id" at their end.
	words, stem name
	// isUnique is known once it has been asked.
	isUnique *bool
}

func newTable(stored store.Table) *table {
	t := &table{Table: stored, words: split(stored.Name)}
	t.thing = t.words.without(fillerWord)
	for i, stored := range t.Current.Columns {
		typ, _ := sql.ParseType(stored.Type) // a stored type always parses
		t.columns = append(t.columns, &column{Column: stored, table: t, index: i, typ: typ, words: split(stored.Name)})
	}
	hasPrefix := t.hasColumnPrefix()
	for _, c := range t.columns {
		if hasPrefix {
			c.words = c.words[1:]
		}
		c.stem = c.words.trim(referenceWord)
		if len(c.words) > 1 && c.words[0].is(idWord) { // as in id_customer
			c.stem = c.stem[min(1, len(c.stem)):]
		}
	}
	return t
}

func (t *table) hasColumnPrefix() bool {
	lacksIt := func(c *column) bool {
		return len(c.words) < 2 || len(c.words[0].text) > maxPrefix || c.words[0] != t.columns[0].words[0]
	}
	return len(t.columns) > 1 && !slices.ContainsFunc(t.columns, lacksIt) && !t.columns[0].words[0].is(idWord)
}

// column finds a column without regard to case, or returns nil.
func (t *table) column(name string) *column {
	return t.first(func(c *column) bool { return strings.EqualFold(c.Name, name) })
}

func (t *table) first(matches func(*column) bool) *column {
	if i := slices.IndexFunc(t.columns, matches); i >= 0 {
		return t.columns[i]
	}
	return nil
}

func (t *table) hasColumnWith(k kind) bool {
	return t.first(func(c *column) bool { return c.words.has(k) }) != nil
}

// hasFile is false for a table that keeps only aggregates or lives in Doris. Only its names can be read.
func (t *table) hasFile() bool { return len(t.Current.Parts) > 0 }

// isNamedBy reports whether words say what the table's rows are, as "order" does for shop_orders.
func (t *table) isNamedBy(words name) bool {
	return t.thing.endsIn(words) || t.words.endsIn(words) || words.abbreviates(t.thing)
}

func (c *column) isText() bool { return c.typ.Kind == sql.Varchar }

func (c *column) isWhole() bool {
	return c.typ.IsInteger() || c.typ.Kind == sql.Decimal && c.typ.Scale == 0
}

// canIdentify reports whether the type is one that keys have.
func (c *column) canIdentify() bool { return c.isText() || c.isWhole() }

// isReference reports whether the name is that of an id, a code or a serial number.
func (c *column) isReference() bool {
	last := c.words.last()
	// "Order number" refers, but "total number" and "part numbers" count.
	counts := last.is(numberWord) && (last.isPlural || c.stem.has(totalWord|meanWord|runningWord))
	return len(c.stem) < len(c.words) && !counts || last.is(identifierWord)
}

// isSerial reports whether the name is that of a row's place, such as "line number".
func (c *column) isSerial() bool {
	return c.isWhole() && c.stem.last().is(serialWord) && !c.stem.last().isPlural &&
		(c.isReference() || c.stem.only(serialWord))
}

// isOwnReference reports whether the column is named as its table's own id: id, or order_id in orders.
func (c *column) isOwnReference() bool {
	return c.isReference() && (len(c.stem) == 0 || c.table.isNamedBy(c.stem))
}

// isKey reports whether the column is guessed to be the whole key of its table.
func (c *column) isKey() bool {
	key := c.table.Guess.Key
	return len(key) == 1 && strings.EqualFold(key[0], c.Name)
}
