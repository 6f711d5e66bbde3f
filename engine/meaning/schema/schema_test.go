package schema_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/schema"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

func describe(w *enginetest.Workspace, caller engine.Caller, req schema.Request) schema.Schema {
	return expect.Must(w.Schema.Describe(w.T.Context(), caller, enginetest.Only, req))
}

func encoded(value any) string {
	return string(expect.Must(json.Marshal(value, json.Deterministic(true), message.Agent.JSON())))
}

func names(s schema.Schema) []string {
	return engine.Map(s.Tables, func(t schema.Table) string { return t.Name })
}

func tableIn(s schema.Schema, name string) schema.Table {
	return s.Tables[slices.Index(names(s), name)]
}

func columnIn(t schema.Table, name string) schema.Column {
	return t.Columns[slices.IndexFunc(t.Columns, func(c schema.Column) bool { return c.Name == name })]
}

func links(s schema.Schema) []string {
	return engine.Map(s.Links, func(l schema.Link) string { return l.From + " " + l.To })
}

// declare makes tables of CSV texts, with more keys for their sources.
func declare(w *enginetest.Workspace, ontology string, tables ...[3]string) {
	sources := "sources:\n"
	for _, t := range tables {
		w.Write(w.In("data/"+t[0]+".csv"), t[1])
		sources += fmt.Sprintf("  - {id: %s, reader: {kind: csv, files: data/%[1]s.csv}, %s}\n", t[0], t[2])
	}
	w.Declare(map[string]string{"pipelines": sources, "ontologies": "ontologies: [{id: default, " + ontology + "}]"})
}

// grid writes a table whose cells are computed.
func grid(columns, rows int, cell func(column, row int) string) string {
	var text strings.Builder
	for row := -1; row < rows; row++ {
		cells := make([]string, columns)
		for column := range cells {
			cells[column] = fmt.Sprintf("some_attribute_%c%c", 'a'+column/26, 'a'+column%26)
			if row >= 0 {
				cells[column] = cell(column, row)
			}
		}
		text.WriteString(strings.Join(cells, ",") + "\n")
	}
	return text.String()
}

func TestASchemaIsOfTheCallersOwnRowsAndColumns(t *testing.T) {
	t.Parallel()
	w := enginetest.Shop(t)
	whole := describe(w, w.Admin, schema.Request{})
	expect.Equal(t, *tableIn(whole, "orders").Rows, 5)
	expect.Equal(t, columnIn(tableIn(whole, "orders"), "region").Values, []string{"East", "West"})
	expect.Equal(t, tableIn(whole, "orders").Time, "day")
	expect.Equal(t, links(whole), []string{"orders.customer customers.id", "lines.order orders.id"})
	expect.Contains(t, encoded(whole), `"cardinality":"many_to_one","guessed":false`, `"dialect":"Doris 4.0"`,
		`{"id":"revenue","description":"","unit":"EUR"}`, `{"name":"amount","type":"DECIMAL(`, `"truncated":false`)

	ana := w.AddUser("ana", store.RoleReader,
		access.Permission{Table: "orders", Columns: []string{"id", "region"}, Rows: "amount < 30 AND customer = 'a'"})
	own := describe(w, ana, schema.Request{})
	expect.Equal(t, names(own), []string{"orders"})
	expect.Equal(t, *own.Tables[0].Rows, 2)
	expect.Equal(t, columnIn(own.Tables[0], "region").Values, []string{"East"})
	expect.Equal(t, []int{len(own.Tables[0].Columns), len(own.Links), len(own.Tables[0].Time)}, []int{2, 0, 0})
	expect.Equal(t, engine.Map(own.Metrics, func(m schema.Metric) string { return m.ID }), []string{"orders"})
	expect.Refused(t, engine.CodeTableNotFound,
		expect.Failure(w.Schema.Describe(t.Context(), ana, enginetest.Only, schema.Request{Table: "lines"})))

	bare := describe(w, w.As("admin", engine.ScopeMetadata), schema.Request{})
	expect.Equal(t, len(bare.Tables), 3)
	for _, data := range []string{`"rows"`, `"values"`, `"distinct"`, "revenue"} {
		expect.Equal(t, strings.Contains(encoded(bare.Tables)+encoded(bare.Metrics), data), false)
	}

	one := describe(w, w.Admin, schema.Request{Table: "CUSTOMERS"})
	expect.Equal(t, [][]string{names(one), links(one)}, [][]string{{"customers"}, {"orders.customer customers.id"}})
	expect.Equal(t, len(one.Metrics), 1)
}

