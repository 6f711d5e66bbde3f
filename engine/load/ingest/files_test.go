package ingest_test

import (
	"os"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store/catalog"
)

// A reading is a file, and its table as "column TYPE, …: a|b; c|d".
type reading struct{ name, content, want string }

// A refusal is a file, and the code and some of the words that a terminal gets for it.
type refusal struct {
	name, content string
	code          engine.Code
	says          []string
}

// An importer imports files of one kind with the same options, each in the place of the last.
type importer struct {
	w         *enginetest.Workspace
	extension string
	options   catalog.ReadOptions
}

func newImporter(t *testing.T, extension string) importer {
	return importer{w: enginetest.Open(t), extension: extension}
}

func (im importer) with(options catalog.ReadOptions) importer {
	im.options = options
	return im
}

func (im importer) try(content string) (load.Report, error) {
	path := im.w.Write("t"+im.extension, content)
	return im.w.TryImport(ingest.ImportRequest{Paths: []string{path}, Replace: true, Options: im.options})
}

func (im importer) reads(t *testing.T, cases []reading) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			report, err := im.try(c.content)
			expect.OK(t, err)
			var header, names []string
			for _, column := range report.Tables[0].Columns {
				header = append(header, column.Name+" "+column.Type)
				names = append(names, sql.QuoteName(column.Name))
			}
			result, err := im.w.TryQuery(im.w.Admin, "SELECT "+strings.Join(names, ", ")+" FROM t")
			expect.OK(t, err)
			expect.Equal(t, strings.Join(header, ", ")+": "+expect.Grid(result), c.want)
		})
	}
}

func (im importer) refuses(t *testing.T, cases []refusal) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			refused := expect.Refused(t, c.code, expect.Failure(im.try(c.content)))
			expect.Contains(t, inWordsOf(message.Terminal, refused), c.says...)
		})
	}
}

func inWordsOf(reader *message.Reader, refused *engine.Error) string {
	worded := reader.Error(refused)
	return worded.Message + " " + worded.Remediation
}

var (
	ambiguous  = ingest.CodeAmbiguous
	unreadable = engine.CodeFileUnreadable
)

func contentOf(path string) string { return string(expect.Must(os.ReadFile(path))) }
