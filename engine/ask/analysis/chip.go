package analysis

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/ask/sentence"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/store/catalog"
)

// The kinds of Chip. The last two are no part of a query yet, and add one.
const (
	ChipFigure    = "figure"
	ChipGroup     = "group"
	ChipFilter    = "filter"
	ChipRank      = "rank"
	ChipAddGroup  = "add_group"
	ChipAddFilter = "add_filter"
)

// What a Chip takes when it is typed.
const (
	typedValue  = "value"
	typedNumber = "number"
	typedPeriod = "period"
)

// A Chip is one part of a query, with what it can be changed to.
type Chip struct {
	// ID is the same for the same part of any query, in any language.
	ID      string       `json:"id"`
	Kind    string       `json:"kind"`
	Label   string       `json:"label"`
	Options []ChipOption `json:"options"`
	// TakesSeveral is set where more than one option can be chosen, and Typed where a value need not be among them.
	TakesSeveral bool   `json:"takesSeveral,omitzero"`
	Typed        string `json:"typed,omitempty"`
	CanBeCleared bool   `json:"canBeCleared,omitzero"`

	// with returns the query in which this part has other values or, given none, is left out.
	with func(values []string) catalog.Query
	// topics are the starts of the meanings of the words with which a follow-up says this part again.
	topics []string
	// column is the one whose values it takes, if it takes any.
	column *meaning.Column
}

// A ChipOption is something that a Chip can be changed to.
type ChipOption struct {
	Value    string `json:"value"`
	Label    string `json:"label"`
	IsChosen bool   `json:"chosen,omitzero"`
}

func optionsOf(values, labels, chosen []string) (options []ChipOption) {
	for i, value := range values {
		options = append(options, ChipOption{value, labels[i], slices.Contains(chosen, value)})
	}
	return options
}

// A chipping is the work of parting one query into chips.
type chipping struct {
	*keyword.Vocabulary
	q catalog.Query
	// words gives the labels, and english the ids.
	words, english sentence.Parts
}

func chipsOf(vocabulary *keyword.Vocabulary, words sentence.Writer, q catalog.Query) []Chip {
	english := sentence.NewWriter(vocabulary.Model, keyword.Registry[0], typed.AnyTime)
	c := chipping{Vocabulary: vocabulary, q: q, words: words.Parts(q), english: english.Parts(q)}
	return slices.Concat(c.figures(), c.groups(), c.filters(), c.links(), c.thresholds(), c.rank(), c.additions())
}

// chip starts one. say puts its part into words.
func (c chipping) chip(kind string, say func(sentence.Parts) string, with func([]string) catalog.Query) Chip {
	return Chip{ID: kind + ":" + say(c.english), Kind: kind, Label: say(c.words), with: with}
}

// usualAggregates are those that a chip offers for a column of numbers.
var usualAggregates = []string{"sum", "avg", "median", "min", "max"}

func (c chipping) figures() (chips []Chip) {
	isDerived := func(m catalog.Measure) bool { return m.Formula != "" || m.Of != "" }
	for at, m := range c.q.Measures {
		if m.Hidden {
			continue
		}
		taken := func(aggregate string) catalog.Measure {
			other := m
			other.Aggregate = aggregate
			other.Name = c.words.Measure(other)
			return other
		}
		say := func(p sentence.Parts) string { return p.Measure(m) }
		chip := c.chip(ChipFigure, say, func(values []string) catalog.Query {
			return withMeasure(c.q, at, engine.Map(values, taken))
		})
		chip.topics = []string{
			"column:" + cmp.Or(m.Metric, m.Table+"."+m.Field),
			"keyword:count", "keyword:sum", "keyword:av", "keyword:median",
		}
		// What other measures are computed from can neither change its name nor go.
		if !isDerived(m) && slices.ContainsFunc(c.q.Measures, isDerived) {
			chip.with = nil
		} else if column := c.column(m.Table, m.Field); column != nil && column.Type.IsNumeric() &&
			slices.Contains(usualAggregates, m.Aggregate) {
			labels := engine.Map(usualAggregates, func(aggregate string) string { return taken(aggregate).Name })
			chip.Options = optionsOf(usualAggregates, labels, []string{m.Aggregate})
		}
		chips = append(chips, chip)
	}
	return chips
}

// withMeasure puts one measure, or none, in the place of another.
func withMeasure(q catalog.Query, at int, others []catalog.Measure) catalog.Query {
	old := q.Measures[at].Name
	q.Measures = slices.Concat(q.Measures[:at], others, q.Measures[at+1:])
	if len(others) == 0 {
		return withoutOrderBy(q, old)
	}
	return renamed(q, old, others[0].Name)
}

func withoutOrderBy(q catalog.Query, output string) catalog.Query {
	q.Order = slices.DeleteFunc(slices.Clone(q.Order), func(o catalog.Order) bool { return o.Field == output })
	return q
}

func (c chipping) rank() []Chip {
	if c.q.Top == nil {
		return nil
	}
	chip := c.chip(ChipRank, sentence.Parts.Rank, func(values []string) catalog.Query {
		q := c.q
		q.Top = nil
		if len(values) > 0 {
			q.Top = new(*c.q.Top)
			q.Top.N, _ = strconv.Atoi(values[0]) // anything else is 0, which the planner refuses
		}
		return q
	})
	places := strconv.Itoa(c.q.Top.N)
	chip.topics = []string{"number:" + places, "keyword:top", "keyword:bottom"}
	if usual := []string{"3", "5", "10", "20"}; c.q.Top.Skip == 0 {
		chip.Typed, chip.Options = typedNumber, optionsOf(usual, usual, []string{places})
	}
	return []Chip{chip}
}

// column finds the one that a part of the query names, or returns nil.
func (c chipping) column(table, field string) *meaning.Column {
	if found := c.Model.Table(cmp.Or(table, c.q.Table)); found != nil && found.Column(field) != nil {
		return found.Column(field)
	}
	return c.Model.Column(field)
}

// check says why a chip's change gives no query that is worth running.
func (c Chip) check(model *meaning.Model, values []string) (catalog.Query, error) {
	if c.with == nil {
		return catalog.Query{}, noSuchChange()
	}
	q := c.with(values)
	if c.Kind == ChipFigure && len(q.ShownMeasures()) == 0 {
		return q, noSuchChange()
	}
	return q, typed.Check(model, q)
}

// workable keeps of each chip what would give an answer.
func workable(model *meaning.Model, chips []Chip) (kept []Chip) {
	for _, chip := range chips {
		fails := func(values ...string) bool {
			_, err := chip.check(model, values)
			return err != nil
		}
		// One value of a column does as well as another.
		if chip.Kind != ChipFilter && chip.Kind != ChipAddFilter {
			chip.Options = slices.DeleteFunc(chip.Options, func(o ChipOption) bool { return fails(o.Value) })
		} else if len(chip.Options) > 0 && fails(chip.Options[0].Value) {
			chip.Options, chip.Typed = nil, ""
		}
		isAddition := chip.Kind == ChipAddGroup || chip.Kind == ChipAddFilter
		chip.CanBeCleared = !isAddition && !fails()
		if !isAddition || len(chip.Options) > 0 {
			kept = append(kept, chip)
		}
	}
	return kept
}
