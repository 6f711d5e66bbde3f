package bench

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// The whole of both collections is too much work under the race detector, so this is a benchmark with a floor.
func BenchmarkRetrievalQuality(b *testing.B) {
	for collection, floor := range map[string]float64{"retrieval-en": 0.685, "retrieval-zh": 0.984} {
		b.Run(collection, func(b *testing.B) {
			w := flashtest.New(b)
			w.WriteCorpus(collection, "corpus")
			w.Run("import", "corpus")
			relevant := map[string][]string{}
			for line := range strings.Lines(w.ReadFile(expect.SharedData(b, collection+"/qrels.tsv"))) {
				fields := strings.Fields(line)
				relevant[fields[0]] = append(relevant[fields[0]], fields[1])
			}
			agent, queries, total := w.Stdio(mcptest.Modern), w.Records(collection+"/queries.jsonl"), 0.0
			for _, query := range queries {
				hits := mcptest.Call[knowledge.SearchResult](agent, "dfc_knowledge_search",
					mcptest.Args{"query": query.Text, "topK": 12}).Hits
				total += ndcg(hits, relevant[query.ID]) / float64(len(queries))
			}
			b.ReportMetric(total, "nDCG@10")
			if total < floor {
				b.Errorf("nDCG@10 is %.4f, below %v", total, floor)
			}
		})
	}
}

func ndcg(hits []knowledge.Hit, relevant []string) float64 {
	var ranked []string
	var gain, ideal float64
	for _, hit := range hits {
		if len(ranked) < 10 && !slices.Contains(ranked, hit.DocumentName) {
			ranked = append(ranked, hit.DocumentName)
			if slices.Contains(relevant, hit.DocumentName) {
				gain += 1 / math.Log2(float64(len(ranked)+1))
			}
		}
	}
	for i := range min(len(relevant), 10) {
		ideal += 1 / math.Log2(float64(i+2))
	}
	return gain / ideal
}
