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
// one group. What looks like fan-out there is a row that belongs to several groups. Every other finding stands.
func vouchForJoins(review sql.Review) sql.Review {
	isFanout := func(w engine.Warning) bool { return w.Code == sql.WarnJoinFanout }
	vouched := sql.Review{
		Doubts:   engine.Map(review.Doubts, func(d sql.Doubt) sql.Doubt { return d &^ sql.DoubtJoins }),
		Warnings: slices.DeleteFunc(slices.Clone(review.Warnings), isFanout),
	}
	if review.Recounts || len(vouched.Warnings) < len(review.Warnings) {
		vouched.Warnings = append(vouched.Warnings, message.Warning(WarnGroupsOverlap, "query/groups_overlap"))
	}
	return vouched
}
