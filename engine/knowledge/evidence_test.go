package knowledge_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

const policy = "# Returns\n\n## Period\n\nGoods come back within 30 days.\n\n" +
	"## Figures\n\nRevenue leaves out refunds.\n\n## Freight\n\nThe buyer pays.\n\n## Contact\n\nWrite to us.\n"

func withPolicy(t *testing.T) *enginetest.Workspace {
	w := enginetest.Open(t)
	w.Import("policy.md", policy)
	return w
}

func trySearch(w *enginetest.Workspace, caller engine.Caller, req knowledge.SearchRequest) ([]knowledge.Hit, error) {
	result, err := w.Knowledge.Search(w.T.Context(), caller, enginetest.Only, req)
	return result.Hits, err
}

func search(w *enginetest.Workspace, query string) []knowledge.Hit {
	return expect.Must(trySearch(w, w.Admin, knowledge.SearchRequest{Query: query}))
}

func placeOf(hit knowledge.Hit) knowledge.Place { return knowledge.Place{EvidenceID: hit.EvidenceID} }

func readChunk(w *enginetest.Workspace, place knowledge.Place) (knowledge.Detail, error) {
	return w.Knowledge.Chunk(w.Admin, enginetest.Only, place)
}

func contentOf(path string) string { return string(expect.Must(os.ReadFile(path))) }

func TestOnlyAWholePassageCanBeCited(t *testing.T) {
	w := withPolicy(t)
	hit := search(w, "refunds")[0]
	expect.Equal(t, hit.Heading, "Returns > Figures")
	expect.Equal(t, hit.CitationEligible, false)

	const passage = "## Figures\n\nRevenue leaves out refunds.\n\n"
	detail := expect.Must(readChunk(w, placeOf(hit)))
	expect.Equal(t, detail.Content, passage)
	expect.Equal(t, policy[detail.Source.Start:detail.Source.End], passage)
	expect.Equal(t, detail.ContentSHA256, fmt.Sprintf("%x", sha256.Sum256([]byte(passage))))
	expect.Equal(t, detail.CitationEligible, true)

	around := expect.Must(w.Knowledge.PageContext(w.Admin, enginetest.Only, placeOf(hit)))
	expect.Equal(t, around.Content, policy[:strings.Index(policy, "## Contact")])
	expect.Equal(t, around.CitationEligible, false)
}

func TestTextWithUnreadableCharactersCannotBeCited(t *testing.T) {
	w := enginetest.Open(t)
	w.Import("fees.md", "Fees are \ufffd5.")
	detail := expect.Must(readChunk(w, placeOf(search(w, "fees")[0])))
	expect.Equal(t, detail.CitationEligible, false)
	expect.Equal(t, detail.Limitations, []string{"Some characters could not be read from the file."})
}

func TestAPassageMustBeNamedOnceAndTruly(t *testing.T) {
	w := withPolicy(t)
	hit := search(w, "refunds")[0]
	id := hit.DocumentID
	invalid := engine.CodeInvalidArgument
	expect.Must(readChunk(w, knowledge.Place{DocumentID: id, ChunkID: hit.ChunkID}))
	// An id as programs may have kept it.
	expect.Must(readChunk(w, knowledge.Place{DocumentID: id, ChunkID: "v1-2", EvidenceID: hit.EvidenceID}))
	expect.Equal(t, expect.Must(readChunk(w, knowledge.Place{DocumentID: id, ChunkID: "v1-2"})).Source.ChunkID,
		hit.ChunkID)
	other := w.Import("other.md", policy).Documents[0].ID
	for name, c := range map[string]struct {
		place knowledge.Place
		code  engine.Code
	}{
		"no chunk":                 {knowledge.Place{DocumentID: id}, invalid},
		"two chunks":               {knowledge.Place{EvidenceID: hit.EvidenceID, ChunkID: "v1-1"}, invalid},
		"another document's chunk": {knowledge.Place{DocumentID: other, ChunkID: hit.ChunkID}, invalid},
		"no chunk's id":            {knowledge.Place{DocumentID: id, ChunkID: "first"}, invalid},
		"past the last chunk":      {knowledge.Place{DocumentID: id, ChunkID: "v1-5"}, invalid},
		"another version":          {knowledge.Place{DocumentID: id, ChunkID: "v2-1"}, knowledge.CodeEvidenceStale},
		"no document": {knowledge.Place{DocumentID: other + 1, ChunkID: "v1-1"},
			knowledge.CodeDocumentNotFound},
		"altered evidence": {
			knowledge.Place{EvidenceID: strings.Replace(hit.EvidenceID, "v1-2", "v1-1", 1)},
			knowledge.CodeEvidenceInvalid,
		},
	} {
		t.Run(name, func(t *testing.T) { expect.Refused(t, c.code, expect.Failure(readChunk(w, c.place))) })
	}
}

func TestEvidenceIsBoundToItsGrantAndVersion(t *testing.T) {
	w := withPolicy(t)
	place := placeOf(search(w, "refunds")[0])
	other := w.Connect(access.LocalClient{User: access.AdminName, Name: "other", Endpoint: engine.EndpointOntology})
	expect.Refused(t, knowledge.CodeEvidenceInvalid, expect.Failure(w.Knowledge.Chunk(other, enginetest.Only, place)))

	w.Write(w.In("data/documents/policy.md"), policy+"\nMore.\n")
	w.Run()
	expect.Refused(t, knowledge.CodeEvidenceStale, expect.Failure(readChunk(w, place)))
}

func TestALongDocumentComesInPagesThatCannotBeCited(t *testing.T) {
	w := enginetest.Open(t)
	long := strings.Repeat("Freight is paid by the buyer.\n\n", 1500) // 46,500 bytes
	place := knowledge.Place{DocumentID: w.Import("long.md", long).Documents[0].ID}
	read := func(page int) (knowledge.Detail, error) {
		return w.Knowledge.Document(w.Admin, enginetest.Only, place, page)
	}
	first := expect.Must(read(1))
	second := expect.Must(read(2))
	expect.Equal(t, first.Content+second.Content, long)
	expect.Equal(t, []bool{first.HasMore, second.HasMore}, []bool{true, false})
	expect.Equal(t, first.CitationEligible || second.CitationEligible, false)
	expect.Refused(t, engine.CodeInvalidArgument, expect.Failure(read(3)))
}
