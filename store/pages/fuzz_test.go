package pages_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.etcd.io/bbolt"

	"github.com/otflash/flash/store/pages"
)

// smallFile has branches, leaves, a long value, buckets within a bucket, and free pages.
func smallFile(path string) ([]byte, error) {
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{PageSize: 1024, NoSync: true})
	if err != nil {
		return nil, err
	}
	defer db.Close()
	for _, records := range []int{2, 40} {
		err := db.Update(func(tx *bbolt.Tx) error {
			outer, _ := tx.CreateBucketIfNotExists([]byte("outer"))
			inner, _ := outer.CreateBucket(fmt.Append(nil, "inner", records))
			for i := range records {
				_ = inner.Put(fmt.Append(nil, i), []byte(strings.Repeat("x", 30)))
			}
			return outer.Put([]byte("long"), make([]byte, 1500))
		})
		if err != nil {
			return nil, err
		}
	}
	return os.ReadFile(path)
}

// Each three bytes of damage are a place in the file and its new value. bbolt crashes on what the check misses.
func FuzzBboltCanReadWhatPassesTheCheck(f *testing.F) {
	path := filepath.Join(f.TempDir(), "small.db")
	whole, err := smallFile(path)
	if err != nil || pages.Check(path, pages.All) != nil {
		f.Fatal("the whole file does not pass: ", err)
	}
	for page := range 14 {
		f.Add([]byte{byte(4 * page), 10, 255})
		f.Add([]byte{byte(4 * page), 20, 1, byte(4 * page), 28, 0})
	}
	f.Fuzz(func(t *testing.T, damage []byte) {
		damaged := slices.Clone(whole)
		for ; len(damage) >= 3; damage = damage[3:] {
			damaged[(int(damage[0])<<8|int(damage[1]))%len(damaged)] = damage[2]
		}
		if err := os.WriteFile(path, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		if pages.Check(path, pages.All) != nil {
			return
		}
		db, err := bbolt.Open(path, 0o600, &bbolt.Options{NoSync: true})
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		err = db.Update(func(tx *bbolt.Tx) error {
			return tx.ForEach(func(_ []byte, bucket *bbolt.Bucket) error { return readAndWrite(bucket) })
		})
		if err != nil {
			t.Fatal(err)
		}
	})
}

func readAndWrite(bucket *bbolt.Bucket) error {
	if bucket == nil { // damage can turn a bucket into a record, which the tallies notice
		return nil
	}
	err := bucket.ForEach(func(key, value []byte) error {
		_ = slices.Clone(value)
		return readAndWrite(bucket.Bucket(key))
	})
	if err != nil {
		return err
	}
	return bucket.Put([]byte("a new key"), nil)
}
