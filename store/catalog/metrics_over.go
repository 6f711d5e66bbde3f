package catalog

import (
	"slices"
	"strings"
)

// WithMetricsOver returns the ids, in lower case, of the chosen metrics and
// of those without a source that are computed from them, however indirectly.
func (c *Catalog) WithMetricsOver(chosen func(Metric) bool) map[string]bool {
	ids := map[string]bool{}
	for _, m := range c.Metrics.Metrics {
		ids[strings.ToLower(m.ID)] = chosen(m)
	}
	isIn := func(m *Metric) bool { return ids[strings.ToLower(m.ID)] }
	for grew := true; grew; {
		grew = false
		for _, m := range c.Metrics.Metrics {
			if !isIn(&m) && m.Source == "" && slices.ContainsFunc(c.MetricsNamedBy(m), isIn) {
				ids[strings.ToLower(m.ID)], grew = true, true
			}
		}
	}
	return ids
}
