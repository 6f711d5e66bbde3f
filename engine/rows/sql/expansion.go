package sql

import (
	"math"
	"slices"
	"strings"
)

// An engine copies parts of a query before it runs any of it: the operand of BETWEEN for each bound, an output for each
// condition that names it, a CTE for each use. Nested, those copies multiply, and the engine can be neither stopped nor
// held to its memory while it makes them. So a statement is measured as if every copy were made, views and rules too.
//
//   - Past maxExpansion, it is refused.
//   - Past tameLoad or tameDepth, or with a function that builds lists or long texts, it is Demanding.

const (
	maxExpansion = 200_000
	tameLoad     = 1500
	// tameDepth keeps small any copying that is not known here.
	tameDepth = 8

	// What some parts add to the load, where a plain operator adds one.
	sourceLoad    = 30
	textMakerLoad = 40
	textKeptLoad  = 100
	untamed       = math.MaxFloat32
	// bytesPerLoad of a text constant, or of a column's longest value, add one.
	bytesPerLoad = 4
)

// An extent has the nodes of an expanded part, and a rough count of the memory that it takes outside the engine's limit.
// They are floats, which do not overflow.
type extent struct {
	nodes, load float64
	// depth counts the calls that stand within one another.
	depth int
}

func (m *extent) add(other extent, copies float64) {
	m.nodes += other.nodes * copies
	m.load += other.load * copies
	m.depth = max(m.depth, other.depth)
}

// A measurer measures each shared part once, so its own time does not multiply.
type measurer struct {
	joined     bool
	nodes      map[*node]extent
	fields     map[*field]extent
	selections map[*selection]extent
}

func newMeasurer(joined bool) *measurer {
	return &measurer{
		joined: joined, nodes: map[*node]extent{}, fields: map[*field]extent{}, selections: map[*selection]extent{},
	}
}

// checkExpansion refuses a statement that would grow too large, and notes whether it is Demanding.
func (s *Statement) checkExpansion() {
	m := newMeasurer(s.joined)
	whole := m.selection(s.root)
	// An engine also prepares a CTE that nothing reads.
	for _, declared := range s.ctes {
		if _, isRead := m.selections[declared.body]; !isRead {
			whole.add(m.selection(declared.body), 1)
		}
	}
	whole.check()
	s.Parts, s.Demanding = int(whole.nodes), whole.load > tameLoad || whole.depth > tameDepth
}

func (m *extent) check() {
	if m.nodes > maxExpansion {
		panic(refuse(0, CodeTooComplex, "sql/expands_too_far", maxExpansion))
	}
}

func (m *measurer) selection(s *selection) extent {
	whole, isKnown := m.selections[s]
	if isKnown {
		return whole
	}
	for _, expr := range s.expressions() {
		whole.add(m.node(expr), 1)
	}
	s.from.each(func(src *source) {
		// Planning a table costs the engine about as much as this many nodes do.
		whole.add(extent{nodes: sourceLoad, load: sourceLoad}, 1)
		for _, body := range src.bodies() {
			whole.add(m.selection(body), 1)
		}
		if src.scan != nil {
			for _, condition := range src.scan.conditions {
				whole.add(m.node(condition), 1)
			}
		}
	})
	m.selections[s] = whole
	return whole
}

func (m *measurer) node(n *node) extent {
	whole, isKnown := m.nodes[n]
	switch {
	case n == nil || isKnown:
		return whole
	case n.field != nil:
		whole = m.field(n.field)
	case n.isConstant():
		whole = extent{nodes: 1, load: float64(len(n.text) / bytesPerLoad)}
	default:
		whole = extent{nodes: 1, load: m.ownLoad(n)}
	}
	for i, child := range n.children() {
		whole.add(m.node(child), n.copiesOf(i))
	}
	if n.subquery != nil {
		whole.add(m.selection(n.subquery), 1)
	}
	if n.fn != nil && n.fn != convertFunction && !slices.ContainsFunc(neverCopy, n.is) {
		whole.depth++
	}
	m.nodes[n] = whole
	return whole
}

