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
	kind string
	// value is SQL over the source's columns.
	value string
}

// The kinds of part beside count, sum, min and max.
const (
	// spread is the sum of squared distances from the group's mean, which merges without losing digits.
	spread = "spread"
	// each keeps every value as one more dimension, since distinct counts and quantiles cannot be merged.
	each = "each"
)

// The columns of a rollup start with a space, as no column of a source does.
// They hold a hash, because names match without regard to case and the texts in a filter do not.
func (p part) name() string { return " " + p.kind + " " + engine.SHA256([]byte(p.value))[:24] }

func (p part) with(kind string) string { return sql.QuoteName(part{kind, p.value}.name()) }

func (p part) fromRows() typed.Aggregate {
	if p.kind == spread {
		return typed.Aggregate{Args: []string{p.value}, Sql: "VARIANCE({a0}) * COUNT({a0})"}
	}
	return typed.Plain(p.kind, p.value)
}

func (p part) fromRollup() typed.Aggregate {
	switch p.kind {
	case "count":
		return typed.Aggregate{Args: []string{sql.QuoteName(p.name())}, Sql: "COALESCE(SUM({a0}), 0)", Counts: true}
	case spread:
		return typed.Aggregate{
			Args: []string{p.with(spread), p.with("sum"), p.with("count")}, Windows: []string{"SUM({a1}) OVER ({group})", "SUM({a2}) OVER ({group})"},
			Sql: "SUM({a0} + {a2} * POW(CAST({a1} AS DOUBLE) / {a2} - CAST({w0} AS DOUBLE) / {w1}, 2))",
		}
	}
	return typed.Plain(p.kind, sql.QuoteName(p.name()))
}

// A state is a catalog's State, bound to a table.
type state struct {
	catalog.State
	value string
}

// bindState fails if the table lacks a column that the state reads.
func bindState(declared catalog.State, table *access.Table) (state, error) {
	s := state{State: declared, value: "1"}
	column := func(name string) (string, error) {
		found, err := typed.FieldOf(table, name)
		if needsNumber := slices.Contains([]string{"sum", "mean", "variance", "quantile"}, s.Type); err == nil && needsNumber && s.value == "1" && !found.Type.IsNumeric() {
			err = message.Error(engine.CodeInvalidArgument, "metric/no", found.Name, found.Type, s.Type)
		}
		return sql.QuoteName(found.Name), err
	}
	var err error
	if s.Column != "" {
		s.value, err = column(s.Column)
	}
	if s.Filter != "" && err == nil {
		var holds string
		holds, err = typed.Bind(s.Filter, column)
		s.value = "IF(" + holds + ", " + s.value + ", NULL)"
	}
	return s, err
}

func (s state) keepsEach() bool { return s.Type == "distinct" || s.Type == "quantile" }

// parts lists what a rollup must keep for the state.
func (s state) parts() []part {
	kinds, compound := map[string][]string{"mean": {"sum", "count"}, "variance": {spread, "count", "sum"}, "distinct": {each, "count"}, "quantile": {each, "count"}}[s.Type]
	if !compound {
		kinds = []string{s.Type}
	}
	return engine.Map(kinds, func(kind string) part { return part{kind, s.value} })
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
		if s.Type == "distinct" {
			return add(typed.Plain(s.Type, value)), nil
		}
		agg, err := typed.Quantile(value, weight, s.Quantile)
		return add(agg), err
	}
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
