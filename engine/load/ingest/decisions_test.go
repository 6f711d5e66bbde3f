package ingest_test

import (
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func decisionsFor(reader *message.Reader, report load.Report) string {
	return strings.Join(engine.Map(report.Tables[0].Decisions, reader.Say), "\n")
}

func TestAnImportTellsHowItReadTheColumns(t *testing.T) {
	csv := newImporter(t, ".csv")
	for name, c := range map[string]struct{ content, want string }{
		"a blank header": {
			"k,,w\na,1,x\nb,2,y\n", "Column 2 has a blank or repeated header, so it is named column_2.",
		},
		"an odd value": {
			"k,v\na,1\nb,2\nc,oops\n", `Column v stays text: "oops" (t.csv, line 4) is not a number.`,
		},
		"two notes on a column": {"k,v\na,$1\nb,-\n", `Column v is in $, and has ["-"] for a missing value.`},
		"a note on two columns": {"a,b\n$1,$2\n", "Each of the columns a, b is in $."},
		"a note on many columns": {
			"a,b,c,d,e,f,g,h\n$1,$1,$1,$1,$1,$1,$1,$1\n", "columns a, b, c, d, e, f and 2 more is in $.",
		},
	} {
		t.Run(name, func(t *testing.T) {
			expect.Contains(t, decisionsFor(message.Terminal, expect.Must(csv.try(c.content))), c.want)
		})
	}
}

func TestEachReaderIsToldOfTheOptionThatTheyHave(t *testing.T) {
	csv := newImporter(t, ".csv")
	report := expect.Must(csv.try(header + body + "Total,7,\n"))
	refused := expect.Refused(t, ambiguous, expect.Failure(csv.try("k,d\na,01/02/2024\n")))
	for name, c := range map[string]struct {
		reader        *message.Reader
		footer, order string
	}{
		"terminal": {message.Terminal, "--footer-rows", "--date-order"},
		"agent":    {message.Agent, "footerRows", "dateOrder"},
		"English":  {message.StudioEnglish, "“Footer rows”", "“Date order”"},
		"Chinese":  {message.StudioChinese, "“表尾行数”", "“日期顺序”"},
	} {
		t.Run(name, func(t *testing.T) {
			expect.Contains(t, decisionsFor(c.reader, report), c.footer)
			expect.Contains(t, inWordsOf(c.reader, refused), c.order)
		})
	}
}

// withOddValue declares a sum of a column that one value has made text.
func withOddValue(t *testing.T) *enginetest.Workspace {
	w := enginetest.Open(t)
	w.Write(w.In("data/t.csv"), "k,V\nx,1\ny,2\nz,oops\n")
	declare(w, lists{
		sources:    allFiles(""),
		processors: "[{id: a, source: t, group_by: [], states: {s: {type: sum, column: v}}}]",
	})
	return w
}

func TestARunNamesTheValueThatMadeAMeasureText(t *testing.T) {
	refused := expect.Refused(t, engine.CodeCatalogInvalid, expect.Failure(withOddValue(t).TryRun()))
	expect.Contains(t, refused.Message, `data/t.csv, line 4 has "oops"`)
}

func TestARunNamesTheValueThatMadeATimeText(t *testing.T) {
	w := enginetest.Open(t)
	w.Write(w.In("data/t.csv"), "k,day\nx,2024-01-01\ny,2024-01-02\nz,soon\n")
	const processor = "[{id: a, source: t, group_by: [], time: {column: DAY}, states: {n: {type: count}}}]"
	declare(w, lists{sources: allFiles(""), processors: processor})
	refused := expect.Refused(t, engine.CodeCatalogInvalid, expect.Failure(w.TryRun()))
	expect.Contains(t, refused.Message, `data/t.csv, line 4 has "soon"`)
}

func TestADiscreetRunQuotesNoValue(t *testing.T) {
	report := expect.Must(withOddValue(t).Ingest.Run(t.Context(), ingest.RunRequest{Discreet: true}, engine.Silent))
	said := report.Failures[0].Error.Message
	expect.Contains(t, said, "data/t.csv, line 4 has a value")
	expect.Equal(t, strings.Contains(said, "oops"), false)
}
