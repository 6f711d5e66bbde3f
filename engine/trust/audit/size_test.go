package audit_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/trust/audit"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

// storedBytes is the size of the store, without the room that its file keeps ahead.
func storedBytes(w *enginetest.Workspace) int {
	path := filepath.Join(w.T.TempDir(), "copy")
	expect.OK(w.T, w.Audit.Flush())
	expect.OK(w.T, w.DB.CopyTo(path))
	return int(expect.Must(os.Stat(path)).Size())
}

func TestARepeatedCallIsSmallAndStillInTheChain(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("t.csv", "n\n1\n")
	const calls = 5000
	before := storedBytes(w)
	var last engine.TableResult
	for range calls {
		w.Clock.Advance(time.Millisecond)
		last = expect.Must(w.TryQuery(w.Admin, "SELECT n FROM t"))
	}
	if each := (storedBytes(w) - before) / calls; each >= 200 {
		t.Errorf("a repeated call takes %d bytes", each)
	}
	expect.OK(t, w.Query.Replay(t.Context(), last))
	entries := expect.Must(w.Audit.Verify()).Entries

	// Pruning takes the one whole entry, and the first of its repeats.
	expect.OK(t, w.Audit.Prune(t.Context(), w.Now().Add(-9*time.Millisecond)))
	expect.Equal(t, []any{entries > calls, expect.Must(w.Audit.Verify()).Entries}, []any{true, 10})
	expect.OK(t, w.Query.Replay(t.Context(), last))

	tamper(w, "audit_shapes", `"rows":1`, `"rows":0`)
	expect.Refused(t, audit.CodeBroken, expect.Failure(w.Audit.Verify()))
}

func TestOneUserCanAddOnlySoMuchText(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("t.csv", "n\n1\n")
	ana := w.AddUser("ana", store.RoleReader, access.Permission{})
	long := func(column string, i int) string {
		return fmt.Sprintf("SELECT %s FROM t WHERE '%s' <> '%d'", column, strings.Repeat("x", 60_000), i)
	}
	before := storedBytes(w)
	for i := range 20 {
		expect.Equal(t, expect.Failure(w.TryQuery(ana, long("missing", i))) != nil, true)
	}
	expect.Equal(t, storedBytes(w)-before < 20*4*audit.MaxKeptBytes, true)
	expect.Equal(t, found(w, audit.Filter{Text: long("missing", 3)}), "ana query SQL_UNKNOWN_COLUMN")

	// JSON takes six bytes for each of these, and it is those that count.
	taken := 0
	for w.Audit.Record(ana.Audit(w.Now(), "note", fmt.Sprint(taken, strings.Repeat("<", 990)))) == nil {
		taken++
	}
	expect.Equal(t, taken <= audit.MaxLongTextBytes/audit.MaxKeptBytes, true)
	expect.Refused(t, access.CodeRateLimited, expect.Failure(w.TryQuery(ana, long("n", 0))))
	expect.Equal(t, w.Rows(ana, "SELECT n FROM t"), "1")
	expect.Equal(t, w.Rows(w.Admin, long("n", 1)), "1")

	// The whole text takes the place of the start that the refusal left.
	w.Clock.Advance(time.Minute)
	expect.OK(t, w.Query.Replay(t.Context(), expect.Must(w.TryQuery(ana, long("n", 0)))))
}

func TestOneUserCanAddOnlySoManyDifferentReads(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("t.csv", "n\n1\n")
	ana := w.AddUser("ana", store.RoleReader, access.Permission{})
	expect.Equal(t, w.Rows(ana, "SELECT n FROM t"), "1")
	w.Audit.ShortReads().TakeMany(ana.UserID.String(), audit.MaxShortReads-1)

	expect.Refused(t, access.CodeRateLimited, expect.Failure(w.TryQuery(ana, "SELECT n + 1 FROM t")))
	expect.Equal(t, w.Rows(ana, "SELECT n FROM t"), "1")
	expect.Equal(t, w.Rows(w.Admin, "SELECT n + 1 FROM t"), "2")
	const refusals = 1000
	before := storedBytes(w)
	for i := range refusals {
		expect.Equal(t, expect.Failure(w.TryQuery(ana, fmt.Sprint("selec ", i))) != nil, true)
	}
	expect.Equal(t, (storedBytes(w)-before)/refusals < 200, true)
	expect.Must(w.Audit.Verify())
}

func TestAnAlteredQueryBreaksTheChain(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Rows(w.Admin, "SELECT 'asked'")
	_, _ = w.TryQuery(w.Admin, "selec \xff"+strings.Repeat("<", audit.MaxKeptBytes))
	expect.Must(w.Audit.Verify())
	tamper(w, "audit_queries", "asked", "asket")
	expect.Refused(t, audit.CodeBroken, expect.Failure(w.Audit.Verify()))
}
