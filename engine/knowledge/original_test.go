package knowledge_test

import (
	"fmt"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

func TestTheOriginalGoesOnlyToItsReadersAndOnlyAsItWasRead(t *testing.T) {
	w := withPolicy(t)
	hit := search(w, "refunds")[0]
	expect.Must(importInto(w, "open", "hello.md", "Hello."))
	fetch := func(caller engine.Caller) (knowledge.Original, error) {
		return w.Knowledge.Original(caller, enginetest.Only, hit.DocumentID, hit.Version)
	}
	expect.Equal(t, expect.Must(fetch(w.Admin)), knowledge.Original{Name: "policy.md", Data: []byte(policy)})
	expect.Equal(t, expect.Must(readChunk(w, placeOf(hit))).OriginalURL,
		fmt.Sprintf("http://flash.test/o/%s/documents/%s/original?version=1", w.View(w.Admin).Ontology.ID,
			hit.DocumentID))

	outsider := w.AddUser("ana", store.RoleReader, access.Permission{Ontology: "default", KnowledgeBase: "open"})
	expect.Refused(t, knowledge.CodeDocumentNotFound, expect.Failure(fetch(outsider)))

	w.Write(w.In("data/documents/policy.md"), "Not yet approved.")
	expect.Refused(t, knowledge.CodeEvidenceStale, expect.Failure(fetch(w.Admin)))
	w.Run()
	expect.Refused(t, knowledge.CodeEvidenceStale, expect.Failure(fetch(w.Admin)))
}

func TestABetterExtractorMakesANewVersionOnce(t *testing.T) {
	w := withPolicy(t)
	id := w.Import("tank.html", "<p>10<sup>3</sup> litres").Documents[0].ID
	// Before editions were recorded, a document had none.
	records := store.NewBucket[knowledge.Document]("documents")
	expect.OK(t, w.DB.Update(func(tx *store.Tx) error {
		doc, _, _ := records.Get(tx, id.Key())
		doc.Extractor = 0
		return records.Put(tx, id.Key(), doc)
	}))
	states := func() []string {
		_, all, err := w.Knowledge.Status()
		expect.OK(t, err)
		return engine.Map(all, func(d knowledge.DocumentStatus) string {
			return fmt.Sprint(d.Name, d.Version, d.Freshness)
		})
	}
	expect.Equal(t, states(), []string{"policy1fresh", "tank1stale"})
	warnings := func() string { return fmt.Sprint(expect.Must(readChunk(w, placeOf(search(w, "litres")[0]))).Warnings) }
	expect.Contains(t, warnings(), "STALE_DATA", "older version")
	for range 2 {
		w.Run()
		expect.Equal(t, states(), []string{"policy1fresh", "tank2fresh"})
		expect.Equal(t, warnings(), "[]")
	}
}
