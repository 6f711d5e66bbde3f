package enginetest

import "testing"

// Shop returns a workspace with three small linked tables, and with the metrics revenue and orders over the first and
// customers over the second. Order 5's customer is unknown, and orders 3 to 5 have no lines.
func Shop(t testing.TB) *Workspace {
	t.Helper()
	w := Open(t)
	w.Write(w.In("data/orders.csv"), `id,day,region,customer,amount
1,2025-01-31,East,a,10.00
2,2025-02-01,East,a,20.00
3,2024-02-29,East,b,40.00
4,2025-04-30,West,c,45.00
5,2025-02-28,West,z,5.00
`)
	w.Write(w.In("data/customers.csv"), "id,tier,credit\na,gold,100\nb,gold,200\nc,plain,50\n")
	w.Write(w.In("data/lines.csv"), "order,item,qty\n1,tea,2\n1,tea,3\n1,rice,1\n2,tea,4\n")
	w.Declare(map[string]string{
		"ontologies": `
ontologies:
  - id: default
    links:
      - {from: orders.customer, to: customers.id, cardinality: many_to_one}
      - {from: lines.order, to: orders.id, cardinality: many_to_one}
`,
		"pipelines": `
sources:
  - {id: orders, reader: {kind: csv, files: data/orders.csv}}
  - {id: customers, reader: {kind: csv, files: data/customers.csv}}
  - {id: lines, reader: {kind: csv, files: data/lines.csv}}
`,
		"processors": `
processors:
  - id: daily
    source: orders
    group_by: [region]
    time: {column: day}
    states: {total: {type: sum, column: amount}, n: {type: count}}
  - {id: everyone, source: customers, group_by: [], states: {n: {type: count}}}
`,
		"metrics": `
metrics:
  - {id: revenue, processor: daily, expression: total, unit: EUR}
  - {id: orders, processor: daily, expression: n}
  - {id: customers, processor: everyone, expression: n}
`,
	})
	return w
}
