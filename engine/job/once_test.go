package job_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

var (
	notes    = store.NewBucket[string]("test_notes")
	noteKeys = job.NewRecordKeys("note", notes)
	ana      = engine.Caller{GrantID: "ana"}
)

// A notebook writes a new note each time that a request takes effect.
type notebook struct {
	*store.DB
	written int
}

func newNotebook(t *testing.T) *notebook {
	db := expect.Must(store.OpenScratch())
	t.Cleanup(func() { expect.OK(t, db.Close()) })
	return &notebook{DB: db}
}

func (n *notebook) write(caller engine.Caller, key, text string) (string, error) {
	return noteKeys.Once(n.DB, caller, key, text, func(tx *store.Tx) (string, error) {
		n.written++
		id := fmt.Sprint("note", n.written)
		return id, notes.Put(tx, id, text)
	})
}

func TestAKeyTakesEffectOnceForEachGrant(t *testing.T) {
	n := newNotebook(t)
	expect.Equal(t, expect.Must(n.write(ana, "k", "hello")), "note1")
	expect.Equal(t, expect.Must(n.write(ana, "k", "hello")), "note1")
	expect.Refused(t, job.CodeKeyReused, expect.Failure(n.write(ana, "k", "goodbye")))
	expect.Equal(t, expect.Must(n.write(engine.Caller{GrantID: "ben"}, "k", "goodbye")), "note2")
}

func TestAFailureLeavesItsKeyUnused(t *testing.T) {
	n := newNotebook(t)
	_, err := noteKeys.Once(n.DB, ana, "k", "hello", func(*store.Tx) (string, error) { return "", io.ErrShortWrite })
	expect.Equal(t, errors.Is(err, io.ErrShortWrite), true)
	expect.Equal(t, expect.Must(n.write(ana, "k", "another text")), "note1")
}

func TestAKeyIsNewAgainOnceItsRecordHasGone(t *testing.T) {
	n := newNotebook(t)
	expect.Must(n.write(ana, "k", "hello"))
	expect.OK(t, n.Update(func(tx *store.Tx) error { return notes.Delete(tx, "note1") }))
	_, found, err := noteKeys.Recall(n.DB, ana, "k", "hello")
	expect.Equal(t, []any{found, err}, []any{false, nil})
	expect.Equal(t, expect.Must(n.write(ana, "k", "another text")), "note2")
}

func TestASweepTakesOnlyTheKeysWithoutRecords(t *testing.T) {
	n := newNotebook(t)
	expect.Must(n.write(ana, "gone", "hello"))
	expect.Must(n.write(ana, "kept", "hello"))
	expect.Must(job.NewKeys[int]("other").Once(n.DB, ana, "k", "", func(*store.Tx) (int, error) { return 7, nil }))
	expect.OK(t, n.Update(func(tx *store.Tx) error {
		expect.OK(t, errors.Join(notes.Delete(tx, "note1"), noteKeys.Sweep(tx)))
		expect.Equal(t, expect.Must(tx.Inventory())["keyed_outcomes"], 2)
		return nil
	}))
	expect.Equal(t, expect.Must(n.write(ana, "kept", "hello")), "note2")
}

func TestTheFormsOfKeys(t *testing.T) {
	for key, want := range map[string][2]bool{
		"a":                      {true, false},
		"-starts-oddly":          {false, true},
		"order:2026.06_01":       {true, true},
		"with/a/slash":           {false, false},
		"":                       {false, false},
		strings.Repeat("k", 128): {true, true},
		strings.Repeat("k", 129): {false, false},
	} {
		_, usual := job.UsualKey.With(key, nil)
		_, analysis := job.AnalysisKey.With(key, nil)
		if got := [2]bool{usual == nil, analysis == nil}; got != want {
			t.Errorf("%q: accepted as %v, want %v", key, got, want)
		}
	}
}
