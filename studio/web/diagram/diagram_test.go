package diagram

import (
	"strings"
	"testing"
)

func TestAnEdgeJoinsItsRowsOnceAndNeedsBothEnds(t *testing.T) {
	var g Graph
	g.Add(Box{ID: "sales", Kind: "table", Rows: []Row{{Name: "id"}, {Name: "amount"}}})
	g.Add(Box{ID: "revenue", Kind: "metric"})
	feeds := Edge{From: "sales", FromRow: "amount", To: "revenue"}
	for _, edge := range []Edge{feeds, feeds, {From: "sales", To: "absent"}} {
		g.Join(edge)
	}
	// From the second row on the right of the first lane, to the title on the left of the next.
	const want = "M212 85C250 85 250 30 288 30"
	if curves := g.Draw().Curves; len(curves) != 1 || curves[0].Path != want {
		t.Errorf("got %v", curves)
	}
}

func TestAWideCharacterTakesTheRoomOfTwo(t *testing.T) {
	for name, want := range map[string]string{
		strings.Repeat("a", 17): strings.Repeat("a", 17),
		strings.Repeat("a", 18): strings.Repeat("a", 17) + "…",
		strings.Repeat("表", 9):  strings.Repeat("表", 8) + "…",
	} {
		if got := (Row{Name: name}).Short(); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
