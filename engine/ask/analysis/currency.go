package analysis

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
)

// mixedCurrency finds a currency column with several values, where the query adds up that table's amounts
// and neither groups by the currency nor keeps only one.
func (a *answerBuild) mixedCurrency(q catalog.Query) (catalog.Dimension, bool) {
	for _, category := range a.vocabulary.Categories(maxOfferedValues) {
		if !category.Currency || groupsBy(q, category) || pins(q.Filters, category) {
			continue
		}
		table := a.vocabulary.Model.Table(category.Table).Table
		for _, m := range q.Measures {
			if m.Table == category.Table && !pins(m.Filters, category) && isAmount(m, table) {
				return catalog.Dimension{Table: category.Table, Field: category.Column, Name: category.Column}, true
			}
		}
	}
	return catalog.Dimension{}, false
}

func mixesCurrencies(currency catalog.Dimension) []engine.Warning {
	return []engine.Warning{message.Warning("MIXED_CURRENCIES", "analysis/mixed_currencies", currency.Field)}
}

func groupsBy(q catalog.Query, category keyword.Category) bool {
	return slices.ContainsFunc(q.Dimensions, func(d catalog.Dimension) bool {
		return d.Table == category.Table && d.Field == category.Column
	})
}

func isOn(f catalog.Filter, category keyword.Category) bool {
	return f.Table == category.Table && f.Field == category.Column
}

// pins reports whether the filters keep just one value of a category.
func pins(filters []catalog.Filter, category keyword.Category) bool {
	return slices.ContainsFunc(filters, func(f catalog.Filter) bool {
		isEquality := f.Op == "" || f.Op == catalog.OpEqual || f.Op == catalog.OpIn
		return isOn(f, category) && isEquality && len(f.Values) < 2
	})
}

// isAmount guesses whether a measure of a table is money.
func isAmount(m catalog.Measure, table *access.Table) bool {
	column := table.Column(m.Field)
	switch {
	case m.Aggregate == "count" || m.Aggregate == "distinct":
		return false
	case m.Expression != "":
		return true
	case column == nil:
		return false
	}
	// Whole numbers beside fractions are quantities; without any fraction they are the amounts.
	return isFractional(*column) ||
		strings.HasSuffix(column.Type, "INT") && !slices.ContainsFunc(table.Columns, isFractional)
}

func isFractional(c access.Column) bool {
	return strings.HasPrefix(c.Type, "DECIMAL") || c.Type == "DOUBLE" || c.Type == "FLOAT"
}
