package ingest_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

const stacked = "# ----\n# Overview\n# ----\nWeek,Visits\n1,7\n2,9\n\n" +
	"# By source\nSource,Visits,Sales\nmail,5,1\nads,3,2\n"

func TestTheHabitsOfExports(t *testing.T) {
	t.Parallel()
	im := newImporter(t, ".csv")
	im.reads(t, []reading{
		{"dates without separators", "BookingDate\n20311231\n20320229\n", "BookingDate DATE: 2031-12-31; 2032-02-29"},
		{"dates as floats", "date\n20311231.0\n", "date DATE: 2031-12-31"},
		{"times without separators", "created\n20311231235901\n", "created DATETIME: 2031-12-31 23:59:01"},
		{"ids like dates", "order_no,date_key\n20310101,20310102\n", "order_no BIGINT, date_key BIGINT: 20310101|20310102"},
		{
			"debits and credits", "k,v\na,\"1,200.50 Dr\"\nb,3.00CR\nc,0.00\n",
			"k VARCHAR, v DECIMAL(18,2): a|-1200.50; b|3.00; c|0.00",
		},
		{"marks in front", "k,v\nCR 12,DR 5.00\nCR 13,CR 1.50\n", "k VARCHAR, v DECIMAL(18,2): CR 12|-5.00; CR 13|1.50"},
		{
			"a total with rates and no label", "k,v,r\na,3,5%\nb,4,7%\nc,5,9%\n,12,7%\n",
			"k VARCHAR, v BIGINT, r DECIMAL(18,2): a|3|0.05; b|4|0.07; c|5|0.09",
		},
		{
			"a data frame's levels", "Price,Close\nTicker,ABC\nDate,\n2031-01-02,5\n2031-01-03,6\n",
			"Date DATE, Close BIGINT: 2031-01-02|5; 2031-01-03|6",
		},
		{
			"a survey's questions",
			"At,Kind,Q1\nStarted,Its kind,Age?\n{at},{kind},{q1}\n" + strings.Repeat("2031-01-02,web,30\n", 3),
			"At DATE, Kind VARCHAR, Q1 BIGINT: 2031-01-02|web|30; 2031-01-02|web|30; 2031-01-02|web|30",
		},
		{"an overdraft", "k,v\na,5 DR\nb,3\n", "k VARCHAR, v BIGINT: a|-5; b|3"},
		{"a card's refund", "k,v\na,5\nb,3 CR\n", "k VARCHAR, v VARCHAR: a|5; b|3 CR"},
		{"rupiah", "k,v\na,5 IDR\n", "k VARCHAR, v VARCHAR: a|5 IDR"},
		{
			"durations and their total", "k,Duration,start\na,0:20:00,09:00:00\nb,26:00:01,10:00:00\nTotal,26:20:01,\n",
			"k VARCHAR, Duration BIGINT, start VARCHAR: a|1200|09:00:00; b|93601|10:00:00",
		},
		{
			"padding tabs", "id,at,v\nX1\t,2031-01-02\t,\t4,\nX2\t,2031-01-03\t,\t5,\n",
			"id VARCHAR, at DATE, v BIGINT: X1|2031-01-02|4; X2|2031-01-03|5",
		},
		{"tabs beside commas", "k\tv\na,\t1\nb,\t2\n", "k VARCHAR, v BIGINT: a,|1; b,|2"},
		{
			"backslashes", `k,v` + "\n" + `"3\" nail, \"new\"",1` + "\n" + `"a\\b",\N` + "\n",
			`k VARCHAR, v BIGINT: 3" nail, "new"|1; a\b|NULL`,
		},
		{"a folder's path", "k,v\n\"C:\\logs\\\",1\n", `k VARCHAR, v BIGINT: C:\logs\|1`},
		{
			"a total labelled past the last column",
			"# ---\n# Shop, all users\n\nCity,Visits\n,7,Grand total\nOslo,5\nRiga,4\n",
			"City VARCHAR, Visits BIGINT: Oslo|5; Riga|4",
		},
		{"a total on top without a label", "k,v\n,12\na,3\nb,4\nc,5\n", "k VARCHAR, v BIGINT: a|3; b|4; c|5"},
		{
			"facts about each series", ",Wheat,Oats\nUnit,t,t\nFrom,2030,2030\nCode,W1,O1\n2030,5,6\n2031,7,8\n",
			"column_1 BIGINT, Wheat BIGINT, Oats BIGINT: 2030|5|6; 2031|7|8",
		},
		{
			"totals of subtotals",
			"k,v\na,1\nSubtotal,1\nEast total,1\nb,2\nc,3\nSubtotal,5\nd,7\nSubtotal,7\nWest total,12\nTotal,13\n",
			"k VARCHAR, v BIGINT: a|1; b|2; c|3; d|7",
		},
	})
	im.refuses(t, []refusal{
		{"one row of data", "2031-03-14,Bakery,7.45\n", ambiguous, []string{"--first-row 1"}},
		{"stacked tables", stacked, ambiguous, []string{"row 4 (Week, Visits)", "row 9 (Source", "--header-row"}},
	})
	im.with(options{HeaderRow: 4}).reads(t, []reading{{"the first", stacked, "Week BIGINT, Visits BIGINT: 1|7; 2|9"}})
	for _, name := range []string{"cp932", "MS932", "Shift-JIS", "windows-31j"} {
		im.with(options{Encoding: name}).reads(t, []reading{{name, "k\n\x93\x8c\x8b\x9e\n", "k VARCHAR: 東京"}})
	}
	for name, letter := range map[string]string{
		"latin-1": "\xfc", "cp850": "\x81", "utf-8-sig": "ü", "mac_roman": "\x9f",
	} {
		im.with(options{Encoding: name}).reads(t, []reading{{name, "k\n" + letter + "\n", "k VARCHAR: ü"}})
	}
	im.extension = ".json"
	im.reads(t, []reading{{
		"described columns",
		`{"meta":{"view":{"tags":[{"a":1}],"columns":[{"id":1,"name":"k"},{"name":"v"}]}},"data":[["a","2"]]}`,
		"k VARCHAR, v BIGINT: a|2",
	}})
}

