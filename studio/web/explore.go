package web

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/metric"
)

type explorePage struct {
	metric.Explored
	At                   exploreAddress
	Periods, Comparisons []string
	Asked                metric.Exploration
}

func (s *Studio) showExplore(v *visit) error {
	at := exploreAddress(v.r.URL.Query())
	p := explorePage{At: at, Periods: metric.Periods, Comparisons: metric.Comparisons, Asked: at.exploration()}
	p.Asked.Compare = cmp.Or(p.Asked.Compare, metric.Comparisons[0])
	var err error
	if p.Explored, err = s.Metrics.Explore(v.r.Context(), v.caller, v.view, p.Asked); err != nil {
		v.Failure = v.Worded(err)
	}
	return v.page("explore", p)
}

// Shown names the measures that the page has.
func (p explorePage) Shown() []string {
	return engine.Map(p.Trends, func(t metric.Trend) string { return t.Name })
}

// Choosing adds a measure, or takes it out.
func (p explorePage) Choosing(name string) string {
	return p.At.changed(func(next url.Values) {
		next["m"] = p.Shown()
		toggle(next, "m", name)
	})
}

// Only starts anew with one measure, in the same period.
func (p explorePage) Only(name string) string {
	return "?" + url.Values{
		"m": {name}, "period": p.At["period"], "start": p.At["start"], "end": p.At["end"], "compare": p.At["compare"],
	}.Encode()
}

// LabelOf is what a picked field is called.
func (p explorePage) LabelOf(field string) string {
	if at := slices.IndexFunc(p.Dimensions, func(f metric.Facet) bool { return f.Field == field }); at >= 0 {
		return p.Dimensions[at].Label
	}
	return field
}

// Unranked are the dimensions that the page has no ranking of.
func (p explorePage) Unranked() []metric.Facet {
	return slices.DeleteFunc(slices.Clone(p.Dimensions), func(f metric.Facet) bool {
		return slices.ContainsFunc(p.Rankings, func(r metric.Ranking) bool { return r.Field == f.Field })
	})
}

// Sortable has the server sort a listing's grid, so that every row takes part.
func (p explorePage) Sortable(g grid) grid {
	if g.IsCut {
		g.Of = p.Rows.Count
	}
	for i := range g.Columns {
		column, by := &g.Columns[i], p.Asked.SortBy
		next := "asc"
		switch {
		case by.Field == column.Name && by.Direction == "desc":
			column.Sorted = "descending"
		case by.Field == column.Name:
			column.Sorted, next = "ascending", "desc"
		case column.IsNumber:
			next = "desc"
		}
		column.SortLink = p.At.Set("sort", column.Name, "dir", next)
	}
	return g
}
