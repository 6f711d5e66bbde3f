package sentence

import (
	"strconv"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store/catalog"
)

// Parts says the parts of one query, each by itself and without the days of its periods.
type Parts struct{ saying saying }

// Parts returns the Parts of a query.
func (w Writer) Parts(q catalog.Query) Parts {
	return Parts{saying{Writer: w, Query: q, isBrief: true, isAlone: true}}
}

// Measure says a figure. Unlike a title, it calls a sum a total.
func (p Parts) Measure(m catalog.Measure) string {
	s := p.saying
	s.isBrief = m.Aggregate != "sum" || len(m.Filters)+len(m.Has) > 0
	return s.measure(m)
}

// Group says the dimensions that make one group.
func (p Parts) Group(dimensions []catalog.Dimension) string {
	return p.saying.dimensions(dimensions, false)
}

// By is Group as what figures are split by.
func (p Parts) By(dimensions []catalog.Dimension) string {
	return p.saying.say("part_by", p.Group(dimensions))
}

// Condition says a filter with its alternatives, or a link that rows must have or lack.
func (p Parts) Condition(filters []catalog.Filter, has []catalog.Has) string {
	return p.saying.list("all", p.saying.tests(filters, has))
}

// Threshold says a test of an output.
func (p Parts) Threshold(f catalog.Filter) string {
	return p.saying.test(p.saying.output(f.Field), f, false)
}

// Rank says which places the query keeps.
func (p Parts) Rank() string {
	top := p.saying.Top
	key := map[bool]string{true: "part_bottom", false: "part_top"}[top.Bottom]
	if top.Skip > 0 {
		key += "_place"
	}
	return p.saying.perGroup(p.saying.say(key, strconv.Itoa(top.N), p.saying.output(p.saying.rankedBy())))
}

// Field names a column.
func (p Parts) Field(table, field string) string { return p.saying.field(table, field, "") }

// Periods names periods, such as "last month".
func (p Parts) Periods(values []string) []string { return engine.Map(values, p.saying.period) }
