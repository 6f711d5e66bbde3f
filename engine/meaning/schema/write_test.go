package schema_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/schema"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// guessedShop has fixed guesses, so that the tests do not depend on what ingestion would guess.
func guessedShop(t *testing.T) *enginetest.Workspace {
	w := enginetest.Open(t)
	w.Write(w.In("data/orders.csv"),
		"id,no,day,Rate,buyer,buyer_name\n1,A,2025-01-01,0.5,7,Al\n2,B,2025-02-01,0.1,7,Al\n")
	w.Write(w.In("data/lines.csv"), "sale,price\n1,2.50\n1,3.50\n")
	w.Declare(map[string]string{"pipelines": `# Ours.
sources:
  - id: orders # From the till.
    reader: {kind: csv, files: data/orders.csv}
    title: none
    columns:
      rate: {description: Of discount, aggregate: max} # Checked.
  - {id: lines, reader: {kind: csv, files: data/lines.csv}}
`})
	dir := expect.Must(w.DB.Directory())
	orders, _ := dir.TableOf("orders")
	lines, _ := dir.TableOf("lines")
	orders.Guess = store.Guess{
		Version: orders.Current.Number, Key: []string{"id"}, Title: "no", Time: "day",
		Columns: map[string]catalog.ColumnNote{
			"id": {Role: "key"}, "rate": {Role: "measure", Aggregate: "avg", Format: "percent"},
			"buyer": {Role: "key", Entity: "buyer", Title: "buyer_name"},
		},
	}
	lines.Guess = store.Guess{
		Version: lines.Current.Number, TimeVia: "sale",
		Columns: map[string]catalog.ColumnNote{"sale": {Role: "key"}, "price": {Role: "measure", Aggregate: "none"}},
		Links:   []store.GuessedLink{{Column: "sale", ToTable: orders.ID, ToColumn: "id", Cardinality: "many_to_one"}},
	}
	for _, table := range []store.Table{orders, lines} {
		expect.OK(t, w.DB.Update(func(tx *store.Tx) error { return store.Tables.Put(tx, table.ID.Key(), table) }))
	}
	return w
}

func catalogText(w *enginetest.Workspace) string {
	return string(expect.Must(os.ReadFile(w.In("catalog/pipelines.yaml")))) +
		string(expect.Must(os.ReadFile(w.In("catalog/ontologies.yaml"))))
}

func unmarked(s schema.Schema) schema.Schema {
	for i, table := range s.Tables {
		s.Tables[i].Guessed = nil
		for j := range table.Columns {
			table.Columns[j].Guessed = nil
		}
	}
	for i := range s.Links {
		s.Links[i].Guessed = false
	}
	return s
}

func TestWrittenGuessesMeanTheSame(t *testing.T) {
	t.Parallel()
	w := guessedShop(t)
	marking := schema.Request{MarkColumns: true}
	before := describe(w, w.Admin, marking)
	expect.Equal(t, tableIn(before, "orders").Guessed, []string{"key", "time"})
	expect.Equal(t, columnIn(tableIn(before, "orders"), "Rate").Guessed, []string{"format"})
	expect.Equal(t, []any{tableIn(before, "lines").Time, before.Links[0].Guessed}, []any{"orders.day", true})
	detail := expect.Must(w.Query.Describe(w.Admin, enginetest.Only, "lines"))
	expect.Equal(t, []any{detail.Time, detail.Links[0].Guessed, detail.Columns[0].Role, detail.Columns[1].Aggregate},
		[]any{"orders.day", true, catalog.RoleKey, "none"})

	write := func(table string) schema.Written {
		return expect.Must(w.Schema.WriteGuesses(t.Context(), w.Admin, enginetest.Only, table))
	}
	expect.Equal(t, write("lines"), schema.Written{Ontology: "default", Tables: 1, Columns: 2, Links: 1})
	expect.Equal(t, write(""), schema.Written{Ontology: "default", Tables: 1, Columns: 3})
	text := catalogText(w)
	expect.Contains(t, text, "# Ours.", "# From the till.", "# Checked.", "title: none", "aggregate: max",
		"time: orders.day", "from: lines.sale")
	expect.Equal(t, strings.Contains(text, "Rate"), false)
	expect.Equal(t, encoded(describe(w, w.Admin, marking)), encoded(unmarked(before)))

	expect.Equal(t, write(""), schema.Written{Ontology: "default"})
	expect.Equal(t, catalogText(w), text)
	expect.Must(w.Ingest.Validate(t.Context()))
	for _, table := range w.Run().Tables {
		expect.Equal(t, table.Unchanged, true)
	}
}

