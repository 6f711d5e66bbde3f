package typed

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

// A comparison is a grouping whose figures are shown beside the query's own.
type comparison struct {
	*grouping
	// key tells comparisons apart, and on pairs its rows with the query's. That is nil if it has just one.
	key string
	on  sql.Expr
}

// comparedValue is the expression of a measure that shows another beside its total or an earlier value,
// or that aggregates it over the query's own groups.
func (p *planner) comparedValue(m catalog.Measure, of int) (sql.Expr, error) {
	other, err := p.groupingFor(m)
	if err != nil {
		return nil, err
	}
	if m.Aggregate != "" {
		isKept := func(d catalog.Dimension) bool { return slices.Contains(other.dimensions, d) }
		return other.regrouped(m, of, slices.DeleteFunc(slices.Clone(p.Dimensions), isKept))
	}
	now, err := p.main.value(of)
	if err != nil {
		return nil, err
	}
	then, err := other.value(of)
	then = onlyIf(p.hasEarlierTime(other), then)
	switch m.Show {
	case "share":
		return operation("/", now, then), err
	case "change":
		return operation("-", now, then), err
	case "growth":
		return operation("/", operation("-", now, then), call("ABS", then)), err
	}
	return then, err
}

// hasEarlierTime is false for the rows without a date, which would else be compared with themselves.
// It is nil where the other grouping is of no earlier time, or the query is not grouped by that time.
func (p *planner) hasEarlierTime(other *grouping) sql.Expr {
	var tests []sql.Expr
	for i, d := range p.Dimensions {
		if other.shift != nil && p.isShifted(d.Table, d.Field, *other.shift) {
			tests = append(tests, isPresent(p.main.keys()[i]))
		}
	}
	return and(tests...)
}

func (p *planner) groupingFor(m catalog.Measure) (*grouping, error) {
	switch m.Show {
	case "", "share", "total":
		within, err := p.dimensionsNamed(m.Within)
		return p.compare(slices.Compact(slices.Sorted(slices.Values(within))), nil), err
	case "previous", "change", "growth":
		shift, err := p.shiftOf(m)
		every, _ := p.dimensionsNamed(p.dimensionNames()) // they are all there
		return p.compare(every, shift), err
	}
	return nil, invalid("typed/unknown_comparison", m.Show)
}

// compare returns the grouping by some of the query's dimensions, at an earlier time if there is a shift.
func (p *planner) compare(places []int, shift *catalog.Shift) *grouping {
	key := fmt.Sprint(places, shift)
	if at := slices.IndexFunc(p.compared, func(c comparison) bool { return c.key == key }); at >= 0 {
		return p.compared[at].grouping
	}
	other := p.newGrouping(nil, selection{filters: p.Filters, has: p.Has, shift: shift})
	var pairs []sql.Expr
	for i, place := range places {
		d, own := p.Dimensions[place], p.main.keys()[place]
		if shift != nil && p.isShifted(d.Table, d.Field, *shift) {
			own = call("DATE_SUB", own, interval(*shift))
		}
		other.dimensions = append(other.dimensions, d)
		pairs = append(pairs, operation("<=>", other.keys()[i], own))
	}
	p.compared = append(p.compared, comparison{grouping: other, key: key, on: and(pairs...)})
	return other
}

func (p *planner) isShifted(table, field string, shift catalog.Shift) bool {
	return strings.EqualFold(field, shift.Field) &&
		strings.EqualFold(cmp.Or(table, p.Table), cmp.Or(shift.Table, p.Table))
}

// shiftOf settles how much earlier a measure looks. The filters on that time move with it.
func (p *planner) shiftOf(m catalog.Measure) (*catalog.Shift, error) {
	shift := *cmp.Or(m.Since, &catalog.Shift{})
	shift.Count = cmp.Or(shift.Count, 1)
	at := slices.IndexFunc(p.Dimensions, func(d catalog.Dimension) bool {
		return d.Grain != "" && (shift.Field == "" || p.isShifted(d.Table, d.Field, shift))
	})
	if at >= 0 {
		d := p.Dimensions[at]
		shift.Table, shift.Field, shift.Grain = d.Table, d.Field, cmp.Or(shift.Grain, d.Grain)
		if d.Grain == "week" && shift.Grain == "year" {
			shift.Count, shift.Grain = 52*shift.Count, "week"
		}
	}
	filtered := slices.ContainsFunc(p.Filters, func(f catalog.Filter) bool {
		return p.isShifted(f.Table, f.Field, shift)
	})
	uneven := slices.ContainsFunc(p.Dimensions, func(d catalog.Dimension) bool {
		return p.isShifted(d.Table, d.Field, shift) && d.Grain != "" && !MovesWhole(shift, d.Grain)
	})
	valid := slices.Contains(catalog.Grains, shift.Grain) && shift.Count >= 1 && shift.Count <= 100_000
	if !valid || at < 0 && !filtered || uneven {
		return nil, invalid("typed/no_earlier_time", m.Name)
	}
	return &shift, nil
}

var grainMonths = map[string]int{"month": 1, "quarter": 3, "year": 12}

func interval(shift catalog.Shift) sql.Expr {
	if months := grainMonths[shift.Grain]; months > 0 {
		return &sql.Interval{Count: number(fmt.Sprint(months * shift.Count)), Unit: "MONTH"}
	}
	return &sql.Interval{Count: number(fmt.Sprint(shift.Count)), Unit: strings.ToUpper(shift.Grain)}
}

// MovesWhole reports whether a shift takes each period of a grain onto another.
func MovesWhole(shift catalog.Shift, grain string) bool {
	hours := map[string]int{"hour": 1, "day": 24, "week": 168}
	if months := grainMonths[shift.Grain] * shift.Count; months > 0 {
		return grain == "hour" || grain == "day" || grain != "week" && months%grainMonths[grain] == 0
	}
	return hours[grain] > 0 && hours[shift.Grain]*shift.Count%hours[grain] == 0
}
