package ask

import (
	"regexp"
	"testing"

	"github.com/otflash/flash/engine/metric"
	. "github.com/otflash/flash/studio/flashtest"
)

// A sale has a town of its own, and its buyer lives in one. The second must not stand in where the first is hidden.
func TestNoWayAroundAHiddenLink(t *testing.T) {
	t.Parallel()
	w := New(t)
	w.Run("import", w.Write("t.csv", "buyer_id,town_id,yen,currency\n1,1,5,JPY\n1,1,2,KRW\n"), w.Write("buyers.csv", "buyer_id,town_id\n1,2\n"), w.Write("towns.csv", "town_id,land\n1,Norway\n2,Peru\n"))
	path := w.In("catalog/ontologies.yaml")
	w.Write(path, regexp.MustCompile(`(?m)^( *)- id: default\n?`).ReplaceAllString(w.ReadFile(path), "$1- id: default\n$1  links: [{from: t.buyer_id, to: buyers.buyer_id, cardinality: many_to_one}, "+
		"{from: t.town_id, to: towns.town_id, cardinality: many_to_one}, {from: buyers.town_id, to: towns.town_id, cardinality: many_to_one}]\n"))
	w.Run("run")
	w.Run("user", "add", "ana")
	w.Run("allow", "ana", "--ontology", "default")
	Contains(t, w.Run("ask", "yen by land", "--user", "ana", "--json"), "Norway", "MIXED_CURRENCIES")
	w.Run("allow", "ana", "--ontology", "default", "--table", "t", "--columns", "buyer_id,yen")
	Contains(t, open(w.Stdio(Modern, "--user", "ana"), "en-US").send("search", Args{"search": "yen by land"}), string(metric.CodeNoLink))
}
