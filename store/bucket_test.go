package store

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
)

func scratch(t *testing.T) *DB {
	db, err := OpenScratch()
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRecordsAreListedPagedAndDeletedUnderAPrefix(t *testing.T) {
	must(t, scratch(t).Update(func(tx *Tx) error {
		for _, key := range []string{"b/3", "a/1", "b/1", "c/1", "b/2", "b/4"} {
			must(t, notes.Put(tx, key, key))
		}
		page, err := notes.Page(tx, "b/", 1, 2)
		must(t, err)
		equal(t, page, []string{"b/2", "b/3"})

		must(t, notes.DeleteWhere(tx, "b/", func(note string) bool { return note != "b/4" }))
		left, err := notes.List(tx, "")
		equal(t, left, []string{"a/1", "b/4", "c/1"})
		return err
	}))
}

func TestASharedRecordAndTheDirectoryFollowEveryCommit(t *testing.T) {
	db := scratch(t)
	for _, name := range []string{"ann", "bob"} {
		must(t, db.Update(func(tx *Tx) error {
			return errors.Join(Users.Put(tx, "1", User{Name: name}), Grants.Put(tx, "g", Grant{Client: name}))
		}))
		dir, err := db.Directory()
		must(t, err)
		equal(t, dir.Users, []User{{Name: name}})
		grant, _, err := Grants.Shared(db, "g")
		must(t, err)
		equal(t, grant.Client, name)
	}
}

var drafts = OwnedBucket("drafts", func(_, grantID string) string { return grantID })

func TestRecordsGoWithTheirGrant(t *testing.T) {
	must(t, scratch(t).Update(func(tx *Tx) error {
		must(t, errors.Join(Grants.Put(tx, "kept", Grant{}), drafts.Put(tx, "1", "kept"), drafts.Put(tx, "2", "gone")))
		must(t, tx.DeleteOrphans())
		left, err := drafts.List(tx, "")
		equal(t, left, []string{"kept"})
		return err
	}))
}

func TestTheInventoryRefusesWhatThisBuildCannotReadWhole(t *testing.T) {
	for bucket, says := range map[string]string{
		"users": "damaged record users/1", "later": "does not know the records later",
	} {
		must(t, scratch(t).Update(func(tx *Tx) error {
			must(t, Bucket[map[string]int]{name: []byte(bucket)}.Put(tx, "1", map[string]int{"laterField": 1}))
			if _, err := tx.Inventory(); err == nil || !strings.Contains(err.Error(), says) {
				t.Errorf("got %v, want %q", err, says)
			}
			return nil
		}))
	}
}

func TestAnIDIsReadExactlyAndWrittenAsAString(t *testing.T) {
	var ids []ID
	must(t, json.Unmarshal([]byte(`[9007199254740993, "7"]`), &ids))
	written, err := json.Marshal(ids)
	must(t, err)
	equal(t, string(written), `["9007199254740993","7"]`)
	for _, bad := range []string{`1.5`, `"-1"`, `"x"`} {
		equal(t, json.Unmarshal([]byte(bad), new(ID)) != nil, true)
	}
	equal(t, ID(9).Key() < ID(10).Key(), true)
}
