package catalog_test

import (
	"maps"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// A case's input replaces files of this catalog, one to a line, as "stem: what follows its version".
var validFiles = map[string]string{
	"ontologies": "ontologies: [{id: default}]",
	"pipelines":  "sources: [{id: t, reader: {kind: csv, files: data/t.csv}}]",
	"processors": "processors: [{id: p, source: t, group_by: [], states: {n: {type: count}}}]",
	"metrics":    "metrics: [{id: m, processor: p, expression: n}]",
	"dashboards": "dashboards: []",
}

// issuesOf loads files, each given without its version, and tells what is wrong with them.
func issuesOf(t *testing.T, files map[string]string) string {
	folder := fstest.MapFS{}
	for stem, content := range files {
		folder["catalog/"+stem+".yaml"] = &fstest.MapFile{Data: []byte("version: 1\n" + content + "\n")}
	}
	root := t.TempDir()
	expect.OK(t, os.CopyFS(root, folder))
	if _, err := catalog.Load(root); err != nil {
		return message.Terminal.Say(phrase.From(err))
	}
	return "valid"
}

func TestIssues(t *testing.T) {
	expect.Cases(t, "testdata/*.txt", func(t *testing.T, c expect.Case) string {
		files := maps.Clone(validFiles)
		for line := range strings.Lines(c.Input) {
			stem, content, _ := strings.Cut(line, ": ")
			files[stem] = content
		}
		return issuesOf(t, files)
	})
}

func TestOnlyTheOntologiesFileMayBeMissing(t *testing.T) {
	files := maps.Clone(validFiles)
	delete(files, "ontologies")
	expect.Equal(t, issuesOf(t, files), "valid")
	delete(files, "metrics")
	expect.Contains(t, issuesOf(t, files), "catalog/metrics.yaml: the file is missing")
	expect.Equal(t, issuesOf(t, nil), "valid")
}

func TestNameProblem(t *testing.T) {
	for name, want := range map[string]string{
		"销售 2024":                "",
		strings.Repeat("税", 128): "",
		strings.Repeat("税", 129): "is longer than 128 characters",
		"":                       "is missing",
		" a":                     "begins or ends with a space",
		"a\xff":                  "holds a control character or invalid UTF-8",
	} {
		expect.Equal(t, message.Terminal.Say(catalog.NameProblem("fine", name)), want)
	}
}
