package grid

import (
	"strings"
	"testing"

	"github.com/otflash/flash/engine/message"
)

// Whatever is skipped or kept on a guess is told.
func TestDecisions(t *testing.T) {
	const body = "a,1\nb,2\nc,4\n"
	for name, c := range map[string]struct {
		text    string
		options Options
		want    string
	}{
		"a plain table": {text: "k,v\n" + body},
		"a title":       {text: "Sales\n\nk,v\n" + body, want: "The header is row 3. Rows 1 to 2 are skipped."},
		"units":         {text: "k,v\n,kg\n" + body, want: "Row 2 is skipped, as more of the header."},
		"no header":     {text: body, options: Options{FirstRow: 1}, want: "There is no header row."},
		"a given footer": {
			text:    "k,v\n" + body,
			options: Options{FooterRows: new(1)},
			want:    "Row 4 is skipped, as the footer.",
		},
		"a footer": {
			text: "k,v\n" + body + "Total,7\nSource: us\n",
			want: `Rows 5 to 6 are skipped, as a footer that starts "Total". --footer-rows sets how many are.`,
		},
		"a subtotal": {
			text: "k,v\n" + body + "Subtotal,7\nd,9\n",
			want: "Rows that add up those above them are skipped: 1, the first being row 5. --footer-rows 0 keeps them.",
		},
		"a total at the top": {
			text: "k,v\nTotal,7\n" + body,
			want: "Row 2 is skipped, as the total of the rows below it. --footer-rows 0 keeps it.",
		},
		"a sum with an ordinary label": {
			text: "k,v\n" + body + "d,7\n\n",
			want: "Row 5 is the sum of the rows above it, and is kept as data. If it is a total, pass --footer-rows 2.",
		},
		"a total that is no sum": {
			text: "k,v\na,1\nTotal,5\nb,2\n",
			want: `Row 3 is labelled "Total" and is kept as data. If it is a total, leave it out of sums.`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			sheet := sheetOf(c.text)
			if _, err := Read(sheet, c.options); err != nil {
				t.Fatal(err)
			}
			want := strings.TrimSpace(`Values are separated by ",". ` + c.want)
			if got := message.Terminal.Say(message.Sentences(sheet.Decisions...)); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		})
	}
}

func TestTotalLabel(t *testing.T) {
	for text, want := range map[string]struct{ has, only bool }{
		"Total":        {true, true},
		"GRAND TOTAL:": {true, true},
		"合 计":          {true, true},
		"East total":   {true, false},
		"Total (EUR)":  {true, false},
		"All regions":  {true, false},
		"Totally":      {},
		"East":         {},
	} {
		if has, only := totalLabel(text); has != want.has || only != want.only {
			t.Errorf("%q: got %t, %t", text, has, only)
		}
	}
}

func TestARowOfAPlainFileCostsNoAllocation(t *testing.T) {
	const rows = 50_000
	text := "region,day,amount\n" + strings.Repeat("East,2024-01-31,12.50\n", rows)
	allocations := testing.AllocsPerRun(1, func() {
		if _, err := Read(sheetOf(text), Options{}); err != nil {
			t.Fatal(err)
		}
	})
	if allocations > rows/4 {
		t.Errorf("%d rows took %.0f allocations", rows, allocations)
	}
}
