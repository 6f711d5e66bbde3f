package store

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// bbolt has no checksums, so a flipped bit would change a rule, an amount or a passage unnoticed. Each record is
// therefore sealed: it ends in a checksum of its key and itself, which every read checks. A record that has gone,
// or that lies under another key, is never read; so each bucket also has a tally of its records, which is checked
// before a process first reads from it.

const sealSize = 4

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// unsealed are the format number, which every release must be able to read, and what the audit chain proves.
var unsealed = map[string]bool{
	"meta": true, "audit": true, "audit_repeats": true, "audit_shapes": true,
	"audit_receipts": true, "audit_queries": true, "audit_query_uses": true, "audit_checkpoint": true,
}

// rebuildable are the buckets whose damage keeps nothing else from working.
var rebuildable = map[string]bool{}

// RebuildableBucket declares a bucket of records that can be made again from the user's files. See Salvage.
func RebuildableBucket[T any](name string) Bucket[T] {
	rebuildable[name] = true
	return NewBucket[T](name)
}

func checksum(key, content []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, content)
}

func seal(key, content []byte) []byte {
	return binary.BigEndian.AppendUint32(content, checksum(key, content))
}

// unseal returns the content of a stored record.
func unseal(bucket, key, stored []byte) ([]byte, error) {
	if unsealed[string(bucket)] {
		return stored, nil
	}
	end := len(stored) - sealSize
	if end < 0 || binary.BigEndian.Uint32(stored[end:]) != checksum(key, stored[:end]) {
		return nil, damagedRecords(bucket, fmt.Errorf("damaged record %s/%s: its checksum differs", bucket, key))
	}
	return stored[:end], nil
}

// A tally adds up the sizes and the seals of a bucket's records.
type tally struct {
	Bytes int64 `json:"bytes"`
	Seals int64 `json:"seals"`
}

// add counts a stored record in, or with a sign of -1 out.
func (t *tally) add(stored []byte, sign int64) {
	if len(stored) >= sealSize {
		t.Bytes += sign * int64(len(stored))
		t.Seals += sign * int64(binary.BigEndian.Uint32(stored[len(stored)-sealSize:]))
	}
}

// tallies is keyed by bucket.
var tallies = NewBucket[tally]("bucket_tallies")

func isTallied(bucket []byte) bool {
	return !unsealed[string(bucket)] && !bytes.Equal(bucket, tallies.name)
}

// tallyOf includes the transaction's own writes.
func (tx *Tx) tallyOf(bucket []byte) (tally, error) {
	if changed, found := tx.tallies[string(bucket)]; found {
		return changed, nil
	}
	stored, _, err := tallies.Get(tx, string(bucket))
	return stored, err
}

func (tx *Tx) setTally(bucket []byte, next tally) {
	if tx.tallies == nil {
		tx.tallies = map[string]tally{}
	}
	tx.tallies[string(bucket)] = next
}

// write replaces a record, or with nil content deletes it.
func (tx *Tx) write(bucket *bolt.Bucket, name, key, content []byte) error {
	if content != nil && !unsealed[string(name)] {
		content = seal(key, content)
	}
	if isTallied(name) {
		next, err := tx.tallyOf(name)
		if err != nil {
			return err
		}
		next.add(bucket.Get(key), -1)
		next.add(content, 1)
		tx.setTally(name, next)
	}
	if content == nil {
		return bucket.Delete(key)
	}
	return bucket.Put(key, content)
}

// saveTallies ends every writing transaction.
func (tx *Tx) saveTallies() (err error) {
	for name, changed := range tx.tallies {
		err = errors.Join(err, tallies.Put(tx, name, changed))
	}
	return err
}

// checkBucket reads every record of a bucket, and compares them with its tally.
func (tx *Tx) checkBucket(name []byte) error {
	var found tally
	for key, stored := range (Bucket[tally]{name: name}).under(tx, "") {
		if _, err := unseal(name, key, stored); err != nil {
			return err
		}
		found.add(stored, 1)
	}
	wanted, err := tx.tallyOf(name)
	if err == nil && found != wanted {
		err = damagedRecords(name, fmt.Errorf("the records %s are not those that were written", name))
	}
	return err
}

// checkBuckets checks the chosen ones among the buckets that there are, or should be. Those that can be made again
// come last, so that they hide no worse damage.
func (tx *Tx) checkBuckets(choose func(name string, wanted tally) bool) error {
	all := map[string]tally{}
	_ = tx.bolt.ForEach(func(name []byte, _ *bolt.Bucket) error { // the function never fails
		if isTallied(name) {
			all[string(name)] = tally{}
		}
		return nil
	})
	err := tallies.Each(tx, "", func(name string, wanted tally) error {
		all[name] = wanted
		return nil
	})
	for _, last := range []bool{false, true} {
		for _, name := range slices.Sorted(maps.Keys(all)) {
			if err == nil && rebuildable[name] == last && choose(name, all[name]) {
				err = tx.checkBucket([]byte(name))
			}
		}
	}
	return err
}

// checkOnce checks a bucket that was too large to be checked at the start.
func (tx *Tx) checkOnce(name []byte) error {
	isChecked := tx.db.checkedLater[string(name)]
	if isChecked == nil || isChecked.Load() {
		return nil
	}
	err := tx.checkBucket(name)
	isChecked.Store(err == nil)
	return err
}

// sealAll gives their seals and tallies to the records of a file from before there were any.
func (tx *Tx) sealAll() error {
	if _, err := tx.bolt.CreateBucket(tallies.name); err != nil {
		return err
	}
	return tx.bolt.ForEach(func(name []byte, bucket *bolt.Bucket) error {
		if !isTallied(name) {
			return nil
		}
		var keys [][]byte
		for key, content := range (Bucket[tally]{name: name}).under(tx, "") {
			if !json.Valid(content) {
				return damagedRecords(name, fmt.Errorf("damaged record %s/%s", name, key))
			}
			keys = append(keys, key)
		}
		var total tally
		for _, key := range keys {
			sealed := seal(key, bytes.Clone(bucket.Get(key)))
			total.add(sealed, 1)
			if err := bucket.Put(key, sealed); err != nil {
				return err
			}
		}
		tx.setTally(name, total)
		return nil
	})
}

// Salvage deletes the bucket's damaged records, and takes those that are left to be all that it has.
func (b Bucket[T]) Salvage(tx *Tx) (err error) {
	var whole tally
	var damaged [][]byte
	for key, stored := range b.under(tx, "") {
		if _, err := unseal(b.name, key, stored); err != nil {
			damaged = append(damaged, key)
		} else {
			whole.add(stored, 1)
		}
	}
	for _, key := range damaged {
		err = errors.Join(err, tx.bolt.Bucket(b.name).Delete(key))
	}
	tx.setTally(b.name, whole)
	return err
}
