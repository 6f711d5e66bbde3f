package ingest_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store/catalog"
)

// A typeCase is a column with its values as SQL, and the type, the values and the notice that it must arrive with.
type typeCase struct{ declared, values, typ, want, notice string }

func inShanghai(o *workspace.Options) { o.Timezone = "Asia/Shanghai" }

// checkTypes makes one table of all the cases. Their values are separated by " ; ".
func checkTypes(t *testing.T, r *remote, cases []typeCase) {
	const rows = 5
	columns, tuples := "id INT PRIMARY KEY", make([]string, rows)
	for i, c := range cases {
		columns += fmt.Sprintf(", v%d %s", i, c.declared)
		values := append(strings.Split(c.values, " ; "), make([]string, rows)...)
		for row := range tuples {
			tuples[row] = cmp.Or(tuples[row], fmt.Sprint(row)) + ", " + cmp.Or(values[row], "NULL")
		}
	}
	r.do("CREATE TABLE t (" + columns + "); INSERT INTO t VALUES (" + strings.Join(tuples, "), (") + ")")
	report := r.connect(ingest.ConnectRequest{})
	types := map[string]string{}
	for _, column := range report.Tables[0].Columns {
		types[column.Name] = column.Type
	}
	for i, c := range cases {
		name, got := fmt.Sprint("v", i), ""
		if types[name] != "" {
			got = r.rows(fmt.Sprintf("SELECT %s FROM t WHERE id <= %d ORDER BY id", name, strings.Count(c.values, " ; ")))
		}
		if types[name] != c.typ || got != c.want {
			t.Errorf("%s with %s: got %s %q, want %s %q", c.declared, c.values, types[name], got, c.typ, c.want)
		}
		isTold := c.notice == ""
		for line := range strings.Lines(told(report)) {
			namesIt := strings.Contains(line, name+" ") || strings.Contains(line, name+",")
			isTold = isTold || namesIt && strings.Contains(line, c.notice)
		}
		if !isTold {
			t.Errorf("%s: nothing says %q of %s in\n%s", c.declared, c.notice, name, told(report))
		}
	}
}

var fortyDigits = strings.Repeat("1234567890", 4)

func TestPostgreSQLsValuesArriveExactly(t *testing.T) {
	t.Parallel()
	r := openPostgres(t, inShanghai)
	r.do(`CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE DOMAIN price AS NUMERIC(7,3); CREATE DOMAIN fee AS price;
		DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET DateStyle = German', current_database());
		EXECUTE format('ALTER DATABASE %I SET extra_float_digits = -5', current_database());
		EXECUTE format('ALTER DATABASE %I SET TimeZone = ''America/Lima''', current_database()); END $$`)
	checkTypes(t, r, []typeCase{
		{"NUMERIC", "0.1 ; -12345678901234567890.123", "DECIMAL(38,3)", "0.100; -12345678901234567890.123", ""},
		{"NUMERIC", "1.5 ; 2", "DECIMAL(18,1)", "1.5; 2.0", ""},
		{"NUMERIC", fortyDigits + " ; 0.5", "VARCHAR", fortyDigits + "; 0.5", "arrives as text"},
		{"NUMERIC(10,2)", "99999999.99 ; NULL", "DECIMAL(10,2)", "99999999.99; NULL", ""},
		{"NUMERIC(60,2)", "1.25", "DECIMAL(18,2)", "1.25", ""},
		{"fee", "1.5", "DECIMAL(7,3)", "1.500", ""},
		{"money", "-1234567.89", "DECIMAL(18,2)", "-1234567.89", ""},
		{"BIGINT", "-9223372036854775808 ; 9007199254740993", "BIGINT", "-9223372036854775808; 9007199254740993", ""},
		{"float8", "0.1::float8 + 0.2 ; 'NaN' ; '-Infinity'", "DOUBLE", "0.30000000000000004; NaN; -Infinity", ""},
		{"real", "16777216 ; 0.1", "FLOAT", "16777216; 0.1", ""},
		{"boolean", "true ; false", "BOOLEAN", "true; false", ""},
		{"text", `'' ; NULL ; E'a,"b"\r\n\\N' ; ' 华东 ' ; E'\r'`, "VARCHAR", "; NULL; a,\"b\"\r\n\\N;  华东 ; \r", ""},
		{"char(5)", "'ab'", "VARCHAR", "ab", ""},
		{"date", "'0001-01-01' ; '2024-02-29'", "DATE", "0001-01-01; 2024-02-29", ""},
		{"timestamp", "'9999-12-31 23:59:59.999999'", "DATETIME(6)", "9999-12-31 23:59:59.999999", ""},
		{"timestamptz(3)", "'2024-06-30 20:00:00.125+00'", "DATETIME(3)", "2024-07-01 04:00:00.125", "Asia/Shanghai"},
		{"time", "'24:00:00'", "VARCHAR", "24:00:00", "arrives as text"},
		{"interval", "'1 month -3 hours'", "VARCHAR", "1 mon -03:00:00", "arrives as text"},
		{"int[]", "'{1,NULL}' ; '{{1,2},{3,4}}' ; '[5:5]={7}'", "VARCHAR", "[1,null]; [[1,2],[3,4]]; [7]", "integer[]"},
		{"jsonb", `'{"n": 0.10}'`, "VARCHAR", `{"n": 0.10}`, "jsonb"},
		{"mood", "'glad'", "VARCHAR", "glad", "sorts and compares as text"},
		{"bytea", `'\xff'`, "", "", "is binary"},
	})
}

