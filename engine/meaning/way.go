package meaning

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
)

// The ways in which tables cannot be joined.
var (
	CodeNoLink        = engine.NotFound.Code("LINK_NOT_FOUND")
	CodeAmbiguousLink = engine.Invalid.Code("LINK_AMBIGUOUS")
)

// A Way is a chain of links, each in the direction in which it is followed.
type Way []Link

// Reversed is the way back.
func (w Way) Reversed() Way {
	back := engine.Map(w, Link.Reversed)
	slices.Reverse(back)
	return back
}

// LeadsToOne reports whether a row at the start has at most one row at the end.
func (w Way) LeadsToOne() bool {
	return !slices.ContainsFunc(w, func(l Link) bool { return !l.LeadsToOne() })
}

// A search is what was found between two tables: no way, one, or one and a rival that is as good.
type search struct{ way, rival Way }

// Way finds the one way from a table to another. The catalog's links are tried alone first, then with the published
// ones, and only then with guesses, so that a new release or a new guess never changes what a query means.
// via, if it is not empty, is a table or a link's column that the way passes.
func (m *Model) Way(from, to *Table, via string) (Way, error) {
	if via != "" {
		return m.wayThrough(from, to, via)
	}
	if from == to {
		return nil, nil
	}
	for origin := Declared; origin <= Guessed; origin++ {
		found := m.search(from, to, origin)
		if found.rival != nil {
			return nil, ambiguous(found)
		}
		if m.isDetour(found.way, from, to, origin) {
			break
		}
		if found.way != nil {
			return found.way, nil
		}
	}
	return nil, noLink(from, to)
}

// Kinship says whether any way leads between two tables, and whether the rows of one belong to the other's.
// Hidden links count too, so that a name means the same to every caller.
func (m *Model) Kinship(a, b *Table) (areLinked, oneBelongs bool) {
	whole := m.whole()
	a, b = whole.Table(a.Name), whole.Table(b.Name)
	for _, ends := range [][2]*Table{{a, b}, {b, a}} {
		way, err := whole.Way(ends[0], ends[1], "")
		areLinked = areLinked || !engine.HasCode(err, CodeNoLink)
		oneBelongs = oneBelongs || err == nil && way.LeadsToOne() || engine.HasCode(err, CodeAmbiguousLink)
	}
	return areLinked, oneBelongs
}

func noLink(from, to *Table) error {
	return message.Error(CodeNoLink, "meaning/no_link", from.Name, to.Name)
}

// ambiguous names, for each of two ways, a link that the other lacks.
func ambiguous(found search) error {
	apart := func(way, other Way) string {
		at := slices.IndexFunc(way, func(l Link) bool { return !slices.Contains(other, l) })
		return way[max(at, 0)].referring().Name
	}
	from, to := found.way[0].From.Table, found.way[len(found.way)-1].To.Table
	return message.Error(CodeAmbiguousLink, "meaning/ambiguous_link",
		from.Name, to.Name, apart(found.way, found.rival), apart(found.rival, found.way))
}

// referring is the end of a link that holds the other's key.
func (l Link) referring() *Column {
	if l.Cardinality == "one_to_many" {
		return l.To
	}
	return l.From
}

// isDetour reports that others take a way which is hidden from the caller, and is shorter than the one that the caller
// has, if any. Going around it would answer another question than the one that they get for the same words.
func (m *Model) isDetour(taken Way, from, to *Table, origin Origin) bool {
	if len(taken) == 1 {
		return false
	}
	whole := m.whole()
	usual := whole.search(whole.Table(from.Name), whole.Table(to.Name), origin)
	guessesDiffer := origin == Guessed && (usual.rival != nil || len(usual.way) != len(taken))
	return usual.way != nil && (taken == nil || len(usual.way) < len(taken) || guessesDiffer)
}

// search looks for a way along the links up to an origin. Declared links are followed by the shortest way.
// Guessed ones lead to many more places, so a way of several must be the only one of its kind: towards the rows that
// a row belongs to, or away from them, or else through a table whose rows belong to both ends.
func (m *Model) search(from, to *Table, origin Origin) search {
	hops := m.hopsUpTo(origin)
	found := shortest(hops, from, to)
	if origin != Guessed || len(found.way) < 2 {
		return found
	}
	if up := upwards(hops, from, to); up.way != nil {
		return up
	}
	if down := upwards(hops, to, from); down.way != nil && to.KeepsRows() {
		if down.rival != nil {
			down.rival = down.rival.Reversed()
		}
		return search{down.way.Reversed(), down.rival}
	}
	firstUp := slices.IndexFunc(found.way, func(l Link) bool { return l.Cardinality == "many_to_one" })
	if firstUp >= 0 && !found.way[firstUp:].LeadsToOne() {
		return search{}
	}
	return found
}

