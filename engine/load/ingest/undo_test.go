package ingest_test

import (
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

var tableT = ingest.TableRequest{Name: "t"}

func removeFile(w *enginetest.Workspace, name string) (ingest.Report, error) {
	return w.Ingest.RemoveFile(w.T.Context(), ingest.FileRequest{TableRequest: tableT, File: name}, engine.Silent)
}

func undo(w *enginetest.Workspace) (ingest.Report, error) {
	return w.Ingest.Undo(w.T.Context(), tableT, engine.Silent)
}

// hasRows also requires that the files, read again, give those rows.
func hasRows(w *enginetest.Workspace, want string) {
	w.T.Helper()
	expect.Equal(w.T, w.Rows(w.Admin, "SELECT v FROM t"), want)
	expect.Equal(w.T, freshness(w), ingest.Fresh)
	force(w)
	expect.Equal(w.T, w.Rows(w.Admin, "SELECT v FROM t"), want)
}

func TestEachChangeCanBeUndoneInTurn(t *testing.T) {
	w := enginetest.Open(t)
	grow(w, csvFile("1", "v\n1\n"), csvFile("2", "v\n2\n"))
	early := expect.Must(w.TryQuery(w.Admin, "SELECT v FROM t"))
	expect.Must(importFile(w, "1.csv", "v\n10\n", ingest.ImportRequest{Name: "t"}))
	expect.Must(importFile(w, "3.csv", "v\n3\n", ingest.ImportRequest{Name: "t", Replace: true, File: "1.csv"}))
	expect.Must(removeFile(w, "data/2.csv"))
	expect.Must(importFile(w, "3.csv", "v\n4\n", ingest.ImportRequest{Name: "t", Replace: true}))
	hasRows(w, "4")
	for _, want := range []string{"3", "3; 2", "10; 2", "1; 2", "1"} {
		expect.Must(undo(w))
		hasRows(w, want)
	}
	expect.Contains(t, expect.Failure(undo(w)).Error(), "no earlier version")
	expect.OK(t, w.Query.Replay(t.Context(), early))

	// The path is known again as that of the first content.
	expect.Must(importFile(w, "1.csv", "v\n11\n", ingest.ImportRequest{Name: "t"}))
	expect.Equal(t, contentOf(w.In("data/1.csv")), "v\n11\n")
	w.Clock.Advance(1000 * 24 * time.Hour)
	expect.OK(t, w.Ingest.Sweep(t.Context()))
	expect.Contains(t, expect.Failure(undo(w)).Error(), "no longer kept")
}

func TestAFileThatAPatternMatchesStaysOut(t *testing.T) {
	w := enginetest.Open(t)
	declare(w, lists{sources: allFiles("")})
	w.Write(w.In("data/b.csv"), "v\n1\n")
	w.Write(w.In("data/c.csv"), "v\n2\n")
	w.Run()
	grow(w, csvFile("a", "v\n3\n"))
	hasRows(w, "3; 1; 2")
	expect.Must(undo(w))
	expect.Must(removeFile(w, "b.csv"))
	hasRows(w, "2")
	expect.Must(w.TryImport(ingest.ImportRequest{Name: "t", Append: true, Paths: []string{w.In("data/b.csv")}}))
	hasRows(w, "1; 2")
}

func TestAnUndoLeavesTheUsersOwnEditAndSaysSo(t *testing.T) {
	w := enginetest.Open(t)
	w.Import("t.csv", "v\n1\n")
	w.Write(w.In("data/t.csv"), "v\n22\n")
	w.Run()
	told := message.Terminal.Say(message.Sentences(expect.Must(undo(w)).Tables[0].Decisions...))
	expect.Contains(t, told, "version 1", "the next run will change it")
	expect.Equal(t, w.Rows(w.Admin, "SELECT v FROM t"), "1")
	expect.Equal(t, contentOf(w.In("data/t.csv")), "v\n22\n")
}

func TestWhichFileComesOutMustBeClear(t *testing.T) {
	w := enginetest.Open(t)
	grow(w, csvFile("jan/t", "v\n1\n"), file{"feb/t.csv", "v,w\n2,3\n", options{Types: map[string]string{"w": "INT"}}})
	expect.Contains(t, expect.Failure(removeFile(w, "t.csv")).Error(), "several files", "data/imports/2/t.csv")
	expect.Contains(t, expect.Failure(removeFile(w, "u.csv")).Error(), "no file")
	expect.Equal(t, expect.Must(removeFile(w, "feb/t.csv")).Tables[0].Drops.FixedTypes, []string{"w=INT"})
	expect.Contains(t, expect.Failure(removeFile(w, "t.csv")).Error(), "only file")
	hasRows(w, "1")
}

func TestAReplaceSaysWhatItDropsBeforeItDoes(t *testing.T) {
	w := enginetest.Open(t)
	grow(w, file{"1.csv", "k,v\na,1\n", options{Types: map[string]string{"v": "INT"}}}, csvFile("2", "k,v\nb,2\nc,3\n"))
	w.Declare(map[string]string{"metrics": "metrics: [{id: total, source: t, expression: SUM(v)}]\n"})
	w.AddUser("ann", store.RoleReader, access.Permission{Ontology: "default", Table: "t", Rows: "v > 1"})
	w.AddUser("bob", store.RoleReader, access.Permission{Ontology: "default", Table: "t", Columns: []string{"k"}})
	req := ingest.ImportRequest{Name: "t", Replace: true, Paths: []string{w.Write("3.csv", "k,w\nd,4\n")}}
	for _, req.DryRun = range []bool{true, false} {
		var told string
		expect.Must(w.Ingest.Import(t.Context(), req, func(progress engine.Progress) {
			if progress.IsNotice {
				told += message.Terminal.Say(progress.Step)
				expect.Equal(t, w.Rows(w.Admin, "SELECT SUM(v) FROM t"), "6")
			}
		}))
		expect.Contains(t, told, "data/1.csv, data/2.csv: 3 in all", "v=INT", "allowed again: ann.", "total")
	}
	expect.Equal(t, w.Rows(w.Admin, "SELECT w FROM t"), "4")
}
