package typed

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

var (
	// textMatches holds the SQL of each operator that matches text.
	textMatches = map[catalog.Op]string{
		catalog.OpContains:    "INSTR(LOWER(%s), LOWER(%s)) > 0",
		catalog.OpNotContains: "INSTR(LOWER(%s), LOWER(%s)) = 0",
		catalog.OpStartsWith:  "STARTS_WITH(LOWER(%s), LOWER(%s))",
		catalog.OpEndsWith:    "ENDS_WITH(LOWER(%s), LOWER(%s))",
	}
	numberText = regexp.MustCompile(`^-?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?$`)
)

// passesNull reports a filter that holds where there is no value.
func passesNull(filter catalog.Filter) bool {
	operator, _, _ := filter.Test()
	return operator.PassesNull
}

// Condition writes a filter on subject, which has the given type.
func Condition(subject string, typ sql.Type, filter catalog.Filter) (string, error) {
	operator, values, isKnown := filter.Test()
	op := operator.Op
	switch {
	case !isKnown:
		return "", invalid("typed/unknown_operator", filter.Op, filter.Op.SchemaDescription())
	case !operator.Takes(len(values)):
		return "", invalid("typed/value_count", filter.Field, len(values), op, catalog.MaxFilterValues)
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
		literal, err := Literal(value, typ, filter.Field)
		if err != nil {
			return "", err
		}
		literals[i] = literal
	}
	switch op {
	case catalog.OpBetween:
		return subject + " BETWEEN " + literals[0] + " AND " + literals[1], nil
	case catalog.OpIn, catalog.OpNotIn:
		keywords := strings.ReplaceAll(string(op), "_", " ")
		return subject + " " + keywords + " (" + strings.Join(literals, ", ") + ")", nil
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
	return "", invalid("typed/value_misfit", value, field, typ)
}

func invalid(id phrase.ID, args ...any) error {
	return message.Error(engine.CodeInvalidArgument, id, args...)
}
