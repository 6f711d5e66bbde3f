package store

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"
)

// withFourQueries runs test on a chain of four entries, at seconds 1 to 4. The first and the last ask the same query.
func withFourQueries(t *testing.T, test func(tx *Tx)) {
	must(t, scratch(t).Update(func(tx *Tx) error {
		for i, text := range []string{"a", "b", "c", "a"} {
			query := &QueryRecord{ReceiptID: fmt.Sprint("r", i+1), SHA256: hashOf(text), Text: text}
			must(t, tx.Audit(AuditEntry{Time: time.Unix(int64(i+1), 0), Query: query}))
		}
		test(tx)
		return nil
	}))
}

func pruneBefore(t *testing.T, tx *Tx, second int64, limit int) int {
	pruned, err := tx.PruneAudit(time.Unix(second, 0), limit, func(*Checkpoint) error { return nil })
	must(t, err)
	return pruned
}

func TestPruningKeepsTheChainAndTheQueriesThatAreStillNeeded(t *testing.T) {
	withFourQueries(t, func(tx *Tx) {
		equal(t, pruneBefore(t, tx, 3, 1), 1)
		equal(t, pruneBefore(t, tx, 3, 10), 1)
		count, err := tx.VerifyAudit()
		must(t, err)
		equal(t, count, 2)
		texts, err := Queries.List(tx, "")
		must(t, err)
		equal(t, texts, []string{"c", "a"}) // in the order of their hashes
		for receipt, want := range map[string]bool{"r1": false, "r4": true} {
			_, found, err := tx.AuditOfReceipt(receipt)
			must(t, err)
			equal(t, found, want)
		}
	})
}

func TestPruningStopsAtAnAlteredEntry(t *testing.T) {
	withFourQueries(t, func(tx *Tx) {
		entry, _, err := Audit.Get(tx, ID(2).Key())
		entry.Subject = "altered"
		must(t, errors.Join(err, Audit.Put(tx, ID(2).Key(), entry)))
		equal(t, pruneBefore(t, tx, 10, 10), 1)
	})
}

func TestRecordedEntriesAreCommittedWithinTheInterval(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := scratch(t)
		must(t, db.AuditLog().Record(AuditEntry{}))
		for _, want := range []bool{false, true} {
			synctest.Wait()
			_, found, err := Audit.Load(db, ID(1).Key())
			must(t, err)
			equal(t, found, want)
			time.Sleep(100 * time.Millisecond)
		}
	})
}

func TestAnyAlteredOrRemovedAuditEntryIsNamed(t *testing.T) {
	db, err := OpenScratch()
	must(t, err)
	defer db.Close()
	log := db.AuditLog()
	const entries = 12
	for i := range entries {
		// The first four are stored whole, and the others as their repeats.
		must(t, log.Record(AuditEntry{Time: time.Unix(int64(i), 0), Action: "query", UserID: ID(i % 4)}))
		if i%5 == 0 {
			must(t, log.Flush())
		}
	}
	must(t, log.Flush())

	undo := errors.New("undo")
	for victim := ID(1); victim <= entries; victim++ {
		for _, remove := range []bool{false, true} {
			_ = db.Update(func(tx *Tx) error {
				if count, err := tx.VerifyAudit(); count != entries || err != nil {
					t.Fatalf("the whole chain gives %d, %v", count, err)
				}
				bucket, key := tx.bolt.Bucket(Audit.name), []byte(victim.Key())
				altered := bytes.Replace(bucket.Get(key), []byte("query"), []byte("other"), 1)
				if victim > 4 {
					bucket, key = tx.bolt.Bucket(repeatsName), repeatKey(victim)
					altered = bytes.Clone(bucket.Get(key))
					altered[len(shapeKey{})+7]++ // one nanosecond later
				}
				must(t, bucket.Put(key, altered))
				if remove {
					must(t, bucket.Delete(key))
				}
				_, err := tx.VerifyAudit()
				if broken, ok := errors.AsType[*BrokenChainError](err); !ok || broken.Seq != victim {
					t.Errorf("entry %d, removed %t: got %v", victim, remove, err)
				}
				return undo
			})
		}
	}
}

func hashOf(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
