package store

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"

	bolt "go.etcd.io/bbolt"
)

// decoders holds, for each declared bucket, a check that a record is read whole.
var decoders = map[string]func(data []byte) error{}

func declare[T any](name string) []byte {
	decoders[name] = func(data []byte) error {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.DisallowUnknownFields()
		return decoder.Decode(new(T))
	}
	return []byte(name)
}

// declareBinary declares a bucket of records of a fixed size.
func declareBinary[T any](name string) []byte {
	decoders[name] = func(data []byte) error {
		if size := binary.Size(new(T)); len(data) != size {
			return fmt.Errorf("it has %d bytes, not %d", len(data), size)
		}
		return nil
	}
	return []byte(name)
}

// Inventory counts the records in each declared bucket. It fails on one that this build could not read whole.
func (tx *Tx) Inventory() (map[string]int, error) {
	counts := map[string]int{}
	for name := range decoders {
		counts[name] = 0
	}
	return counts, tx.bolt.ForEach(func(name []byte, bucket *bolt.Bucket) error {
		decode := decoders[string(name)]
		if decode == nil {
			return fmt.Errorf("this build does not know the records %s", name)
		}
		return bucket.ForEach(func(key, data []byte) error {
			counts[string(name)]++
			content, err := unseal(name, key, data)
			if err != nil {
				return err
			}
			if err := decode(content); err != nil {
				return fmt.Errorf("damaged record %s/%s: %w", name, key, err)
			}
			return nil
		})
	})
}
