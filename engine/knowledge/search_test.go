package knowledge_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

func TestSearchFindsWordsInAnyScriptAndHasNoSyntax(t *testing.T) {
	w := enginetest.Open(t)
	w.Write("in/flows/back.txt", "验证用户身份后运行File-back流程")
	w.Write("in/tax.HTML", "<h1>票据</h1><p>增值税发票<script>zebra</script>")
	w.Write("in/haus.md", "Die Kinder spielen mit den Hunden in der Stadt.")
	expect.Must(w.TryImport(ingest.ImportRequest{Paths: []string{filepath.Join(w.Outside, "in")}}))
	for query, name := range map[string]string{
		"用户身份": "flows/back", "用户": "flows/back", "File-back": "flows/back",
		"税": "tax", `title:"(发票]`: "tax", "Hund": "haus",
	} {
		t.Run(query, func(t *testing.T) { expect.Equal(t, search(w, query)[0].DocumentName, name) })
	}
	expect.Equal(t, len(search(w, "zebra")), 0)
}

func TestABadSearchIsRefused(t *testing.T) {
	w := withPolicy(t)
	for name, req := range map[string]knowledge.SearchRequest{
		"blank":         {Query: " "},
		"too long":      {Query: strings.Repeat("税", 2001)},
		"too many hits": {Query: "refunds", TopK: 51},
	} {
		t.Run(name, func(t *testing.T) {
			expect.Refused(t, engine.CodeInvalidArgument, expect.Failure(trySearch(w, w.Admin, req)))
		})
	}
}

func TestAHiddenKnowledgeBaseIsAsIfItWereNotThere(t *testing.T) {
	w := withPolicy(t)
	reader := w.AddUser("ann", store.RoleReader, access.Permission{KnowledgeBase: "documents"})
	refunds := knowledge.SearchRequest{Query: "refunds"}
	before := expect.Must(trySearch(w, reader, refunds))

	secret := expect.Must(importInto(w, "secret", "plans.md", "Refunds, refunds and more refunds.")).Documents[0]
	expect.Equal(t, expect.Must(trySearch(w, reader, refunds)), before)
	refunds.KnowledgeIDs = []store.ID{search(w, "refunds")[0].KnowledgeID}
	expect.Refused(t, knowledge.CodeBaseNotFound, expect.Failure(trySearch(w, reader, refunds)))
	_, err := w.Knowledge.Document(reader, enginetest.Only, knowledge.Place{DocumentID: secret.ID}, 1)
	expect.Refused(t, knowledge.CodeDocumentNotFound, err)
}

func TestADisabledKnowledgeBaseIsNeitherSearchedNorRead(t *testing.T) {
	w := withPolicy(t)
	hit := search(w, "refunds")[0]
	declared := w.In("catalog/ontologies.yaml")
	w.Write(declared, strings.Replace(contentOf(declared), "enabled: true", "enabled: false", 1))
	w.Run()
	expect.Equal(t, len(search(w, "refunds")), 0)
	expect.Refused(t, knowledge.CodeDocumentNotFound, expect.Failure(readChunk(w, placeOf(hit))))
}

func TestALostIndexIsBuiltAgain(t *testing.T) {
	w := withPolicy(t)
	before := search(w, "returns")
	expect.Equal(t, len(before), 4)
	expect.OK(t, os.RemoveAll(w.In("state/index")))
	expect.Equal(t, search(w, "returns"), before)
}