func TestWhatMayMisleadIsNamedAtImport(t *testing.T) {
	t.Parallel()
	im := newImporter(t, ".csv")
	for content, want := range map[string]string{
		"k,v\na,12 kg\nb,3.5 kg\n":                        "looks like a number",
		"k,v\na,7:30\nb,8:15\n":                           "looks like a time",
		"k,v\nDR,7\nCR,8\n":                               "no sign of their own",
		"k,date\na,310201\n":                              "stays a number",
		"k,v\na,1\nb,few\n":                               "is not a number",
		"k,v\na,2031-01\nb,2031-02\n":                     "looks like a date",
		"k,v\na,Jan-31\nb,Feb-31\n":                       "looks like a date",
		"k,v\na,20310101\nb,20310102\n":                   "--type COLUMN=DATE",
		"k,date\na,20310101\nb,0\n":                       "the value on line 3 is none",
		"k,v\na,5\nb,3 CR\n":                              "sign is not known",
		"k,v\nLand,90\nA,50\nB,40\na1,20\na2,30\nb1,40\n": "totals of others",
		"k,v\nA,50\nx,20\ny,30\nB,70\nz,1\nw,69\n":        "totals of others",
	} {
		expect.Contains(t, decisionsFor(message.Terminal, expect.Must(im.try(content))), want)
	}
	byChance := expect.Must(im.try("k,v\na,10\nb,20\nc,30\n"))
	expect.Equal(t, strings.Contains(decisionsFor(message.Terminal, byChance), "total"), false)
}

func TestARefusalNamesOnlyFlagsThatReadTheFile(t *testing.T) {
	im, many := newImporter(t, ".csv"), strings.Repeat("a,1\n", 12)
	for content, want := range map[string]string{
		"k,v\n" + many + "b,2,3\n" + many:                          "",
		"k,v\n" + many + "b,2,3\nc,4\n":                            "--footer-rows",
		"k,v,w\na,1,2\nb,2\n" + strings.Repeat("a,1,2\n", 12):      "--pad-rows",
		"\ufeffk,v\nM\xfc,1\n":                                     "",
		"k,v\n" + many + "\"b,2\n":                                 "",
		"k,v\n" + strings.Repeat(many, 30) + `"5\" disk",2` + "\n": "--escape",
		"k\x00,\x00v\x00\n\x00a\x00,\x001\x00":                     "--encoding",
	} {
		refused := message.Terminal.Error(message.Public(expect.Failure(im.try(content))))
		flags := ""
		for word := range strings.FieldsSeq(refused.Remediation) {
			if strings.HasPrefix(word, "--") {
				flags += strings.TrimSuffix(word, ".")
			}
		}
		expect.Equal(t, flags, want)
	}
}

