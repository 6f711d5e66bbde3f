package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store/catalog"
)

func measuresOf(q catalog.Query) []string {
	shown := slices.DeleteFunc(slices.Clone(q.Measures), func(m catalog.Measure) bool { return m.Hidden })
	return engine.Map(shown, func(m catalog.Measure) string { return m.Name })
}

func dimensionsOf(q catalog.Query) []string {
	return engine.Map(q.Dimensions, func(d catalog.Dimension) string { return d.Name })
}

// partOf returns the filters that pick the rows whose share a query takes.
func partOf(q catalog.Query) []catalog.Filter {
	for _, m := range q.Measures {
		if m.Filters != nil {
			return m.Filters
		}
	}
	return nil
}

// title names a query with its own names and symbols, which need no translation.
func title(q catalog.Query, measures ...string) string {
	parts := []string{strings.Join(measures, ", "), strings.Join(dimensionsOf(q), " × ")}
	for _, f := range slices.Concat(partOf(q), q.Filters, q.Having) {
		parts = append(parts, filterTitle(f))
	}
	if q.Top != nil {
		arrow := "▲"
		if q.Top.Bottom {
			arrow = "▼"
		}
		parts = append(parts, fmt.Sprint(arrow, q.Top.N))
	}
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), " · ")
}

func filterTitle(f catalog.Filter) string {
	operator, _ := f.Op.Operator()
	separator := ", "
	if operator.Op == catalog.OpBetween {
		separator = " … "
	}
	values := engine.Map(f.Values, func(v catalog.Scalar) string { return string(v) })
	return strings.TrimSpace(
		f.Field + " " + cmp.Or(operator.Sign, string(f.Op)) + " " + strings.Join(values, separator))
}
