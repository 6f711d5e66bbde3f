package index

import (
	"context"
	"math"
	"sync"

	bleve "github.com/blevesearch/bleve_index_api"
)

// maxCachedPostings bounds the cache at 32 MB.
const maxCachedPostings = 4 << 20

// A posting is an entry that holds a term, by its number within one snapshot of the index.
type posting struct {
	entry         uint32
	count, length uint16
}

// A postingsCache keeps the decoded postings of one snapshot. Common terms cost the most to decode, and recur the most.
type postingsCache struct {
	snapshot bleve.IndexReader
	mu       sync.Mutex
	byTerm   map[string][]posting
	size     int
}

func (x *Index) postingsOf(snapshot bleve.IndexReader) *postingsCache {
	cache := x.postings.Load()
	if cache == nil || cache.snapshot != snapshot {
		cache = &postingsCache{snapshot: snapshot, byTerm: map[string][]posting{}}
		x.postings.Store(cache)
	}
	return cache
}

func (c *postingsCache) get(ctx context.Context, term string) ([]posting, error) {
	c.mu.Lock()
	postings, cached := c.byTerm[term]
	c.mu.Unlock()
	if cached {
		return postings, nil
	}
	postings, err := c.decode(ctx, term)
	if err != nil || len(postings) == 0 {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	const overhead = 16 // of a map entry, in postings
	c.size += len(postings) + overhead
	if c.size > maxCachedPostings {
		c.byTerm = map[string][]posting{}
		c.size = len(postings)
	}
	c.byTerm[term] = postings
	return postings, nil
}

func (c *postingsCache) decode(ctx context.Context, term string) ([]posting, error) {
	reader, err := c.snapshot.TermFieldReader(ctx, []byte(term), termsField, true, true, false)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	postings := make([]posting, 0, reader.Count())
	var reused bleve.TermFieldDoc
	for {
		next, err := reader.Next(reused.Reset())
		if next == nil {
			return postings, err
		}
		// Bleve's norm is the inverse square root of the length.
		length := min(math.Round(1/(next.Norm*next.Norm)), math.MaxUint16)
		count := min(next.Freq, math.MaxUint16)
		postings = append(postings, posting{
			entry:  uint32(next.ID.Value()),
			count:  uint16(count),
			length: uint16(length),
		})

	}
}
