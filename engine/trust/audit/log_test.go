package audit_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/trust/audit"
	"github.com/otflash/flash/engine/trust/receipt"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

const year = 365 * 24 * time.Hour

func record(w *enginetest.Workspace, caller engine.Caller, subjects ...string) {
	for _, subject := range subjects {
		expect.OK(w.T, w.Audit.Record(caller.Audit(w.Now(), "note", subject)))
	}
	expect.OK(w.T, w.Audit.Flush())
}

func subjects(lines []audit.Line, err error) []string {
	return engine.Map(expect.Must(lines, err), func(line audit.Line) string { return line.Subject })
}

// tamper replaces text in a bucket's records, as another program could.
func tamper(w *enginetest.Workspace, bucket, old, changed string) {
	expect.OK(w.T, w.Close())
	db := expect.Must(bolt.Open(w.In(store.StateFile), 0o600, nil))
	expect.OK(w.T, db.Update(func(tx *bolt.Tx) error {
		records := tx.Bucket([]byte(bucket))
		cursor := records.Cursor()
		for key, value := cursor.First(); key != nil; key, value = cursor.Next() {
			if strings.Contains(string(value), old) {
				return records.Put(key, []byte(strings.Replace(string(value), old, changed, 1)))
			}
		}
		return fmt.Errorf("no record of %s holds %s", bucket, old)
	}))
	expect.OK(w.T, db.Close())
	w.Restart()
}

func TestAChangeComesAfterTheReadsBeforeIt(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	ana := w.AddUser("ana", store.RoleReader)
	expect.OK(t, w.Audit.Record(ana.Audit(w.Now(), "note", "read")))
	undone := w.DB.Update(func(tx *store.Tx) error {
		return errors.Join(tx.Audit(ana.Audit(w.Now(), "note", "undone")), errors.ErrUnsupported)
	})
	expect.Equal(t, errors.Is(undone, errors.ErrUnsupported), true)
	expect.OK(t, w.DB.Update(func(tx *store.Tx) error { return tx.Audit(ana.Audit(w.Now(), "note", "change")) }))
	notes := audit.Request{Filter: audit.Filter{Text: "note"}, Limit: 9}
	expect.Equal(t, subjects(w.Audit.Read(notes)), []string{"read", "change"})
}

func TestADisabledUsersCallsAreLoggedUpToALimit(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	ana := w.AddUser("ana", store.RoleReader)
	expect.Must(w.Access.DisableUser(access.UserChange{Name: "ana"}))
	client := access.LocalClient{User: "ana", Name: "new", Endpoint: engine.EndpointOntology}
	expect.Refused(t, engine.CodeUnauthenticated, expect.Failure(w.Access.Local(client)))
	expect.Equal(t, len(expect.Must(w.Access.Grants(access.GrantFilter{User: "ana"}))), 1)
	for range 2 * access.MaxLoggedRefusals {
		expect.Refused(t, engine.CodeUnauthenticated, expect.Failure(w.Access.RightsAtDoor(ana)))
	}
	refused := audit.Request{Filter: audit.Filter{User: "ana", Text: "UNAUTHENTICATED"}, Limit: 999}
	lines := expect.Must(w.Audit.Read(refused))
	expect.Equal(t, len(lines), access.MaxLoggedRefusals)
	expect.Equal(t, lines[0].Client, "new")
}

func TestAPeriodThatEndsBeforeItStartsIsRefused(t *testing.T) {
	t.Parallel()
	backwards := audit.Request{Filter: audit.Filter{Since: "2026-03-02", Until: "2026-03-01"}, Limit: 9}
	expect.Refused(t, engine.CodeInvalidArgument, expect.Failure(enginetest.Open(t).Audit.Read(backwards)))
}

