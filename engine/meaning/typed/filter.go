package typed

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

// MaxFilterValues is the longest list that a filter may have.
const MaxFilterValues = 1000

var (
	operatorSpellings = map[string]string{"eq": "=", "==": "=", "ne": "!=", "neq": "!=", "<>": "!=", "lt": "<", "lte": "<=", "gt": ">", "gte": ">=", "is_not_null": "not_null"}
	// valueCounts gives the number of values that each operator takes; -1 is any above none.
	valueCounts = map[string]int{
		"=": 1, "!=": 1, "<": 1, "<=": 1, ">": 1, ">=": 1, "in": -1, "not_in": -1, "excludes": -1, "between": 2,
		"contains": 1, "not_contains": 1, "starts_with": 1, "ends_with": 1, "is_null": 0, "not_null": 0,
	}
	textMatches = map[string]string{
		"contains": "INSTR(LOWER(%s), LOWER(%s)) > 0", "not_contains": "INSTR(LOWER(%s), LOWER(%s)) = 0",
		"starts_with": "STARTS_WITH(LOWER(%s), LOWER(%s))", "ends_with": "ENDS_WITH(LOWER(%s), LOWER(%s))",
	}
	numberText  = regexp.MustCompile(`^-?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?$`)
	quarterText = regexp.MustCompile(`^(\d{4})-?[Qq]([1-4])$`)
)

func operatorOf(filter catalog.Filter) (op string, values []catalog.Scalar) {
	values, op = filter.Values, strings.ReplaceAll(strings.ToLower(filter.Op), " ", "_")
	if filter.Value != nil {
		values = append([]catalog.Scalar{*filter.Value}, values...)
	}
	if op = cmp.Or(operatorSpellings[op], op); op == "" && filter.Values != nil {
		op = "in"
	}
	return cmp.Or(op, "="), values
}

// passesNull reports a filter that holds where there is no value.
func passesNull(filter catalog.Filter) bool {
	op, _ := operatorOf(filter)
	return op == "is_null" || op == "excludes"
}

// Condition writes a filter on subject, which has the given type.
func Condition(subject string, typ sql.Type, filter catalog.Filter) (string, error) {
	op, values := operatorOf(filter)
	count, known := valueCounts[op]
	switch {
	case !known:
		return "", invalid("%.40q is not an operator of a filter.", filter.Op).Remedy("Use =, !=, <, <=, >, >=, in, not_in, excludes, between, contains, not_contains, starts_with, ends_with, is_null or not_null.")
	case count >= 0 && len(values) != count || count < 0 && (len(values) == 0 || len(values) > MaxFilterValues):
		return "", invalid("The filter on %q has %d values, which %s cannot use.", filter.Field, len(values), op).
			Remedy("Give value to compare with, two values for between, from 1 to %d for in, and none for is_null.", MaxFilterValues)
	case count == 0:
		return subject + map[string]string{"is_null": " IS NULL", "not_null": " IS NOT NULL"}[op], nil
	case op == "excludes":
		filter.Op = "not_in"
		others, err := Condition(subject, typ, filter)
		return "(" + subject + " IS NULL OR " + others + ")", err
	case textMatches[op] != "":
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
	case "between":
		return subject + " BETWEEN " + literals[0] + " AND " + literals[1], nil
	case "in", "not_in":
		return subject + " " + strings.ReplaceAll(op, "_", " ") + " (" + strings.Join(literals, ", ") + ")", nil
	}
	return subject + " " + op + " " + literals[0], nil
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
	return invalid("%.60q is no value for %q, which is %s.", value, field, what).Remedy("Write numbers as 1234.5, dates as 2025-03, 2025-03-01 or 2025-03-01 16:00:00 with no zone, times as 2025-03-01 16:12:08 without a zone, and booleans as true or false.")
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

func periodCondition(subject, op, field string, values []catalog.Scalar) (string, error) {
	periods, err := PeriodsOf(field, values)
	if err != nil {
		return "", err
	}
	from := func(at time.Time) string { return subject + " >= " + timeLiteral(at) }
	before := func(at time.Time) string { return subject + " < " + timeLiteral(at) }
	switch first := periods[0]; op {
	case "<":
		return before(first.Start), nil
	case "<=":
		return before(first.End), nil
	case ">":
		return from(first.End), nil
	case ">=":
		return from(first.Start), nil
	case "between":
		periods = []Period{{first.Start, periods[1].End}}
	}
	within := "(" + strings.Join(engine.Map(periods, func(p Period) string { return from(p.Start) + " AND " + before(p.End) }), " OR ") + ")"
	if slices.Contains([]string{"!=", "not_in"}, op) {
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
	op, values := operatorOf(filter)
	periods, err := PeriodsOf(filter.Field, values)
	if err != nil || strings.Contains(op, "contains") || strings.HasSuffix(op, "_with") {
		return false
	}
	for i, p := range periods {
		usesStart := op != "<=" && op != ">" && (op != "between" || i == 0)
		usesEnd := op != ">=" && op != "<" && (op != "between" || i == 1)
		if usesStart && !StartsPeriod(p.Start, grain) || usesEnd && !StartsPeriod(p.End, grain) {
			return false
		}
	}
	return true
}
