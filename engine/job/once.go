package job

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

// An outcome is what a keyed request gave the first time.
type outcome struct {
	InputHash string          `json:"inputHash"`
	Result    json.RawMessage `json:"result"`
}

// outcomes is keyed by Grant, purpose and idempotency key.
var outcomes = store.OwnedBucket("keyed_outcomes", func(key string, _ outcome) string {
	grantID, _, _ := strings.Cut(key, "/")
	return grantID
})

// Keys remembers what each idempotency key gave, for one purpose.
type Keys[T any] struct {
	purpose string
	// isKept reports whether the record that a result names still exists. It is nil if results name none.
	isKept func(*store.Tx, T) (bool, error)
}

// NewKeys declares the keys of a purpose. They last as long as their Grant. The purpose is part of the state format.
func NewKeys[T any](purpose string) Keys[T] { return Keys[T]{purpose: purpose} }

// NewRecordKeys declares keys that each give the id of a record. A key lasts only as long as its record:
// once that is deleted, the key is new again.
func NewRecordKeys[R any](purpose string, records store.Bucket[R]) Keys[string] {
	return Keys[string]{purpose: purpose, isKept: func(tx *store.Tx, id string) (bool, error) {
		_, found, err := records.Get(tx, id)
		return found, err
	}}
}

// Once runs change the first time that a Grant uses a key, and keeps its result in the same transaction.
// The same input then gives that result again, and other input is refused.
func (k Keys[T]) Once(
	db *store.DB, caller engine.Caller, key string, input any, change func(*store.Tx) (T, error),
) (result T, err error) {
	keyed, err := UsualKey.With(key, input)
	if err != nil {
		return result, err
	}
	err = db.Update(func(tx *store.Tx) error {
		var repeated bool
		result, repeated, err = k.recall(tx, caller, keyed)
		if err != nil || repeated {
			return err
		}
		result, err = change(tx)
		if err != nil {
			return err
		}
		data, err := json.Marshal(result)
		if err != nil {
			return fmt.Errorf("encode the outcome of a %s request: %w", k.purpose, err)
		}
		return outcomes.Put(tx, k.place(caller, key), outcome{InputHash: keyed.InputHash, Result: data})
	})
	return result, err
}

// Recall returns what Once gave for a key before, if it did. It spares a repeated request costly preparation.
func (k Keys[T]) Recall(db *store.DB, caller engine.Caller, key string, input any) (result T, found bool, err error) {
	keyed, err := UsualKey.With(key, input)
	if err != nil {
		return result, false, err
	}
	err = db.View(func(tx *store.Tx) error {
		result, found, err = k.recall(tx, caller, keyed)
		return err
	})
	return result, found, err
}

func (k Keys[T]) place(caller engine.Caller, key string) string {
	return caller.GrantID + "/" + k.purpose + "/" + key
}

func (k Keys[T]) recall(tx *store.Tx, caller engine.Caller, keyed Keyed) (result T, found bool, err error) {
	first, found, err := outcomes.Get(tx, k.place(caller, keyed.Key))
	if !found {
		return result, false, err
	}
	result, stands, err := k.resultOf(tx, first)
	if !stands {
		return result, false, err
	}
	return result, true, keyed.Repeats(first.InputHash)
}

// resultOf decodes an outcome, which stands unless its record has gone.
func (k Keys[T]) resultOf(tx *store.Tx, kept outcome) (result T, stands bool, err error) {
	if err := json.Unmarshal(kept.Result, &result); err != nil {
		return result, false, fmt.Errorf("decode the outcome of a %s request: %w", k.purpose, err)
	}
	if k.isKept == nil {
		return result, true, nil
	}
	stands, err = k.isKept(tx, result)
	return result, stands, err
}

// Sweep deletes the keys whose records have gone.
func (k Keys[T]) Sweep(tx *store.Tx) error {
	var spent []string
	err := outcomes.Each(tx, "", func(place string, kept outcome) error {
		if strings.Split(place, "/")[1] != k.purpose {
			return nil
		}
		_, stands, err := k.resultOf(tx, kept)
		if err == nil && !stands {
			spent = append(spent, place)
		}
		return err
	})
	for _, place := range spent {
		err = errors.Join(err, outcomes.Delete(tx, place))
	}
	return err
}
