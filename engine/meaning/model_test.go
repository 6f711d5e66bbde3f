package meaning_test

import (
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// The ids of the tables of shop.
const (
	customers store.ID = iota + 1
	orders
	tickets
)

func tableOf(id store.ID, name string, columns ...string) access.Table {
	table := access.Table{ID: id, Name: name, Version: store.TableVersion{Parts: []store.Part{{File: name}}}}
	for _, name := range columns {
		column := store.Column{Name: name, Type: "BIGINT"}
		table.Columns = append(table.Columns, access.Column{Column: column})
		table.Version.Columns = append(table.Version.Columns, column)
	}
	return table
}

// shop is an admin's view, in which an order's buyer and payer and a ticket's author are guessed to be customers.
func shop(declared ...catalog.Link) *access.View {
	view := &access.View{User: store.User{Role: store.RoleAdmin}, Ontology: store.Ontology{Links: declared}}
	view.Tables = []access.Table{
		tableOf(customers, "customers", "id"),
		tableOf(orders, "orders", "buyer", "payer", "fee"),
		tableOf(tickets, "tickets", "author"),
	}
	toCustomer := func(column string) store.GuessedLink {
		return store.GuessedLink{Column: column, ToTable: customers, ToColumn: "id", Cardinality: "many_to_one"}
	}
	view.Tables[1].Guess.Links = []store.GuessedLink{toCustomer("buyer"), toCustomer("payer")}
	view.Tables[2].Guess.Links = []store.GuessedLink{toCustomer("author")}
	return view
}

func TestWays(t *testing.T) {
	buyer := catalog.Link{From: "orders.buyer", To: "customers.id", Cardinality: "many_to_one"}
	author := catalog.Link{From: "tickets.author", To: "customers.id", Cardinality: "many_to_one"}
	noBuyer := catalog.Link{From: "orders.buyer", To: "none"}
	for _, c := range []struct {
		name, to, via, want string
		declared            []catalog.Link
	}{
		{"two guesses are ambiguous", "customers", "", "LINK_AMBIGUOUS", nil},
		{"a column chooses", "customers", "payer", "orders.payer", nil},
		{"a declaration wins", "customers", "", "orders.buyer", []catalog.Link{buyer}},
		{"none stops a guess", "customers", "", "orders.payer", []catalog.Link{noBuyer}},
		{"guesses do not pass a shared parent", "tickets", "", "LINK_NOT_FOUND", []catalog.Link{noBuyer}},
		{"declarations do", "tickets", "", "orders.buyer customers.id", []catalog.Link{buyer, author}},
	} {
		t.Run(c.name, func(t *testing.T) {
			model := meaning.Of(shop(c.declared...))
			way, err := model.Way(model.Table("orders"), model.Table(c.to), c.via)
			if err != nil {
				expect.Refused(t, engine.Code(c.want), err)
				return
			}
			starts := engine.Map(way, func(l meaning.Link) string { return l.From.Path() })
			expect.Equal(t, strings.Join(starts, " "), c.want)
		})
	}
}

func TestADeclaredAggregateWinsOverAGuessedOne(t *testing.T) {
	view := shop()
	view.Tables[1].Guess.Columns = map[string]catalog.ColumnNote{"fee": {Role: catalog.RoleMeasure, Aggregate: "avg"}}
	expect.Equal(t, meaning.Of(view).Column("orders.fee").Aggregate, "avg")
	view.Tables[1].Columns[2].Aggregate = "sum"
	expect.Equal(t, meaning.Of(view).Column("orders.fee").Aggregate, "sum")
}
