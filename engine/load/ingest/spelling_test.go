package ingest_test

import (
	"strings"
	"testing"

	"github.com/otflash/flash/store/catalog"
)

func TestNumbers(t *testing.T) {
	const money = "k VARCHAR, v DECIMAL(18,2): a|1234.50; b|-7.00"
	csv := newImporter(t, ".csv")
	csv.reads(t, []reading{
		{"a decimal comma", "k;v\na;1.234,50\nb;-7\n", money},
		{"spaces and euros", "k;v\na;1 234,50 €\nb;−7 €\n", money},
		{"dollars and brackets", "k,v\na,\"$1,234.50\"\nb,($7.00)\n", money},
		{"francs and a minus behind", "k,v\na,CHF 1'234.50\nb,7.00-\n", money},
		{"full-width digits", "k,v\na,１２３４．５０\nb,-7\n", money},
		{"an exponent", "k,v\na,1.23450E+3\nb,-$7\n", money},
		{"Indian groups", "k,v\na,\"1,23,456\"\nb,\"1,234\"\n", "k VARCHAR, v BIGINT: a|123456; b|1234"},
		{"percentages", "k,v\na,12%\nb,0.5 %\nc,0\n", "k VARCHAR, v DECIMAL(18,3): a|0.120; b|0.005; c|0.000"},
		{"missing values", "k,v\nNA,N/A\nb,-\nc,3\n", "k VARCHAR, v BIGINT: NA|NULL; b|NULL; c|3"},
		{
			"accounting formats", "a;b;c\n $ 1,200.50 ;1.200,-;2024-02-13\n $ -   ;3,50;0000-00-00\n",
			"a DECIMAL(18,2), b DECIMAL(18,2), c DATE: 1200.50|1200.00|2024-02-13; 0.00|3.50|NULL",
		},
		{
			"digits that are no quantity",
			"a,b,c,d,e,f,g\n007,1E5,$1,12%,+4915112345,12345678901234567890,10.100.200.100\n" +
				"1,2,€2,5,+4915112346,1,10.100.200.101\n",
			"a VARCHAR, b VARCHAR, c VARCHAR, d VARCHAR, e VARCHAR, f VARCHAR, g VARCHAR: " +
				"007|1E5|$1|12%|+4915112345|12345678901234567890|10.100.200.100; 1|2|€2|5|+4915112346|1|10.100.200.101",
		},
		{"a guarded code and a tiny number", "k,v\n=\"007\",1e-300\n", "k VARCHAR, v DOUBLE: 007|1e-300"},
		{
			"a mark that another column proves", "k;v;w\na;1.234;0,5\n",
			"k VARCHAR, v BIGINT, w DECIMAL(18,1): a|1234|0.5",
		},
		{"a point between commas", "k,v\na,1.234\n", "k VARCHAR, v DECIMAL(18,3): a|1.234"},
	})
	csv.refuses(t, []refusal{
		{"a point between semicolons", "k;v\na;5\nb;1.234\n", ambiguous, []string{"line 3", `"1.234"`, "--decimal"}},
		{"a comma between tabs", "k\tv\na\t1,234\n", ambiguous, []string{"line 2", "--decimal"}},
	})

	comma := csv.with(catalog.ReadOptions{Decimal: ","})
	comma.reads(t, []reading{{"a given mark", "k;v\na;1.234\n", "k VARCHAR, v BIGINT: a|1234"}})
	comma.refuses(t, []refusal{
		{"against a given mark", "k;v\na;1.234\nb;12.5\n", unreadable, []string{"line 3", `"12.5"`}},
	})

	typed := csv.with(catalog.ReadOptions{Types: map[string]string{"v": "DECIMAL(4,1)"}})
	typed.reads(t, []reading{{"a given type", "k,v\na,007.50\n", "k VARCHAR, v DECIMAL(4,1): a|7.5"}})
	typed.refuses(t, []refusal{
		{"too fine for a given type", "k,v\na,1.25\n", unreadable, []string{"line 2"}},
		{"two currencies in a given type", "k,v\na,$1\nb,€1\n", unreadable, []string{"line 3"}},
	})
}

func TestDates(t *testing.T) {
	csv := newImporter(t, ".csv")
	for _, spelled := range [][2]string{
		{"2024/2/1", "2024/2/13"},
		{"01.02.2024", "13.02.2024"},
		{"1/2/2024", "13/2/2024"},
		{"02/01/2024", "02/13/2024"},
		{"01/02/24", "13/02/24"},
		{"1 Feb 2024", "13 FEB 2024"},
		{"01-Feb-24", "13-Feb-24"},
		{`"Feb 1st, 2024"`, `"Tue, 13 Feb 2024"`},
		{"2024年2月1日", "2024年02月13日"},
		{"1. Februar 2024", "13 de febrero de 2024"},
	} {
		name := strings.ReplaceAll(spelled[1], "/", "_")
		content := "k,d\na," + spelled[0] + "\nb," + spelled[1]
		csv.reads(t, []reading{{name, content, "k VARCHAR, d DATE: a|2024-02-01; b|2024-02-13"}})
	}
	csv.reads(t, []reading{
		{
			"times and zones",
			"d\n2024-03-01T00:30:00+08:00\n2024-03-01 4:05 PM\n2024-03-01 01:00:00.25+01\n2024-03-01\n",
			"d DATETIME(2): 2024-02-29 16:30:00; 2024-03-01 16:05:00; 2024-03-01 00:00:00.25; 2024-03-01 00:00:00",
		},
		{"no dates", "k,v,d\na,1.2.10,2023-02-29\n", "k VARCHAR, v VARCHAR, d VARCHAR: a|1.2.10|2023-02-29"},
		{
			"an order that another column proves", "from,to\n01/02/2024,13/02/2024\n",
			"from DATE, to DATE: 2024-02-01|2024-02-13",
		},
	})
	csv.refuses(t, []refusal{
		{"day or month first", "k,d\na,01/01/2024\nb,01/02/2024\n", ambiguous, []string{"line 3", "--date-order"}},
		{"day or year first", "k,d\na,24/01/05\nb,24/02/28\n", ambiguous, []string{"line 2", "--date-order"}},
		{"two orders", "k,d\na,01/13/2024\nb,13/01/2024\n", ambiguous, []string{"line 2", "line 3"}},
	})

	american := csv.with(catalog.ReadOptions{DateOrder: "mdy"})
	american.reads(t, []reading{
		{"a given order", "k,d\na,01/02/2024\n", "k VARCHAR, d DATE: a|2024-01-02"},
		{"words in a given order", "k,d\na,\"January 2, 2024\"\n", "k VARCHAR, d DATE: a|2024-01-02"},
	})
	american.refuses(t, []refusal{
		{"against a given order", "k,d\na,01/02/2024\nb,13/02/2024\n", unreadable, []string{"line 3"}},
	})
}
