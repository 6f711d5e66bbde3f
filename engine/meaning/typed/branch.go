package typed

import (
	"slices"

	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
)

// A branch aggregates the rows of one table, each of which counts once in a group however many rows of another table
// it is linked to. To that end, whatever lies beyond one of the table's links is first cut down to the distinct
// rows of that link's key and the dimensions, and only then joined.
type branch struct {
	*planner
	home *meaning.Table
	time *meaning.Column
	// source is the table or the rollup that is read, and rollup is set if it is one.
	source string
	rollup *access.Table

	dimensions []dimension
	conditions []condition
	figures    []figure
	level      *level
	// isShared is false once the branch has a condition of one measure's own.
	isShared bool
}

// A figure is an aggregate with its place in the grouping.
type figure struct {
	*meaning.Aggregate
	slot int
	// only holds the conditions on the branch's own rows that are this figure's alone.
	only []condition
	// metric names the one that it is a part of, if any.
	metric string
}

func (b *branch) takes(a *meaning.Aggregate) bool {
	first := b.figures[0]
	sameLevel := first.OverTime == a.OverTime && slices.EqualFunc(first.Per, a.Per, func(x, y *meaning.Value) bool {
		return x.Column == y.Column
	})
	return b.isShared && b.home == a.Table && b.time == a.Time && first.OfProcessor == a.OfProcessor && sameLevel
}

// A joins is a FROM clause that grows by a LEFT JOIN for each link that is followed from its first table.
// A row that is linked to nothing has NULL for all that lies beyond, in filters as in groups.
type joins struct {
	from sql.Relation
	// ways holds the way to each joined table, whose alias is numbered by its place.
	ways []meaning.Way
}

func joinsFrom(table string) *joins {
	return &joins{from: &sql.TableRef{Name: table, Alias: nth("t", 0)}, ways: []meaning.Way{nil}}
}

// alias joins the tables of a way, once, and names the last.
func (j *joins) alias(way meaning.Way) string {
	if at := slices.IndexFunc(j.ways, func(other meaning.Way) bool { return slices.Equal(other, way) }); at >= 0 {
		return nth("t", at)
	}
	last := way[len(way)-1]
	before := j.alias(way[:len(way)-1])
	own := nth("t", len(j.ways))
	j.ways = append(j.ways, way)
	on := operation("=", name(before, last.From.Name), name(own, last.To.Name))
	j.from = &sql.Join{Kind: "LEFT", Left: j.from, Right: &sql.TableRef{Name: last.To.Table.Name, Alias: own}, On: on}
	return own
}

// place writes an expression of the row at the end of a way.
func (j *joins) place(way meaning.Way, value sql.Expr) sql.Expr {
	return sql.Rewrite(value, func(part sql.Expr) sql.Expr {
		if leaf, isValue := part.(*meaning.Value); isValue {
			return name(j.alias(slices.Concat(way, leaf.Way)), leaf.Column.Name)
		}
		return nil
	})
}

// A neighbour is all that a branch needs from beyond one link of its table.
type neighbour struct {
	link meaning.Link
	// dimensions holds the places of those that lie beyond it.
	dimensions []int
	conditions []condition
}

// joined is a branch's rows, before they are aggregated.
type joined struct {
	*joins
	where, dimensions []sql.Expr
}

// rows joins to the branch's table what its dimensions and conditions need.
func (b *branch) rows() joined {
	rows := joined{joins: joinsFrom(b.source), dimensions: make([]sql.Expr, len(b.dimensions))}
	var all []*neighbour
	beyond := func(link meaning.Link) *neighbour {
		at := slices.IndexFunc(all, func(n *neighbour) bool { return n.link == link })
		if at < 0 {
			at, all = len(all), append(all, &neighbour{link: link})
		}
		return all[at]
	}
	for i, d := range b.dimensions {
		if len(d.way) == 0 {
			rows.dimensions[i] = grained(b.lookUp(rows.joins, d.value), d.grain)
			continue
		}
		n := beyond(d.way[0])
		n.dimensions = append(n.dimensions, i)
	}
	for _, c := range b.conditions {
		if len(c.way) == 0 {
			rows.where = append(rows.where, c.test(b.lookUp(rows.joins, c.value)))
			continue
		}
		n := beyond(c.way[0])
		n.conditions = append(n.conditions, c)
	}
	for i, n := range all {
		b.join(rows, n, nth("n", i))
	}
	return rows
}

