package query

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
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
		result.Warnings = append(others, message.Warning("GROUPS_OVERLAP", "query/some_rows_linked"))
	}
}
