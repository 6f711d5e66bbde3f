package typed_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

const (
	yenByLand  = "{table: t, dimensions: [{table: towns, field: land}], measures: [{aggregate: sum, field: yen}]}"
	yenByTrade = "{table: t, dimensions: [{table: firms, field: trade}], measures: [{aggregate: sum, field: yen}]}"
	noLink     = `LINK_NOT_FOUND: No link leads from "t" to "towns".`
)

// declareLinks gives the ontology many-to-one links, each written as "from to".
func declareLinks(w *enginetest.Workspace, links ...string) {
	text := "ontologies:\n  - id: default\n    links:\n"
	for _, link := range links {
		from, to, _ := strings.Cut(link, " ")
		text += fmt.Sprintf("      - {from: %s, to: %s, cardinality: many_to_one}\n", from, to)
	}
	w.Declare(map[string]string{"ontologies": text})
}

// A sale has a town of its own, and its buyer lives in one. The second must not stand in where the first is hidden.
func TestNoWayAroundAHiddenLink(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("t.csv", "buyer_id,town_id,yen\n1,1,5\n")
	w.Import("buyers.csv", "buyer_id,town_id\n1,2\n")
	w.Import("towns.csv", "town_id,land\n1,Norway\n2,Peru\n")
	declareLinks(w, "t.buyer_id buyers.buyer_id", "t.town_id towns.town_id", "buyers.town_id towns.town_id")
	ana := w.AddUser("ana", store.RoleReader, access.Permission{})
	expect.Equal(t, answer(t, w, ana, yenByLand), "Norway|5")
	w.Allow("ana", access.Permission{Table: "t", Columns: []string{"buyer_id", "yen"}})
	expect.Equal(t, answer(t, w, ana, yenByLand), noLink)
}

// A sale's shop stands in one town, and its buyer's employer in another, a link further away.
func TestNoWayAroundAHiddenTable(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("t.csv", "buyer_id,shop_id,yen\n1,1,5\n")
	w.Import("shops.csv", "shop_id,town_id\n1,1\n")
	w.Import("buyers.csv", "buyer_id,firm_id\n1,1\n")
	w.Import("firms.csv", "firm_id,town_id,trade\n1,2,Fishing\n")
	w.Import("towns.csv", "town_id,land\n1,Norway\n2,Peru\n")
	declareLinks(w, "t.shop_id shops.shop_id", "shops.town_id towns.town_id",
		"t.buyer_id buyers.buyer_id", "buyers.firm_id firms.firm_id", "firms.town_id towns.town_id")
	ana := w.AddUser("ana", store.RoleReader)
	for _, table := range []string{"t", "buyers", "firms", "towns"} {
		w.Allow("ana", access.Permission{Table: table})
	}
	expect.Equal(t, answer(t, w, ana, yenByLand), noLink)
	expect.Equal(t, answer(t, w, ana, yenByTrade), "Fishing|5")
	w.Allow("ana", access.Permission{Table: "shops", Columns: []string{"shop_id"}})
	expect.Equal(t, answer(t, w, ana, yenByLand), noLink)
	w.Allow("ana", access.Permission{Table: "shops"})
	expect.Equal(t, answer(t, w, ana, yenByLand), "Norway|5")
}

func TestTablesNeedExactlyOneShortestWay(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("t.csv", "sent_from,sent_to,yen\n1,2,5\n")
	w.Import("towns.csv", "town_id,land\n1,Norway\n2,Peru\n")
	expect.Equal(t, answer(t, w, w.Admin, yenByLand), noLink)
	declareLinks(w, "t.sent_from towns.town_id", "t.sent_to towns.town_id")
	expect.Contains(t, answer(t, w, w.Admin, yenByLand), string(meaning.CodeAmbiguousLink))
}
