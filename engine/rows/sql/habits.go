package sql

import "strings"

// foreignFunctions gives the Doris spelling of what other dialects call by each name.
var foreignFunctions = byEachName(map[string]string{
	"STRFTIME":                           "Write DATE_FORMAT(d, '%Y-%m-%d %H:%i:%s'): the date comes first, and %i is the minute. YEAR(d) and MONTH(d) give numbers.",
	"TO_CHAR FORMAT_DATE FORMATDATETIME": "Write DATE_FORMAT(d, '%Y-%m-%d %H:%i:%s') for a date, or FORMAT_ROUND(x, 2) for a number.",
	"FORMAT PRINTF":                      "Write FORMAT_ROUND(x, 2) for a number, DATE_FORMAT(d, '%Y-%m-%d') for a date, or CONCAT(a, b).",
	"STRPTIME PARSE_DATE DATE_PARSE":     "Write STR_TO_DATE(s, '%Y-%m-%d').",
	"TO_TIMESTAMP":                       "Write STR_TO_DATE(s, '%Y-%m-%d %H:%i:%s') for text, or FROM_UNIXTIME(seconds).",
	"JULIANDAY":                          "Write DATEDIFF(a, b) for the days from b to a.",
	"DATETIME":                           "Write NOW(), NOW() - INTERVAL 7 DAY or CAST(x AS DATETIME).",
	"GETDATE SYSDATE":                    "Write NOW().",
	"TODAY":                              "Write CURRENT_DATE.",
	"UNIXEPOCH EPOCH":                    "Write UNIX_TIMESTAMP(d).",
	"DATE_PART DATEPART":                 "Write EXTRACT(YEAR FROM d), or YEAR(d), MONTH(d) and the like.",
	"DATEADD":                            "Write DATE_ADD(d, INTERVAL 3 DAY).",
	"AGE DATE_DIFF TIMEDIFF":             "Write TIMESTAMPDIFF(unit, earlier, later), or DATEDIFF(later, earlier) for days.",
	"TIME CURTIME CURRENT_TIME":          "Write DATE_FORMAT(d, '%H:%i:%s'): there is no TIME type.",
	"MAKE_DATE DATEFROMPARTS":            "Write CAST(CONCAT_WS('-', y, m, d) AS DATE).",
	"EOMONTH":                            "Write LAST_DAY(d).",
	"TRUNC":                              "Write TRUNCATE(x, places) for a number, or DATE_TRUNC(d, 'month') for a date.",
	"STRING_AGG LISTAGG ARRAY_AGG COLLECT_LIST COLLECT_SET":  "Write GROUP_CONCAT(x ORDER BY x SEPARATOR ', ').",
	"PERCENTILE_CONT PERCENTILE_DISC QUANTILE QUANTILE_CONT": "Write PERCENTILE(x, 0.9) or MEDIAN(x).",
	"MODE":                 "GROUP BY the value, then ORDER BY COUNT(*) DESC LIMIT 1.",
	"TOTAL":                "Write COALESCE(SUM(x), 0).",
	"COUNTIF":              "Write COUNT_IF(condition).",
	"EVERY":                "Write BOOL_AND(condition).",
	"ARG_MAX ARGMAX LAST":  "Write MAX_BY(x, key).",
	"ARG_MIN ARGMIN FIRST": "Write MIN_BY(x, key).",
	"STDEV":                "Write STDDEV_SAMP(x).",
	"IIF IFF NVL2 DECODE":  "Write IF(condition, x, y) or a CASE.",
	"LEN":                  "Write CHAR_LENGTH(s).",
	"STRPOS CHARINDEX":     "Write INSTR(s, part).",
	"BTRIM":                "Write TRIM(s), or TRIM_IN(s, characters).",
	"CONTAINS":             "Write INSTR(s, part) > 0.",
	"REGEXP_LIKE REGEXP_MATCHES REGEXP_CONTAINS": "Write s REGEXP pattern.",
	"REGEXP_SUBSTR":                         "Write REGEXP_EXTRACT(s, pattern, 0).",
	"SPLIT STRING_TO_ARRAY SPLIT_BY_STRING": "Write SPLIT_PART(s, separator, n): there are no arrays.",
	"TO_NUMBER":                             "Write CAST(s AS DECIMAL(18,2)).",
	"SAFE_DIVIDE DIV0":                      "Write a / b, which is NULL when b is zero.",
	"JSON_EXTRACT JSON_VALUE JSON_EXTRACT_PATH_TEXT JSON_UNQUOTE": "Write JSON_EXTRACT_STRING(s, '$.key').",
	"RAND RANDOM UUID": "A receipt must replay, so nothing is random. For a sample, ORDER BY MD5(id).",
	"TYPEOF PG_TYPEOF": "Read the type in the result's resultColumnContracts.",
})

