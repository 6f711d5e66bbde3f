package hidden

import (
	"fmt"
	"math/rand/v2"

	"github.com/otflash/flash/studio/e2e/flashtest"
)

func prose(random *rand.Rand, words int) (text string) {
	for range words {
		text += pick(random, "salary", "refund", "monthly", "region", "amount", "退货", "口径") + " "
	}
	return text
}

func init() {
	join(area{
		write: func(w *flashtest.Workspace, round int, shown, hidden *rand.Rand) {
			if round == 0 {
				for i := range 8 {
					w.Write(fmt.Sprintf("handbook/%d.md", i), "# "+prose(shown, 2)+"\n\n"+prose(shown, 12))
				}
				w.Run("import", "handbook", "--ontology", ontology, "--knowledge-base", "handbook")
				return
			}
			for i := range 40 * round {
				w.Write(fmt.Sprintf("board/%s%d.md", secret, i), "# "+prose(hidden, 3)+"\n\n"+secret+" "+prose(hidden, hidden.IntN(40)))
			}
			w.Run("import", "board", "--ontology", ontology, "--knowledge-base", "board")
		},
		permit: func(w *flashtest.Workspace) {
			w.Run("allow", user, "--ontology", ontology, "--knowledge-base", "handbook")
		},
		probes: func(_ *flashtest.Agent, random *rand.Rand) (probes []probe) {
			for range 5 {
				text := prose(random, 3)
				probes = append(probes,
					probe{tool: "dfc_knowledge_search", args: flashtest.Args{"query": text, "topK": 2}, want: "score"},
					probe{tool: "dfc_ontology_query", args: flashtest.Args{"question": text}, want: "contentSha256"},
					probe{tool: "dfc_ontology_graph", args: flashtest.Args{"action": "search", "query": text}, want: "document:"},
				)
			}
			for id := 1; id < 60; id += 1 + id/30*3 {
				probes = append(probes,
					probe{tool: "dfc_knowledge_detail", args: flashtest.Args{"action": "document", "documentId": id}},
					probe{tool: "dfc_knowledge_search", args: flashtest.Args{"query": "salary", "knowledgeIds": []int{id}}},
					probe{tool: "dfc_ontology_graph", args: flashtest.Args{"action": "neighbors", "nodeId": fmt.Sprint("table:", id)}},
				)
			}
			return probes
		},
		// A locator's proof covers its table's version.
		volatile: []string{"proof"},
	})
}
