package files

import (
	"fmt"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// An importer imports folders into one workspace, and describes what became of each file.
type importer struct {
	*flashtest.Workspace
	agent   *flashtest.Agent
	folders int
}

func newImporter(t *testing.T) *importer {
	w := flashtest.New(t)
	w.Run("init")
	return &importer{Workspace: w, agent: w.Stdio(flashtest.Modern)}
}

func (im *importer) content(table ingest.TableReport) string {
	names := engine.Map(table.Columns, func(c ingest.ColumnReport) string { return `"` + strings.ReplaceAll(c.Name, `"`, `""`) + `"` })
	header := engine.Map(table.Columns, func(c ingest.ColumnReport) string { return c.Name + " " + c.Type })
	return strings.Join(header, ", ") + ": " + expect.Grid(im.agent.Query(fmt.Sprintf(`SELECT %s FROM "%s"`, strings.Join(names, ", "), table.Name)))
}

// outcomes returns each file's columns and rows, or its refusal.
func (im *importer) outcomes(extension string, contents []string, flags ...string) []string {
	im.folders++
	folder, stem := fmt.Sprint("in", im.folders), func(i int) string { return fmt.Sprintf("t%d_%03d", im.folders, i) }
	for i, content := range contents {
		im.Write(folder+"/"+stem(i)+extension, content)
	}
	printed := im.Try(append([]string{"import", "--json", folder}, flags...)...).Stdout
	report, outcomes := expect.Decode[ingest.Report](im.T, printed), make([]string, len(contents))
	if len(report.Tables)+len(report.Failures) == 0 {
		report.Failures = []ingest.Failure{{Name: stem(0), Error: expect.Decode[*engine.Error](im.T, printed)}}
	}
	for i := range contents {
		for _, table := range report.Tables {
			if table.Name == stem(i) {
				outcomes[i] = im.content(table)
			}
		}
		for _, failure := range report.Failures {
			if strings.Contains(failure.Name, stem(i)) {
				outcomes[i] = fmt.Sprintf("%s %s %s", failure.Error.Code, failure.Error.Message, failure.Error.Remediation)
			}
		}
	}
	return outcomes
}

// expect takes pairs of a file and its outcome. A refusal is given as its code and parts of its text, joined by "…".
func (im *importer) expect(extension string, flags string, pairs ...string) {
	im.T.Helper()
	var contents []string
	for i := 0; i < len(pairs); i += 2 {
		contents = append(contents, pairs[i])
	}
	for i, got := range im.outcomes(extension, contents, strings.Fields(flags)...) {
		want := pairs[2*i+1]
		matches := got == want
		if parts := strings.Split(want, "…"); len(parts) > 1 {
			matches = true
			for _, part := range parts {
				matches = matches && strings.Contains(got, part)
			}
		}
		if !matches {
			im.T.Errorf("%.300q %s\n got: %s\nwant: %s", contents[i], flags, got, want)
		}
	}
}

func TestNumbers(t *testing.T) {
	t.Parallel()
	im := newImporter(t)
	const money = "k VARCHAR, v DECIMAL(18,2): a|1234.50; b|-7.00"
	im.expect(".csv", "",
		"k;v\na;1.234,50\nb;-7\n", money,
		"k;v\na;1 234,50 €\nb;−7 €\n", money,
		"k,v\na,\"$1,234.50\"\nb,($7.00)\n", money,
		"k,v\na,CHF 1'234.50\nb,7.00-\n", money,
		"k,v\na,１２３４．５０\nb,-7\n", money,
		"k,v\na,1.23450E+3\nb,-$7\n", money,
		"k,v\na,\"1,23,456\"\nb,\"1,234\"\n", "k VARCHAR, v BIGINT: a|123456; b|1234",
		"k,v\na,12%\nb,0.5 %\nc,0\n", "k VARCHAR, v DECIMAL(18,3): a|0.120; b|0.005; c|0.000",
		"k,v\nNA,N/A\nb,-\nc,3\n", "k VARCHAR, v BIGINT: NA|NULL; b|NULL; c|3",
		"a,b,c,d,e,f,g\n007,1E5,$1,12%,+4915112345,12345678901234567890,10.100.200.100\n1,2,€2,5,+4915112346,1,10.100.200.101\n",
		"a VARCHAR, b VARCHAR, c VARCHAR, d VARCHAR, e VARCHAR, f VARCHAR, g VARCHAR: 007|1E5|$1|12%|+4915112345|12345678901234567890|10.100.200.100; 1|2|€2|5|+4915112346|1|10.100.200.101",
		"k,v\n=\"007\",1e-300\n", "k VARCHAR, v DOUBLE: 007|1e-300",
		"k;v;w\na;1.234;0,5\n", "k VARCHAR, v BIGINT, w DECIMAL(18,1): a|1234|0.5",
		"k,v\na,1.234\n", "k VARCHAR, v DECIMAL(18,3): a|1.234",
		"k;v\na;5\nb;1.234\n", `FILE_AMBIGUOUS…line 3…"1.234"…--decimal`,
		"k\tv\na\t1,234\n", "FILE_AMBIGUOUS…line 2…--decimal",
	)
	im.expect(".csv", "--decimal ,",
		"k;v\na;1.234\n", "k VARCHAR, v BIGINT: a|1234",
		"k;v\na;1.234\nb;12.5\n", `FILE_UNREADABLE…line 3…"12.5"`,
	)
	im.expect(".csv", "--type v=DECIMAL(4,1)",
		"k,v\na,007.50\n", "k VARCHAR, v DECIMAL(4,1): a|7.5",
		"k,v\na,1.25\n", "FILE_UNREADABLE…line 2",
		"k,v\na,$1\nb,€1\n", "FILE_UNREADABLE…line 3",
	)
}

func TestDates(t *testing.T) {
	t.Parallel()
	im := newImporter(t)
	var pairs []string
	for _, spelled := range []string{
		"2024/2/1|2024/2/13", "01.02.2024|13.02.2024", "1/2/2024|13/2/2024", "02/01/2024|02/13/2024", "01/02/24|13/02/24", "1 Feb 2024|13 FEB 2024",
		"01-Feb-24|13-Feb-24", `"Feb 1st, 2024"|"Tue, 13 Feb 2024"`, "2024年2月1日|2024年02月13日", "1. Februar 2024|13 de febrero de 2024",
	} {
		pairs = append(pairs, "k,d\na,"+strings.Replace(spelled, "|", "\nb,", 1), "k VARCHAR, d DATE: a|2024-02-01; b|2024-02-13")
	}
	im.expect(".csv", "", append(pairs,
		"d\n2024-03-01T00:30:00+08:00\n2024-03-01 4:05 PM\n2024-03-01 01:00:00.25+01\n2024-03-01\n",
		"d DATETIME(2): 2024-02-29 16:30:00; 2024-03-01 16:05:00; 2024-03-01 00:00:00.25; 2024-03-01 00:00:00",
		"k,v,d\na,1.2.10,2023-02-29\n", "k VARCHAR, v VARCHAR, d VARCHAR: a|1.2.10|2023-02-29",
		"from,to\n01/02/2024,13/02/2024\n", "from DATE, to DATE: 2024-02-01|2024-02-13",
		"k,d\na,01/01/2024\nb,01/02/2024\n", "FILE_AMBIGUOUS…line 3…--date-order",
		"k,d\na,24/01/05\nb,24/02/28\n", "FILE_AMBIGUOUS…line 2…--date-order",
		"k,d\na,01/13/2024\nb,13/01/2024\n", "FILE_AMBIGUOUS…line 2…line 3",
	)...)
	im.expect(".csv", "--date-order mdy",
		"k,d\na,01/02/2024\n", "k VARCHAR, d DATE: a|2024-01-02",
		"k,d\na,\"January 2, 2024\"\n", "k VARCHAR, d DATE: a|2024-01-02",
		"k,d\na,01/02/2024\nb,13/02/2024\n", "FILE_UNREADABLE…line 3",
	)
}

func TestTheChoiceIsSavedAndAFailureChangesNothing(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Run("init")
	file := w.Write("t.csv", "d;v\n01/02/2024;1.234\n")
	w.Refused(ingest.CodeAmbiguous, "import", file, "--decimal", ",")
	expect.Equal(t, w.ReadFile(w.In("catalog/pipelines.yaml")), "version: 1\nsources: []\n")
	expect.Contains(t, w.Run("import", file, "--decimal", ",", "--date-order", "dmy"), "decimal comma", "order dmy")
	w.Import("t.csv", "d;v\n03/04/2024;2.000\n")
	w.Import("more.csv", "Title\nV,D,\n5,2024-12-31,\n", "--name", "t", "--append")
	w.Run("run", "--force")
	expect.Equal(t, expect.Grid(w.Query("SELECT d, v FROM t")), "2024-04-03|2000; 2024-12-31|5")
}
