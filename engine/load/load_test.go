package load_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// mixedFolder holds a table, a document, a broken document, a picture and a hidden table.
func mixedFolder(w *enginetest.Workspace) load.ImportRequest {
	w.Write("in/t.csv", "a\n1\n")
	w.Write("in/notes/tax.md", "Tax is included.")
	w.Write("in/bad.docx", "not a zip")
	w.Write("in/logo.png", "")
	w.Write("in/.hidden/u.csv", "a\n1\n")
	return load.ImportRequest{ImportRequest: ingest.ImportRequest{Paths: []string{filepath.Join(w.Outside, "in")}}}
}

func TestAFolderGivesTablesAndDocumentsAndOneFailureStopsNoOther(t *testing.T) {
	w := enginetest.Open(t)
	report := expect.Must(w.Load.Import(t.Context(), mixedFolder(w), engine.Silent))
	expect.Equal(t, len(report.Tables), 1)
	expect.Equal(t, w.Rows(w.Admin, "SELECT a FROM t"), "1")
	expect.Equal(t, report.Documents[0].Name, "notes/tax")
	expect.Equal(t, engine.Map(report.Skipped, filepath.Base), []string{"logo.png"})
	expect.Equal(t, len(report.Failures), 1)
	expect.Contains(t, expect.Refused(t, engine.CodeFileUnreadable, report.Failures[0].Error).Message,
		"bad.docx is broken")
}

func TestOneNameCannotServeSeveralDocuments(t *testing.T) {
	w := enginetest.Open(t)
	req := mixedFolder(w)
	req.Name = "all"
	expect.Refused(t, engine.CodeInvalidArgument, expect.Failure(w.Load.Import(t.Context(), req, engine.Silent)))
}

func TestRunAndRemoveFindATableOrADocumentByName(t *testing.T) {
	w := enginetest.Open(t)
	w.Import("t.csv", "a\n1\n")
	w.Import("tax.md", "Tax is included.")
	run := func(name string) (load.Report, error) {
		return w.Load.Run(t.Context(), ingest.RunRequest{Source: name}, engine.Silent)
	}
	remove := func(name string) (ingest.Removal, error) {
		return w.Load.Remove(t.Context(), load.RemoveRequest{RemoveRequest: ingest.RemoveRequest{Name: name}})
	}
	table := expect.Must(run("t"))
	document := expect.Must(run("tax"))
	expect.Equal(t, []int{len(table.Tables), len(table.Documents)}, []int{1, 0})
	expect.Equal(t, []int{len(document.Tables), len(document.Documents)}, []int{0, 1})
	expect.Refused(t, ingest.CodeNoSource, expect.Failure(run("neither")))

	expect.Contains(t, expect.Refused(t, ingest.CodeNoSource, expect.Failure(remove("neither"))).Message,
		"no table", "no document")
	expect.Equal(t, expect.Must(remove("t")).KeptFiles, []string{"data/t.csv"})
	expect.Equal(t, expect.Must(remove("tax")).KeptFiles, []string{"data/documents/tax.md"})
}

func receive(t *testing.T, w *enginetest.Workspace, name, content string) load.Upload {
	upload := expect.Must(w.Load.Receive(name, strings.NewReader(content)))
	t.Cleanup(upload.Discard)
	return upload
}

func TestAnUploadNeedsAPlainNameOfAKnownKind(t *testing.T) {
	w := enginetest.Open(t)
	for name, code := range map[string]engine.Code{
		"in/t.csv": engine.CodeInvalidArgument,
		`in\t.csv`: engine.CodeInvalidArgument,
		".t.csv":   engine.CodeInvalidArgument,
		"logo.png": ingest.CodeUnsupported,
	} {
		expect.Refused(t, code, expect.Failure(w.Load.Receive(name, strings.NewReader("a\n1\n"))))
	}
}

func TestAnUploadThatCannotBeReadFailsUnderItsOwnName(t *testing.T) {
	w := enginetest.Open(t)
	_, err := w.Load.ImportUpload(t.Context(), receive(t, w, "t.csv", "\n"), load.ImportRequest{}, engine.Silent)
	expect.Equal(t, expect.Refused(t, engine.CodeFileUnreadable, err).Message, "t.csv is empty.")
}

func TestASampleOverwritesNothingAndJoinsNoTable(t *testing.T) {
	w := enginetest.Open(t)
	w.Write(w.In("data/sales1.csv"), "a\n1\n")
	w.Declare(map[string]string{"pipelines": "sources: [{id: sales, reader: {kind: csv, files: data/sales*.csv}}]"})
	expect.Equal(t, expect.Must(w.Load.KeepSample(receive(t, w, "s.csv", "first"))), "data/s.csv")
	for name, code := range map[string]engine.Code{
		"s.csv":      engine.CodeInvalidArgument,
		"sales2.csv": engine.CodeInvalidArgument,
		"notes.md":   ingest.CodeUnsupported,
	} {
		expect.Refused(t, code, expect.Failure(w.Load.KeepSample(receive(t, w, name, "second"))))
	}
	expect.Equal(t, string(expect.Must(os.ReadFile(w.In("data/s.csv")))), "first")
}
