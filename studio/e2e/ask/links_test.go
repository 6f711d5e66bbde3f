package ask

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// A sale has a town of its own, and its buyer lives in one. The second must not stand in where the first is hidden.
func TestNoWayAroundAHiddenLink(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Run("import", w.Write("t.csv", "buyer_id,town_id,yen,currency\n1,1,5,JPY\n1,1,2,KRW\n"), w.Write("buyers.csv", "buyer_id,town_id\n1,2\n"), w.Write("towns.csv", "town_id,land\n1,Norway\n2,Peru\n"))
	declareLinks(w, "t.buyer_id", "buyers.buyer_id", "t.town_id", "towns.town_id", "buyers.town_id", "towns.town_id")
	w.Run("user", "add", "ana")
	w.Run("allow", "ana", "--ontology", "default")
	expect.Contains(t, w.Run("ask", "yen by land", "--user", "ana", "--json"), "Norway", "MIXED_CURRENCIES")
	w.Run("allow", "ana", "--ontology", "default", "--table", "t", "--columns", "buyer_id,yen")
	expect.Contains(t, open(w.Stdio(flashtest.Modern, "--user", "ana"), "en-US").send("search", flashtest.Args{"search": "yen by land"}), string(typed.CodeNoLink))
}

// A sale's shop stands in one town, and its buyer's employer in another, a link further away.
func TestNoWayAroundAHiddenTable(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Run("import", w.Write("t.csv", "buyer_id,shop_id,yen\n1,1,5\n"), w.Write("shops.csv", "shop_id,town_id\n1,1\n"), w.Write("buyers.csv", "buyer_id,firm_id\n1,1\n"),
		w.Write("firms.csv", "firm_id,town_id,trade\n1,2,Fishing\n"), w.Write("towns.csv", "town_id,land\n1,Norway\n2,Peru\n"))
	declareLinks(w, "t.shop_id", "shops.shop_id", "shops.town_id", "towns.town_id", "t.buyer_id", "buyers.buyer_id", "buyers.firm_id", "firms.firm_id", "firms.town_id", "towns.town_id")
	w.Run("user", "add", "ana")
	for _, table := range []string{"t", "buyers", "firms", "towns"} {
		w.Run("allow", "ana", "--ontology", "default", "--table", table)
	}
	search := func(words string) string {
		return open(w.Stdio(flashtest.Modern, "--user", "ana"), "en-US").send("search", flashtest.Args{"search": words})
	}
	expect.Contains(t, search("yen by land"), string(typed.CodeNoLink))
	expect.Contains(t, search("yen by trade"), "Fishing")
	w.Run("allow", "ana", "--ontology", "default", "--table", "shops", "--columns", "shop_id")
	expect.Contains(t, search("yen by land"), string(typed.CodeNoLink))
	w.Run("allow", "ana", "--ontology", "default", "--table", "shops")
	expect.Contains(t, search("yen by land"), "Norway")
}

// declareLinks gives the default ontology a many-to-one link for each pair of ends.
func declareLinks(w *flashtest.Workspace, ends ...string) {
	var links []string
	for pair := range slices.Chunk(ends, 2) {
		links = append(links, fmt.Sprintf("{from: %s, to: %s, cardinality: many_to_one}", pair[0], pair[1]))
	}
	path := w.In("catalog/ontologies.yaml")
	w.Write(path, regexp.MustCompile(`(?m)^( *)- id: default\n?`).ReplaceAllString(w.ReadFile(path), "$1- id: default\n$1  links: ["+strings.Join(links, ", ")+"]\n"))
	w.Run("run")
}