func TestValuesAreAllOfACategoryOrNone(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	const rows = 3000
	cells := []func(row int) string{
		func(row int) string { return []string{fmt.Sprint("v", row%31), ""}[row%31/30] }, // thirty and NULL
		func(row int) string { return fmt.Sprint("v", row%31) },
		func(row int) string { return fmt.Sprint("v", max(row-2900, 0)) }, // few at first, then many
		func(row int) string { return []string{"usual", "last"}[row/(rows-1)] },
		func(row int) string { return []string{"short", strings.Repeat("长", 61)}[row%2] },
		func(row int) string { return fmt.Sprint(8 + row%3) },
		func(row int) string { return []string{"a", "b\x1fc"}[row%2] },
	}
	declare(w, "", [3]string{
		"t", grid(len(cells), rows, func(column, row int) string { return cells[column](row) }),
		"columns: {some_attribute_af: {role: dimension}}",
	})
	columns := describe(w, w.Admin, schema.Request{}).Tables[0].Columns
	expect.Equal(t, engine.Map(columns, func(c schema.Column) int { return len(c.Values) }),
		[]int{30, 0, 0, 2, 0, 3, 0})
	expect.Equal(t, [][]string{columns[3].Values, columns[5].Values}, [][]string{{"last", "usual"}, {"8", "9", "10"}})
}

// It runs alone, since a schema leaves out the values that it cannot read in time.
func TestEightTablesOfEightyColumnsTakeUnderTenKB(t *testing.T) {
	w := enginetest.Open(t)
	var tables [][3]string
	var chain []string
	for i := range 8 {
		// Every column is a small category, which is the most that a schema has to say.
		text := grid(10, 60, func(column, row int) string { return fmt.Sprint("a value ", row%(2+3*column)) })
		tables = append(tables, [3]string{fmt.Sprint("department_", i), text, "description: What a department did"})
		chain = append(chain, fmt.Sprintf("{from: department_%d.some_attribute_aa, "+
			"to: department_0.some_attribute_ab, cardinality: many_to_many}", i))
	}
	declare(w, "links: ["+strings.Join(chain[1:], ", ")+"]", tables...)
	found := describe(w, w.Admin, schema.Request{})
	found.QueryContract = query.Contract{}
	size := len(encoded(found))
	t.Logf("%d bytes", size)
	expect.Equal(t, []any{len(found.Tables), len(found.Links), size < 10_000}, []any{8, 7, true})
	expect.Equal(t, columnIn(found.Tables[7], "some_attribute_aa").Values, []string{"a value 0", "a value 1"})
	expect.Equal(t, columnIn(found.Tables[7], "some_attribute_aj").Distinct, 29)
	expect.Contains(t, encoded(found), `"truncated":true`, "did not fit")

	searched := describe(w, w.Admin, schema.Request{Search: "aj"})
	expect.Equal(t, len(columnIn(searched.Tables[7], "some_attribute_aj").Values), 29)
}

func TestALargeSchemaSaysWhatIsCut(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	var tables [][3]string
	for i := range 5 {
		text := grid(120, 2, func(_, row int) string { return fmt.Sprint(row, ".5") })
		tables = append(tables, [3]string{fmt.Sprint("wide", i), text, "key: some_attribute_ep"})
	}
	declare(w, "links: none", tables...)
	found := describe(w, w.Admin, schema.Request{})
	expect.Equal(t, [][]string{names(found), found.OtherTables},
		[][]string{{"wide0", "wide1", "wide2"}, {"wide3", "wide4"}})
	expect.Equal(t, []any{found.Tables[0].MoreColumns, found.Tables[0].Columns[99].Name},
		[]any{20, "some_attribute_ep"})
	expect.Contains(t, encoded(found), `"truncated":true`, "first 3 of 5 tables", "moreColumns shows only some")

	searched := describe(w, w.Admin, schema.Request{Search: "4 eo"})
	expect.Equal(t, names(searched), []string{"wide4"})
	expect.Equal(t, engine.Map(searched.Tables[0].Columns, func(c schema.Column) string { return c.Name }),
		[]string{"some_attribute_eo", "some_attribute_ep"})

	expect.Equal(t, names(describe(w, w.Admin, schema.Request{Search: "wide3"})), []string{"wide3"})

	uncut := describe(w, w.Admin, schema.Request{Uncut: true})
	expect.Equal(t, []any{len(uncut.Tables), len(uncut.Tables[4].Columns), uncut.Truncated}, []any{5, 120, false})
}

