package query

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
)

// WarnGroupsOverlap says that a row counts in several groups, so that they do not add up to the total.
const WarnGroupsOverlap engine.Code = "GROUPS_OVERLAP"

// vouchForJoins corrects what the review of SQL makes of a typed query, whose planner never counts a row twice in
// one group. What looks like fan-out there is a row that belongs to several groups.
func vouchForJoins(result *engine.TableResult) {
	isFanout := func(w engine.Warning) bool { return w.Code == sql.WarnJoinFanout }
	others := slices.DeleteFunc(slices.Clone(result.Warnings), isFanout)
	if len(others) == 0 {
		for i := range result.Columns {
			result.Columns[i].SemanticsVerified = true
		}
	}
	if len(others) < len(result.Warnings) {
		result.Warnings = append(others, message.Warning(WarnGroupsOverlap, "query/groups_overlap"))
	}
}