// field counts an output of another selection as the expression behind it, which a condition takes with it when it
// is moved there. No condition passes an aggregate or a window, but a text that one gives is as long as it was.
func (m *measurer) field(f *field) extent {
	if known, isKnown := m.fields[f]; isKnown {
		return known
	}
	largest := extent{nodes: 1, load: 1}
	if f.typ.Kind == Varchar && f.source != nil && f.source.scan != nil {
		largest.load += float64(f.source.scan.table.Version.LongestText(f.name) / bytesPerLoad)
	}
	for _, value := range f.values() {
		behind := m.node(value)
		if !value.has((*node).isCombined) {
			largest.nodes, largest.depth = max(largest.nodes, behind.nodes), max(largest.depth, behind.depth)
		}
		if f.typ.Kind == Varchar || !value.has((*node).isCombined) {
			largest.load = max(largest.load, behind.load)
		}
	}
	m.fields[f] = largest
	return largest
}

// values lists the expressions behind a field: one for each arm of a union, and none for a table's column.
func (f *field) values() (values []*node) {
	if f.source == nil || f.value == nil {
		return nil
	}
	at := slices.Index(f.source.fields, f)
	for _, body := range f.source.bodies() {
		values = append(values, body.outputs[at].value)
	}
	return values
}

func (n *node) isCombined() bool { return n.isAggregate() || n.isWindow() }

// copiesOf is how often DuckDB or Doris writes out one of a call's arguments.
func (n *node) copiesOf(argument int) float64 {
	varies := func(arg *node) bool { return arg.has(func(within *node) bool { return within.field != nil }) }
	switch {
	case argument == 0 && n.is("CASE OF"):
		return float64((len(n.args) - 1) / 2)
	case argument == 0 && n.is("IN") && slices.ContainsFunc(n.args[1:], varies):
		return float64(len(n.args) - 1)
	case argument == 0 && n.is("IN"):
		const longestAsComparisons = 5
		return float64(min(len(n.args)-1, longestAsComparisons))
	case argument == 0 && n.is("BETWEEN"), argument == 1 && n.divides():
		return 2
	}
	return 1
}

// divides reports whether n guards its second argument against zero, with a NULLIF that the engine writes out.
func (n *node) divides() bool {
	return n.is("/") || n.is("%") || n.is("DIV") || n.fn != nil && slices.Contains(dividers, n.fn.Name)
}

var (
	neverCopy = []string{"AND", "OR", "+", "-"}
	dividers  = []string{"PMOD", "FMOD", "AVG_WEIGHTED"}
	// keepAllValues are the aggregates that hold their rows, outside the engine's count of its memory.
	keepAllValues = []string{"GROUP_CONCAT", "MEDIAN", "PERCENTILE", "APPROX_COUNT_DISTINCT"}
	// tameOnTexts are the functions of texts whose result is no longer than their arguments, or barely.
	// Any other is taken to be untamed, as a new one must be until it has been tried.
	tameOnTexts = strings.Fields(`LOWER UPPER LENGTH CHAR_LENGTH BIT_LENGTH SUBSTRING LEFT RIGHT REVERSE INSTR LOCATE
		STARTS_WITH ENDS_WITH STRCMP ASCII MD5 SHA1`)
)

func (m *measurer) ownLoad(n *node) float64 {
	switch {
	case n.fn == nil:
		return sourceLoad
	case slices.Contains(keepAllValues, n.fn.Name), n.is("REGEXP"), n.is("LIKE") && !isShortPattern(n.args[1]):
		return untamed
	case n.isCombined() && slices.ContainsFunc(n.args, func(arg *node) bool { return arg.typ.Kind == Varchar }):
		// MIN and its like keep a text for each group, and a join can make far more groups than there are rows.
		if m.joined && n.isAggregate() && n.fn.Name != "COUNT" {
			return untamed
		}
		return textKeptLoad
	case n.fn.Group != "String":
		return 1
	case slices.Contains(tameOnTexts, n.fn.Name), strings.HasSuffix(n.fn.Name, "TRIM") && len(n.args) == 1:
		return 4
	case n.fn.Name == "CONCAT" || n.fn.Name == "CONCAT_WS":
		return float64(textMakerLoad * len(n.args))
	}
	return untamed
}

// isShortPattern reports whether a LIKE cannot backtrack for long, which no timeout would interrupt.
func isShortPattern(pattern *node) bool {
	return pattern.isConstant() && strings.Count(pattern.text, "%") <= 2
}