func TestSearch(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	const link = "{from: %s, to: %s, cardinality: many_to_one}, "
	declare(w, "links: ["+fmt.Sprintf(link+link+link+link,
		"deals.buyer", "companies.no", "InvoiceLine.deal", "deals.no",
		"InvoiceLine.thing", "goods.no", "订单明细.货号", "goods.no")+"]",
		[3]string{"companies", "no,home_city\n1,Oslo\n", "synonyms: [clients]"},
		[3]string{"deals", "no,buyer,HTTPStatus\n2,1,x\n", "description: Signed contracts"},
		[3]string{"InvoiceLine", "deal,thing,l_extendedprice\n2,3,1.5\n", ""},
		[3]string{"goods", "no,unitPrice\n3,2.5\n", "columns: {no: {label: Article number}}"},
		[3]string{"订单明细", "货号,销售金额\n3,4.5\n", ""},
	)
	for search, want := range map[string]string{
		"company": "companies", "client": "companies", "CITIES": "companies", "homeCity": "companies",
		"invoice lines": "InvoiceLine", "invoice_line": "InvoiceLine", "status": "deals", "the contract": "deals",
		"article": "goods", "price": "InvoiceLine goods", "unit price": "goods", "deal": "deals InvoiceLine",
		"金额": "订单明细", "每个订单的销售金额": "订单明细", "ｇｏｏｄｓ": "goods", "zebra": "",
	} {
		if got := strings.Join(names(describe(w, w.Admin, schema.Request{Search: search})), " "); got != want {
			t.Errorf("%q finds %q, want %q", search, got, want)
		}
	}
	far := describe(w, w.Admin, schema.Request{Search: "goods of clients"})
	expect.Equal(t, names(far), []string{"companies", "goods"})
	expect.Equal(t, links(far)[:3],
		[]string{"deals.buyer companies.no", "InvoiceLine.deal deals.no", "InvoiceLine.thing goods.no"})
	expect.Equal(t, links(describe(w, w.Admin, schema.Request{Search: "city"})), []string{"deals.buyer companies.no"})
	expect.Contains(t, encoded(describe(w, w.Admin, schema.Request{Search: "zebra"})), "Nothing matches", `"goods"`)
}

func TestATableThatCannotBeReadIsStillDescribed(t *testing.T) {
	t.Parallel()
	w := enginetest.Shop(t)
	expect.OK(t, os.Remove(w.In(w.View(w.Admin).TableNamed("lines").Version.Parts[0].File)))
	found := describe(w, w.Admin, schema.Request{})
	expect.Equal(t, []any{tableIn(found, "lines").Rows == nil, *tableIn(found, "orders").Rows}, []any{true, int64(5)})
	expect.Contains(t, encoded(found), `"truncated":true`, "in time or at all: lines.")
}

func TestAViewIsDescribedToThoseWhoCanReadIt(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	declare(w, `views: [{id: big, description: Large sales, sql: "SELECT region, amount FROM sales WHERE amount > 9"}]`,
		[3]string{"sales", "region,amount\nEast,10.50\n", ""})
	found := describe(w, w.Admin, schema.Request{})
	expect.Equal(t, names(found), []string{"sales"})
	expect.Contains(t, encoded(found.Views), `[{"name":"big","description":"Large sales","columns":[{"name":"region"`)
	expect.Equal(t, describe(w, w.Admin, schema.Request{Search: "large"}).OtherTables, []string{"sales"})
	expect.Equal(t, len(describe(w, w.Admin, schema.Request{Table: "big"}).Views), 1)
	expect.Equal(t, len(expect.Must(w.Query.Describe(w.Admin, enginetest.Only, "BIG")).Columns), 2)
	expect.Must(w.Schema.WriteGuesses(t.Context(), w.Admin, enginetest.Only, ""))

	ana := w.AddUser("ana", store.RoleReader, access.Permission{Table: "sales", Columns: []string{"region"}})
	expect.Equal(t, strings.Contains(encoded(describe(w, ana, schema.Request{Search: "sales"})), "big"), false)
	expect.Refused(t, engine.CodeTableNotFound, expect.Failure(w.Query.Describe(ana, enginetest.Only, "big")))
}

func TestMetricsAndFiltersAreSearchedAndShownToThoseWhoCanReadThem(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	declare(w, `filters: [{id: big, source: sales, expression: amount > 9, synonyms: [large]}]`,
		[3]string{"sales", "region,amount\nEast,10.50\n", ""}, [3]string{"staff", "name\nAl\n", ""})
	w.Declare(map[string]string{"metrics": `metrics:
  - {id: revenue, source: sales, expression: SUM(amount), synonyms: [turnover]}
  - {id: people, source: staff, expression: COUNT(*)}
  - {id: per_head, expression: revenue / people}`})
	summary := func(caller engine.Caller, search string) string {
		found := describe(w, caller, schema.Request{Search: search})
		return fmt.Sprint(names(found), engine.Map(found.Metrics, func(m schema.Metric) string { return m.ID }),
			engine.Map(found.Filters, func(f schema.Filter) string { return f.ID }))
	}
	expect.Equal(t, summary(w.Admin, "turnover"), "[sales] [revenue per_head] [big]")
	expect.Equal(t, summary(w.Admin, "large"), "[sales] [revenue per_head] [big]")
	expect.Equal(t, summary(w.Admin, "head"), "[sales staff] [per_head revenue people] [big]")
	ana := w.AddUser("ana", store.RoleReader,
		access.Permission{Table: "sales", Columns: []string{"region"}}, access.Permission{Table: "staff"})
	expect.Equal(t, summary(ana, ""), "[sales staff] [people] []")
	expect.Equal(t, summary(ana, "turnover large"), "[] [] []")
}