func TestAWorkbooksDurationsAreSeconds(t *testing.T) {
	im := newImporter(t, ".xlsx")
	shifts := workbook(t, func(book *excelize.File, write func(string, string, ...any)) {
		write("Sheet1", "A1", "k", "v")
		write("Sheet1", "A2", "a", 0.3125)
		style := expect.Must(book.NewStyle(&excelize.Style{CustomNumFmt: new("[h]:mm")}))
		expect.OK(t, book.SetCellStyle("Sheet1", "B2", "B2", style))
	})
	im.reads(t, []reading{{"under a day", shifts, "k VARCHAR, v BIGINT: a|27000"}})
	expect.Equal(t, im.w.View(im.w.Admin).Tables[0].Columns[1].Unit, "seconds")
}

// LibreOffice saved both fixtures from stock.fods. The shared text of the xls file spans several records.
func TestOlderAndOpenWorkbooks(t *testing.T) {
	const want = "shop VARCHAR, item VARCHAR, day DATE, price DECIMAL(18,2), twice DECIMAL(18,2), code VARCHAR, " +
		"ok BOOLEAN, shift BIGINT, label VARCHAR: " +
		"North|tea|2031-02-01|1.25|2.50|007|true|91800|tea!; North|茶|2031-02-02|-3.00|-6.00|012|false|1200|茶!"
	for _, extension := range []string{".xls", ".ods"} {
		im, content := newImporter(t, extension), contentOf("testdata/stock"+extension)
		im.reads(t, []reading{{extension, content, want}})
		im.refuses(t, []refusal{{"cut short", content[:len(content)/2], unreadable, []string{"as a workbook"}}})
		expect.Must(im.with(options{Sheet: "Hidden"}).try(content))
		expect.Equal(t, im.w.Rows(im.w.Admin, "SELECT CHAR_LENGTH(text), RIGHT(text, 2) FROM t"), "9002|ß茶; 3|nd")
	}
	im := newImporter(t, ".xls")
	im.reads(t, []reading{{"text", "k\tv\na\t1\n", "k VARCHAR, v BIGINT: a|1"}})
	im.refuses(t, []refusal{{"a page", "<html><table></table>", unreadable, []string{"web page", ".xlsx"}}})
}

func TestThePublicTableInputs(t *testing.T) {
	t.Parallel()
	folder, w := expect.SharedData(t, "inputs"), enginetest.Open(t)
	// These have the other outcome that their cases allow, or decimals that theirs leaves out.
	otherwise := map[string]string{
		"duration_1904.xlsx": "2031-05-13|229500", "headerless_one_row.csv": "--first-row 1",
		"analytics_stacked_tables.csv": "--header-row 5",
		"series_metadata_rows.xlsx":    "80|8040.0",
		"national_total_first.xlsx":    "totals of others",
	}
	for line := range strings.Lines(contentOf(filepath.Join(folder, "expect.jsonl"))) {
		c := expect.Decode[struct {
			File, SQL string
			Rows      [][]string
		}](t, line)
		if c.SQL == "" {
			continue
		}
		req := ingest.ImportRequest{Name: "t", Replace: true, Paths: []string{filepath.Join(folder, c.File)}}
		report, err := w.TryImport(req)
		var rows []string
		for _, row := range c.Rows {
			rows = append(rows, strings.Join(row, "|"))
		}
		switch other := otherwise[c.File]; {
		case err != nil && other != "":
			expect.Contains(t, inWordsOf(message.Terminal, message.Public(err)), other)
		case other != "":
			expect.Contains(t, w.Rows(w.Admin, c.SQL)+decisionsFor(message.Terminal, report), other)
		default:
			expect.OK(t, err)
			expect.Equal(t, c.File+": "+w.Rows(w.Admin, c.SQL), c.File+": "+strings.Join(rows, "; "))
		}
	}
}
