package typed_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store/catalog"
)

func (w world) randomFilter(random *rand.Rand, table string) catalog.Filter {
	return pick(random,
		catalog.Filter{Table: table, Field: "kind", Op: catalog.OpIn, Values: []catalog.Scalar{"x", "y"}},
		catalog.Filter{Table: table, Field: "kind", Op: catalog.OpExcludes, Values: []catalog.Scalar{"x"}},
		catalog.Filter{Table: table, Field: "kind", Op: catalog.OpIsNull},
		catalog.Filter{Table: table, Field: "day", Op: catalog.OpAtMost, Values: []catalog.Scalar{"2025-02"}},
		catalog.Filter{Table: table, Field: "day", Op: catalog.OpAtMost, Values: []catalog.Scalar{"2025-02-15"}},
	)
}

func (w world) randomMeasure(random *rand.Rand) catalog.Measure {
	table := pick(random, w.tables...)
	m := pick(random,
		catalog.Measure{Table: table, Aggregate: "count"},
		catalog.Measure{Table: table, Aggregate: "sum", Field: "n"},
		catalog.Measure{Table: table, Aggregate: "avg", Field: "price"},
		catalog.Measure{Table: table, Aggregate: "median", Field: "price"},
		catalog.Measure{Table: table, Aggregate: "distinct", Field: "kind"},
		catalog.Measure{Metric: table + "_total"},
		catalog.Measure{Metric: table + "_level"},
		catalog.Measure{Metric: "a_worth"},
	)
	if random.IntN(3) == 0 {
		m.Filters = []catalog.Filter{w.randomFilter(random, homeOf(m))}
	}
	return m
}

func (w world) randomQuery(random *rand.Rand) (q catalog.Query) {
	for i := range random.IntN(3) {
		d := pick(random, catalog.Dimension{Field: "kind"}, catalog.Dimension{Field: "day", Grain: "month"})
		d.Table, d.Name = pick(random, w.tables...), fmt.Sprint("d", i)
		q.Dimensions = append(q.Dimensions, d)
	}
	for range random.IntN(3) {
		q.Filters = append(q.Filters, w.randomFilter(random, pick(random, w.tables...)))
	}
	if owner, other := pick(random, w.tables...), pick(random, w.tables...); owner != other && random.IntN(3) == 0 {
		filters := []catalog.Filter{w.randomFilter(random, other)}[:random.IntN(2)]
		q.Has = []catalog.Has{{Of: owner, Table: other, None: random.IntN(2) == 0, Filters: filters}}
	}
	for i := range 1 + random.IntN(2) {
		m := w.randomMeasure(random)
		m.Name = fmt.Sprint("m", i)
		q.Measures = append(q.Measures, m)
	}
	if first := &q.Measures[0]; random.IntN(4) == 0 && !strings.HasSuffix(first.Metric, "_level") {
		per := []catalog.Dimension{{Table: pick(random, w.tables...), Field: "id"}}
		first.Hidden = true
		q.Measures = append(q.Measures, catalog.Measure{Name: "most", Aggregate: "max", Of: first.Name, Per: per})
	}
	return q
}

func homeOf(m catalog.Measure) string { return (m.Table + m.Metric)[:1] }

func passes(r row, f catalog.Filter) bool {
	value := r[f.Field]
	switch f.Op {
	case catalog.OpIn:
		return slices.Contains(f.Values, catalog.Scalar(value))
	case catalog.OpExcludes:
		return !slices.Contains(f.Values, catalog.Scalar(value))
	case catalog.OpAtMost:
		return value != "" && value[:len(f.Values[0])] <= string(f.Values[0])
	}
	return value == ""
}

func passesAll(t tuple, filters []catalog.Filter) bool {
	return !slices.ContainsFunc(filters, func(f catalog.Filter) bool { return !passes(t[f.Table], f) })
}

func (w world) hasAll(t tuple, all []catalog.Has) bool {
	for _, has := range all {
		isLinked := func(t tuple) bool { return t[has.Table] != nil && passesAll(t, has.Filters) }
		if t[has.Of] == nil || slices.ContainsFunc(w.tuples(has.Of, t[has.Of]), isLinked) == has.None {
			return false
		}
	}
	return true
}

func keyOf(t tuple, dimensions []catalog.Dimension) (key string) {
	for _, d := range dimensions {
		value := t[d.Table][d.Field]
		if d.Grain != "" && value != "" {
			value = value[:len("2025-01")] + "-01"
		}
		key += value + "|"
	}
	return key
}

// groupsOf puts each row of a table, once, into every group that it is linked to.
func (w world) groupsOf(table string, q catalog.Query) map[string][]row {
	groups := map[string][]row{}
	for _, r := range w.rows[table] {
		keys := map[string]bool{}
		for _, t := range w.tuples(table, r) {
			if key := keyOf(t, q.Dimensions); !keys[key] && passesAll(t, q.Filters) && w.hasAll(t, q.Has) {
				keys[key], groups[key] = true, append(groups[key], r)
			}
		}
	}
	return groups
}

// number reads NULL as NaN.
func number(text string) float64 {
	if value, err := strconv.ParseFloat(text, 64); err == nil {
		return value
	}
	return math.NaN()
}

