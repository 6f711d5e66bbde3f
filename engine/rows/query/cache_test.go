package query_test

import (
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

// served gives a query's rows, and where its receipt says that they came from.
func served(w *enginetest.Workspace, caller engine.Caller, sql string) string {
	result := expect.Must(w.TryQuery(caller, sql))
	return expect.Grid(result) + " from " + result.Receipt.ServedFrom
}

const total = "SELECT SUM(n) FROM t"

func TestAnotherSpellingOfAQueryIsServedFromTheCache(t *testing.T) {
	t.Parallel()
	w := numbers(t, 3)
	expect.Equal(t, served(w, w.Admin, total), "6 from table")
	expect.Equal(t, served(w, w.Admin, total), "6 from cache")
	result := expect.Must(w.TryQuery(w.Admin, "select sum(N) as other from T"))
	expect.Equal(t, []string{result.Receipt.ServedFrom, result.Columns[0].Name}, []string{"cache", "other"})
}

func TestACacheOfNoBytesKeepsNothing(t *testing.T) {
	t.Parallel()
	w := numbers(t, 3, func(o *workspace.Options) { o.Query.CacheBytes = 0 })
	served(w, w.Admin, total)
	expect.Equal(t, served(w, w.Admin, total), "6 from table")
}

func TestTheCacheFollowsVersionsUsersAndRules(t *testing.T) {
	t.Parallel()
	w := numbers(t, 3)
	ana := w.AddUser("ana", store.RoleReader, access.Permission{Table: "t", Rows: "n > 1"})
	expect.Equal(t, served(w, w.Admin, total), "6 from table")
	expect.Equal(t, served(w, ana, total), "5 from table")
	w.Allow("ana", access.Permission{Table: "t", Rows: "n > 2"})
	expect.Equal(t, served(w, ana, total), "3 from table")
	w.Import("t.csv", "n\n10\n")
	expect.Equal(t, served(w, ana, total), "10 from table")
}

func TestAnAnswerThatReadsTheClockIsKeptOnlyWhileItsReadingHolds(t *testing.T) {
	t.Parallel()
	w := numbers(t, 20)
	ana := w.AddUser("ana", store.RoleReader, access.Permission{Table: "t", Rows: "n <= DAY(CURRENT_DATE)"})
	const upToToday, visible = "SELECT MAX(n) FROM t WHERE n <= DAY(CURRENT_DATE)", "SELECT MAX(n) FROM t"
	for _, step := range []struct {
		after time.Duration
		want  string
	}{
		{0, "15 from table"},
		{12*time.Hour - time.Second, "15 from cache"},
		{time.Second, "16 from table"},
	} {
		w.Clock.Advance(step.after)
		expect.Equal(t, served(w, w.Admin, upToToday), step.want)
		expect.Equal(t, served(w, ana, visible), step.want)
	}
}
