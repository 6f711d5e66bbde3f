package guess_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/guess"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

const (
	customers  = "customers: id,name | 1,Ann | 2,Bob"
	orders     = "orders: id,customer_id | 1,1 | 2,2 | 3,2"
	ordersLink = "orders.customer_id -> customers.id"
)

func add(w *enginetest.Workspace, table string) ingest.TableReport {
	w.T.Helper()
	return importTables(w, "default", table)[0]
}

// served lists the links of the model that calls are answered from.
func served(w *enginetest.Workspace) string {
	view := expect.Must(w.Access.View(w.Admin, engine.OntologyRef{Name: "default"}))
	write := func(link meaning.Link) string { return link.From.Path() + " -> " + link.To.Path() }
	return strings.Join(engine.Map(meaning.Of(view).Links, write), "\n")
}

func stored(w *enginetest.Workspace) []store.Table { return expect.Must(w.DB.Directory()).Tables }

func TestALinkComesAndGoesWithEitherTable(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	add(w, orders)
	expect.Equal(t, linksIn([]ingest.TableReport{add(w, customers)}), []string{ordersLink})
	for _, step := range [][2]string{
		{"customers: id,name | 1,Ann", ""}, {customers, ordersLink},
		{"customers: id,name | 1,Ann | 2,Bob | 2,Cy", ""}, {customers, ordersLink},
		{"orders: id,customer_id | 1,9", ""}, {orders, ordersLink},
	} {
		add(w, step[0])
		expect.Equal(t, served(w), step[1])
	}
	expect.Must(w.Ingest.Remove(t.Context(), ingest.RemoveRequest{Name: "customers"}))
	expect.Equal(t, stored(w)[0].Guess.Links, nil)
}

func TestADisprovedLinkGoesInTheCommitOfTheVersion(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	importTables(w, "default", customers+"\n"+orders)
	req := ingest.ImportRequest{Paths: []string{
		w.Write("default/customers.csv", "id,name\n1,Ann\n"), w.Write("default/later.csv", "a\n1\n"),
	}}
	looks := 0
	expect.Must(w.Ingest.Import(t.Context(), req, func(engine.Progress) {
		if stored(w)[0].Current.Number == 2 {
			looks++
			expect.Equal(t, served(w), "")
		}
	}))
	expect.Equal(t, looks > 0, true)
}

func TestStandingGuessesStayWhenBetterOnesComeAlong(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	add(w, "customer_list: id | 1 | 2")
	add(w, "orders: order_no,customer_id,created_at,returned | A,1,2025-01-01,5 | B,1,2025-01-02,0")
	add(w, customers)
	next := "orders: id,order_no,customer_id,order_date,created_at,returned"
	for i := range 30 {
		next += fmt.Sprintf(" | %d,N%[1]d,1,2025-01-01,2025-01-01,%d", i, i%2)
	}
	summary := summaryOf(add(w, next))
	expect.Contains(t, summary, "key order_no;", "time created_at", "returned sum")
	expect.Equal(t, served(w), "orders.customer_id -> customer_list.id")
	expect.Contains(t, summaryOf(importTables(w, "other", next)[0]), "key id;", "time order_date", "returned flag")
}

func TestALinkStaysWhenATableThatSharesThePrefixComesLater(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	importTables(w, "default", "categories: id | 1 | 2\nblog_posts: id,category_id | 1,1 | 2,1")
	add(w, "blog_categories: id | 1 | 2")
	add(w, "blog_posts: id,category_id | 1,1 | 2,1 | 3,2")
	expect.Equal(t, served(w), "blog_posts.category_id -> categories.id")
}

func TestARowFarDownDisprovesAGuess(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	table := "sales: id,is_new,rate,shop_id,shop_name"
	for i := range 2000 {
		table += fmt.Sprintf(" | %d,%d,0.5,%[2]d,shop %[2]d", i, i%2)
	}
	expect.Equal(t, summaryOf(add(w, table)),
		"sales: key id\nid key, is_new flag, rate avg percent, shop_id key entity shop named shop_name")
	expect.Equal(t, summaryOf(add(w, table+" | 7,2,50.0,1,another")),
		"sales:\nid key, is_new dimension, rate avg, shop_id key entity shop")
}

func TestRemovingARivalMakesALinkSure(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	importTables(w, "default", "customers_1: id | 1 | 2\ncustomers_2: id | 1 | 2\n"+orders)
	expect.Equal(t, served(w), "")
	expect.Must(w.Ingest.Remove(t.Context(), ingest.RemoveRequest{Name: "customers_1"}))
	expect.Equal(t, served(w), "orders.customer_id -> customers_2.id")
}

