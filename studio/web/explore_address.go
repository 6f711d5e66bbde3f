package web

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/store/catalog"
)

// An exploreAddress is the query of the Explore page, which holds all its state. Its methods return the addresses
// that the page's links lead to.
type exploreAddress url.Values

func (a exploreAddress) get(name string) string { return strings.TrimSpace(url.Values(a).Get(name)) }

func (a exploreAddress) exploration() metric.Exploration {
	return metric.Exploration{
		Measures: a["m"], RankBy: a.get("by"), Picks: a.Picks(), Ascending: a.get("order") == "asc",
		Period: a.get("period"), Start: a.get("start"), End: a.get("end"),
		Grain: a.get("grain"), Compare: a.get("compare"), Focus: a.get("focus"), Search: a.get("q"),
		Rows: a.get("view") == "rows", SortBy: catalog.Order{Field: a.get("sort"), Direction: a.get("dir")},
	}
}

// Picks reads f.FIELD=VALUE, null=FIELD for the rows without a value, and not=FIELD, which turns a pick around.
func (a exploreAddress) Picks() (picks []metric.Pick) {
	fields := slices.Clone(a["null"])
	for name := range a {
		if field, isPick := strings.CutPrefix(name, filterPrefix); isPick {
			fields = append(fields, field)
		}
	}
	for _, field := range slices.Compact(slices.Sorted(slices.Values(fields))) {
		picks = append(picks, metric.Pick{
			Field: field, Values: a[filterPrefix+field],
			Null: slices.Contains(a["null"], field), Excludes: slices.Contains(a["not"], field),
		})
	}
	return picks
}

func (a exploreAddress) changed(change func(url.Values)) string {
	next := url.Values(maps.Clone(a))
	change(next)
	return "?" + next.Encode()
}

// Set gives parameters new values, in pairs. An empty one is dropped.
func (a exploreAddress) Set(pairs ...string) string {
	return a.changed(func(next url.Values) {
		for pair := range slices.Chunk(pairs, 2) {
			next.Del(pair[0])
			if pair[1] != "" {
				next.Set(pair[0], pair[1])
			}
		}
	})
}

// Kept is the state as hidden fields, for a form that sets the named parameters.
func (a exploreAddress) Kept(names ...string) url.Values {
	kept := url.Values(maps.Clone(a))
	maps.DeleteFunc(kept, func(name string, _ []string) bool { return slices.Contains(names, name) })
	return kept
}

func toggle(query url.Values, name, value string) {
	others := slices.DeleteFunc(slices.Clone(query[name]), func(other string) bool { return other == value })
	if len(others) == len(query[name]) {
		others = append(others, value)
	}
	query[name] = others
}

// parameterOf is how a cell of a field is picked.
func parameterOf(field string, cell any) (name, value string) {
	if cell == nil {
		return "null", field
	}
	return filterPrefix + field, text(cell)
}

// IsPicked reports whether a field's pick names a cell.
func (a exploreAddress) IsPicked(field string, cell any) bool {
	name, value := parameterOf(field, cell)
	return slices.Contains(a[name], value)
}

// Excludes reports whether a field's pick is turned around.
func (a exploreAddress) Excludes(field string) bool { return slices.Contains(a["not"], field) }

// Picking adds a cell to a field's pick, or takes it out.
func (a exploreAddress) Picking(field string, cell any) string {
	return a.changed(func(next url.Values) {
		name, value := parameterOf(field, cell)
		toggle(next, name, value)
		isGone := len(next[filterPrefix+field]) == 0 && !slices.Contains(next["null"], field)
		if isGone && a.Excludes(field) {
			toggle(next, "not", field)
		}
	})
}

// PickingNull is Picking for the rows that have no value.
func (a exploreAddress) PickingNull(field string) string { return a.Picking(field, nil) }

// Turning makes a pick exclude its values, or keep them again.
func (a exploreAddress) Turning(field string) string {
	return a.changed(func(next url.Values) { toggle(next, "not", field) })
}

// Unpicked drops every pick.
func (a exploreAddress) Unpicked() string {
	return a.changed(func(next url.Values) {
		maps.DeleteFunc(next, func(name string, _ []string) bool {
			return name == "not" || name == "null" || strings.HasPrefix(name, filterPrefix)
		})
	})
}
