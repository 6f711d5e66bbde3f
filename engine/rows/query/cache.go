package query

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// What Go spends on an entry and on a cell beyond their text.
const (
	entryFootprint = 512
	cellFootprint  = 40
)

// A cache keeps the most recently used answers within a budget of bytes. Nothing is ever
// invalidated: a key holds all that the rows of its answer depend on.
type cache struct {
	mu      sync.Mutex
	answers *simplelru.LRU[string, *answer]
	free    int64
}

func newCache(budget int64) *cache {
	c := &cache{free: budget}
	// NewLRU fails only for a size below one.
	c.answers, _ = simplelru.NewLRU(math.MaxInt, func(_ string, evicted *answer) { c.free += evicted.footprint() })
	return c
}

func (a *answer) footprint() int64 {
	size := entryFootprint + a.bytes
	for _, row := range a.rows {
		size += (len(row) + 1) * cellFootprint
	}
	for _, warning := range a.review.Warnings {
		size += len(warning.Message)
	}
	return int64(size)
}

func (c *cache) get(key string) (*answer, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.answers.Get(key)
}

func (c *cache) put(key string, found *answer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answers.Remove(key)
	c.answers.Add(key, found)
	c.free -= found.footprint()
	for c.free < 0 {
		c.answers.RemoveOldest()
	}
}
