package job

import (
	"cmp"
	"encoding/json"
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
var outcomes = store.OwnedBucket("keyed_outcomes", func(key string, _ outcome) string { return key[:strings.IndexByte(key, '/')] })

func recall[T any](tx *store.Tx, caller engine.Caller, purpose, key string, input any) (result T, first outcome, err error) {
	hash, err := engine.CanonicalSHA256(input)
	if err := cmp.Or(CheckKey(key, 1), err); err != nil {
		return result, first, err
	}
	first, found, err := outcomes.Get(tx, caller.GrantID+"/"+purpose+"/"+key)
	switch {
	case !found:
		return result, outcome{InputHash: hash}, err
	case first.InputHash != hash:
		return result, first, KeyReused(key)
	}
	err = json.Unmarshal(first.Result, &result)
	return result, first, err
}

// Recall returns what Once gave for a key before, if it did.
func Recall[T any](db *store.DB, caller engine.Caller, purpose, key string, input any) (result T, found bool, err error) {
	err = db.View(func(tx *store.Tx) error {
		var first outcome
		result, first, err = recall[T](tx, caller, purpose, key, input)
		found = first.Result != nil
		return err
	})
	return result, found, err
}

// Once runs change the first time that a Grant uses a key for a purpose, and keeps its result in the
// same transaction. The same input then gives that result again, and other input is refused.
func Once[T any](db *store.DB, caller engine.Caller, purpose, key string, input any, change func(*store.Tx) (T, error)) (result T, err error) {
	err = db.Update(func(tx *store.Tx) error {
		var first outcome
		if result, first, err = recall[T](tx, caller, purpose, key, input); err != nil || first.Result != nil {
			return err
		}
		if result, err = change(tx); err != nil {
			return err
		}
		first.Result, err = json.Marshal(result)
		return cmp.Or(err, outcomes.Put(tx, caller.GrantID+"/"+purpose+"/"+key, first))
	})
	return result, err
}
