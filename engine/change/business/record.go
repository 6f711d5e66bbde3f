package business

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/otflash/flash/store"
)

// A Record is one version of a business record. One that is yet to be created has no ID.
type Record struct {
	ID      string `json:"recordId,omitempty"`
	Object  string `json:"objectKey"`
	Version int    `json:"version"`
	State   string `json:"state"`
	Fields  Fields `json:"fields"`
}

// An Event is what made one version of a record, with that version's state and fields.
type Event struct {
	Version int       `json:"version"`
	At      time.Time `json:"at"`
	// Command is empty where the record was imported, from the table Source.
	Command    string `json:"commandType,omitempty"`
	Source     string `json:"importedFrom,omitempty"`
	User       string `json:"user"`
	ApprovedBy string `json:"approvedBy,omitempty"`
	PlanID     string `json:"planId,omitempty"`
	ReleaseID  string `json:"releaseId"`
	State      string `json:"state"`
	Fields     Fields `json:"fields"`
}

// A tally counts an object's records. None is ever deleted, so Total also numbers them.
type tally struct {
	Total   int            `json:"total"`
	ByState map[string]int `json:"byState"`
	// Writes grows with every change to them.
	Writes int `json:"writes,omitzero"`
}

var (
	// records is keyed by system, object and number, and history by those and the version.
	records = store.NewBucket[Record]("business_records")
	history = store.NewBucket[Event]("business_history")
	// byState maps a system, object, state and number to a record's id.
	byState = store.NewBucket[string]("business_states")
	tallies = store.NewBucket[tally]("business_tallies")
)

func prefix(parts ...string) string { return strings.Join(parts, "/") + "/" }

// splitID takes a record's id apart, into its object and its number as keys spell it.
func splitID(id string) (object, number string) {
	dash := strings.LastIndex(id, "-")
	n, _ := strconv.ParseUint(id[dash+1:], 10, 64) // no record has the number 0
	return id[:max(dash, 0)], fmt.Sprintf("%012d", n)
}

func recordKey(system, id string) string {
	object, number := splitID(id)
	return prefix(system, object) + number
}

func stateKey(system string, record Record) string {
	_, number := splitID(record.ID)
	return prefix(system, record.Object, record.State) + number
}

// save writes new versions of one object's records with their history, index and counts, and gives new records
// their ids. Their unique values must have been checked.
func save(tx *store.Tx, system string, of Object, cause Event, versions []Record) error {
	object, held := of.Key, map[string]string{}
	counts, found, err := tallies.Get(tx, prefix(system, object))
	if err != nil {
		return err
	}
	if !found {
		counts.ByState = map[string]int{}
	}
	counts.Writes++
	for i := range versions {
		record := &versions[i]
		if record.ID == "" {
			counts.Total++
			record.ID = object + "-" + strconv.Itoa(counts.Total)
		} else {
			old, _, err := records.Get(tx, recordKey(system, record.ID))
			err = errors.Join(err, byState.Delete(tx, stateKey(system, old)), letGo(tx, system, of, old))
			if err != nil {
				return err
			}
			counts.ByState[old.State]--
		}
		counts.ByState[record.State]++
		for _, value := range uniqueValues(system, of, *record) {
			held[value.key] = record.ID
		}
		key := recordKey(system, record.ID)
		cause.Version, cause.State, cause.Fields = record.Version, record.State, record.Fields
		eventKey := fmt.Sprintf("%s/%09d", key, record.Version)
		if err := errors.Join(records.Put(tx, key, *record), history.Put(tx, eventKey, cause)); err != nil {
			return err
		}
	}
	// Within one transaction, bbolt takes quadratic time over keys that come out of order.
	inKeyOrder := func(a, b Record) int { return cmp.Compare(a.State+"/", b.State+"/") }
	for _, record := range slices.SortedStableFunc(slices.Values(versions), inKeyOrder) {
		if err := byState.Put(tx, stateKey(system, record), record.ID); err != nil {
			return err
		}
	}
	return errors.Join(hold(tx, held), tallies.Put(tx, prefix(system, object), counts))
}