// declare runs a catalog of orders and customers, with more keys for each and for their ontology.
func declare(w *enginetest.Workspace, ofOrders, ofCustomers, ofOntology string) []ingest.TableReport {
	w.T.Helper()
	w.Write(w.In("data/orders.csv"), "id,customer_id,day,price\n1,1,2025-01-01,2.5\n2,1,2025-01-02,3.5\n")
	w.Write(w.In("data/customers.csv"), "id,name\n1,Ann\n2,Bob\n")
	return w.Declare(map[string]string{
		"ontologies": "ontologies: [{id: default, " + ofOntology + "}, {id: other}]",
		"pipelines": "sources:\n- {id: orders, reader: {kind: csv, files: data/orders.csv}, " + ofOrders + "}\n" +
			"- {id: customers, reader: {kind: csv, files: data/customers.csv}, " + ofCustomers + "}",
	}).Tables
}

func TestLinksStayWithinOneOntology(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	for _, ontology := range []string{"other", "default", "other"} {
		declare(w, "ontology: default", "ontology: "+ontology, "")
		expect.Equal(t, len(stored(w)[0].Guess.Links) == 1, ontology == "default")
	}
}

func TestAReportLeavesOutWhatTheCatalogOverrides(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	const here = "ontology: default, "
	tables := declare(w, here, here, "")
	expect.Equal(t, summaryOf(tables[0]), "orders: key id; time day\nid key, customer_id key, price avg")
	expect.Equal(t, linksIn(tables), []string{ordersLink})

	tables = declare(w, here+"key: none, time: day, columns: {price: {role: dimension}, customer_id: {entity: none}}",
		here, "links: none")
	expect.Equal(t, summaryOf(tables[0]), "orders:\nid key, customer_id key")
	expect.Equal(t, linksIn(tables), nil)
}

func TestAGuessedLinkShowsNothingOfAHiddenTable(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	importTables(w, "default", customers+"\n"+orders)
	reader := w.AddUser("eve", store.RoleReader, access.Permission{Table: "orders"})
	model := meaning.Of(w.View(reader))
	expect.Equal(t, len(model.Links), 0)
	expect.Equal(t, model.Column("orders.customer_id").Entity, "customer") // as if there were no such table
}

func TestATableWithoutRowsGetsOnlyWhatNamesSay(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	declare(w, "ontology: default", "ontology: default", "")
	tables := declare(w, "ontology: default, retain: aggregates", "ontology: default", "")
	expect.Equal(t, summaryOf(tables[0]), "orders: time day\nid key, customer_id key entity customer, price avg")
	expect.Equal(t, served(w), "")
}

func TestLinesAreDatedThroughADeclaredLink(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	importTables(w, "default", "orders: id,day | 1,2025-01-01\nlines: head,units | 1,5 | 1,6")
	const link = "{from: lines.head, to: orders.id, cardinality: many_to_one}"
	tables := w.Declare(map[string]string{
		"ontologies": "ontologies: [{id: default, links: [" + link + "]}]",
	}).Tables
	expect.Equal(t, summaryOf(tables[1]), "lines: time orders.day\nhead key, units sum")
}

func forgetGuesses(w *enginetest.Workspace) {
	tables := stored(w)
	expect.OK(w.T, w.DB.Update(func(tx *store.Tx) (err error) {
		for _, table := range tables {
			table.Guess = store.Guess{}
			err = errors.Join(err, store.Tables.Put(tx, table.ID.Key(), table))
		}
		return err
	}))
}

func TestAWorkspaceWithoutGuessesGetsThemAtItsNextStartOnly(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	importTables(w, "default", customers+"\n"+orders)
	want := stored(w)
	forgetGuesses(w)
	w.Restart()
	expect.Equal(t, stored(w), want)

	noRows := func(context.Context, string) ([][]any, error) {
		t.Error("rows were read again")
		return nil, nil
	}
	unread := guess.Ontology{Tables: stored(w), Rows: noRows, Check: w.Stored.Check}
	expect.Equal(t, guess.Revise(t.Context(), unread, guess.Retry), nil)
}

func TestAFailureToGuessStopsNothingAndIsMadeUpFor(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	add(w, customers)
	file := w.In(stored(w)[0].Current.Parts[0].File)
	whole := expect.Must(os.ReadFile(file))
	w.Write(file, "damaged")
	expect.Equal(t, add(w, orders).Rows, 3)
	forgetGuesses(w)
	w.Restart()
	expect.Equal(t, stored(w)[0].Guess.Key, nil)
	expect.Equal(t, served(w), "")

	w.Write(file, string(whole))
	w.Run()
	expect.Equal(t, served(w), ordersLink)
}
