package knowledge_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/knowledge/graph"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// warningsAtEachDoor gives the codes of a search, a passage, a citation, a gathering and a computed table.
func warningsAtEachDoor(w *enginetest.Workspace) string {
	ctx, only := w.T.Context(), enginetest.Only
	found := expect.Must(w.Knowledge.Search(ctx, w.Admin, only, knowledge.SearchRequest{Query: "freight"}))
	passage := expect.Must(readChunk(w, placeOf(found.Hits[0])))
	cited := expect.Must(w.Knowledge.Cite(ctx, w.Admin, only, knowledge.CiteRequest{Text: "freight", Limit: 3}))
	gathered := expect.Must(w.Graph.Gather(ctx, w.Admin, only, graph.GatherRequest{Question: "freight"}))
	computed := expect.Must(w.DocumentTables.Compute(ctx, w.Admin, only, *gathered.Tables[0].Computation))
	all := [][]engine.Warning{found.Warnings, passage.Warnings, cited.Warnings, gathered.Warnings, computed.Warnings}
	return fmt.Sprint(engine.Map(all, func(warnings []engine.Warning) []engine.Code {
		return engine.Map(warnings, func(w engine.Warning) engine.Code { return w.Code })
	}))
}

func TestADocumentBehindItsFileSaysSoAtEachDoor(t *testing.T) {
	const none, stale = "[[] [] [] [] []]", "[[STALE_DATA] [STALE_DATA] [STALE_DATA] [STALE_DATA] [STALE_DATA]]"
	const fees = "# Freight\n\n|lane|fee|\n|-|-|\n|sea|%d|\n\n# Freight by air\n\nThere is none.\n"
	w := enginetest.Open(t)
	w.Import("freight.md", fmt.Sprintf(fees, 10))
	file := w.In("data/documents/freight.md")
	expect.Equal(t, warningsAtEachDoor(w), none)

	expect.OK(t, os.Chtimes(file, time.Time{}, time.Unix(1, 0)))
	expect.Equal(t, warningsAtEachDoor(w), none)
	w.Write(file, fmt.Sprintf(fees, 20))
	expect.Equal(t, warningsAtEachDoor(w), stale)
	w.Run()
	expect.Equal(t, warningsAtEachDoor(w), none)
	expect.OK(t, os.Remove(file))
	expect.Equal(t, warningsAtEachDoor(w), stale)
}