func TestReadGivesTheLatestEntriesOfAUserOldestFirst(t *testing.T) {
	w := enginetest.Open(t)
	record(w, w.AddUser("ana", store.RoleReader), "one", "two", "three")
	record(w, w.Admin, "other")
	hers := audit.Request{Filter: audit.Filter{User: "ana"}, Limit: 2}
	expect.Equal(t, subjects(w.Audit.Read(hers)), []string{"two", "three"})
	expect.Equal(t, subjects(w.Audit.Read(audit.Request{Limit: 2})), []string{"three", "other"})
}

func TestSearchNeedsEveryWordAndGoesBackPageByPage(t *testing.T) {
	w := enginetest.Open(t)
	ana := w.AddUser("ana", store.RoleReader)
	record(w, ana, "Red apple", "green apple", "red pear")
	record(w, w.Admin, "red plum")
	first := expect.Must(w.Audit.Search(w.Admin, audit.Request{Filter: audit.Filter{Text: "RED ana"}, Limit: 1}))
	expect.Equal(t, subjects(first, nil), []string{"red pear"})
	older := audit.Request{Filter: audit.Filter{Text: "RED ana"}, Before: first[0].Seq, Limit: 5}
	expect.Equal(t, subjects(w.Audit.Search(w.Admin, older)), []string{"Red apple"})
	expect.Refused(t, engine.CodeInsufficientScope, expect.Failure(w.Audit.Search(ana, older)))
}

func TestAnAlteredEntryBreaksTheChain(t *testing.T) {
	w := enginetest.Open(t)
	record(w, w.Admin, "paid 10", "later")
	altered := expect.Must(w.Audit.Read(audit.Request{Limit: 2}))[0]
	tamper(w, "audit", "paid 10", "paid 99")
	refusal := expect.Refused(t, audit.CodeBroken, expect.Failure(w.Audit.Verify()))
	expect.Contains(t, refusal.Message, "entry "+altered.Seq.String()+" ")
}

func TestOldEntriesGoAndTheChainStillHolds(t *testing.T) {
	w := enginetest.Open(t)
	record(w, w.Admin, "old")
	before := expect.Must(w.Audit.Verify())
	w.Clock.Advance(year - time.Second)
	expect.OK(t, w.Sweep(t.Context()))
	expect.Equal(t, expect.Must(w.Audit.Verify()), before)

	w.Clock.Advance(2 * time.Second)
	expect.OK(t, w.Sweep(t.Context()))
	pruned := expect.Must(w.Audit.Verify())
	expect.Equal(t, []any{pruned.OK, pruned.Entries, pruned.Head}, []any{true, 0, before.Head})
	record(w, w.Admin, "new")
	expect.Equal(t, expect.Must(w.Audit.Verify()).Entries, 1)
}

func TestAReceiptOutlivesItsEntryButCannotBeReplayed(t *testing.T) {
	w := enginetest.Open(t)
	w.Import("t.csv", "n\n1\n")
	result := expect.Must(w.TryQuery(w.Admin, "SELECT n FROM t"))
	expect.OK(t, w.Query.Replay(t.Context(), result))
	w.Clock.Advance(2 * year)
	expect.OK(t, w.Sweep(t.Context()))
	expect.Must(receipt.Verify(expect.Must(engine.Canonical(result)), w.Signer.Keys()))
	expect.Refused(t, "REPLAY_UNAVAILABLE", w.Query.Replay(t.Context(), result))
}

func TestAForgedCheckpointIsNeverSignedOver(t *testing.T) {
	w := enginetest.Open(t)
	w.Clock.Advance(2 * year)
	expect.OK(t, w.Sweep(t.Context()))
	tamper(w, "audit_checkpoint", `"prunedAt":"2`, `"prunedAt":"1`)
	expect.Refused(t, audit.CodeBroken, expect.Failure(w.Audit.Verify()))

	record(w, w.Admin, "later")
	w.Clock.Advance(2 * year)
	expect.Equal(t, w.Sweep(t.Context()) != nil, true)
	expect.Refused(t, audit.CodeBroken, expect.Failure(w.Audit.Verify()))
}
