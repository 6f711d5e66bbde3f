package meaning

import (
	"maps"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

// An Aggregate is one figure over the rows of one table, each of which counts once. Every metric, measure and formula
// is an expression over Aggregates, whoever wrote it.
type Aggregate struct {
	leaf
	Table *Table
	// Function is SQL's, or Quantile or Spread.
	Function string
	Distinct bool
	// Args and Where, which may be nil, are expressions over Values. Only the rows that pass Where and Filters count.
	Args    []sql.Expr
	Where   sql.Expr
	Filters []Condition
	// Fraction is a Quantile's.
	Fraction catalog.Scalar

	// Time is the date that periods mean for it, or nil.
	Time *Column
	// OverTime and Per make it a level, as in catalog.Metric.
	OverTime catalog.OverTime
	Per      []*Value
	// OfProcessor marks a processor's state.
	OfProcessor bool
}

// The functions that the planner and the rollups know by name.
const (
	Sum     = "SUM"
	Count   = "COUNT"
	Min     = "MIN"
	Max     = "MAX"
	Average = "AVG"
	// Quantile interpolates exactly between the values around a rank.
	Quantile = "QUANTILE"
	// Spread is the sum of squared distances from the mean, which merges without losing digits.
	Spread = "SPREAD"
)

// A Condition is a filter on a column at the end of a way. A row passes if any row that it is linked to does.
type Condition struct {
	Way    Way
	Column *Column
	catalog.Filter
}

// functions gives the function of each aggregate that the typed query and published models name.
var functions = map[string]string{
	"sum": Sum, "avg": Average, "min": Min, "max": Max, "count": Count, "distinct": Count,
	"median": "MEDIAN", "stddev": "STDDEV", "variance": "VARIANCE", "quantile": Quantile,
}

// EachRow is what a count of rows counts.
var EachRow sql.Expr = &sql.Literal{Kind: sql.NumberLiteral, Text: "1"}

// NewAggregate returns an aggregate of a value by its name in the typed query. table may be nil where the value is
// not of a table's rows.
func NewAggregate(table *Table, name string, value sql.Expr) (*Aggregate, error) {
	a := &Aggregate{Table: table, Function: functions[name], Distinct: name == "distinct", Args: []sql.Expr{value}}
	if table != nil {
		a.Time = table.Time
	}
	if a.Function == "" {
		return nil, invalid("meaning/unknown_aggregate", name)
	}
	bare, isBare := value.(*Value)
	if isBare && a.computes() && bare.Column.Type.Kind > sql.Double {
		return nil, invalid("meaning/aggregate_needs_number", bare.Column.Name, bare.Column.Type, name)
	}
	return a, a.checkRepeats()
}

func (a *Aggregate) computes() bool {
	return a.Function != Min && a.Function != Max && a.Function != Count
}

// Counts reports an aggregate that is 0, not NULL, where there are no rows.
func (a *Aggregate) Counts() bool {
	return slices.Contains([]string{Count, "COUNT_IF", "APPROX_COUNT_DISTINCT", "NDV"}, a.Function)
}

// checkRepeats refuses to add up a linked row's own figure once for each row that belongs to it, such as an order's
// freight for each of its lines. In a product, as in quantity * price, it is the line's.
func (a *Aggregate) checkRepeats() error {
	if !a.computes() || a.Distinct || a.Function == "MIN_BY" || a.Function == "MAX_BY" {
		return nil
	}
	for _, term := range addends(a.Args[0]) {
		values := LeavesOf[*Value](term)
		isRepeated := func(v *Value) bool {
			return slices.ContainsFunc(v.Way, func(l Link) bool { return l.Cardinality == "many_to_one" })
		}
		isOwn := func(v *Value) bool { return !isRepeated(v) }
		if len(values) > 0 && !slices.ContainsFunc(values, isOwn) {
			return invalid("meaning/figure_repeats", values[0].Column.Path(), a.Table.Name, values[0].Column.Table.Name)
		}
	}
	return nil
}

// addends splits a value into the parts that are added up each on its own. Conditions are none of them.
func addends(expr sql.Expr) []sql.Expr {
	var parts []sql.Expr
	switch e := expr.(type) {
	case *Value:
		if !e.Column.Type.IsNumeric() {
			return nil
		}
		return []sql.Expr{e}
	case *sql.Cast:
		parts = []sql.Expr{e.Expr}
	case *sql.Operation:
		switch e.Op {
		case "+", "-", "NEGATE":
			parts = e.Args
		case "*", "/":
			return []sql.Expr{e}
		case "CASE":
			parts = caseResults(e.Args)
		case "CASE OF":
			parts = caseResults(e.Args[1:])
		}
	case *sql.Call:
		switch e.Name {
		case "COALESCE", "IFNULL", "ROUND", "ABS":
			parts = e.Args
		case "IF":
			parts = e.Args[min(1, len(e.Args)):]
		}
	}
	return slices.Concat(engine.Map(parts, addends)...)
}

func caseResults(args []sql.Expr) (results []sql.Expr) {
	for i, arg := range args {
		if i%2 == 1 || i == len(args)-1 {
			results = append(results, arg)
		}
	}
	return results
}

// aggregateOf binds a call in the expression of a metric that has a source. It is taken over the source's rows, unless
// its columns are of a table whose rows belong to those.
func (m *Model) aggregateOf(source *Table, call *sql.Call) (*Aggregate, error) {
	if len(call.Args) == 0 || len(call.OrderBy) > 0 {
		return nil, invalid("meaning/aggregate_form", call.Name)
	}
	home, err := m.finestTable(source, call)
	if err != nil {
		return nil, err
	}
	a := &Aggregate{Table: home, Function: call.Name, Distinct: call.Distinct, Time: source.Time}
	for _, arg := range call.Args {
		if _, isStar := arg.(*sql.Star); isStar && call.Name == Count && !call.Distinct {
			arg = EachRow
		}
		bound, err := bindTree(arg, m.valuesAt(home, source))
		if err != nil {
			return nil, err
		}
		a.Args = append(a.Args, bound)
	}
	return a, a.checkRepeats()
}

func (m *Model) finestTable(source *Table, call *sql.Call) (*Table, error) {
	finest := source
	_, err := bindTree(&sql.Operation{Args: call.Args}, func(name *sql.Name) (sql.Expr, error) {
		column, err := m.columnNamed(source, name)
		if err == nil && !m.Reaches(finest, column.Table) && m.Reaches(column.Table, finest) {
			finest = column.Table
		}
		return name, err
	})
	return finest, err
}

// State binds one of a processor's states to its table, as an expression over Aggregates.
// Rows and rollups take the same expression, so their answers have the same digits.
func (m *Model) State(table *Table, state catalog.State) (sql.Expr, error) {
	base := Aggregate{Table: table, Args: []sql.Expr{EachRow}, Fraction: state.Quantile, OfProcessor: true}
	own := func(name *sql.Name) (sql.Expr, error) {
		column, err := m.FindColumn(table, name.Column)
		return &Value{Column: column}, err
	}
	if state.Column != "" {
		column, err := m.FindColumn(table, state.Column)
		if err != nil {
			return nil, err
		}
		if slices.Contains([]string{"sum", "mean", "variance", "quantile"}, state.Type) && !column.Type.IsNumeric() {
			return nil, invalid("meaning/state_needs_number", column.Name, column.Type, state.Type)
		}
		base.Args = []sql.Expr{&Value{Column: column}}
	}
	if state.Filter != "" {
		where, err := Bind(state.Filter, own)
		if err != nil {
			return nil, err
		}
		base.Where = where
	}
	return stateFormula(base, state), nil
}

func stateFormula(base Aggregate, state catalog.State) sql.Expr {
	as := func(function string) sql.Expr {
		a := base
		a.Function, a.Distinct = function, state.Type == "distinct"
		return &a
	}
	count := as(Count)
	if state.Sample {
		count = &sql.Operation{Op: "-", Args: []sql.Expr{count, EachRow}}
	}
	switch state.Type {
	case "mean":
		return &sql.Operation{Op: "/", Args: []sql.Expr{as(Sum), count}}
	case "variance":
		return &sql.Operation{Op: "/", Args: []sql.Expr{as(Spread), count}}
	}
	return as(functions[state.Type])
}

// StateNamed finds a processor's state without regard to case.
func StateNamed(processor catalog.Processor, name string) (catalog.State, error) {
	names := slices.Sorted(maps.Keys(processor.States))
	if i := engine.IndexFold(names, name); i >= 0 {
		return processor.States[names[i]], nil
	}
	return catalog.State{}, invalid("meaning/no_state", processor.ID, name, message.Suggest(name, names))
}