// isAtLastDay says whether a row is of the last day that its table has in the row's period.
func (w world) isAtLastDay(table string, r row, q catalog.Query) bool {
	isOther := func(f catalog.Filter) bool { return f.Table != table || f.Field != "day" }
	byMonth := slices.ContainsFunc(q.Dimensions, func(d catalog.Dimension) bool {
		return d.Table == table && d.Grain != ""
	})
	return !slices.ContainsFunc(w.rows[table], func(later row) bool {
		inPeriod := passesAll(tuple{table: later}, slices.DeleteFunc(slices.Clone(q.Filters), isOther))
		return inPeriod && later["day"] > r["day"] && (!byMonth || later["day"][:7] == r["day"][:7])
	})
}

func (w world) figure(m catalog.Measure, rows []row, q catalog.Query) float64 {
	table, kinds := homeOf(m), map[string]bool{}
	var count, sum float64
	var values []float64
	for _, r := range rows {
		value := number(r[m.Field])
		switch strings.TrimPrefix(m.Metric, table) {
		case "_total":
			value = number(map[bool]string{true: r["n"]}[r["kind"] == "x" || r["kind"] == "y"])
		case "_level":
			value = number(map[bool]string{true: r["n"]}[w.isAtLastDay(table, r, q)])
		case "_worth":
			value = number(r["n"]) * number(w.tuples(table, r)[0][w.parents(table)[0]]["price"])
		}
		if !passesAll(tuple{table: r}, m.Filters) {
			continue
		}
		count, kinds[r["kind"]] = count+1, true
		if !math.IsNaN(value) {
			values, sum = append(values, value), sum+value
		}
	}
	delete(kinds, "")
	switch {
	case m.Aggregate == "count":
		return count
	case m.Aggregate == "distinct":
		return float64(len(kinds))
	case m.Aggregate == "avg" || values == nil:
		return sum / float64(len(values))
	case m.Aggregate == "median":
		slices.Sort(values)
		return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
	}
	return sum
}

// figures is the reference for one measure, by group. empty is its figure for a group that only other measures have.
func (w world) figures(m catalog.Measure, q catalog.Query) (figures map[string]float64, empty float64) {
	figures = map[string]float64{}
	if strings.HasSuffix(m.Metric, "_level") && m.Filters != nil && m.Filters[0].Field == "day" {
		q.Filters = slices.Concat(q.Filters, m.Filters) // its own period is as good as the query's
	}
	if m.Of == "" {
		for key, rows := range w.groupsOf(homeOf(m), q) {
			figures[key] = w.figure(m, rows, q)
		}
		return figures, w.figure(m, nil, q)
	}
	q.Dimensions = slices.Concat(q.Dimensions, m.Per)
	finer, _ := w.figures(q.Measures[0], q)
	for key, value := range finer {
		cut := strings.LastIndex(key[:len(key)-1], "|") + 1
		most, isKnown := figures[key[:cut]]
		if key[cut:] != "|" && (!isKnown || math.IsNaN(most) || value > most) {
			figures[key[:cut]] = value
		}
	}
	return figures, math.NaN()
}

func (w world) check(t *testing.T, q catalog.Query, result engine.TableResult) {
	t.Helper()
	got := map[string][]float64{}
	for _, cells := range result.Rows {
		key := ""
		for i, cell := range cells {
			text, _ := cell.(string)
			if i < len(q.Dimensions) {
				key += text + "|"
			} else {
				got[key] = append(got[key], number(text))
			}
		}
	}
	keys := map[string]bool{"": len(q.Dimensions) == 0}
	for i, m := range slices.DeleteFunc(slices.Clone(q.Measures), func(m catalog.Measure) bool { return m.Hidden }) {
		figures, empty := w.figures(m, q)
		for key := range figures {
			keys[key] = true
		}
		for key, row := range got {
			want, isOwn := figures[key]
			if !isOwn {
				want = empty
			}
			if math.IsNaN(want) != math.IsNaN(row[i]) || math.Abs(want-row[i]) > 1e-4 {
				t.Fatalf("%s\n%s of %q is %v, want %v", catalog.Render(&q), m.Name, key, row[i], want)
			}
		}
	}
	maps.DeleteFunc(keys, func(_ string, isGroup bool) bool { return !isGroup })
	expect.Equal(t, slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(keys)))
}

func TestGeneratedQueriesEqualAPlainReferenceFromRowsAndFromRollups(t *testing.T) {
	t.Parallel()
	for i, shape := range slices.Sorted(maps.Keys(shapes)) {
		t.Run(shape, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(16, uint64(i)))
			w, ws := newWorld(random, shapes[shape]), enginetest.Open(t)
			run := func(q catalog.Query) engine.TableResult {
				return expect.Must(ws.Metrics.Run(t.Context(), ws.Admin, meaning.Of(ws.View(ws.Admin)), q,
					query.MaxRows))
			}
			w.declare(ws)
			queries := engine.Map(make([]int, 30), func(int) catalog.Query { return w.randomQuery(random) })
			// Whatever the seed, one is plain enough for a rollup.
			queries[0] = catalog.Query{Measures: []catalog.Measure{{Name: "m", Metric: "a_level"}}}
			fromRows := engine.Map(queries, run)
			w.declareRollups(ws)
			served := map[string]int{}
			for i, q := range queries {
				w.check(t, q, fromRows[i])
				again := run(q)
				expect.Equal(t, []any{again.Columns, again.Rows}, []any{fromRows[i].Columns, fromRows[i].Rows})
				served[again.Receipt.ServedFrom]++
			}
			if served["rollup"] == 0 {
				t.Errorf("no answer came from rollups alone: %v", served)
			}
		})
	}
}
