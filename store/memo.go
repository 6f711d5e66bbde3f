package store

import (
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
)

// memoSize is how many credentials are kept decoded.
const memoSize = 4096

// A memo keeps the records that every call reads. A commit that changes one outdates them all before it returns.
type memo struct {
	generation atomic.Uint64
	records    *lru.Cache[memoKey, any]
}

type memoKey struct {
	generation  uint64
	bucket, key string
}

func memoBucket[T any](name string) Bucket[T] {
	return Bucket[T]{name: declare[T](name), memoized: true}
}

// Shared is Load for a bucket of credentials. The record is shared between callers and must not be changed.
func (b Bucket[T]) Shared(db *DB, key string) (record T, found bool, err error) {
	at := memoKey{db.memo.generation.Load(), string(b.name), key}
	if known, found := db.memo.records.Get(at); found {
		return known.(T), true, nil
	}
	record, found, err = b.Load(db, key)
	if found && b.memoized {
		db.memo.records.Add(at, record)
	}
	return record, found, err
}
