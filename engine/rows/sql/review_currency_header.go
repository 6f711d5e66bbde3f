package sql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otflash/flash/engine/trust/access"
)

// An invoice has the currency, and its lines have the amounts. This file finds such a header, and joins it to the
// statement's private copy, so that a sum of the lines is checked whether or not the query reads the header.

// unseenHeader begins the label of an amount whose header is not among the caller's rows. The header's key follows.
const unseenHeader = "\x01"

// firstLookupID is above the id of any source that a query can have.
const firstLookupID = 1 << 24

// headerCurrency follows each link that leads to one row. The table that dates the rows is the likeliest header.
func (c *currencyCheck) headerCurrency(amount tableColumn) (found currencyColumn) {
	if amount.Format != "currency" && !isMoneyName(amount.Name) && !isFractional(*amount.Column) {
		return found
	}
	for _, link := range c.links() {
		if link.From.TableID != amount.table.ID || !strings.HasSuffix(link.Cardinality, "_to_one") {
			continue
		}
		header := c.stmt.view.TableNamed(link.To.Table)
		if header == nil {
			continue
		}
		name := cmp.Or(declaredCurrency(header), c.namedCurrency(header, amount.Name))
		if name != "" && (found.name == "" || strings.EqualFold(link.From.Column, amount.table.Guess.TimeVia)) {
			found = currencyColumn{header, name, &link}
		}
	}
	return found
}

// isOnHeader reports whether a value is made of amounts whose currency stands in another table.
func (c *currencyCheck) isOnHeader(value *node) bool {
	return slices.ContainsFunc(c.amountsIn(value), func(a amount) bool { return a.currency.link != nil })
}

// lookUpCurrency joins the header to the selection of the lines, once, and returns its currency.
func (c *currencyCheck) lookUpCurrency(lines *source, currency currencyColumn) *node {
	id := lookup{lines, *currency.link, currency.name}
	if label := c.lookups[id]; label != nil {
		return label
	}
	key := lines.read(currency.link.From.Column)
	stmt, err := Resolve(&Query{Body: &Select{
		Items: []SelectItem{{Expr: &Name{Column: currency.link.To.Column}}, {Expr: &Name{Column: currency.name}}},
		From:  &TableRef{Name: currency.table.Name},
	}}, c.stmt.view, c.stmt.now)
	if err != nil || key == nil {
		return nil
	}
	sel, adder := lines.owner, &resolver{lastID: firstLookupID + len(c.lookups)}
	header := adder.newSource(&source{derived: stmt.root}, sel, stmt.root, []string{"key", "currency"})
	sides := []*node{key, header.read("key")}
	if !sides[0].typ.IsInteger() || !sides[1].typ.IsInteger() {
		sides = []*node{asText(sides[0]), asText(sides[1])}
	}
	sel.from = &source{owner: sel, join: &join{kind: "LEFT", left: sel.from, right: header, on: holds("=", sides...)}}
	if !slices.Contains(c.stmt.Tables, currency.table) {
		c.stmt.Tables = append(c.stmt.Tables, currency.table)
	}
	label := asText(header.read("currency"))
	if currency.table.LimitsRows() {
		label = textCall("COALESCE", label, textCall("CONCAT", text(0, unseenHeader), asText(key)))
	}
	c.lookups[id] = label
	return label
}

// A lookup is one join of a header.
type lookup struct {
	lines    *source
	link     access.Link
	currency string
}