func TestADeclarationThatWaitsForARunIsNotOverwritten(t *testing.T) {
	t.Parallel()
	w := guessedShop(t)
	path := w.In("catalog/pipelines.yaml")
	w.Write(path, strings.Replace(string(expect.Must(os.ReadFile(path))), "title: none", "key: no", 1))
	expect.Must(w.Schema.WriteGuesses(t.Context(), w.Admin, enginetest.Only, "orders"))
	expect.Equal(t, tableIn(describe(w, w.Admin, schema.Request{}), "orders").Key, []string{"no"})
}

func TestOnlyAnAdminWritesGuesses(t *testing.T) {
	t.Parallel()
	w := guessedShop(t)
	text, ana := catalogText(w), w.AddUser("ana", store.RoleAuthor, access.Permission{})
	_, err := w.Schema.WriteGuesses(t.Context(), ana, enginetest.Only, "")
	expect.Equal(t, message.Candid(err).Class(), engine.Forbidden)
	expect.Equal(t, catalogText(w), text)
}

// triangle has sales that belong to a store and to a customer, who has a home store too.
func triangle(t *testing.T, links string) *enginetest.Workspace {
	w := enginetest.Open(t)
	declare(w, "links: ["+links+"]",
		[3]string{"sales", "sale_id,customer_id,store_id\n1,11,21\n2,11,22\n3,12,21\n", ""},
		[3]string{"customers", "customer_id,store_id\n11,21\n12,21\n", ""},
		[3]string{"stores", "store_id,city_id\n21,31\n22,31\n", ""},
		[3]string{"cities", "city_id,name\n31,Oslo\n32,Lima\n", ""})
	return w
}

// ways tells how each two tables are joined, or why they are not.
func ways(w *enginetest.Workspace) (all []string) {
	model := meaning.Of(expect.Must(w.Access.View(w.Admin, enginetest.Only)))
	for _, from := range model.Tables {
		for _, to := range model.Tables {
			way, err := model.Way(from, to, "")
			starts := engine.Map(way, func(l meaning.Link) string { return l.From.Path() })
			all = append(all, fmt.Sprint(starts, err != nil))
		}
	}
	return all
}

func TestOnlyTheLinksThatChangeNoJoinAreWritten(t *testing.T) {
	t.Parallel()
	const detour = `{from: sales.customer_id, to: customers.customer_id, cardinality: many_to_one}, ` +
		`{from: customers.store_id, to: stores.store_id, cardinality: many_to_one}`
	for _, c := range []struct {
		declared, reason string
		written, left    int
	}{
		{detour, "sales and stores would no longer be joined by", 0, 2},
		{"", "sales and cities, which have several ways", 3, 1},
	} {
		w := triangle(t, c.declared)
		before := ways(w)
		written := expect.Must(w.Schema.WriteGuesses(t.Context(), w.Admin, enginetest.Only, ""))
		expect.Equal(t, ways(w), before)
		expect.Equal(t, []int{written.Tables, written.Links, len(written.Left)}, []int{4, c.written, c.left})
		expect.Contains(t, message.Terminal.Say(written.Left[0].Sentence()), written.Left[0].From, c.reason)
		expect.Equal(t, strings.Contains(catalogText(w), "from: "+written.Left[0].From), false)
	}
}
