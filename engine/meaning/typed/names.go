package typed

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// The limits on a typed query.
const (
	MaxDimensions = 16
	MaxMeasures   = 200
	MaxFilters    = 100
	// maxAggregates bounds those of all groupings together, once the metrics are written out.
	maxAggregates = 2000
)

func isShown(m catalog.Measure) bool { return !m.Hidden }

func isMetric(m catalog.Measure) bool { return m.Metric != "" }

func countFilters(filters []catalog.Filter, has []catalog.Has) int {
	n := len(filters) + len(has)
	for _, linked := range has {
		n += len(linked.Filters)
	}
	return n
}

func (p *planner) checkSize() error {
	hasFigures := slices.ContainsFunc(p.Measures, isShown)
	isTooLarge := func(m catalog.Measure) bool {
		return len(m.Per) > MaxDimensions || countFilters(m.Filters, m.Has) > MaxFilters
	}
	isDocument := len(p.View.Tables) == 1 && p.View.Tables[0].Cells != nil // which is listed with all its columns
	tooLarge := len(p.Dimensions) > MaxDimensions && !isDocument || len(p.Measures) > MaxMeasures ||
		countFilters(p.Filters, p.Has)+len(p.Having) > MaxFilters || slices.ContainsFunc(p.Measures, isTooLarge)
	switch {
	case len(p.ShownDimensions()) == 0 && !hasFigures || tooLarge:
		return invalid("typed/size", MaxDimensions, MaxMeasures, MaxFilters)
	case p.List && hasFigures:
		return invalid("typed/list_has_measure")
	}
	return nil
}

// nameOutputs gives every dimension and measure a name that no other has.
func (p *planner) nameOutputs() (err error) {
	p.Dimensions, p.Measures = slices.Clone(p.Dimensions), slices.Clone(p.Measures)
	taken := map[string]bool{}
	settle := func(given *string, usual string) {
		if taken[strings.ToLower(*given)] {
			err = invalid("typed/repeated_output_name", *given)
		}
		*given = engine.UniqueName(cmp.Or(*given, usual), taken)
	}
	for i, d := range p.Dimensions {
		settle(&p.Dimensions[i].Name, p.usualName(d))
	}
	for i, m := range p.Measures {
		kinds := slices.DeleteFunc([]string{m.Metric, m.Aggregate, m.Formula, m.Show}, func(s string) bool {
			return s == ""
		})
		if len(kinds) != 1 {
			return invalid("typed/measure_kind", i+1)
		}
		composed := strings.TrimSuffix(m.Aggregate+m.Show+"_"+m.Field+m.Of, "_")
		settle(&p.Measures[i].Name, cmp.Or(m.Metric, m.Formula, composed))
	}
	return err
}

// usualName is a dimension's field or, for the measures' own time, the name of the first one's date.
func (p *planner) usualName(d catalog.Dimension) string {
	if d.Field != catalog.OwnTime {
		return d.Field
	}
	for _, m := range p.Measures {
		if metric, err := p.model.Metric(m.Metric); err == nil && metric.Time() != nil {
			return metric.Time().Name
		}
		if table := p.model.Table(cmp.Or(m.Table, p.Table)); table != nil && table.Time != nil {
			return table.Time.Name
		}
	}
	return cmp.Or(d.Grain, "time")
}

func (p *planner) dimensionNames() []string {
	return engine.Map(p.Dimensions, func(d catalog.Dimension) string { return d.Name })
}

func measureNames(measures []catalog.Measure) []string {
	return engine.Map(measures, func(m catalog.Measure) string { return m.Name })
}

// dimensionsNamed returns the places of some of the query's dimensions, in order.
func (p *planner) dimensionsNamed(names []string) (places []int, err error) {
	for _, wanted := range names {
		at := engine.IndexFold(p.dimensionNames(), wanted)
		if at < 0 {
			return nil, invalid("typed/no_dimension", wanted, message.Suggest(wanted, p.dimensionNames()))
		}
		places = append(places, at)
	}
	return places, nil
}

// measureNamed finds a measure among the first few.
func (p *planner) measureNamed(wanted string, among int) (int, error) {
	names := measureNames(p.Measures[:among])
	if at := engine.IndexFold(names, wanted); at >= 0 {
		return at, nil
	}
	return 0, invalid("typed/no_earlier_measure", wanted, message.Suggest(wanted, names))
}
