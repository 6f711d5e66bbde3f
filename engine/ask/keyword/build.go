package keyword

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store/catalog"
)

// A builder gathers the typed query. Until it is finished, a dimension or filter without a field is on time.
type builder struct {
	*Vocabulary
	catalog.Query
	// lenient reads a question, which may leave more unsaid than a search.
	lenient bool
	// decisions holds the senses that were picked for the doubts of earlier runs, in order.
	decisions []sense

	// comparing keeps the values that a filter lists apart.
	comparing bool
	// trends asks for a grain, if none is named.
	trends bool
	// since is the keyword that says how far back a growth looks, if there is one.
	since keywordID
	// timeWord and shareWord are the words, as typed, that spoke of time and of a share. A doubt is asked about them.
	timeWord, shareWord string

	// named lists the tables that were named, and things those named by what their rows are, as in "orders".
	named, things []token
	// each lists the dimensions after "each", and subjects those that were named for themselves and not after "by".
	each, subjects []string
	// asked lists the measures that were named without a growth or a share.
	asked []string
	// pendingShows are a growth or a share that stood by no measure.
	pendingShows []keywordID
	// filtered lists the columns that were named with a condition.
	filtered   []*field
	thresholds []threshold

	// absent lists the values that no row has.
	absent   []string
	cautions []engine.Warning
}

// A threshold is a bound on a column that is summed, with the word that set it.
type threshold struct {
	column *field
	word   string
}

// A doubtError says that the grammar, rather than a dictionary, gives a word several readings. No caller sees one.
type doubtError struct {
	word   string
	senses []sense
	// usual is the one that the model names, if any. It is taken unless another was chosen.
	usual *sense
}

func (*doubtError) Error() string { return "several readings" }

// choose returns the only sense, or the next decision. Without one, the search is read again for each sense.
func (b *builder) choose(word string, senses ...sense) (sense, error) {
	return b.decide(doubtError{word: word, senses: senses})
}

func (b *builder) decide(doubt doubtError) (sense, error) {
	switch {
	case len(doubt.senses) == 1:
		return doubt.senses[0], nil
	case len(b.decisions) == 0:
		return sense{}, &doubt
	}
	chosen := b.decisions[0]
	b.decisions = b.decisions[1:]
	return chosen, nil
}

// filteredBy returns the column of a filter, or nil while the filter is on a time that has no column yet.
func (b *builder) filteredBy(filter catalog.Filter) *field {
	if at := slices.IndexFunc(b.fields, func(f *field) bool { return f.isTestedBy(filter) }); at >= 0 {
		return b.fields[at]
	}
	return nil
}

func (f *field) isTestedBy(filter catalog.Filter) bool {
	return f.metric == nil && filter.Table == f.table && filter.Field == f.name
}

func (f *field) isGroupedBy(d catalog.Dimension) bool { return d.Table == f.table && d.Field == f.name }

func (b *builder) hasMeasure(match func(catalog.Measure) bool) bool {
	return slices.ContainsFunc(b.Measures, match)
}

func isShare(m catalog.Measure) bool { return m.Show == string(kwShare) }

func isGrowth(m catalog.Measure) bool { return m.Show == string(kwGrowth) }

// unique makes a name one that no output has yet.
func (b *builder) unique(name string) string {
	taken := map[string]bool{}
	for _, d := range b.Dimensions {
		taken[strings.ToLower(d.Name)] = true
	}
	for _, m := range b.Measures {
		taken[strings.ToLower(m.Name)] = true
	}
	return engine.UniqueName(name, taken)
}

// dimension groups by a column. It and the methods after it add an output once, and return its name.
func (b *builder) dimension(f *field) string {
	return b.addDimension(catalog.Dimension{Table: f.table, Field: f.name})
}

// timeDimension groups by the periods of a date that is yet to be found.
func (b *builder) timeDimension(unit grain) string {
	return b.addDimension(catalog.Dimension{Grain: string(unit)})
}

func (b *builder) addDimension(added catalog.Dimension) string {
	for _, d := range b.Dimensions {
		if d.Table == added.Table && d.Field == added.Field && d.Grain == added.Grain {
			return d.Name
		}
	}
	added.Name = b.unique(cmp.Or(added.Field, added.Grain))
	b.Dimensions = append(b.Dimensions, added)
	return added.Name
}

// measure aggregates a column, by default as its meaning says, or else shows a metric or a formula.
func (b *builder) measure(f *field, aggregate keywordID) string {
	b.Table = cmp.Or(b.Table, f.table)
	if f.metric != nil {
		return b.addMeasure(catalog.Measure{Name: f.name, Metric: f.name})
	}
	for _, part := range f.parts {
		if !b.hasMeasure(func(m catalog.Measure) bool { return m.Name == part.Name }) {
			b.Measures = append(b.Measures, part)
		}
	}
	if f.formula != "" {
		return b.addMeasure(catalog.Measure{Name: f.name, Formula: f.formula})
	}
	aggregate = cmp.Or(aggregate, f.usual, kwSum)
	m := catalog.Measure{Name: f.name, Aggregate: string(aggregate), Table: f.table, Expression: f.expression}
	if aggregate != kwSum {
		m.Name = m.Aggregate + "(" + f.name + ")"
	}
	if f.isColumn() {
		m.Field = f.name
	}
	return b.addMeasure(m)
}

// countRows counts the rows of a table or, given none, of the query's.
func (b *builder) countRows(table string) string {
	return b.addMeasure(catalog.Measure{Name: string(kwCount), Aggregate: string(kwCount), Table: table})
}

// compared shows the growth or the share of a measure.
func (b *builder) compared(of string, show keywordID) string {
	return b.addMeasure(catalog.Measure{Name: string(show) + "(" + of + ")", Show: string(show), Of: of})
}

func (b *builder) addMeasure(added catalog.Measure) string {
	for _, m := range b.Measures {
		if !m.Hidden && computeTheSame(m, added) {
			return m.Name
		}
	}
	added.Name = b.unique(added.Name)
	b.Measures = append(b.Measures, added)
	return added.Name
}

func computeTheSame(a, b catalog.Measure) bool {
	sameValues := a.Metric == b.Metric && a.Table == b.Table && a.Field == b.Field && a.Expression == b.Expression
	return sameValues && a.Aggregate == b.Aggregate && a.Formula == b.Formula && a.Show == b.Show && a.Of == b.Of
}

// showLater keeps a growth or a share, if there is one, for whichever measures the query ends up with.
func (b *builder) showLater(show keywordID) {
	if show != "" {
		b.pendingShows = append(b.pendingShows, show)
	}
}

// order sorts by an output. kwSort says no direction, and leaves it ascending or as it was.
func (b *builder) order(name string, direction keywordID) {
	at := slices.IndexFunc(b.Order, func(o catalog.Order) bool { return o.Field == name })
	if at < 0 {
		at = len(b.Order)
		b.Order = append(b.Order, catalog.Order{Field: name, Direction: string(kwAscending)})
	}
	if direction != kwSort {
		b.Order[at].Direction = string(direction)
	}
}

// internalName keeps the name of a hidden measure apart from every name that a user can give,
// none of which starts with a space.
func internalName(name string) string { return " " + name }
