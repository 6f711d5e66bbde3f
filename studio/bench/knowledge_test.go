package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func BenchmarkImportSciFact(b *testing.B) {
	var imports samples
	for b.Loop() {
		w := flashtest.New(b)
		w.WriteCorpus("retrieval-en", "corpus")
		imports.time(func() { w.Run("import", "corpus") })
	}
	b.ReportMetric(imports.p50()/1000, "import-s")
}

// The passages are 50-word windows of SciFact's abstracts, and no query is asked twice in a round.
func BenchmarkSearch100kPassages(b *testing.B) {
	const files, sections, window = 100, 1000, 50
	w := flashtest.New(b)
	var words []string
	for _, record := range w.Records("retrieval-en/corpus.jsonl") {
		words = append(words, strings.Fields(record.Text)...)
	}
	step := (len(words) - window) / (files * sections)
	for file := range files {
		var text strings.Builder
		for section := range sections {
			at := (section*files + file) * step
			fmt.Fprintf(&text, "# Part %d\n\n%s\n\n", section, strings.Join(words[at:at+window], " "))
		}
		w.Write(fmt.Sprintf("corpus/%d.md", file), text.String())
	}
	w.Run("import", "corpus")
	server, token, queries := w.Serve(), w.Token("admin"), w.Records("retrieval-en/queries.jsonl")
	var searches samples
	for b.Loop() {
		for _, query := range queries {
			call := toolCall(b, server, "/mcp", token, "dfc_knowledge_search", mcptest.Args{"query": query.Text})
			searches.time(func() { call() })
		}
	}
	b.ReportMetric(searches.p50(), "p50-ms")
}
