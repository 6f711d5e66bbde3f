package metric

import (
	"fmt"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
)

// A part is an aggregate that a rollup keeps. It is named by what it computes, so a
// state can be served by the rollup of any processor that has the same one.
type part struct {
	kind partKind
	// value is SQL over the source's columns.
	value string
}

// A partKind says what a part computes. A state of the type count, sum, min or max is the one part of that name.
type partKind string

const (
	partCount partKind = "count"
	partSum   partKind = "sum"
	// partSpread is the sum of squared distances from the group's mean, which merges without losing digits.
	partSpread partKind = "spread"
	// partEach keeps every value as one more dimension, since distinct counts and quantiles cannot be merged.
	partEach partKind = "each"
)

// The types of state that take several parts.
const (
	stateMean     = "mean"
	stateVariance = "variance"
	stateDistinct = "distinct"
	stateQuantile = "quantile"
)

var compoundStates = map[string][]partKind{
	stateMean:     {partSum, partCount},
	stateVariance: {partSpread, partCount, partSum},
	stateDistinct: {partEach, partCount},
	stateQuantile: {partEach, partCount},
}

// name is that of the part's column. It holds a hash, because names match without regard to case
// and the texts in a filter do not.
func (p part) name() string {
	return internalName(string(p.kind) + " " + engine.SHA256([]byte(p.value))[:24])
}

// column is the SQL for the column that keeps a part of the same value.
func (p part) column(kind partKind) string { return sql.QuoteName(part{kind, p.value}.name()) }

// fromRows computes the part from a source's rows.
func (p part) fromRows() typed.Aggregate {
	if p.kind == partSpread {
		return typed.Aggregate{Args: []string{p.value}, SQL: "VARIANCE({a0}) * COUNT({a0})"}
	}
	return typed.Plain(string(p.kind), p.value)
}

// fromRollup merges the part over the rows of a rollup.
func (p part) fromRollup() typed.Aggregate {
	switch p.kind {
	case partCount:
		return typed.Aggregate{Args: []string{p.column(partCount)}, SQL: "COALESCE(SUM({a0}), 0)", Counts: true}
	case partSpread:
		// To each row's own spread comes that of its mean around the mean of all, once for each value in it.
		return typed.Aggregate{
			Args:    []string{p.column(partSpread), p.column(partSum), p.column(partCount)},
			Windows: []string{"SUM({a1}) OVER ({group})", "SUM({a2}) OVER ({group})"},
			SQL:     "SUM({a0} + {a2} * POW(CAST({a1} AS DOUBLE) / {a2} - CAST({w0} AS DOUBLE) / {w1}, 2))",
		}
	}
	return typed.Plain(string(p.kind), p.column(p.kind))
}

// A state is a catalog's State, bound to a table.
type state struct {
	catalog.State
	value string
}

// bindState fails if the table lacks a column that the state reads.
func bindState(declared catalog.State, table *access.Table) (state, error) {
	s := state{State: declared, value: "1"}
	if s.Column != "" {
		found, err := typed.FieldOf(table, s.Column)
		if err != nil {
			return s, err
		}
		if s.needsNumber() && !found.Type.IsNumeric() {
			return s, message.Error(engine.CodeInvalidArgument, "metric/state_needs_number", found.Name, found.Type, s.Type)
		}
		s.value = sql.QuoteName(found.Name)
	}
	if s.Filter == "" {
		return s, nil
	}
	holds, err := typed.Bind(s.Filter, func(name string) (string, error) {
		found, err := typed.FieldOf(table, name)
		return sql.QuoteName(found.Name), err
	})
	s.value = "IF(" + holds + ", " + s.value + ", NULL)"
	return s, err
}

func (s state) needsNumber() bool {
	return slices.Contains([]string{string(partSum), stateMean, stateVariance, stateQuantile}, s.Type)
}

func (s state) keepsEach() bool { return s.Type == stateDistinct || s.Type == stateQuantile }

// parts lists what a rollup must keep for the state.
func (s state) parts() []part {
	kinds, compound := compoundStates[s.Type]
	if !compound {
		kinds = []partKind{partKind(s.Type)}
	}
	return engine.Map(kinds, func(kind partKind) part { return part{kind, s.value} })
}

// formula writes the state over aggregates, each of which it has add name. Rows and rollups take
// the same formula, so their answers have the same digits.
func (s state) formula(fromRollup bool, add func(typed.Aggregate) string) (string, error) {
	parts := s.parts()
	if s.keepsEach() {
		value, weight := s.value, "1"
		if fromRollup {
			value, weight = sql.QuoteName(parts[0].name()), sql.QuoteName(parts[1].name())
		}
		if s.Type == stateDistinct {
			return add(typed.Plain(s.Type, value)), nil
		}
		agg, err := typed.Quantile(value, weight, s.Quantile)
		return add(agg), err
	}
	// A mean or a variance is its first part over its second, the count.
	names := engine.Map(parts[:min(len(parts), 2)], func(p part) string {
		if fromRollup {
			return add(p.fromRollup())
		}
		return add(p.fromRows())
	})
	switch {
	case len(names) == 1:
		return names[0], nil
	case s.Sample:
		return fmt.Sprintf("(%s / (%s - 1))", names[0], names[1]), nil
	}
	return fmt.Sprintf("(%s / %s)", names[0], names[1]), nil
}