func TestMariaDBsValuesArriveExactly(t *testing.T) {
	t.Parallel()
	checkTypes(t, openMariaDB(t, inShanghai), []typeCase{
		{"TINYINT(1)", "-128 ; 0 ; 1 ; 2 ; 127", "TINYINT", "-128; 0; 1; 2; 127", ""},
		{"INT UNSIGNED", "4294967295", "BIGINT", "4294967295", ""},
		{"BIGINT UNSIGNED", "18446744073709551615", "DECIMAL(20,0)", "18446744073709551615", ""},
		{"INT(5) ZEROFILL", "42", "BIGINT", "42", ""},
		{"BIT(64)", "18446744073709551615", "DECIMAL(20,0)", "18446744073709551615", ""},
		{"BIT", "1 ; 0", "BIGINT", "1; 0", ""},
		{"DECIMAL(12,4)", "-0.0001", "DECIMAL(12,4)", "-0.0001", ""},
		{"DECIMAL(65,30)", "100 ; -1.25", "DECIMAL(18,2)", "100.00; -1.25", ""},
		{"DECIMAL(65,0)", "100", "DECIMAL(18,0)", "100", ""},
		{"DECIMAL(65,0)", fortyDigits, "VARCHAR", fortyDigits, "arrives as text"},
		{"FLOAT", "16777216 ; 1.2345678", "FLOAT", "16777216; 1.2345678", ""},
		{"DOUBLE", "0.1e0 + 0.2e0", "DOUBLE", "0.30000000000000004", ""},
		{"VARCHAR(9)", `'' ; NULL ; 'a\0b' ; '😀'`, "VARCHAR", "; NULL; a\x00b; 😀", "letter case"},
		{"VARCHAR(9) CHARSET latin1", "'Köln'", "VARCHAR", "Köln", ""},
		{"DATE", "'0000-00-00' ; '2024-02-29'", "DATE", "NULL; 2024-02-29", "zero dates"},
		{"DATETIME(6)", "'2024-06-30 20:00:00.000001' ; 0", "DATETIME(6)", "2024-06-30 20:00:00.000001; NULL", "zero dates"},
		{"TIMESTAMP NULL", "'2024-06-30 20:00:00'", "DATETIME", "2024-07-01 07:00:00", "Asia/Shanghai"},
		{"TIME", "'838:59:59'", "VARCHAR", "838:59:59", "arrives as text"},
		{"YEAR", "2024", "SMALLINT", "2024", ""},
		{"ENUM('sad', 'glad')", "'glad'", "VARCHAR", "glad", "sorts and compares as text"},
		{"BLOB", "x'ff'", "", "", "is binary"},
	})
}

