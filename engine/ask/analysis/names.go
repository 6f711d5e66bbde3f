package analysis

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
)

// isForChinesePerson is false for an agent, whose program may rely on the names of a result's columns.
func (a *answerBuild) isForChinesePerson() bool {
	rights, err := a.Access.Rights(a.caller)
	return err == nil && access.IsPersonal(rights.Grant) && strings.HasPrefix(a.vocabulary.Locale.Dictionary, "zh")
}

// namedInChinese renames the outputs that the readers have named in English, such as "count" and "month".
// An output keeps its name where the query would not compile with the other.
func (a *answerBuild) namedInChinese(q catalog.Query) catalog.Query {
	try := func(old, name string) {
		if other := withOutputNamed(q, old, name); old != "" && typed.Check(a.vocabulary.Model, other) == nil {
			q = other
		}
	}
	parts := a.words.Parts(q)
	for _, d := range q.ShownDimensions() {
		if d.Grain != "" && d.Name != d.Field {
			try(d.Name, parts.Group([]catalog.Dimension{d}))
		}
	}
	for _, m := range q.ShownMeasures() {
		if m.Name != m.Field && m.Name != m.Metric {
			try(m.Name, parts.ChineseName(m))
		}
	}
	return q
}

// withOutputNamed gives an output another name, also where the other parts of the query refer to it.
func withOutputNamed(q catalog.Query, old, name string) catalog.Query {
	rename := renaming(old, name)
	quoted := func(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
	q.Dimensions = slices.Clone(q.Dimensions)
	for i, d := range q.Dimensions {
		q.Dimensions[i].Name = rename(d.Name)
	}
	q.Measures = engine.Map(q.Measures, func(m catalog.Measure) catalog.Measure {
		m.Name, m.Of, m.Formula = rename(m.Name), rename(m.Of), strings.ReplaceAll(m.Formula, quoted(old), quoted(name))
		if m.Within != nil {
			m.Within = engine.Map(m.Within, rename)
		}
		return m
	})
	return renamed(q, old, name)
}

func renaming(old, name string) func(output string) string {
	return func(output string) string {
		if output == old {
			return name
		}
		return output
	}
}

// renamed makes the order, the thresholds and the ranking name another output.
func renamed(q catalog.Query, old, name string) catalog.Query {
	rename := renaming(old, name)
	q.Order, q.Having = slices.Clone(q.Order), slices.Clone(q.Having)
	for i, order := range q.Order {
		q.Order[i].Field = rename(order.Field)
	}
	for i, f := range q.Having {
		q.Having[i].Field, q.Having[i].Than = rename(f.Field), rename(f.Than)
	}
	if q.Top != nil {
		q.Top = new(*q.Top)
		q.Top.By, q.Top.Per = rename(q.Top.By), engine.Map(q.Top.Per, rename)
	}
	return q
}
