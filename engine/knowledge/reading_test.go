package knowledge_test

import (
	"strings"
	"testing"

	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func TestALongDocumentOpensAtThePageOfItsPassage(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("long.md", strings.Repeat("Nothing happens in this paragraph.\n\n", 1200)+"# End\n\nA walrus appears.\n")
	hit := search(w, "walrus")[0]
	place := knowledge.Place{DocumentID: hit.DocumentID, ChunkID: hit.ChunkID}

	opened := expect.Must(w.Knowledge.Open(w.Admin, enginetest.Only, place, 0))
	expect.Equal(t, []any{opened.Page, opened.IsMarkdown}, []any{2, true})
	expect.Equal(t, opened.Content[opened.Found.Source.Start-opened.Source.Start:], "# End\n\nA walrus appears.\n")

	paged := expect.Must(w.Knowledge.Open(w.Admin, enginetest.Only, place, 1))
	expect.Equal(t, []any{paged.Page, paged.Found == nil}, []any{1, true})
}
