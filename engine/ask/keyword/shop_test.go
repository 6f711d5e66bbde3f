package keyword_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// shop has the table t, with an order for each day from 2024 up to the clock's today, 15 June 2026.
// They are linked to shops, one of which is in a city named like a region, and one of which has no order.
func shop(t testing.TB) *enginetest.Workspace {
	w := enginetest.Open(t)
	w.Import("t.csv", orders())
	w.Import("shops.csv", "shop_id,city,rent\n1,Oslo,10\n2,Oslo,20\n3,York,40\n4,Rome,80\n")
	w.Declare(map[string]string{"ontologies": `
ontologies:
  - id: default
    links: [{from: t.shop_id, to: shops.shop_id, cardinality: many_to_one}]
`})
	return w
}

func orders() string {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var rows strings.Builder
	rows.WriteString("order_no,region,product,status,sales,units,day,shop_id,gift\n")
	day := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	for n := 0; day.Before(enginetest.Start); n++ {
		region, status := pick("East", "West", "华北", "York"), pick("done", "open", "void")
		// Tea and rice sell twice as often as the others.
		product := pick("green tea", "green tea", "rice", "rice", "bread", "salt", "<b>honey</b>")
		sales := fmt.Sprintf("%d.%02d", 1+random.IntN(400), random.IntN(100))
		units, shop, gift := 1+random.IntN(6), 1+random.IntN(3), []string{"card", "No", ""}[n%3]
		fmt.Fprintf(&rows, "N%d,%s,%s,%s,%s,%d,%s,%d,%s\n",
			n, region, product, status, sales, units, day.Format(time.DateOnly), shop, gift)
		day = day.AddDate(0, 0, 1)
	}
	return rows.String()
}

// vocabulary holds every table that the caller can see.
func vocabulary(w *enginetest.Workspace, caller engine.Caller, language string) *keyword.Vocabulary {
	view := w.View(caller)
	locale := expect.Must(keyword.FindLocale(language))
	return expect.Must(w.Keywords.Vocabulary(w.T.Context(), caller, view, view.Tables, locale))
}

var languageTag = regexp.MustCompile(`^[a-z]{2}-[A-Z]{2} `)

// cutLanguage parts a line of a case into its language and its search.
func cutLanguage(line string) (language, search string) {
	if languageTag.MatchString(line) {
		language, search, _ = strings.Cut(line, " ")
		return language, search
	}
	return "en-US", line
}

// rows answers a search that must have one reading.
func rows(t *testing.T, w *enginetest.Workspace, v *keyword.Vocabulary, search string) string {
	t.Helper()
	reading, err := v.Read(search, nil)
	expect.OK(t, err)
	if reading.Ambiguities != nil {
		t.Fatalf("%s is ambiguous: %v", search, reading.Ambiguities)
	}
	result, err := w.Metrics.Run(t.Context(), w.Admin, v.Model, reading.Query, query.MaxRows)
	expect.OK(t, err)
	return expect.Grid(result)
}