func TestSQLitesValuesArriveExactlyWhateverTheirColumnsDeclare(t *testing.T) {
	t.Parallel()
	checkTypes(t, openSQLite(t, inShanghai), []typeCase{
		{"INTEGER", "9007199254740993 ; NULL", "BIGINT", "9007199254740993; NULL", ""},
		{"INTEGER", "1 ; 2.5", "DOUBLE", "1; 2.5", ""},
		{"INTEGER", "9007199254740993 ; 2.5", "DECIMAL(18,1)", "9007199254740993.0; 2.5", ""},
		{"INTEGER", "1 ; 'n/a'", "VARCHAR", "1; n/a", "no one type"},
		{"NUMERIC(10,2)", "0.99 ; 2", "DECIMAL(10,2)", "0.99; 2.00", ""},
		{"NUMERIC(4,2)", "123456.789", "DECIMAL(18,3)", "123456.789", ""},
		{"DECIMAL(10,2)", "0.1 + 0.2", "DOUBLE", "0.30000000000000004", ""},
		{"REAL", "1 ; 9e999", "DOUBLE", "1; Infinity", ""},
		{"TEXT", "'007' ; '' ; NULL", "VARCHAR", "007; ; NULL", ""},
		{"timestamp", "1700000000", "BIGINT", "1700000000", ""},
		{"timestamp", "1700000000 ; '2024-01-01 10:00:00'", "VARCHAR", "1700000000; 2024-01-01 10:00:00", "no one type"},
		{"DATETIME", "'2024-01-01' ; '2024-01-02T10:30'", "DATETIME", "2024-01-01 00:00:00; 2024-01-02 10:30:00", ""},
		{"TEXT", "'2024-06-30T22:00:00.5+02:00'", "DATETIME(6)", "2024-07-01 04:00:00.500000", "Asia/Shanghai"},
		{"TEXT", "'2024-06-30T22:00:00Z' ; '2024-06-30'", "VARCHAR", "2024-06-30T22:00:00Z; 2024-06-30", ""},
		{"DATE", "'2024-02-29'", "DATE", "2024-02-29", ""},
		{"DATE", "'2023-02-29'", "VARCHAR", "2023-02-29", "no one type"},
		{"DATE", "NULL", "DATE", "NULL", ""},
		{"whatever fancy", "5", "BIGINT", "5", ""},
		{"TEXT", "x'ff'", "", "", "is binary"},
	})
}

func TestAValueThatWouldChangeFailsTheCopyAndCanBeHadAsText(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		open            opener
		declared, value string
	}{
		{openPostgres, "NUMERIC(10,2)", "NaN"},
		{openPostgres, "NUMERIC", "-Infinity"},
		{openPostgres, "date", "infinity"},
		{openPostgres, "timestamptz", "-infinity"},
		{openPostgres, "date", "0044-03-15 BC"},
		{openPostgres, "timestamp", "10000-01-01 00:00:00"},
		{openMariaDB, "DATE", "0000-12-19"},
		{openMariaDB, "DATETIME", "2024-05-00 00:00:00"},
	} {
		t.Run(c.declared+" "+c.value, func(t *testing.T) {
			t.Parallel()
			r := c.open(t)
			r.do("CREATE TABLE t (id INT PRIMARY KEY, v " + c.declared + ")")
			r.do("INSERT INTO t VALUES (1, NULL), (7, '" + c.value + "')")
			refusal := expect.Refused(t, source.CodeValue, expect.Failure(r.tryConnect(ingest.ConnectRequest{})))
			expect.Contains(t, refusal.Message, `Table "t"`, `column "v"`, "id = 7", c.value)
			expect.Equal(t, r.versions(), "")
			r.connect(ingest.ConnectRequest{Options: catalog.ReadOptions{Types: map[string]string{"t.v": "VARCHAR"}}})
			expect.Equal(t, r.rows("SELECT v FROM t WHERE id = 7"), c.value)
		})
	}
}

func TestTextThatIsNoUTF8FailsWithItsRow(t *testing.T) {
	t.Parallel()
	r := openSQLite(t)
	r.do("CREATE TABLE t (v TEXT); INSERT INTO t VALUES ('a'), (CAST(x'e9' AS TEXT))")
	refusal := expect.Refused(t, source.CodeValue, expect.Failure(r.tryConnect(ingest.ConnectRequest{})))
	expect.Contains(t, refusal.Message, `Table "t"`, `column "v"`, "row 2")
}