// misuses adds to the remedy when one of Doris's functions is called as another dialect's of the same name.
var misuses = byEachName(map[string]string{
	"DATE TIMESTAMP": " For DATE('now', '-7 days') write CURRENT_DATE - INTERVAL 7 DAY, for 'start of month' DATE_TRUNC(d, 'month'), and to read text STR_TO_DATE(s, '%d/%m/%Y').",
	"DATEDIFF":       " For another unit write TIMESTAMPDIFF(unit, earlier, later).",
	"MAX":            " For the greater of two values write GREATEST(a, b).",
	"MIN":            " For the lesser of two values write LEAST(a, b).",
	"ISNULL":         " For a default write IFNULL(x, y).",
})

func byEachName(table map[string]string) map[string]string {
	each := map[string]string{}
	for names, advice := range table {
		for name := range strings.FieldsSeq(names) {
			each[name] = advice
		}
	}
	return each
}

func foreignFunction(pos Pos, name, advice string) refusal {
	return refuse(pos, CodeUnknownFunction, "sql/no_function_here", name, advice)
}

func notADate(n *node) refusal {
	remedy := "Write dates as '2026-03-01' or '2026-03-01 16:12:08'. For a month, compare DATE_FORMAT(d, '%Y-%m')."
	if word := strings.ToLower(n.text); word == "now" || word == "today" || word == "yesterday" {
		remedy = "Write CURRENT_DATE, NOW() or CURRENT_DATE - INTERVAL 1 DAY."
	}
	return refuse(n.pos, CodeType, "sql/not_date", QuoteString(n.text), remedy)
}

// foreignPhrases gives the Doris spelling of other dialects' syntax, by the tokens that start it.
var foreignPhrases = []struct{ tokens, remedy string }{
	{"WINDOW", "Write the window out after each OVER."},
	{"SIMILAR TO", "Write s REGEXP pattern."},
	{"~", "Write s REGEXP pattern."},
	{"! ~", "Write s NOT REGEXP pattern."},
	{"GLOB", "Write s LIKE 'a%' or s REGEXP pattern."},
	{"COLLATE", "Compare LOWER(a) with LOWER(b) to ignore case."},
	{"ISNULL", "Write x IS NULL."},
	{"NOTNULL", "Write x IS NOT NULL."},
	{"TIME ZONE", "Write CONVERT_TZ(d, 'UTC', 'Asia/Shanghai')."},
	{"WITH TIES", "Write QUALIFY RANK() OVER (ORDER BY …) <= n."},
	{"LATERAL", "Join a subquery that ranks its rows with ROW_NUMBER."},
	{"VALUES", "Write SELECT 1 AS x UNION ALL SELECT 2."},
	{"IGNORE NULLS", "Write LAST_VALUE(x, TRUE) OVER (ORDER BY … ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)."},
	{"->", "Write JSON_EXTRACT_STRING(s, '$.key')."},
}

// foreignSyntax explains a syntax error that another dialect's habit has caused.
func (p *parser) foreignSyntax() (habit refusal, found bool) {
	for _, phrase := range foreignPhrases {
		if p.sees(strings.Fields(phrase.tokens)...) {
			return refuse(p.peek().pos, CodeUnsupported, "sql/not_available_here", phrase.tokens, phrase.remedy), true
		}
	}
	return refusal{}, false
}
