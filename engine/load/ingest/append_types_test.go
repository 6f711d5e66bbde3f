package ingest_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

func TestANumberWithTwoReadingsIsAskedAboutAfterDecimalCommas(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	comma := options{Decimal: ","}
	for name, files := range map[string][]file{
		"a point between commas": {{"1.csv", "k,v\na,\"1,5\"\n", comma}, csvFile("2", "k,v\nb,1.125\n")},
		"a comma in quotes":      {{"1.csv", "k;v\na;1,5\n", comma}, csvFile("2", "k,v\nb,\"1,125\"\n")},
		"another delimiter":      {csvFile("1", "k;v\na;1,5\n"), csvFile("2", "k\tv\nb\t1.125\n")},
		"past whole numbers": {
			csvFile("1", "k\tv\na\t1,5\n"), csvFile("2", "k\tv\nb\t2\n"), csvFile("3", "k\tv\nc\t1.125\n"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			defer func() { expect.Must(w.Ingest.Remove(t.Context(), ingest.RemoveRequest{Name: "t"})) }()
			grow(w, files[:len(files)-1]...)
			refused := expect.Refused(t, ambiguous, expect.Failure(tryAppend(w, files[len(files)-1])))
			expect.Contains(t, inWordsOf(message.Terminal, refused), "line 2", "--decimal")
		})
	}
}

func TestANewVersionOfATablesOnlyFileIsTypedAnew(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("t.csv", "k,v\na,1\nb,2\n")
	report := w.Import("t.csv", "k,v\na,1\nb,2\nc,tbd\n")
	expect.Contains(t, decisionsFor(message.Terminal, report), "tbd")
	expect.Equal(t, w.Rows(w.Admin, "SELECT v FROM t"), "1; 2; tbd")
}

func TestBareNumbersBesidePercentagesAreToldOf(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	expect.Contains(t, grow(w, csvFile("1", "k,v\na,12%\n"), csvFile("2", "k,v\nb,15\n")), "15 stays 15")
	expect.Equal(t, w.Rows(w.Admin, "SELECT v FROM t"), "0.12; 15.00")
}

func TestWhatFormat1HadAsTextStaysText(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	// Words in the last row make the columns text, and a record without a reader is one of format 1.
	const rows = "k,amount,duration\na,12.00 DR,01:30:00\nb,5.00 CR,25:00:00\n"
	w.Import("t.csv", rows+"c,x,y\n")
	key := current(w).TableID.Key()
	record, _, err := store.Builds.Load(w.DB, key)
	expect.OK(t, err)
	record.Reader = catalog.Reader{}
	expect.OK(t, w.DB.Update(func(tx *store.Tx) error { return store.Builds.Put(tx, key, record) }))
	reader := w.AddUser("ann", store.RoleReader,
		access.Permission{Ontology: "default", Table: "t", Rows: "amount NOT LIKE '%DR'"})

	w.Import("t.csv", rows)
	expect.Contains(t, grow(w, csvFile("2", "k,amount,duration\nd,1.00 DR,00:00:01\n")), "stays text")
	force(w)
	expect.Equal(t, w.Rows(reader, "SELECT k, amount, duration FROM t"), "b|5.00 CR|25:00:00")

	asSeconds := options{Types: map[string]string{"duration": "BIGINT"}}
	expect.Must(importFile(w, "t.csv", rows, ingest.ImportRequest{Options: asSeconds}))
	expect.Equal(t, w.Rows(reader, "SELECT amount, duration FROM t"), "5.00 CR|90000")
}

func TestLongNumbersAreNotRoundedForALaterFile(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	grow(w, csvFile("1", "k,v\na,9007199254740993\n"))
	refused := expect.Refused(t, unreadable, expect.Failure(tryAppend(w, csvFile("2", "k,v\nb,1.5E-60\n"))))
	expect.Contains(t, inWordsOf(message.Terminal, refused), "may round", "v=DOUBLE")
	expect.Equal(t, w.Rows(w.Admin, "SELECT v FROM t"), "9007199254740993")
}

func TestAPathThatIsAppendedAgainIsToldOf(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	told := grow(w, csvFile("log", "k,v\na,1\n"), csvFile("log", "k,v\na,1\nb,2\n"))
	expect.Contains(t, told, "count twice", "flash undo")
	expect.Equal(t, strings.Contains(grow(w, csvFile("other", "k,v\nc,3\n")), "count twice"), false)
}

func TestAColumnOfTheNullTypeJoinsAnyOther(t *testing.T) {
	t.Parallel()
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "k", Type: arrow.BinaryTypes.String}, {Name: "v", Type: arrow.Null, Nullable: true},
	}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[{"k":"b","v":null}]`))
	expect.OK(t, err)
	var content strings.Builder
	writer := ipc.NewWriter(&content, ipc.WithSchema(schema))
	expect.OK(t, errors.Join(writer.Write(batch), writer.Close()))

	w := enginetest.Open(t)
	grow(w, csvFile("1", "k,v\na,1\n"), file{name: "2.arrows", content: content.String()})
	expect.Equal(t, w.Rows(w.Admin, "SELECT k, v + 1 FROM t"), "a|2; b|NULL")
}

func TestCurrenciesAndBooleansAreTheSameInAnOdsFile(t *testing.T) {
	t.Parallel()
	const content = `<document><table name="S"><table-row>` +
		`<table-cell><p>v</p></table-cell><table-cell><p>paid</p></table-cell></table-row><table-row>` +
		`<table-cell value-type="currency" currency="EUR" value="2.5"><p>2,50 €</p></table-cell>` +
		`<table-cell formula="of:=TRUE()" value-type="float" value="1"><p>WAHR</p></table-cell>` +
		`</table-row></table></document>`
	w := enginetest.Open(t)
	grow(w, csvFile("1", "v,paid\n1.25 €,true\n"), file{name: "2.ods", content: zipped("content.xml", content)})
	expect.Equal(t, w.Rows(w.Admin, "SELECT SUM(v) FROM t WHERE paid"), "3.75")
}

func TestAColumnIsNewOnlyOnce(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	grow(w, csvFile("1", "k,v\na,1\n"), csvFile("2", "k,v,pay\nb,2,3\n"))
	report := expect.Must(importFile(w, "2.csv", "k,v,pay\nb,2,4\n", ingest.ImportRequest{Name: "t"}))
	expect.Equal(t, strings.Contains(decisionsFor(message.Terminal, report), "is new"), false)
}
