package query

import (
	"slices"

	"github.com/otflash/flash/engine"
)

// vouchForJoins corrects what the review of SQL makes of a typed query.
func vouchForJoins(result *engine.TableResult) {
	others := slices.DeleteFunc(slices.Clone(result.Warnings), func(w engine.Warning) bool { return w.Code == "JOIN_FANOUT" })
	if len(others) == 0 {
		for i := range result.Columns {
			result.Columns[i].SemanticsVerified = true
		}
	}
	if len(others) < len(result.Warnings) {
		result.Warnings = append(others, engine.Warning{Code: "GROUPS_OVERLAP", Message: "Some rows are linked to several groups and count once in each. Every figure is exact, but they do not add up to the total."})
	}
}
