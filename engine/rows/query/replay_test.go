package query_test

import (
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

func TestAReplaySeesTheVersionAndTheClockOfItsReceipt(t *testing.T) {
	t.Parallel()
	w := numbers(t, 3)
	saved := expect.Must(w.TryQuery(w.Admin, "SELECT SUM(n), NOW() FROM t"))
	w.Clock.Advance(time.Hour)
	w.Import("t.csv", "n\n10\n")
	expect.OK(t, w.Query.Replay(t.Context(), saved))
}

func TestAReplayComparesRowsInAnyOrder(t *testing.T) {
	t.Parallel()
	w := numbers(t, 2)
	saved := expect.Must(w.TryQuery(w.Admin, "SELECT n FROM t ORDER BY n"))
	saved.RowsSHA256 = "that of other rows"
	saved.Rows = engine.Rows{{"2"}, {"1"}}
	expect.OK(t, w.Query.Replay(t.Context(), saved))
	saved.Rows = engine.Rows{{"2"}, {"1"}, {"1"}}
	expect.Refused(t, query.CodeReplayDiffers, w.Query.Replay(t.Context(), saved))
}

func TestWhyAResultCannotBeReplayed(t *testing.T) {
	t.Parallel()
	for want, change := range map[string]func(*enginetest.Workspace, *engine.TableResult){
		"permissions have changed": func(w *enginetest.Workspace, _ *engine.TableResult) {
			w.Allow("ana", access.Permission{Table: "t", Rows: "n > 1"})
		},
		"does not hold it": func(_ *enginetest.Workspace, saved *engine.TableResult) {
			saved.Receipt.ID = "receipt_of_another_workspace"
		},
		"is no longer kept": func(w *enginetest.Workspace, _ *engine.TableResult) {
			w.Import("t.csv", "n\n10\n")
			w.Clock.Advance(workspace.DefaultOptions().Retention.TableVersions + time.Second)
			w.Run()
		},
	} {
		t.Run(want, func(t *testing.T) {
			w := numbers(t, 3)
			saved := expect.Must(w.TryQuery(w.AddUser("ana", store.RoleReader, access.Permission{}), total))
			change(w, &saved)
			refusal := expect.Refused(t, query.CodeReplayUnavailable, w.Query.Replay(t.Context(), saved))
			expect.Contains(t, refusal.Message, want)
		})
	}
}
