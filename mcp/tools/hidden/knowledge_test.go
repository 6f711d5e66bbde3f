package hidden

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"

	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/mcp/mcptest"
)

func prose(random *rand.Rand, words int) (text string) {
	for range words {
		text += pick(random, "salary", "refund", "monthly", "region", "amount", "退货", "口径") + " "
	}
	return text
}

func init() {
	join(area{
		write: func(w *enginetest.Workspace, round int, shown, hidden *rand.Rand) {
			if round == 0 {
				for i := range 8 {
					w.Write(fmt.Sprintf("handbook/%d.md", i), "# "+prose(shown, 2)+"\n\n"+prose(shown, 12))
				}
				importInto(w, "handbook", filepath.Join(w.Outside, "handbook"))
				return
			}
			for i := range 40 * round {
				w.Write(fmt.Sprintf("board/%s%d.md", secret, i),
					"# "+prose(hidden, 3)+"\n\n"+secret+" "+prose(hidden, hidden.IntN(40)))
			}
			importInto(w, "board", filepath.Join(w.Outside, "board"))
		},
		permit: func(w *enginetest.Workspace) {
			w.Allow(user, access.Permission{Ontology: ontology, KnowledgeBase: "handbook"})
		},
		probes: func(_ *mcptest.Agent, random *rand.Rand) (probes []probe) {
			for range 5 {
				text := prose(random, 3)
				probes = append(probes,
					probe{tool: "dfc_knowledge_search", args: mcptest.Args{"query": text, "topK": 2}, want: "score"},
					probe{tool: "dfc_ontology_query", args: mcptest.Args{"question": text}, want: "contentSha256"},
					probe{
						tool: "dfc_ontology_graph",
						args: mcptest.Args{"action": "search", "query": text}, want: "document:",
					},
				)
			}
			for id := 1; id < 60; id += 1 + id/30*3 {
				probes = append(probes,
					probe{tool: "dfc_knowledge_detail", args: mcptest.Args{"action": "document", "documentId": id}},
					probe{
						tool: "dfc_knowledge_search", args: mcptest.Args{"query": "salary", "knowledgeIds": []int{id}},
					},
					probe{
						tool: "dfc_ontology_graph",
						args: mcptest.Args{"action": "neighbors", "nodeId": fmt.Sprint("table:", id)},
					},
				)
			}
			return probes
		},
		// A locator's proof covers its table's version.
		volatile: []string{"proof"},
	})
}
