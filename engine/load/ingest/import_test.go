package ingest_test

import (
	"os"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store/catalog"
)

// importFile writes a file outside the workspace, and imports it.
func importFile(w *enginetest.Workspace, name, content string, req ingest.ImportRequest) (load.Report, error) {
	req.Paths = []string{w.Write(name, content)}
	return w.TryImport(req)
}

var (
	plainly   = ingest.ImportRequest{}
	appending = ingest.ImportRequest{Name: "t", Append: true}
)

func TestAnImportOverwritesNoFileOfTheUsers(t *testing.T) {
	w := enginetest.Open(t)
	mine := w.Write(w.In("data/t.csv"), "mine\n")
	table := w.Import("t.csv", "n,price\n1,2.50\n").Tables[0]
	expect.Equal(t, table.Version, 1)
	expect.Equal(t, table.Columns[1].Type, "DECIMAL(18,2)")
	expect.Equal(t, contentOf(mine), "mine\n")

	edited := w.Write(w.In("data/imports/2/t.csv"), "edited\n")
	w.Import("t.csv", "n,price\n2,2.50\n")
	expect.Equal(t, contentOf(edited), "edited\n")
	expect.Equal(t, w.Rows(w.Admin, "SELECT n FROM t"), "2")
}

func TestAnotherFileNeedsReplaceOrAppend(t *testing.T) {
	w := enginetest.Open(t)
	w.Import("t.csv", "n,price\n1,2.50\n")
	const other = "price,n\n1.125,2\n"
	expect.Refused(t, engine.CodeNameTaken, expect.Failure(importFile(w, "other/t.csv", other, plainly)))
	expect.Must(importFile(w, "other/t.csv", other, appending))

	// The first path again corrects its own part only.
	w.Import("t.csv", "n,price\n1,3.50\n")
	expect.Equal(t, w.Rows(w.Admin, "SELECT n, price FROM t ORDER BY n"), "1|3.500; 2|1.125")

	expect.Must(importFile(w, "other/t.csv", other, ingest.ImportRequest{Replace: true}))
	expect.Equal(t, w.Rows(w.Admin, "SELECT n FROM t"), "2")
}

func TestWhatCannotBeAppended(t *testing.T) {
	w := enginetest.Open(t)
	w.Import("t.csv", "n\n1\n")
	for _, c := range []refusal{
		{"the same content.csv", "n\n1\n", engine.CodeNameTaken, []string{"twice"}},
		{"other columns.csv", "m\n2\n", unreadable, []string{`"m"`, `"n"`}},
	} {
		t.Run(c.name, func(t *testing.T) {
			refused := expect.Refused(t, c.code, expect.Failure(importFile(w, c.name, c.content, appending)))
			expect.Contains(t, refused.Message, c.says...)
		})
	}
	expect.Equal(t, w.Rows(w.Admin, "SELECT n FROM t"), "1")
}

func TestImportsKeepTheCatalogsComments(t *testing.T) {
	w := enginetest.Open(t)
	w.Import("t.csv", "n,price\n1,2.50\n")
	const note = "    columns: {price: {description: Net}}  # keep me\n"
	pipelines := w.In("catalog/pipelines.yaml")
	w.Write(pipelines, "# top\n"+contentOf(pipelines)+note)
	expect.Must(importFile(w, "more.csv", "n,price\n2,1\n", appending))
	expect.Must(importFile(w, "other/t.csv", "n,price\n3,1\n", ingest.ImportRequest{Replace: true}))
	expect.Must(importFile(w, "t.tsv", "a\tb\n1\t2\n", ingest.ImportRequest{Ontology: "second"}))
	expect.Contains(t, contentOf(pipelines), "# top\n", note)
}

func TestAFailedImportChangesNothing(t *testing.T) {
	w := enginetest.Open(t)
	pipelines := w.In("catalog/pipelines.yaml")
	comma := ingest.ImportRequest{Options: catalog.ReadOptions{Decimal: ","}}
	expect.Refused(t, ambiguous, expect.Failure(importFile(w, "t.csv", "d;v\n01/02/2024;1.234\n", comma)))
	expect.Equal(t, contentOf(pipelines), "version: 1\nsources: []\n")
	expect.Equal(t, len(expect.Must(os.ReadDir(w.In("data")))), 0)

	w.Import("t.csv", "n,price\n1,2.50\n")
	before := contentOf(pipelines)
	whole := ingest.ImportRequest{Options: catalog.ReadOptions{Types: map[string]string{"price": "INT"}}}
	refused := expect.Refused(t, unreadable, expect.Failure(importFile(w, "t.csv", "n,price\n2,1.125\n", whole)))
	expect.Contains(t, refused.Message, "line 2")
	expect.Equal(t, contentOf(pipelines), before)
	expect.Equal(t, contentOf(w.In("data/t.csv")), "n,price\n1,2.50\n")
}

