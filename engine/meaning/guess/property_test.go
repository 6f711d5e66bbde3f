package guess_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/store"
)

// A madeTable holds values by the names of their columns. An empty one is NULL.
type madeTable map[string][]string

// makeTable makes a table whose key and references are sound, and then may spoil one value of each column.
func makeTable(random *rand.Rand, columns []string) madeTable {
	table, rows := madeTable{}, []int{6, 40, 700}[random.IntN(3)]
	for i, column := range columns {
		values := make([]string, rows)
		for row := range values {
			values[row] = fmt.Sprint([]int{row, row % 5, row / 5}[i])
		}
		if random.IntN(4) == 0 {
			values[rows-1-random.IntN(2)] = []string{"", values[0], "9999"}[random.IntN(3)]
		}
		table[column] = values
	}
	return table
}

// tuples joins the values of columns, row by row.
func (table madeTable) tuples(columns []string) []string {
	rows := slices.Clone(table[columns[0]])
	for _, column := range columns[1:] {
		for i, value := range table[column] {
			rows[i] += "," + value
		}
	}
	return rows
}

func (table madeTable) isUnique(columns ...string) bool {
	rows := table.tuples(columns)
	hasNull := func(column string) bool { return slices.Contains(table[column], "") }
	distinct := slices.Compact(slices.Sorted(slices.Values(rows)))
	return len(distinct) == len(rows) && !slices.ContainsFunc(columns, hasNull)
}

func TestEveryGuessedKeyAndLinkHoldsAfterEveryImport(t *testing.T) {
	t.Parallel()
	schema := map[string][]string{
		"customers":   {"id", "parent_id"},
		"orders":      {"order_id", "customer_id"},
		"invoices":    {"order_id", "customer_id"},
		"order_lines": {"amount", "line_no", "order_id"},
	}
	names := []string{"customers", "orders", "invoices", "order_lines"}
	w, random, made := enginetest.Open(t), rand.New(rand.NewPCG(16, 1)), map[string]madeTable{}
	keys, links := 0, 0
	for step := range 30 {
		name := names[random.IntN(len(names))]
		made[name] = makeTable(random, schema[name])
		add(w, name+": "+strings.Join(schema[name], ",")+" | "+strings.Join(made[name].tuples(schema[name]), " | "))

		byID := map[store.ID]madeTable{}
		for _, table := range stored(w) {
			byID[table.ID] = made[table.Name]
		}
		for _, table := range stored(w) {
			own, key := made[table.Name], table.Guess.Key
			keys, links = keys+min(len(key), 1), links+len(table.Guess.Links)
			if key != nil && !own.isUnique(key...) {
				t.Fatalf("step %d: %v is no key of %s", step, key, table.Name)
			}
			for _, link := range table.Guess.Links {
				target := byID[link.ToTable]
				hasOrphan := slices.ContainsFunc(own[link.Column], func(value string) bool {
					return value != "" && !slices.Contains(target[link.ToColumn], value)
				})
				fitsCardinality := link.Cardinality == "many_to_one" || own.isUnique(link.Column)
				if !target.isUnique(link.ToColumn) || hasOrphan || !fitsCardinality {
					t.Fatalf("step %d: the link %+v of %s does not hold", step, link, table.Name)
				}
			}
		}
	}
	if keys < 30 || links < 30 {
		t.Errorf("only %d keys and %d links were there to check", keys, links)
	}
}
