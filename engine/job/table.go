package job

import (
	"sync"
	"time"

	"github.com/otflash/flash/engine"
)

// TableLimits say how many values a Table holds, and for how long.
type TableLimits[T any] struct {
	Lifetime time.Duration
	// RenewOnUse starts a value's Lifetime again whenever it is read.
	RenewOnUse bool
	// PerGrant and Total cap the values of one Grant and of all together. Zero is no cap.
	PerGrant, Total int
	// CanEvict, if set, picks the values that may make room: a Grant at its cap then loses
	// the one that would expire first. Without it, a full table takes no more.
	CanEvict func(T) bool
	// OnDrop, if set, is told of each value that has expired or was evicted.
	OnDrop func(T)
}

// A Table holds values in memory, such as sessions, until they expire. Each belongs to one Grant,
// and does not exist for any other.
type Table[T any] struct {
	now    engine.Clock
	limits TableLimits[T]

	mu   sync.Mutex
	rows map[string]*row[T]
}

type row[T any] struct {
	grantID string
	value   T
	expires time.Time
}

// NewTable returns an empty Table.
func NewTable[T any](now engine.Clock, limits TableLimits[T]) *Table[T] {
	return &Table[T]{now: now, limits: limits, rows: map[string]*row[T]{}}
}

// Add keeps a value under a new id and says when it expires. It reports false if there is no room.
func (t *Table[T]) Add(grantID, id string, value T) (expires time.Time, added bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.dropExpired()
	if !t.makeRoom(grantID) {
		return time.Time{}, false
	}
	expires = t.now().Add(t.limits.Lifetime)
	t.rows[id] = &row[T]{grantID: grantID, value: value, expires: expires}
	return expires, true
}

func (t *Table[T]) dropExpired() {
	now := t.now()
	for id, r := range t.rows {
		if !now.Before(r.expires) {
			t.drop(id)
		}
	}
}

func (t *Table[T]) drop(id string) {
	if t.limits.OnDrop != nil {
		t.limits.OnDrop(t.rows[id].value)
	}
	delete(t.rows, id)
}

// makeRoom reports whether a Grant can have another value, having evicted one if it must.
func (t *Table[T]) makeRoom(grantID string) bool {
	if t.limits.Total > 0 && len(t.rows) >= t.limits.Total {
		return false
	}
	owned, oldest := 0, ""
	for id, r := range t.rows {
		if r.grantID != grantID {
			continue
		}
		owned++
		canEvict := t.limits.CanEvict != nil && t.limits.CanEvict(r.value)
		if canEvict && (oldest == "" || r.expires.Before(t.rows[oldest].expires)) {
			oldest = id
		}
	}
	if t.limits.PerGrant == 0 || owned < t.limits.PerGrant {
		return true
	}
	if oldest == "" {
		return false
	}
	t.drop(oldest)
	return true
}

// Get returns one of a Grant's values, unless it has expired.
func (t *Table[T]) Get(grantID, id string) (value T, found bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	r, now := t.rows[id], t.now()
	if r == nil || r.grantID != grantID || !now.Before(r.expires) {
		return value, false
	}
	if t.limits.RenewOnUse {
		r.expires = now.Add(t.limits.Lifetime)
	}
	return r.value, true
}

// List returns a Grant's values, in no order.
func (t *Table[T]) List(grantID string) []T {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.dropExpired()
	var values []T
	for _, r := range t.rows {
		if r.grantID == grantID {
			values = append(values, r.value)
		}
	}
	return values
}

// Remove forgets a value.
func (t *Table[T]) Remove(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.rows, id)
}
