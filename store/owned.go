package store

import "errors"

// ownedBuckets holds, for each bucket whose records only their Grant can read, a way to delete those of
// Grants that are gone.
var ownedBuckets []func(tx *Tx, isGone func(grantID string) bool) error

// OwnedBucket declares a bucket whose records go when their Grant does.
func OwnedBucket[T any](name string, grantOf func(key string, record T) string) Bucket[T] {
	b := NewBucket[T](name)
	ownedBuckets = append(ownedBuckets, func(tx *Tx, isGone func(string) bool) error {
		var orphans []string
		err := b.Each(tx, "", func(key string, record T) error {
			if isGone(grantOf(key, record)) {
				orphans = append(orphans, key)
			}
			return nil
		})
		for _, key := range orphans {
			err = errors.Join(err, b.Delete(tx, key))
		}
		return err
	})
	return b
}

// DeleteOrphans deletes the records of Grants that are no longer on record.
func (tx *Tx) DeleteOrphans() error {
	exists := map[string]bool{}
	err := Grants.Each(tx, "", func(id string, _ Grant) error {
		exists[id] = true
		return nil
	})
	for i := 0; i < len(ownedBuckets) && err == nil; i++ {
		err = ownedBuckets[i](tx, func(id string) bool { return !exists[id] })
	}
	return err
}
