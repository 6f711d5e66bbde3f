package question

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/engine/meaning"
)

const (
	// maxPaths is how many ways to cut a question into senses are tried, and maxSenses how many for one stretch.
	maxPaths  = 96
	maxSenses = 8
	// nearnessWeight turns a count of links into a cost that only orders the search.
	nearnessWeight = 0.3
)

// A path is a sense for each word of a question, held from its end backwards.
type path struct {
	span
	before *path
	// total is the sum of the costs, and likely that with a guess of what the links will cost.
	total, likely float64
	// isChosen marks one with a sense that the user picked.
	isChosen bool
}

func (p *path) spans() (all []span) {
	for ; p != nil && p.to > 0; p = p.before {
		all = append(all, p.span)
	}
	slices.Reverse(all)
	return all
}

func compareCosts(a, b float64) int { return cmp.Compare(a, b) }

// paths returns the likeliest ways to cover a text with spans, the best first.
func (r *Reader) paths(t text, spans []span) []*path {
	starting := make([][]path, len(t.words))
	for _, s := range spans {
		step := path{span: s, total: s.cost + costSpan}
		step.likely = step.total + r.remoteness(s, spans)
		if r.isChosen(t.between(s.from, s.to), s.id()) {
			step.likely, step.isChosen = step.likely-costUnknown/2, true
		}
		starting[s.from] = append(starting[s.from], step)
	}
	byLikelihood := func(a, b *path) int { return compareCosts(a.likely, b.likely) }
	ending := make([][]*path, len(t.words)+1)
	ending[0] = []*path{{}}
	for at := 0; ; at++ {
		slices.SortStableFunc(ending[at], byLikelihood)
		ending[at] = ending[at][:min(len(ending[at]), maxPaths)]
		if at == len(t.words) {
			return ending[at]
		}
		for _, step := range likeliest(starting[at]) {
			for _, before := range ending[at] {
				longer := step
				longer.before, longer.total, longer.likely = before, before.total+step.total, before.likely+step.likely
				longer.isChosen = step.isChosen || before.isChosen
				ending[step.to] = append(ending[step.to], &longer)
			}
		}
	}
}

// likeliest keeps a few senses of each stretch. A word is unknown only where it has no other sense by itself.
func likeliest(steps []path) []path {
	slices.SortStableFunc(steps, func(a, b path) int { return compareCosts(a.likely, b.likely) })
	kept := map[int]int{}
	return slices.DeleteFunc(steps, func(step path) bool {
		kept[step.to]++
		return kept[step.to] > maxSenses || step.kind == kindUnknown && kept[step.to] > 1
	})
}

// remoteness guesses how far a span's table is from those that the other words speak of, against the nearest that
// its own words could mean. Among fifty tables that each have a "name", it finds the few that matter.
func (r *Reader) remoteness(s span, all []span) float64 {
	table := s.table()
	if table == nil || len(r.tables) == 1 {
		return 0
	}
	nearest := map[int]float64{}
	for _, other := range all {
		if far := other.table(); far != nil && (other.to <= s.from || other.from >= s.to) {
			distance := float64(min(r.distance(table, far), maxDistance)) + other.cost
			if known, found := nearest[other.from]; !found || distance < known {
				nearest[other.from] = distance
			}
		}
	}
	total := 0.0
	for _, distance := range nearest {
		total += distance
	}
	return nearnessWeight * total / float64(max(len(nearest), 1))
}

// maxDistance stands for tables that no links join.
const maxDistance = 6

// distance counts the fewest links between two tables.
func (r *Reader) distance(from, to *meaning.Table) int {
	if r.distances[from] == nil {
		known := map[*meaning.Table]int{from: 0}
		for next := []*meaning.Table{from}; len(next) > 0; next = next[1:] {
			for _, link := range r.hops[next[0]] {
				if _, found := known[link.To.Table]; !found {
					known[link.To.Table], next = known[next[0]]+1, append(next, link.To.Table)
				}
			}
		}
		r.distances[from] = known
	}
	if distance, isLinked := r.distances[from][to]; isLinked {
		return distance
	}
	return maxDistance
}
