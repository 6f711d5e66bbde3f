package sentence

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/otflash/flash/store/catalog"
)

func (s saying) measure(m catalog.Measure) string {
	said := s.figure(m)
	if tests := s.tests(m.Filters, m.Has); len(tests) > 0 {
		said = s.say("narrowed", said, s.list("all", tests))
	}
	return said
}

func (s saying) figure(m catalog.Measure) string {
	switch {
	case m.Metric != "":
		if metric, err := s.model.Metric(m.Metric); err == nil {
			return spaced(cmp.Or(metric.Label, metric.ID))
		}
		return m.Metric
	case m.Formula != "":
		return s.formula(m)
	case m.Show != "" && m.Since != nil && m.Since.Grain != "" && !s.isBrief:
		return s.say("since", s.say(m.Show, s.output(m.Of)), s.say(m.Since.Grain))
	case m.Show != "":
		return s.say(m.Show, s.output(m.Of))
	case len(m.Per) > 0:
		return s.say(m.Aggregate, s.say("per", s.output(m.Of), s.dimensions(m.Per, false)))
	case m.Of != "":
		return s.say(m.Aggregate, s.output(m.Of))
	}
	return s.aggregate(m)
}

func (s saying) aggregate(m catalog.Measure) string {
	column := s.columnOf(m.Table, m.Field)
	subject := s.field(m.Table, m.Field, "")
	if m.Expression != "" {
		subject = s.arithmetic(m.Expression, spaced)
	}
	switch isDate := column != nil && column.Type.IsTemporal(); {
	case m.Aggregate == "count" && m.Field == "" && m.Expression == "":
		return s.say("count", s.rowsOf(cmp.Or(m.Table, s.Table)))
	case m.Aggregate == "distinct" && column != nil && column.Entity != "" && s.isBrief:
		return s.say("count", s.thingOf(m.Table, m.Field, "", true))
	case m.Aggregate == "distinct" && column != nil:
		return s.say("distinct", s.thingOf(m.Table, m.Field, "", true))
	case m.Aggregate == "sum" && s.isBrief:
		return subject
	case m.Aggregate == "sum" && s.isEnglish && strings.HasPrefix(strings.ToLower(subject), "total"):
		return s.say("sum_of_total", subject)
	case isDate && m.Aggregate == "min":
		return s.say("earliest", subject)
	case isDate && m.Aggregate == "max":
		return s.say("latest", subject)
	}
	return s.say(m.Aggregate, subject)
}

// rowsOf names a table's rows as things where they have a key of their own, and else as its rows.
func (s saying) rowsOf(tableName string) string {
	table := s.model.Table(tableName)
	switch {
	case table == nil || len(table.Key) != 1 || strings.Contains(strings.ToLower(table.Key[0].Name), "row"):
		return s.say("rows", spaced(tableName))
	case table.Key[0].Entity != "" && table.Label == "":
		return s.inflected(spaced(table.Key[0].Entity), true)
	}
	return s.things(tableName, true)
}

// formula says one by its parts or, where its name tells what kind it is, by that.
func (s saying) formula(m catalog.Measure) string {
	names, kind := quotedName.FindAllStringSubmatch(m.Formula, 2), kindOf(m)
	at := slices.IndexFunc(s.Measures, func(other catalog.Measure) bool {
		return len(names) == 2 && other.Name == names[0][1]
	})
	switch {
	case kind == "" || at < 0:
		return s.arithmetic(m.Formula, s.output)
	case kind == "share" && s.isAlone:
		return s.say("share", s.measure(s.Measures[at]))
	case kind == "share":
		return s.say("part", s.output(names[1][1]))
	case s.isAlone && (kind == "difference" || kind == "ratio"):
		return s.arithmetic(m.Formula, s.output)
	}
	return s.say(kind, s.figure(s.Measures[at]))
}

var (
	quotedName     = regexp.MustCompile("[`\"]((?:[^`\"]|``|\"\")*)[`\"]")
	nameOrOperator = regexp.MustCompile(quotedName.String() + `| [-+*/] `)
)

// arithmetic puts the names and the operators of an expression into words.
func (s saying) arithmetic(expression string, name func(string) string) string {
	return nameOrOperator.ReplaceAllStringFunc(expression, func(part string) string {
		if part[0] == ' ' {
			return " " + s.say(part[1:2]) + " "
		}
		return name(strings.ReplaceAll(part[1:len(part)-1], part[:1]+part[:1], part[:1]))
	})
}