// lookUp writes an expression of the branch's own row. The tables that it reads are joined to that row directly,
// which is sound only if they have one row for each key, so the plan checks that before it runs.
func (b *branch) lookUp(own *joins, value sql.Expr) sql.Expr {
	for _, leaf := range meaning.LeavesOf[*meaning.Value](value) {
		for _, link := range leaf.Way {
			if !slices.Contains(b.lookups, link) {
				b.lookups = append(b.lookups, link)
			}
		}
	}
	return own.place(nil, value)
}

// join adds a neighbour to the rows.
func (b *branch) join(rows joined, n *neighbour, alias string) {
	kind, equals := "INNER", "="
	far, key, passed := joinsFrom(n.link.To.Table.Name), n.link.To, 1
	switch {
	case len(n.conditions) == 0:
		kind = "LEFT"
	case !slices.ContainsFunc(n.conditions, func(c condition) bool { return !c.passesNull }):
		// The keys that lead nowhere pass too, and only the branch's own table has those.
		equals, far, key, passed = "<=>", joinsFrom(b.source), n.link.From, 0
	}
	items := []sql.SelectItem{{Expr: name(far.alias(nil), key.Name), Alias: "k"}}
	for _, i := range n.dimensions {
		d, column := b.dimensions[i], nth(dimensionPrefix, i)
		items = append(items, sql.SelectItem{Expr: grained(far.place(d.way[passed:], d.value), d.grain), Alias: column})
		rows.dimensions[i] = name(alias, column)
	}
	var where []sql.Expr
	for _, c := range n.conditions {
		where = append(where, c.test(far.place(c.way[passed:], c.value)))
	}
	distinct := &sql.Select{Distinct: true, Items: items, From: far.from, Where: and(where...)}
	on := operation(equals, name(alias, "k"), name(rows.alias(nil), n.link.From.Name))
	rows.from = &sql.Join{Kind: kind, Left: rows.from, Right: derived(distinct, alias), On: on}
}

// arm writes the branch with its figures.
func (b *branch) arm() (arm, error) {
	rows, atMoment := b.rowsAtLevel()
	written := arm{where: rows.where, dimensions: rows.dimensions, figures: map[int]steps{}}
	for _, f := range b.figures {
		tests := slices.Clone(atMoment)
		for _, c := range f.only {
			tests = append(tests, c.test(b.lookUp(rows.joins, c.value)))
		}
		figure, err := b.stepsFor(f, rows.joins, tests)
		if err != nil {
			return arm{}, err
		}
		written.figures[f.slot] = figure
	}
	written.from = rows.from
	return written, nil
}

// stepsFor computes a figure from the rows that pass its own tests.
func (b *branch) stepsFor(f figure, own *joins, tests []sql.Expr) (steps, error) {
	kept, where := keptIn(b.rollup, f.Aggregate)
	if where != nil {
		tests = append(tests, b.lookUp(own, where))
	}
	if b.rollup != nil {
		return stepsFromRollup(f.Aggregate, b.rollup, kept, func(p part) sql.Expr {
			return onlyIf(and(tests...), name(own.alias(nil), p.name()))
		})
	}
	args := make([]sql.Expr, len(f.Args))
	for i, arg := range f.Args {
		args[i] = b.lookUp(own, arg)
	}
	// An aggregate skips the rows in which this argument is NULL.
	skipped := 0
	if f.Function == "MIN_BY" || f.Function == "MAX_BY" {
		skipped = len(args) - 1
	}
	args[skipped] = onlyIf(and(tests...), args[skipped])
	return stepsOf(f.Aggregate, args)
}
