package store

import (
	"fmt"
	"strconv"
	"strings"
)

// An ID names a user or a resource. IDs are never reused, and zero means none.
// In JSON it is a decimal string; an integer is read too, exactly.
type ID uint64

var counters = NewBucket[uint64]("counters")

// NextID allocates an ID.
func (tx *Tx) NextID() (ID, error) {
	last, _, err := counters.Get(tx, "id")
	if err != nil {
		return 0, err
	}
	return ID(last + 1), counters.Put(tx, "id", last+1)
}

func (id ID) String() string { return strconv.FormatUint(uint64(id), 10) }

// Key is the ID as a bucket key, padded so that keys sort as numbers do.
func (id ID) Key() string { return fmt.Sprintf("%020d", uint64(id)) }

// MarshalJSON writes a string, which JavaScript clients cannot round.
func (id ID) MarshalJSON() ([]byte, error) { return []byte(`"` + id.String() + `"`), nil }

// UnmarshalJSON reads a decimal string or an integer.
func (id *ID) UnmarshalJSON(data []byte) error {
	parsed, err := ParseID(strings.Trim(string(data), `"`))
	if err != nil {
		return fmt.Errorf("%.40s is not a decimal id", data)
	}
	*id = parsed
	return nil
}

// ParseID reads what String or Key wrote. The ID is zero if it fails.
func ParseID(text string) (ID, error) {
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, err
	}
	return ID(n), nil
}
