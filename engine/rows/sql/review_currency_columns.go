package sql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
)

// hasCurrencies reports whether any column of a table, or of a rollup's table, can have a currency.
func (s *Statement) hasCurrencies(table *access.Table) bool {
	return slices.ContainsFunc(baseOf(s.view, table).Columns, func(c access.Column) bool {
		return c.Currency != "" || isCurrencyName(c.Name)
	})
}

// currencyColumn names the column that says which currency a column's amounts are in, or returns "".
// Where it is declared, the caller may not be able to read it.
func (s *Statement) currencyColumn(amount tableColumn) string {
	switch {
	case amount.Column == nil, catalog.IsNone(amount.Currency):
		return ""
	case amount.Currency != "":
		return amount.Currency
	}
	currency := plainCurrencyColumn(amount.table)
	if currency == "" || !s.looksLikeMoney(amount) {
		return ""
	}
	return currency
}

// plainCurrencyColumn finds the one column of a table that is named as a currency, unless the catalog speaks of any.
func plainCurrencyColumn(table *access.Table) (name string) {
	for _, column := range table.Columns {
		if column.Currency != "" && !catalog.IsNone(column.Currency) {
			return ""
		}
		if !isCurrencyName(column.Name) || isFractional(column) {
			continue
		}
		if name != "" {
			return ""
		}
		name = column.Name
	}
	return name
}

func isFractional(column access.Column) bool {
	typ, _ := ParseType(column.Type) // a stored type always parses
	return typ.IsNumeric() && !typ.IsInteger()
}

// looksLikeMoney guesses by name. Failing that, whole numbers beside fractions are quantities,
// and without any fraction they are the amounts.
func (s *Statement) looksLikeMoney(column tableColumn) bool {
	isOtherThing := column.Role != "" && column.Role != catalog.RoleMeasure || s.isDeclaredKey(column)
	switch {
	case column.Format == "currency":
		return true
	case isOtherThing, column.Unit != "", column.Format == "percent":
		return false
	case isNotMoneyName(column.Name), isCurrencyName(column.Name):
		return false
	case isMoneyName(column.Name), isFractional(*column.Column):
		return true
	}
	typ, _ := ParseType(column.Type)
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
func (r *reviewer) currenciesOf(table *access.Table, column string) (ends []string, answered bool) {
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
