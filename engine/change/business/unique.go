package business

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
)

// holders maps a system, object, unique field and the hash of a value to the id of the record that has it.
var holders = store.NewBucket[string]("business_unique_values")

// A uniqueValue is a record's value in a unique field, with its key in holders.
type uniqueValue struct{ field, key string }

// uniqueValues leaves out NULL, which any number of records may have.
func uniqueValues(system string, object Object, record Record) (values []uniqueValue) {
	for _, field := range object.Unique {
		if value := record.Fields[field]; value != nil {
			key := prefix(system, object.Key, field) + engine.SHA256(fmt.Append(nil, value))
			values = append(values, uniqueValue{field, key})
		}
	}
	return values
}

// checkUnique refuses a record that has another's value. It does not say whose: the user may not see that one.
func checkUnique(tx *store.Tx, system string, object Object, record Record) error {
	for _, value := range uniqueValues(system, object, record) {
		holder, isTaken, err := holders.Get(tx, value.key)
		if err != nil {
			return err
		}
		if isTaken && holder != record.ID {
			return message.Error(CodeNotUnique, "business/value_taken", object.Key, value.field)
		}
	}
	return nil
}

// checkUniqueRows refuses imported records that repeat a value, among themselves or of a stored record.
func checkUniqueRows(tx *store.Tx, system string, from source, made []Record) error {
	rowOf := map[string]int{}
	for i, record := range made {
		for _, value := range uniqueValues(system, from.object, record) {
			holder, isTaken, err := holders.Get(tx, value.key)
			if err != nil {
				return err
			}
			other := phrase.From(holder)
			if row, isRepeated := rowOf[value.key]; isRepeated {
				isTaken, other = true, phrase.Of("business/row", row)
			}
			if isTaken {
				return message.Error(CodeNotUnique, "business/row_repeats_value",
					i+1, from.table, value.field, fmt.Sprint(record.Fields[value.field]), other)
			}
			rowOf[value.key] = i + 1
		}
	}
	return nil
}

// hold stores which record has each value. Within one transaction, bbolt takes quadratic time over keys that come
// out of order.
func hold(tx *store.Tx, held map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(held)) {
		if err := holders.Put(tx, key, held[key]); err != nil {
			return err
		}
	}
	return nil
}

// letGo frees the unique values of a record's earlier version.
func letGo(tx *store.Tx, system string, object Object, old Record) (err error) {
	for _, value := range uniqueValues(system, object, old) {
		err = errors.Join(err, holders.Delete(tx, value.key))
	}
	return err
}

// indexAnew finds who holds each value under an object's next form. Records that share one are stranded.
func indexAnew(tx *store.Tx, system string, object Object, stranded strandedRecords) error {
	err := holders.DeleteWhere(tx, prefix(system, object.Key), func(string) bool { return true })
	if err != nil || len(object.Unique) == 0 {
		return err
	}
	held, isNamed := map[string]string{}, map[string]bool{}
	err = records.Each(tx, prefix(system, object.Key), func(_ string, record Record) error {
		for _, value := range uniqueValues(system, object, record) {
			first, isTaken := held[value.key]
			if !isTaken {
				held[value.key] = record.ID
				continue
			}
			cause := phrase.Of("business/value_shared", value.field, object.Key)
			if !isNamed[value.key] {
				isNamed[value.key] = true
				stranded.add(cause, first)
			}
			stranded.add(cause, record.ID)
		}
		return nil
	})
	return errors.Join(err, hold(tx, held))
}
