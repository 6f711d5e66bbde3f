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
	case m.Aggregate == "sum" && (s.isBrief || s.isEnglish && strings.HasPrefix(strings.ToLower(subject), "total")):
		return subject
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
	if table == nil || len(table.Key) != 1 || strings.Contains(strings.ToLower(table.Key[0].Name), "row") {
		return s.say("rows", spaced(tableName))
	}
	return s.things(tableName, true)
}

// shortNamed matches the names that a question gives to what it computes from two figures.
var shortNamed = regexp.MustCompile(`^(share|growth|change)\(`)

// formula says one by its parts. A title only says what kind it is, where its name tells that.
func (s saying) formula(m catalog.Measure) string {
	first := quotedName.FindStringSubmatch(m.Formula)
	if kind := shortNamed.FindStringSubmatch(m.Name); kind != nil && first != nil {
		at := slices.IndexFunc(s.Measures, func(other catalog.Measure) bool { return other.Name == first[1] })
		switch {
		case at >= 0 && kind[1] == "share" && s.isBrief:
			return s.say("share", s.measure(s.Measures[at]))
		case at >= 0 && kind[1] != "share":
			return s.say(kind[1], s.figure(s.Measures[at]))
		}
	}
	return s.arithmetic(nothingForNull.ReplaceAllString(m.Formula, "$1"), s.output)
}

var (
	quotedName     = regexp.MustCompile("[`\"]((?:[^`\"]|``|\"\")*)[`\"]")
	nameOrOperator = regexp.MustCompile(quotedName.String() + `| [-+*/] `)
	nothingForNull = regexp.MustCompile(`COALESCE\((` + quotedName.String() + `), 0\)`)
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
