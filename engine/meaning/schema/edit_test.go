package schema_test

import (
	"os"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/meaning/schema"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// An editor is the admin of guessedShop.
type editor struct{ *enginetest.Workspace }

func openEditor(t *testing.T) editor {
	t.Parallel()
	return editor{guessedShop(t)}
}

func (e editor) try(edit schema.Edit) error {
	return e.Schema.Edit(e.T.Context(), e.As("admin"), engine.OntologyRef{}, edit)
}

func (e editor) do(edit schema.Edit) schema.Declarations {
	e.T.Helper()
	expect.OK(e.T, e.try(edit))
	return expect.Must(e.Schema.Declarations(e.As("admin"), engine.OntologyRef{}))
}

// refuses also checks that no file has changed.
func (e editor) refuses(edit schema.Edit, code engine.Code, words string) {
	e.T.Helper()
	before := expect.Must(catalog.Load(e.Root)).Hash
	expect.Contains(e.T, expect.Refused(e.T, code, e.try(edit)).Message, words)
	expect.Equal(e.T, expect.Must(catalog.Load(e.Root)).Hash, before)
}

func TestAnEditOfMeaningHoldsAtOnceAndKeepsComments(t *testing.T) {
	e := openEditor(t)
	e.do(schema.SetTable{Table: "orders", Note: catalog.TableNote{Key: catalog.Names{"no"}}})
	d := e.do(schema.SetColumn{Table: "orders", Column: "Rate", Note: catalog.ColumnNote{Aggregate: "min"}})
	orders := d.Model.Table("orders")
	expect.Equal(t, []string{orders.Key[0].Name, orders.Column("rate").Aggregate}, []string{"no", "min"})
	expect.Equal(t, expect.Must(d.Source("orders")).Columns, map[string]catalog.ColumnNote{"rate": {Aggregate: "min"}})
	expect.Contains(t, catalogText(e.Workspace), "# Ours.", "# From the till.", "# Checked.")

	sumOfText := schema.SetColumn{Table: "orders", Column: "no", Note: catalog.ColumnNote{Aggregate: "sum"}}
	e.refuses(sumOfText, engine.CodeCatalogInvalid, "VARCHAR")
	numberAsDate := schema.SetTable{Table: "orders", Note: catalog.TableNote{Time: "buyer"}}
	e.refuses(numberAsDate, engine.CodeCatalogInvalid, "buyer")

	author := e.AddUser("ana", store.RoleAuthor, access.Permission{})
	err := e.Schema.Edit(t.Context(), author, engine.OntologyRef{}, schema.SetTable{Table: "orders"})
	expect.Refused(t, engine.CodeInsufficientScope, err)
}

func TestAFaultElsewhereDoesNotStopAnEdit(t *testing.T) {
	e := openEditor(t)
	expect.OK(t, os.Remove(e.In("data/lines.csv")))
	d := e.do(schema.SetTable{Table: "orders", Note: catalog.TableNote{Label: "Sales"}})
	expect.Equal(t, d.Model.Table("orders").Label, "Sales")
}

func TestLinksAreAcceptedRejectedAndCorrected(t *testing.T) {
	e := openEditor(t)
	d := e.do(schema.AcceptLink{From: "lines.sale", To: "orders.id"})
	expect.Equal(t, d.Model.Links[0].Origin, meaning.Declared)
	e.refuses(schema.AcceptLink{From: "lines.sale", To: "orders.id"}, engine.CodeInvalidArgument, "no such link")

	reversed := catalog.Link{From: "orders.id", To: "lines.sale", Cardinality: "one_to_many"}
	expect.Equal(t, e.do(schema.SetLink(reversed)).Links(), catalog.Links{reversed})
	e.do(schema.RemoveLink{From: "orders.id", To: "lines.sale"})
	expect.Equal(t, len(e.do(schema.SetLink{From: "lines.sale", To: catalog.None}).Model.Links), 0)

	for to, words := range map[string]string{
		"lines.sale": "two different", "orders.day": "cannot be matched", "orders.nope": "no column",
	} {
		link := schema.SetLink{From: "lines.sale", To: to, Cardinality: "many_to_one"}
		e.refuses(link, engine.CodeInvalidArgument, words)
	}
}

func TestAMetricIsAddedDoubtedAndRemoved(t *testing.T) {
	e := openEditor(t)
	takings := catalog.Metric{ID: "takings", Expression: "SUM(price)", Filter: "price > 3"}
	e.do(schema.AddMetric{Table: "lines", Metric: takings})
	req := metric.Request{Metrics: []string{"takings"}}
	result := expect.Must(e.Metrics.Query(t.Context(), e.As("admin"), engine.OntologyRef{}, req))
	expect.Equal(t, result.Rows[0][0], any("3.50"))

	e.refuses(schema.AddMetric{Table: "orders", Metric: takings}, engine.CodeNameTaken, "takings")
	e.refuses(schema.SetMetric{ID: "takings", Expression: "SUM(prize)"}, engine.CodeCatalogInvalid, `"price"`)

	of := catalog.Metric{ID: "als", Expression: "COUNT(*)", Filter: "buyer_name = 'al'"}
	d := e.do(schema.AddMetric{Table: "orders", Metric: of})
	doubts := expect.Must(e.Schema.Doubts(t.Context(), d, *d.Files.Metric("als")))
	expect.Contains(t, message.StudioEnglish.Say(doubts[0]), "Al")
	expect.Equal(t, len(expect.Must(e.Schema.Doubts(t.Context(), d, *d.Files.Metric("takings")))), 0)

	e.do(schema.AddMetric{Table: "lines", Metric: catalog.Metric{ID: "double", Expression: "takings * 2"}})
	e.refuses(schema.RemoveMetric{ID: "takings"}, engine.CodeInvalidArgument, "double")
	e.do(schema.RemoveMetric{ID: "double"})
	expect.Equal(t, len(e.do(schema.RemoveMetric{ID: "takings"}).Metrics()), 1)
}
