package flashtest

import (
	"strings"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// A Record is a document or a query of a public retrieval collection.
type Record struct{ ID, Title, Text string }

// Records reads a JSON Lines file of the evaluation data, or skips the test.
func (w *Workspace) Records(relative string) (records []Record) {
	w.T.Helper()
	for line := range strings.Lines(w.ReadFile(expect.SharedData(w.T, relative))) {
		records = append(records, expect.Decode[Record](w.T, line))
	}
	return records
}

// WriteCorpus writes each document of a collection as a Markdown file in a folder of Outside.
func (w *Workspace) WriteCorpus(collection, folder string) {
	w.T.Helper()
	for _, record := range w.Records(collection + "/corpus.jsonl") {
		w.Write(folder+"/"+record.ID+".md", "# "+record.Title+"\n\n"+record.Text+"\n")
	}
}
