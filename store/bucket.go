package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
)

// A Bucket is a named set of JSON records of one type, ordered by key.
// It comes into being with its first record.
type Bucket[T any] struct {
	name                  []byte
	inDirectory, memoized bool
}

// ErrStop ends Each early without failing it.
var ErrStop = errors.New("stop iteration")

// NewBucket declares a bucket. Its name and T's JSON names are part of the state format.
func NewBucket[T any](name string) Bucket[T] { return Bucket[T]{name: declare[T](name)} }

// Get returns the record at key and whether there is one.
func (b Bucket[T]) Get(tx *Tx, key string) (record T, found bool, err error) {
	bucket := tx.bolt.Bucket(b.name)
	if err := tx.checkOnce(b.name); err != nil || bucket == nil {
		return record, false, err
	}
	data := bucket.Get([]byte(key))
	if data == nil {
		return record, false, nil
	}
	record, err = b.decode([]byte(key), data)
	return record, err == nil, err
}

// Load is Get in a transaction of its own.
func (b Bucket[T]) Load(db *DB, key string) (record T, found bool, err error) {
	err = db.View(func(tx *Tx) error {
		record, found, err = b.Get(tx, key)
		return err
	})
	return record, found, err
}

// Put writes the record at key.
func (b Bucket[T]) Put(tx *Tx, key string, record T) error {
	data, err := json.Marshal(record)
	if err != nil {
		return fmt.Errorf("encode a record of %s: %w", b.name, err)
	}
	bucket, err := tx.bolt.CreateBucketIfNotExists(b.name)
	if err != nil {
		return fmt.Errorf("open the bucket %s: %w", b.name, err)
	}
	b.noteChange(tx)
	return tx.write(bucket, b.name, []byte(key), data)
}

// Delete removes the record at key, if there is one.
func (b Bucket[T]) Delete(tx *Tx, key string) error {
	bucket := tx.bolt.Bucket(b.name)
	if bucket == nil {
		return nil
	}
	b.noteChange(tx)
	return tx.write(bucket, b.name, []byte(key), nil)
}

func (b Bucket[T]) noteChange(tx *Tx) {
	tx.changedDirectory = tx.changedDirectory || b.inDirectory
	tx.changedMemo = tx.changedMemo || b.memoized
}

// Each visits, in key order, the records whose key starts with prefix. visit must not change the bucket.
func (b Bucket[T]) Each(tx *Tx, prefix string, visit func(key string, record T) error) error {
	if err := tx.checkOnce(b.name); err != nil {
		return err
	}
	for key, data := range b.under(tx, prefix) {
		record, err := b.decode(key, data)
		if err == nil {
			err = visit(string(key), record)
		}
		if errors.Is(err, ErrStop) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// under yields, in order, the keys that start with prefix and their encoded records.
func (b Bucket[T]) under(tx *Tx, prefix string) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, data []byte) bool) {
		bucket := tx.bolt.Bucket(b.name)
		if bucket == nil {
			return
		}
		cursor := bucket.Cursor()
		start := []byte(prefix)
		for key, data := cursor.Seek(start); key != nil && bytes.HasPrefix(key, start); key, data = cursor.Next() {
			if !yield(key, data) {
				return
			}
		}
	}
}

// Page returns, in key order, up to limit of the records under prefix, after skipping some without decoding them.
func (b Bucket[T]) Page(tx *Tx, prefix string, skip, limit int) (records []T, err error) {
	if err := tx.checkOnce(b.name); err != nil {
		return nil, err
	}
	for key, data := range b.under(tx, prefix) {
		if len(records) >= limit {
			break
		}
		if skip > 0 {
			skip--
			continue
		}
		record, err := b.decode(key, data)
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, nil
}

// List returns, in key order, the records whose key starts with prefix.
func (b Bucket[T]) List(tx *Tx, prefix string) ([]T, error) {
	var records []T
	err := b.Each(tx, prefix, func(_ string, record T) error {
		records = append(records, record)
		return nil
	})
	return records, err
}

// DeleteWhere removes the records under prefix that match.
func (b Bucket[T]) DeleteWhere(tx *Tx, prefix string, match func(T) bool) error {
	var keys []string
	err := b.Each(tx, prefix, func(key string, record T) error {
		if match(record) {
			keys = append(keys, key)
		}
		return nil
	})
	for _, key := range keys {
		if err == nil {
			err = b.Delete(tx, key)
		}
	}
	return err
}

func (b Bucket[T]) decode(key, stored []byte) (record T, err error) {
	content, err := unseal(b.name, key, stored)
	if err != nil {
		return record, err
	}
	if err := json.Unmarshal(content, &record); err != nil {
		return record, damagedRecords(b.name, fmt.Errorf("damaged record %s/%s: %w", b.name, key, err))
	}
	return record, nil
}
