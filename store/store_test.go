package store

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

var notes = NewBucket[string]("notes")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func formatOne(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "flash.db")
	db, err := open(path, nil)
	must(t, err)
	must(t, db.Update(func(tx *Tx) error { return notes.Put(tx, "a", "1") }))
	must(t, db.Close())
	return path
}

func appending(suffix string) migration {
	return func(tx *Tx) error {
		note, _, _ := notes.Get(tx, "a")
		return notes.Put(tx, "a", note+suffix)
	}
}

func noteAfter(t *testing.T, path string, steps ...migration) string {
	db, err := open(path, steps)
	must(t, err)
	defer db.Close()
	note, _, err := notes.Load(db, "a")
	must(t, err)
	return note
}

func TestEachMigrationRunsOnceAndInOrder(t *testing.T) {
	path := formatOne(t)
	for range 2 {
		if got := noteAfter(t, path, appending("2"), appending("3")); got != "123" {
			t.Fatalf("got %q", got)
		}
	}
}

func TestAFailedMigrationLeavesTheOldFormatWhole(t *testing.T) {
	path := formatOne(t)
	if _, err := open(path, []migration{appending("2"), func(*Tx) error { return errors.New("no") }}); err == nil {
		t.Fatal("it opened")
	}
	if got := noteAfter(t, path); got != "1" {
		t.Fatalf("got %q", got)
	}
}

func TestANewerFormatIsRefusedUntouched(t *testing.T) {
	path := formatOne(t)
	noteAfter(t, path, appending("2"))
	before, _ := os.ReadFile(path)
	_, err := open(path, nil)
	after, _ := os.ReadFile(path)
	if newer, ok := errors.AsType[*NewerFormatError](err); !ok || newer.Found != 2 || !bytes.Equal(before, after) {
		t.Fatalf("got %v; unchanged: %t", err, bytes.Equal(before, after))
	}
}
