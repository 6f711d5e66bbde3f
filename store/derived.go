package store

import "sync"

// Derived keeps values that were computed from one generation of the Directory. It forgets them all when a later
// generation comes, or when they outgrow its budget. It is safe for concurrent use.
type Derived[K comparable, V any] struct {
	// Budget bounds the sum of the values' sizes.
	Budget int

	mu         sync.RWMutex
	generation uint64
	values     map[K]V
	size       int
}

// Get returns the value that was kept for a key in a generation.
func (d *Derived[K, V]) Get(generation uint64, key K) (value V, found bool) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if generation == d.generation {
		value, found = d.values[key]
	}
	return value, found
}

// Put keeps a value, unless its generation is past.
func (d *Derived[K, V]) Put(generation uint64, key K, value V, size int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if generation < d.generation {
		return
	}
	if d.values == nil || generation > d.generation || d.size+size > d.Budget {
		d.generation, d.values, d.size = generation, map[K]V{}, 0
	}
	d.values[key] = value
	d.size += size
}