func TestReadingOptionsAreSaved(t *testing.T) {
	w := enginetest.Open(t)
	european := ingest.ImportRequest{Options: catalog.ReadOptions{Decimal: ",", DateOrder: "dmy"}}
	report := expect.Must(importFile(w, "t.csv", "d;v\n01/02/2024;1.234\n", european))
	expect.Contains(t, decisionsFor(message.Terminal, report), "decimal comma", "order dmy")
	w.Import("t.csv", "d;v\n03/04/2024;2.000\n")
	expect.Must(importFile(w, "more.csv", "Title\nV,D,\n5,2024-12-31,\n", appending))
	expect.Must(w.Ingest.Run(t.Context(), ingest.RunRequest{Force: true}, engine.Silent))
	expect.Equal(t, w.Rows(w.Admin, "SELECT d, v FROM t"), "2024-04-03|2000; 2024-12-31|5")
}

func TestBadRequestsAreRefused(t *testing.T) {
	w := enginetest.Open(t)
	for says, req := range map[string]ingest.ImportRequest{
		"not a known encoding":  {Options: catalog.ReadOptions{Encoding: "klingon"}},
		"cannot be a delimiter": {Options: catalog.ReadOptions{Delimiter: "ab"}},
		"not a decimal mark":    {Options: catalog.ReadOptions{Decimal: ";"}},
		"not a date order":      {Options: catalog.ReadOptions{DateOrder: "ydm"}},
		"do not fit together":   {Options: catalog.ReadOptions{HeaderRow: 2, FirstRow: 2}},
		"is not a type":         {Options: catalog.ReadOptions{Types: map[string]string{"n": "MONEY"}}},
		"no such column":        {Options: catalog.ReadOptions{Types: map[string]string{"m": "INT"}}},
		"ends with a space":     {Name: "t "},
		"control character":     {Ontology: "a\tb"},
	} {
		t.Run(says, func(t *testing.T) {
			err := expect.Failure(importFile(w, "t.csv", "n\n1\n", req))
			expect.Contains(t, expect.Refused(t, engine.CodeInvalidArgument, err).Message, says)
		})
	}
}

func TestRereadReplacesTheOptionsOnlyIfTheyWork(t *testing.T) {
	w := enginetest.Open(t)
	w.Import("t.csv", "n\n1.5\n")
	reread := func(typ string) error {
		options := catalog.ReadOptions{Types: map[string]string{"n": typ}}
		return expect.Failure(w.Ingest.Reread(t.Context(), "default", "t", options))
	}
	expect.OK(t, reread("DECIMAL(9,3)"))
	expect.Refused(t, unreadable, reread("INT"))
	expect.Equal(t, expect.Must(w.Ingest.Source("default", "t")).Reader.Types["n"], "DECIMAL(9,3)")
	expect.Equal(t, w.Rows(w.Admin, "SELECT n FROM t"), "1.500")
}

func TestATableNameInTwoOntologiesNeedsItsOntology(t *testing.T) {
	w := enginetest.Open(t)
	w.Import("t.csv", "n\n2\n")
	expect.Must(importFile(w, "t.tsv", "a\tb\n1\t2\n", ingest.ImportRequest{Ontology: "second"}))
	ask := func(ontology, text string) (engine.TableResult, error) {
		req := query.Request{Ontology: engine.OntologyRef{Name: ontology}, SQL: text, MaxRows: query.MaxRows}
		return w.Query.Run(t.Context(), w.Admin, req)
	}
	expect.Equal(t, expect.Grid(expect.Must(ask("second", "SELECT a, b FROM t"))), "1|2")

	expect.Refused(t, engine.CodeOntologyRequired,
		expect.Failure(w.Ingest.Remove(t.Context(), ingest.RemoveRequest{Name: "t"})))
	expect.Must(w.Ingest.Remove(t.Context(), ingest.RemoveRequest{Name: "t", Ontology: "second"}))
	expect.Refused(t, "SQL_UNKNOWN_TABLE", expect.Failure(ask("second", "SELECT a FROM t")))
	expect.Equal(t, expect.Grid(expect.Must(ask("default", "SELECT n FROM t"))), "2")
	expect.Equal(t, contentOf(w.In("data/t.tsv")), "a\tb\n1\t2\n")
}

func TestAProfileReadsOnlyTheFirstRowsAndGivesOnlyAskedValues(t *testing.T) {
	w := enginetest.Open(t)
	w.Write(w.In("data/t.csv"), "k,v\nb,1\na,\nb,3\nc,oops\n")
	reader := catalog.Reader{Kind: "csv", Files: catalog.Patterns{"data/t.csv"}}
	expect.Equal(t, expect.Must(w.Ingest.Profile(t.Context(), reader, 3, []string{"K"})), ingest.Profile{
		SampleRows: 3,
		Fields: []ingest.Field{
			{Name: "k", SQLDataType: "VARCHAR", Distinct: 2, Examples: []string{"b", "a"}},
			{Name: "v", SQLDataType: "BIGINT", Nulls: 1, Distinct: 2},
		},
	})
	expect.Refused(t, engine.CodeInvalidArgument,
		expect.Failure(w.Ingest.Profile(t.Context(), reader, 3, []string{"x"})))
}
