package typed_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/otflash/flash/engine/workspace/enginetest"
)

// A world is generated tables, and a plain reference for what queries over them give. Every table has the columns id,
// kind, n, price and day, and one that is named after each table that its rows belong to. An empty value is NULL.
type world struct {
	tables []string
	// links holds pairs of a table and one that its rows belong to. They form a tree.
	links [][2]string
	rows  map[string][]row
}

type row map[string]string

var shapes = map[string][][2]string{
	"star":      {{"a", "b"}, {"a", "c"}, {"a", "d"}},
	"chain":     {{"a", "b"}, {"b", "c"}, {"c", "d"}},
	"two facts": {{"a", "c"}, {"b", "c"}, {"c", "d"}},
	"bridge":    {{"a", "b"}, {"a", "c"}, {"d", "c"}},
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// newWorld makes rows with NULL values, NULL keys, keys that lead nowhere, and parents without children.
func newWorld(random *rand.Rand, links [][2]string) world {
	w := world{tables: []string{"a", "b", "c", "d"}, links: links, rows: map[string][]row{}}
	for _, table := range w.tables {
		count := 8 + 14*len(w.parents(table))
		for id := range count {
			r := row{
				"id":    fmt.Sprint(id),
				"kind":  pick(random, "x", "y", "z", ""),
				"n":     pick(random, "", fmt.Sprint(random.IntN(9)), fmt.Sprint(random.IntN(90)-20)),
				"price": pick(random, "", "0.10", fmt.Sprintf("%.2f", float64(random.IntN(900))/4)),
				"day":   fmt.Sprintf("2025-%02d-%02d", 1+random.IntN(3), pick(random, 1, 15, 28)),
			}
			for _, parent := range w.parents(table) {
				r[parent] = pick(random, "", "99", fmt.Sprint(random.IntN(3)), fmt.Sprint(random.IntN(6)),
					fmt.Sprint(random.IntN(6)))
			}
			w.rows[table] = append(w.rows[table], r)
		}
	}
	return w
}

func (w world) parents(table string) (parents []string) {
	for _, link := range w.links {
		if link[0] == table {
			parents = append(parents, link[1])
		}
	}
	return parents
}

// declare writes the tables and their catalog.
// Each has the metrics T_total and T_level, and T_worth if it has a parent.
func (w world) declare(ws *enginetest.Workspace) {
	links, sources, metrics := "ontologies:\n  - id: default\n    links:\n", "sources:\n", "metrics:\n"
	for _, link := range w.links {
		links += fmt.Sprintf("      - {from: %s.%s, to: %[2]s.id, cardinality: many_to_one}\n", link[0], link[1])
	}
	for _, table := range w.tables {
		columns := append([]string{"id", "kind", "n", "price", "day"}, w.parents(table)...)
		text := strings.Join(columns, ",") + "\n"
		for _, r := range w.rows[table] {
			for _, column := range columns {
				text += r[column] + ","
			}
			text = strings.TrimSuffix(text, ",") + "\n"
		}
		ws.Write(ws.In("data/"+table+".csv"), text)
		sources += fmt.Sprintf("  - {id: %s, time: day, reader: {kind: csv, files: data/%[1]s.csv}}\n", table)
		metrics += fmt.Sprintf("  - {id: %s_total, source: %[1]s, expression: SUM(n), filter: \"kind <> 'z'\"}\n",
			table)
		metrics += fmt.Sprintf("  - {id: %s_level, source: %[1]s, expression: SUM(n), over_time: last}\n", table)
		if parents := w.parents(table); parents != nil {
			metrics += fmt.Sprintf("  - {id: %s_worth, source: %[1]s, expression: SUM(n * %s.price)}\n", table,
				parents[0])
		}
	}
	ws.Declare(map[string]string{"ontologies": links, "pipelines": sources, "metrics": metrics})
}

// declareRollups gives each table one that keeps all of its keys, and one that keeps little.
func (w world) declareRollups(ws *enginetest.Workspace) {
	const states = "{rows: {type: count}, total: {type: sum, column: n}, last: {type: max, column: day}," +
		" price: {type: mean, column: price}, kinds: {type: distinct, column: kind}}"
	text := "processors:\n"
	for _, table := range w.tables {
		keys := strings.Join(append([]string{"id", "kind"}[min(len(w.parents(table)), 1):], w.parents(table)...), ", ")
		text += fmt.Sprintf("  - {id: %s_daily, source: %[1]s, group_by: [%s], time: {column: day}, states: %s}\n",
			table, keys, states)
		text += fmt.Sprintf("  - {id: %s_monthly, source: %[1]s, group_by: [], time: {column: day, grain: month},"+
			" states: %s}\n", table, states)
	}
	ws.Declare(map[string]string{"processors": text})
}

// A tuple has a row of each table, or none where a link leads nowhere.
type tuple map[string]row

// tuples joins one row to every table of the world, as LEFT JOINs from it would.
func (w world) tuples(table string, r row) []tuple { return w.spread([]tuple{{table: r}}, table, "") }

func (w world) spread(tuples []tuple, table, cameFrom string) []tuple {
	for _, link := range w.links {
		other, ownKey, otherKey := link[1], link[1], "id"
		if link[1] == table {
			other, ownKey, otherKey = link[0], "id", link[1]
		}
		if !slices.Contains(link[:], table) || other == cameFrom {
			continue
		}
		var wider []tuple
		for _, t := range tuples {
			isOther := func(r row) bool { return t[table][ownKey] == "" || r[otherKey] != t[table][ownKey] }
			matches := slices.DeleteFunc(slices.Clone(w.rows[other]), isOther)
			if len(matches) == 0 {
				matches = []row{nil}
			}
			for _, match := range matches {
				next := tuple{other: match}
				for name, r := range t {
					next[name] = r
				}
				wider = append(wider, next)
			}
		}
		tuples = w.spread(wider, other, table)
	}
	return tuples
}
