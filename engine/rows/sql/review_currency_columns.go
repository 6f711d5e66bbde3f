package sql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
)

// A currencyColumn says which currency amounts are in. The caller may not be able to read it.
type currencyColumn struct {
	table *access.Table
	// name is empty where there is none.
	name string
	// link leads to the table from that of the amounts, if it is their header.
	link *access.Link
}

// hasCurrencies reports whether any column of a table, or of a rollup's table, has a currency.
func (c *currencyCheck) hasCurrencies(table *access.Table) bool {
	base := baseOf(c.stmt.view, table)
	return slices.ContainsFunc(base.Columns, func(column access.Column) bool {
		return c.currencyColumn(tableColumn{base, &column}).name != ""
	})
}

func (c *currencyCheck) currencyColumn(amount tableColumn) currencyColumn {
	switch {
	case amount.Column == nil, catalog.IsNone(amount.Currency):
		return currencyColumn{}
	case amount.Currency != "":
		return currencyColumn{table: amount.table, name: amount.Currency}
	case declaredCurrency(amount.table) != "", !c.stmt.looksLikeMoney(amount):
		return currencyColumn{}
	}
	if name := c.namedCurrency(amount.table, amount.Name); name != "" {
		return currencyColumn{table: amount.table, name: name}
	}
	return c.headerCurrency(amount)
}

// declaredCurrency returns the first column that the catalog names as the currency of one of a table's.
func declaredCurrency(table *access.Table) string {
	for _, column := range table.Columns {
		if column.Currency != "" && !catalog.IsNone(column.Currency) {
			return column.Currency
		}
	}
	return ""
}

// namedCurrency finds a column that is named as a currency, hidden or not. Of several, it takes the one that is named
// after the amount, else the plainest, and last one such as base_currency, which amounts are converted to.
func (c *currencyCheck) namedCurrency(table *access.Table, amount string) string {
	names, known := c.named[table]
	if !known {
		for _, column := range table.Version.Columns {
			if isCurrencyName(column.Name) && !isFractional(access.Column{Column: column}) {
				names = append(names, column.Name)
			}
		}
		c.named[table] = names
	}
	rank := func(name string) int {
		switch qualifier := currencyQualifier(name); {
		case qualifier == "":
			return 1
		case strings.Contains(spaced(amount), qualifier):
			return 0
		case isBaseName(qualifier):
			return 3
		}
		return 2
	}
	if len(names) == 0 {
		return ""
	}
	return slices.MinFunc(names, func(a, b string) int { return rank(a) - rank(b) })
}

func isFractional(column access.Column) bool {
	typ, _ := ParseType(column.Type) // a stored type always parses
	return typ.IsNumeric() && !typ.IsInteger()
}

// looksLikeMoney guesses by name. Failing that, whole numbers beside fractions are quantities,
// and without any fraction they are the amounts.
func (s *Statement) looksLikeMoney(column tableColumn) bool {
	isOtherThing := column.Role != "" && column.Role != catalog.RoleMeasure || s.isDeclaredKey(column)
	typ, _ := ParseType(column.Type) // a stored type always parses
	switch {
	case column.Format == "currency":
		return true
	case typ.IsTemporal():
		return false
	case isOtherThing, column.Unit != "", column.Format == "percent":
		return false
	case isNotMoneyName(column.Name), isCurrencyName(column.Name):
		return false
	case isMoneyName(column.Name), isFractional(*column.Column):
		return true
	}
	return typ.IsInteger() && !slices.ContainsFunc(column.table.Columns, isFractional)
}

// isCurrency reports whether a value is a column that says which currency amounts are in.
func (n *node) isCurrency() bool {
	if !n.isStored() {
		return false
	}
	declaresIt := func(c access.Column) bool { return strings.EqualFold(c.Currency, n.field.name) }
	return isCurrencyName(n.field.name) || slices.ContainsFunc(n.field.source.scan.table.Columns, declaresIt)
}

// currenciesOf returns the first and the last of the currencies in the caller's rows of a table: none if it has no
// rows. A table that keeps no rows is asked through a rollup that groups by the currency.
func (c *currencyCheck) currenciesOf(table *access.Table, column string) (ends []string, answered bool) {
	id := currencyColumn{table: table, name: column}
	ends, answered = c.ends[id]
	if !answered {
		ends, answered = c.askForCurrencies(table, column)
	}
	if answered {
		c.ends[id] = ends
	}
	return ends, answered
}

func (r *reviewer) askForCurrencies(table *access.Table, column string) (ends []string, answered bool) {
	keepsIt := func(t access.Table) bool { return t.ID == table.ID && t.Column(column) != nil }
	at := slices.IndexFunc(r.stmt.view.Tables, keepsIt)
	if at < 0 || table.Column(column) == nil {
		return nil, false
	}
	currency := &Cast{Expr: &Name{Column: column}, Type: Type{Kind: Varchar}}
	rows, answered := r.askTree(&Query{Body: &Select{
		Items: []SelectItem{{Expr: callOf(0, "MIN", currency)}, {Expr: callOf(0, "MAX", currency)}},
		From:  &TableRef{Name: r.stmt.view.Tables[at].Name},
	}})
	if len(rows) == 0 || rows[0][0] == nil {
		return nil, answered
	}
	return []string{fmt.Sprint(rows[0][0]), fmt.Sprint(rows[0][1])}, true
}
