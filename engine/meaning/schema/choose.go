package schema

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
)

// A choice is the part of a model that was asked for, with what matters most first.
type choice struct {
	model *meaning.Model
	// tables holds views too.
	tables  []*meaning.Table
	metrics []Metric
	filters []Filter
	// words are those of the search, if there is one.
	words search
}

func everything(model *meaning.Model, mayQuery bool) choice {
	c := choice{model: model, tables: slices.Clone(model.Tables)}
	if !mayQuery {
		return c
	}
	for _, m := range model.Metrics() {
		if m.Problem == nil { // metric_list tells an admin of the others
			c.metrics = append(c.metrics, Metric{
				ID: m.ID, Description: m.Description, Unit: m.Unit, Label: m.Label, Synonyms: m.Synonyms,
				tables: m.Tables(),
			})
		}
	}
	for _, f := range model.Filters() {
		c.filters = append(c.filters, Filter{
			ID: f.ID, Table: f.Table.Name, Expression: f.Expression,
			Wording: Wording{Description: f.Description, Synonyms: f.Synonyms},
		})
	}
	return c
}

// about keeps one table, with its metrics and filters.
func (c choice) about(idOrName string) (choice, error) {
	table, err := tableOf(c.model, idOrName)
	if err != nil {
		return c, err
	}
	c.tables = []*meaning.Table{table}
	c.metrics = slices.DeleteFunc(c.metrics, func(m Metric) bool { return !slices.Contains(m.tables, table) })
	c.filters = slices.DeleteFunc(c.filters, func(f Filter) bool { return f.Table != table.Name })
	return c, nil
}

// matching keeps what a search finds.
//
//  1. Match each table by its own words, its columns', its metrics' and its filters'.
//  2. Keep the tables that match the most words of the search, and for each word those that it names best.
//     So a prefix that all tables have does not keep them all.
//  3. Keep the metrics and filters that match, and after them those of the tables that were kept.
func (c choice) matching(text string) choice {
	c.words = parseSearch(text)
	if len(c.words) == 0 {
		return c
	}
	matches, most := c.matchTables(), 1
	bestName := make([]int, len(c.words))
	for _, m := range matches {
		most = max(most, m.words())
		for i := range m {
			bestName[i] = max(bestName[i], m.nameFit(i))
		}
	}
	isBestName := func(m match) bool {
		for i := range m {
			if m.nameFit(i) > 0 && m.nameFit(i) == bestName[i] {
				return true
			}
		}
		return false
	}
	c.tables = ranked(c.tables, func(t *meaning.Table) int {
		if matches[t].words() < most && !isBestName(matches[t]) {
			return 0
		}
		return matches[t].score()
	})
	bonus := func(tables ...*meaning.Table) int {
		if slices.ContainsFunc(tables, func(t *meaning.Table) bool { return slices.Contains(c.tables, t) }) {
			return 1
		}
		return 0
	}
	c.metrics = ranked(c.metrics, func(m Metric) int { return c.words.ofMetric(m).score() + bonus(m.tables...) })
	c.filters = ranked(c.filters, func(f Filter) int {
		return c.words.of(f.ID, f.Wording).score() + bonus(c.model.Table(f.Table))
	})
	return c
}

func (c choice) matchTables() map[*meaning.Table]match {
	matches := map[*meaning.Table]match{}
	for _, table := range c.tables {
		matches[table] = c.words.of(table.Name, Wording{table.Label, table.Description, table.Synonyms})
		for _, column := range table.Columns {
			matches[table].addPart(c.words.ofColumn(column))
		}
	}
	for _, m := range c.metrics {
		for _, table := range m.tables {
			matches[table].addPart(c.words.ofMetric(m))
		}
	}
	for _, f := range c.filters {
		matches[c.model.Table(f.Table)].addPart(c.words.of(f.ID, f.Wording))
	}
	return matches
}

// ranked returns the items that score, the best first.
func ranked[T any](items []T, score func(T) int) []T {
	type scored struct {
		item  T
		score int
	}
	all := engine.Map(items, func(item T) scored { return scored{item, score(item)} })
	all = slices.DeleteFunc(all, func(s scored) bool { return s.score == 0 })
	slices.SortStableFunc(all, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
	return engine.Map(all, func(s scored) T { return s.item })
}

// linksOf lists the links that matter to some tables: those between them, then those on
// the shortest way from the first table to each of the others, then the rest that touch one.
func linksOf(model *meaning.Model, tables []*meaning.Table) []meaning.Link {
	if len(tables) == 0 {
		return nil
	}
	shown := map[*meaning.Table]bool{}
	onTheWay, reachedBy := map[meaning.Link]bool{}, waysFrom(model, tables[0])
	for _, table := range tables {
		shown[table] = true
		for at := table; reachedBy[at] != nil; at = otherEnd(*reachedBy[at], at) {
			onTheWay[*reachedBy[at]] = true
		}
	}
	return ranked(model.Links, func(link meaning.Link) int {
		switch {
		case shown[link.From.Table] && shown[link.To.Table]:
			return 3
		case onTheWay[link]:
			return 2
		case shown[link.From.Table] || shown[link.To.Table]:
			return 1
		}
		return 0
	})
}

// waysFrom gives, for each table that links lead to from start, the last link of a shortest way.
func waysFrom(model *meaning.Model, start *meaning.Table) map[*meaning.Table]*meaning.Link {
	reachedBy := map[*meaning.Table]*meaning.Link{}
	for queue := []*meaning.Table{start}; len(queue) > 0; queue = queue[1:] {
		for i, link := range model.Links {
			if next := otherEnd(link, queue[0]); next != nil && next != start && reachedBy[next] == nil {
				reachedBy[next], queue = &model.Links[i], append(queue, next)
			}
		}
	}
	return reachedBy
}

// otherEnd returns nil if the link does not touch the table.
func otherEnd(link meaning.Link, table *meaning.Table) *meaning.Table {
	switch table {
	case link.From.Table:
		return link.To.Table
	case link.To.Table:
		return link.From.Table
	}
	return nil
}
