package typed

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

// MaxFilterValues is the longest list that a filter may have.
const MaxFilterValues = 1000

var (
	// textMatches holds the SQL of each operator that matches text.
	textMatches = map[catalog.Op]string{
		catalog.OpContains:    "INSTR(LOWER(%s), LOWER(%s)) > 0",
		catalog.OpNotContains: "INSTR(LOWER(%s), LOWER(%s)) = 0",
		catalog.OpStartsWith:  "STARTS_WITH(LOWER(%s), LOWER(%s))",
		catalog.OpEndsWith:    "ENDS_WITH(LOWER(%s), LOWER(%s))",
	}
	numberText  = regexp.MustCompile(`^-?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?$`)
	quarterText = regexp.MustCompile(`^(\d{4})-?[Qq]([1-4])$`)
)

// passesNull reports a filter that holds where there is no value.
func passesNull(filter catalog.Filter) bool {
	operator, _, _ := filter.Test()
	return operator.PassesNull
}

// Condition writes a filter on subject, which has the given type.
func Condition(subject string, typ sql.Type, filter catalog.Filter) (string, error) {
	operator, values, isKnown := filter.Test()
	op, countFits := operator.Op, len(values) == operator.Values
	if operator.Values == catalog.ValueList {
		countFits = len(values) > 0 && len(values) <= MaxFilterValues
	}
	switch {
	case !isKnown:
		return "", message.Error(engine.CodeInvalidArgument, "typed/not_operator_filter", filter.Op, filter.Op.SchemaDescription())
	case !countFits:
		return "", message.Error(engine.CodeInvalidArgument, "typed/filter_values_which", filter.Field, len(values), op, MaxFilterValues)
	case op == catalog.OpIsNull:
		return subject + " IS NULL", nil
	case op == catalog.OpNotNull:
		return subject + " IS NOT NULL", nil
	case op == catalog.OpExcludes:
		filter.Op = catalog.OpNotIn
		others, err := Condition(subject, typ, filter)
		return "(" + subject + " IS NULL OR " + others + ")", err
	case operator.MatchesText:
		return fmt.Sprintf(textMatches[op], "CAST("+subject+" AS VARCHAR)", sql.QuoteString(string(values[0]))), nil
	case typ.IsTemporal():
		return periodCondition(subject, op, filter.Field, values)
	}
	literals := make([]string, len(values))
	for i, value := range values {
		var err error
		if literals[i], err = Literal(value, typ, filter.Field); err != nil {
			return "", err
		}
	}
	switch op {
	case catalog.OpBetween:
		return subject + " BETWEEN " + literals[0] + " AND " + literals[1], nil
	case catalog.OpIn, catalog.OpNotIn:
		return subject + " " + strings.ReplaceAll(string(op), "_", " ") + " (" + strings.Join(literals, ", ") + ")", nil
	}
	return subject + " " + string(op) + " " + literals[0], nil
}

// Literal writes a value for a column of the type, refusing one that would silently match nothing.
func Literal(value catalog.Scalar, typ sql.Type, field string) (string, error) {
	text := strings.TrimSpace(string(value))
	_, isPeriod := parsePeriod(text)
	switch truth := strings.ToUpper(text); {
	case typ.IsNumeric() && numberText.MatchString(text):
		return text, nil
	case typ.Kind == sql.Boolean && (truth == "TRUE" || truth == "FALSE"):
		return truth, nil
	case typ.Kind == sql.Varchar || typ.IsTemporal() && isPeriod:
		return sql.QuoteString(string(value)), nil
	}
	return "", misfit(field, value, typ.String())
}

func misfit(field string, value catalog.Scalar, what string) error {
	return message.Error(engine.CodeInvalidArgument, "typed/no_value_which", value, field, what)
}

// A Period is the times from start up to but not including end.
type Period struct{ Start, End time.Time }

func parsePeriod(text string) (Period, bool) {
	if match := quarterText.FindStringSubmatch(text); match != nil {
		start, err := time.Parse("2006", match[1])
		start = start.AddDate(0, 3*int(match[2][0]-'1'), 0)
		return Period{start, start.AddDate(0, 3, 0)}, err == nil
	}
	for layout, length := range map[string][3]int{"2006": {1, 0, 0}, "2006-01": {0, 1, 0}, time.DateOnly: {0, 0, 1}} {
		if start, err := time.Parse(layout, text); err == nil {
			return Period{start, start.AddDate(length[0], length[1], length[2])}, true
		}
	}
	start, err := time.Parse(time.DateTime, strings.Replace(text, "T", " ", 1))
	if strings.Contains(text, ".") {
		return Period{start, start.Add(time.Microsecond)}, err == nil
	}
	return Period{start, start.Add(time.Second)}, err == nil
}

func timeLiteral(at time.Time) string {
	if last := time.Date(9999, 12, 31, 23, 59, 59, 999999000, time.UTC); at.After(last) {
		at = last
	}
	return sql.QuoteString(strings.TrimSuffix(at.Format(time.DateTime+".999999"), " 00:00:00"))
}

func PeriodsOf(field string, values []catalog.Scalar) ([]Period, error) {
	periods := make([]Period, len(values))
	for i, value := range values {
		var valid bool
		if periods[i], valid = parsePeriod(strings.TrimSpace(string(value))); !valid {
			return nil, misfit(field, value, "a date")
		}
	}
	return periods, nil
}

func periodCondition(subject string, op catalog.Op, field string, values []catalog.Scalar) (string, error) {
	periods, err := PeriodsOf(field, values)
	if err != nil {
		return "", err
	}
	from := func(at time.Time) string { return subject + " >= " + timeLiteral(at) }
	before := func(at time.Time) string { return subject + " < " + timeLiteral(at) }
	switch first := periods[0]; op {
	case catalog.OpLess:
		return before(first.Start), nil
	case catalog.OpAtMost:
		return before(first.End), nil
	case catalog.OpGreater:
		return from(first.End), nil
	case catalog.OpAtLeast:
		return from(first.Start), nil
	case catalog.OpBetween:
		periods = []Period{{first.Start, periods[1].End}}
	}
	within := "(" + strings.Join(engine.Map(periods, func(p Period) string { return from(p.Start) + " AND " + before(p.End) }), " OR ") + ")"
	if op == catalog.OpNotEqual || op == catalog.OpNotIn {
		return "NOT " + within, nil
	}
	return within, nil
}

func StartsPeriod(at time.Time, grain string) bool {
	onHour := at.Equal(at.Truncate(time.Hour))
	switch midnight := onHour && at.Hour() == 0; grain {
	case "hour":
		return onHour
	case "day":
		return midnight
	case "week":
		return midnight && at.Weekday() == time.Monday
	default:
		return midnight && at.Day() == 1 && int(at.Month()-1)%grainMonths[grain] == 0
	}
}

// CutsBetween reports whether a filter on a date keeps or drops each period of a grain as a whole.
func CutsBetween(filter catalog.Filter, grain string) bool {
	operator, values, _ := filter.Test()
	op := operator.Op
	periods, err := PeriodsOf(filter.Field, values)
	if err != nil || operator.MatchesText {
		return false
	}
	for i, p := range periods {
		usesStart := op != catalog.OpAtMost && op != catalog.OpGreater && (op != catalog.OpBetween || i == 0)
		usesEnd := op != catalog.OpAtLeast && op != catalog.OpLess && (op != catalog.OpBetween || i == 1)
		if usesStart && !StartsPeriod(p.Start, grain) || usesEnd && !StartsPeriod(p.End, grain) {
			return false
		}
	}
	return true
}
