package keyword

import (
	"slices"

	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

// addMetric names a metric, unless it aggregates a table that the vocabulary lacks.
func (v *Vocabulary) addMetric(metric *meaning.Metric) {
	isOutside := func(table *meaning.Table) bool { return !v.has(table) }
	if metric.Problem != nil || slices.ContainsFunc(metric.Tables(), isOutside) {
		return
	}
	f := &field{table: metric.Tables()[0].Name, name: metric.ID, metric: metric}
	f.formula = f.addPart(catalog.Measure{Metric: metric.ID})
	v.fields = append(v.fields, f)
	for _, name := range slices.Concat([]string{metric.ID, metric.Label}, metric.Synonyms) {
		v.names.add(name, sense{kind: kindField, field: f})
	}
}

// addFilter names a filter of the model, which is read as the one value of a column of its own.
func (v *Vocabulary) addFilter(filter *meaning.Filter) {
	if !v.has(filter.Table) {
		return
	}
	f := &field{
		table: filter.Table.Name, name: filter.ID, typ: sql.Type{Kind: sql.Boolean}, label: true, isFilter: true,
	}
	v.fields = append(v.fields, f)
	for _, name := range append([]string{filter.ID}, filter.Synonyms...) {
		v.names.add(name, sense{kind: kindValue, value: "true", field: f})
	}
}

func (s sense) isMetric() bool { return s.kind == kindField && s.field.metric != nil }

// counts reports a metric that is a number of things.
func (f *field) counts() bool {
	if f.metric == nil {
		return false
	}
	only, isBare := f.metric.Formula.(*meaning.Aggregate)
	return isBare && only.Counts()
}

// overColumns lets a reviewed metric win over the numeric columns that go by the same word, and over another metric
// whose synonym that is. Its sense keeps one such column, for what only a column can do, as in "average revenue".
func overColumns(senses []sense, typed string) []sense {
	if !slices.ContainsFunc(senses, sense.isMetric) {
		return senses
	}
	isColumn := func(s sense) bool { return s.kind == kindField && s.field.isColumn() && s.field.measures() }
	hasThatID := func(s sense) bool { return s.isMetric() && Fold(s.field.name) == Fold(typed) }
	columns := slices.DeleteFunc(slices.Clone(senses), func(s sense) bool { return !isColumn(s) })
	isByID := slices.ContainsFunc(senses, hasThatID)
	senses = slices.DeleteFunc(senses, func(s sense) bool {
		return isColumn(s) || s.isMetric() && isByID && !hasThatID(s)
	})
	for i, s := range senses {
		if s.isMetric() && len(columns) == 1 {
			senses[i].outranked = columns[0].field
		}
	}
	return senses
}

// meansMetric tells, for a word that names a metric and something else, such as the table "orders", whether it stands
// where a figure is asked for.
func meansMetric(words []word, at int) bool {
	w := words[at]
	follows := func(ids ...keywordID) bool { return at > 0 && words[at-1].can(ids...) }
	isFigure := func(w word) bool {
		return !slices.ContainsFunc(w.senses, func(s sense) bool { return s.kind != kindField || !s.field.measures() })
	}
	hasFigure := slices.ContainsFunc(words, isFigure)
	rank := slices.IndexFunc(words[:at], func(w word) bool { return w.can(kwTop, kwBottom) })
	beforeData := at+1 < len(words) && (words[at+1].has(kindField) || words[at+1].has(kindTable))
	switch {
	case beforeData && (w.has(kindKeyword) || w.has(kindValue)):
		return false // "total sales", "returned orders"
	case follows(kwCount, kwDistinct), at+1 < len(words) && words[at+1].can(kwCount) && attaches(words, at+1):
		return w.names((*field).counts)
	case isGroup(words, at):
		return rank >= 0 && !hasFigure // "top 3 region by orders"
	case rank >= 0 && rank >= at-2:
		return !hasFigure && hasSubjectBefore(words, rank) // "the region with the most orders"
	}
	isListed := follows(kwAnd) && at > 1 && isFigure(words[at-2]) ||
		at+2 < len(words) && words[at+1].can(kwAnd) && isFigure(words[at+2])
	isCounted := slices.ContainsFunc(words, func(w word) bool {
		return len(w.senses) == 1 && w.can(kwCount, kwDistinct)
	})
	return isListed || !hasFigure && !isCounted
}

func hasSubjectBefore(words []word, end int) bool {
	for at := range end {
		if namesSubject(words, at) {
			return true
		}
	}
	return false
}