// hopsUpTo lists the links in both directions, by the table that they leave. None enters a table without rows.
func (m *Model) hopsUpTo(origin Origin) map[*Table][]Link {
	if m.hops[origin] != nil {
		return m.hops[origin]
	}
	hops := map[*Table][]Link{}
	m.hops[origin] = hops
	for _, link := range m.Links {
		for _, hop := range []Link{link, link.Reversed()} {
			if link.Origin <= origin && hop.To.Table.KeepsRows() {
				hops[hop.From.Table] = append(hops[hop.From.Table], hop)
			}
		}
	}
	return hops
}

// shortest searches breadth first.
func shortest(hops map[*Table][]Link, from, to *Table) search {
	known := map[*Table]search{from: {}}
	for edge := []*Table{from}; len(edge) > 0 && known[to].way == nil; {
		next := map[*Table]search{}
		var reached []*Table
		for _, table := range edge {
			for _, hop := range hops[table] {
				if _, isKnown := known[hop.To.Table]; isKnown {
					continue
				}
				if next[hop.To.Table].way == nil {
					reached = append(reached, hop.To.Table)
				}
				next[hop.To.Table] = next[hop.To.Table].or(known[table].then(Way{hop}))
			}
		}
		maps.Copy(known, next)
		edge = reached
	}
	return known[to]
}

// upwards finds the ways of any length on which each row belongs to the next.
func upwards(hops map[*Table][]Link, from, to *Table) search {
	entered := map[*Table]bool{}
	onward := map[*Table]search{}
	var enter func(table *Table, by Link)
	enter = func(table *Table, by Link) {
		entered[table] = true
		var found search
		for _, hop := range hops[table] {
			next := hop.To.Table
			switch {
			case !hop.LeadsToOne() || hop.Joins(by):
			case next == to:
				found = found.or(search{way: Way{hop}})
			default:
				if !entered[next] {
					enter(next, hop)
				}
				found = found.or(onward[next].after(hop))
			}
		}
		onward[table] = found
	}
	enter(from, Link{})
	return onward[from]
}

// or puts together what two searches found between the same tables.
func (s search) or(other search) search {
	switch {
	case s.way == nil:
		return other
	case s.rival == nil:
		s.rival = other.way
	}
	return s
}

func (s search) then(rest Way) search {
	s.way = slices.Concat(s.way, rest)
	if s.rival != nil {
		s.rival = slices.Concat(s.rival, rest)
	}
	return s
}

func (s search) after(first Link) search {
	if s.way != nil {
		s.way = slices.Concat(Way{first}, s.way)
	}
	if s.rival != nil {
		s.rival = slices.Concat(Way{first}, s.rival)
	}
	return s
}

// wayThrough finds the shortest way that passes a table, or a link that is named by its referring column.
func (m *Model) wayThrough(from, to *Table, via string) (Way, error) {
	var ways []Way
	var failure error
	try := func(before *Table, middle Way, after *Table) {
		first, firstErr := m.Way(from, before, "")
		last, lastErr := m.Way(after, to, "")
		failure = cmp.Or(firstErr, lastErr)
		if failure == nil {
			ways = append(ways, slices.Concat(first, middle, last))
		}
	}
	for _, link := range m.Links {
		column := link.referring()
		if !strings.EqualFold(via, column.Name) && !strings.EqualFold(via, column.Path()) {
			continue
		}
		if column != link.From {
			link = link.Reversed()
		}
		if from == to && link.From.Table != link.To.Table {
			return nil, nil // a row's own fields lie beyond no link
		}
		try(link.From.Table, Way{link}, link.To.Table)
		// Within one table, the link leads from a row to the one that it names.
		if link.From.Table != link.To.Table {
			try(link.To.Table, Way{link.Reversed()}, link.From.Table)
		}
	}
	if table := m.Table(via); table != nil && ways == nil {
		try(table, nil, table)
	}
	slices.SortStableFunc(ways, func(a, b Way) int { return len(a) - len(b) })
	switch {
	case len(ways) == 0:
		return nil, cmp.Or(failure, error(message.Error(CodeNoLink, "meaning/no_via", via)))
	case len(ways) > 1 && len(ways[0]) == len(ways[1]):
		return nil, ambiguous(search{ways[0], ways[1]})
	}
	return ways[0], nil
}
