package access

import (
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"

	"github.com/otflash/flash/engine"
)

// CodeRateLimited reports a caller who asks too often.
var CodeRateLimited = engine.TooFrequent.Code("RATE_LIMITED")

// limitedKeys bounds a Limiter's memory. The key unused for longest is forgotten.
const limitedKeys = 20_000

// A Limiter allows each key a number of events in a period, at once or spread out.
type Limiter struct {
	events int
	refill rate.Limit
	now    engine.Clock

	mu      sync.Mutex
	buckets *simplelru.LRU[string, *rate.Limiter]
}

// NewLimiter returns a Limiter of events per period.
func NewLimiter(events int, period time.Duration, now engine.Clock) *Limiter {
	buckets, _ := simplelru.NewLRU[string, *rate.Limiter](limitedKeys, nil) // fails only for a size below one
	return &Limiter{events: events, refill: rate.Limit(float64(events) / period.Seconds()), now: now, buckets: buckets}
}

// Take counts one event and returns zero, or else how many seconds the key must wait.
func (l *Limiter) Take(key string) (waitSeconds int) { return l.TakeMany(key, 1) }

// TakeMany is Take for several events at once.
func (l *Limiter) TakeMany(key string, events int) (waitSeconds int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	bucket, known := l.buckets.Get(key)
	if !known {
		bucket = rate.NewLimiter(l.refill, l.events)
		l.buckets.Add(key, bucket)
	}
	now := l.now()
	if bucket.AllowN(now, events) {
		return 0
	}
	return 1 + int((float64(events)-bucket.TokensAt(now))/float64(l.refill))
}

func (l *Limiter) forget(key string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.buckets.Remove(key)
}
