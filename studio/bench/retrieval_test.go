package bench

import (
	"hash/crc32"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/ask/analysis"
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
			relevant := judgements(w, collection)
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

// judgements lists each question's own documents.
func judgements(w *flashtest.Workspace, collection string) map[string][]string {
	relevant := map[string][]string{}
	for line := range strings.Lines(w.ReadFile(expect.SharedData(w.T, collection+"/qrels.tsv"))) {
		fields := strings.Fields(line)
		relevant[fields[0]] = append(relevant[fields[0]], fields[1])
	}
	return relevant
}

// Each question is asked of the whole collection, and of the collection less the documents of a tenth of the
// questions, its own among them. Every CMRC document is some question's, so they cannot all be left out at once.
func BenchmarkCitations(b *testing.B) {
	const folds, mostWithout = 10, 0.2
	for collection, leastWith := range map[string]float64{"retrieval-en": 0.4, "retrieval-zh": 0.8} {
		b.Run(collection, func(b *testing.B) {
			w := flashtest.New(b)
			relevant, questions := judgements(w, collection), w.Records(collection+"/queries.jsonl")
			with, without := completed(b, collection, questions, nil), 0
			for n := range uint32(folds) {
				var fold []flashtest.Record
				var own []string
				for _, question := range questions {
					if crc32.ChecksumIEEE([]byte(relevant[question.ID][0]))%folds == n {
						fold, own = append(fold, question), append(own, relevant[question.ID]...)
					}
				}
				without += completed(b, collection, fold, own)
			}
			share := func(n int) float64 { return float64(n) / float64(len(questions)) }
			b.ReportMetric(share(with), "with")
			b.ReportMetric(share(without), "without")
			if share(with) < leastWith || share(without) > mostWithout {
				b.Errorf("%.3f are answered with their documents, and %.3f without", share(with), share(without))
			}
		})
	}
}

func completed(b *testing.B, collection string, questions []flashtest.Record, leftOut []string) (count int) {
	w := flashtest.New(b)
	for _, record := range w.Records(collection + "/corpus.jsonl") {
		if !slices.Contains(leftOut, record.ID) {
			w.Write("corpus/"+record.ID+".md", "# "+record.Title+"\n\n"+record.Text+"\n")
		}
	}
	w.Run("import", "corpus")
	agent := w.Stdio(mcptest.Modern)
	for _, question := range questions {
		result := mcptest.Call[analysis.Result](agent, "dfc_analysis_ask", mcptest.Args{"question": question.Text})
		if result.Status == analysis.Completed {
			count++
		}
	}
	return count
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
