package engine

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

const (
	maxSuggestions = 3
	// maxComparedBytes keeps the quadratic distance cheap on any input.
	maxComparedBytes = 256
)

// Nearest returns up to three candidates that resemble name, the closest first.
// Pass only what the caller may see.
func Nearest(name string, candidates []string) []string {
	if name == "" || len(name) > maxComparedBytes {
		return nil
	}
	name = strings.ToLower(name)
	distances := map[string]int{}
	var near []string
	for _, candidate := range candidates {
		if _, seen := distances[candidate]; seen || candidate == "" || len(candidate) > maxComparedBytes {
			continue
		}
		folded := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(name, folded)
		longest := max(utf8.RuneCountInString(name), utf8.RuneCountInString(folded))
		contained := min(len(name), len(folded)) >= 3 &&
			(strings.Contains(folded, name) || strings.Contains(name, folded))
		if distance*2 <= longest || contained {
			distances[candidate] = distance
			near = append(near, candidate)
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(distances[a], distances[b]) })
	return near[:min(len(near), maxSuggestions)]
}

// QuoteList quotes names and joins them.
func QuoteList(names []string, separator string) string {
	return strings.Join(Map(names, strconv.Quote), separator)
}

// Map returns convert of each item.
func Map[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// UniqueName returns name, or name_2, name_3 and so on if it is taken in any letter case, and marks the result taken.
func UniqueName(name string, taken map[string]bool) string {
	unique := name
	for n := 2; taken[strings.ToLower(unique)]; n++ {
		unique = name + "_" + strconv.Itoa(n)
	}
	taken[strings.ToLower(unique)] = true
	return unique
}

// IndexFold finds a name without regard to case, or returns -1.
func IndexFold(names []string, name string) int {
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}
