package values

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/sync/singleflight"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
)

// The limits on the values that can stand bare in a search or a question.
const (
	MaxColumnValues = 200_000
	MaxValueChars   = 100
	// MaxBytes bounds the values of one call's tables. Past it, the columns with the most go without.
	MaxBytes = 192 << 20
	// keptBytes bounds the cache, over all users. It holds all that one call needs, so a call never evicts its own.
	keptBytes  = MaxBytes + 64<<20
	keptTables = 4096
	// liveFor is the longest that the values of a table in Doris are taken to be the same.
	liveFor = time.Minute
)

// Known holds the values of text columns. A column with too many has none, and nor has a view's.
type Known map[*meaning.Column]*List

// tableLists holds the lists of a table's text columns, in their order.
type tableLists []*List

func (lists tableLists) bytes() (total int) {
	for _, list := range lists {
		total += list.bytes()
	}
	return total
}

// A Service reads values through the road to rows, and keeps them for each version of a table and each policy.
type Service struct {
	query *query.Service
	now   func() time.Time

	reading singleflight.Group
	mu      sync.Mutex
	kept    *simplelru.LRU[string, tableLists]
	bytes   int
}

// NewService returns a Service.
func NewService(queries *query.Service, now func() time.Time) *Service {
	s := &Service{query: queries, now: now}
	evicted := func(_ string, lists tableLists) { s.bytes -= lists.bytes() }
	s.kept, _ = simplelru.NewLRU(keptTables, evicted) // fails only for a size below one
	return s
}

// Of returns the values of some tables of a model that is the caller's, computed for this call.
func (s *Service) Of(
	ctx context.Context, caller engine.Caller, model *meaning.Model, tables []*meaning.Table,
) (Known, error) {
	known, room := Known{}, MaxBytes
	for _, table := range tables {
		isNoText := func(c *meaning.Column) bool { return c.Type.Kind != sql.Varchar }
		columns := slices.DeleteFunc(slices.Clone(table.Columns), isNoText)
		if len(columns) == 0 || table.IsView {
			continue
		}
		lists, err := s.listsOf(ctx, scan{s, caller, model, table}, columns, room)
		if err != nil {
			return nil, err
		}
		room -= lists.bytes()
		for i, column := range columns {
			known[column] = lists[i]
		}
	}
	return known, nil
}

func (s *Service) listsOf(ctx context.Context, from scan, columns []*meaning.Column, room int) (tableLists, error) {
	key := s.keyOf(from, columns)
	s.mu.Lock()
	lists, found := s.kept.Get(key)
	s.mu.Unlock()
	if found {
		return lists, nil
	}
	// Each keystroke asks for suggestions, and all of them share one reading.
	done := s.reading.DoChan(key, func() (any, error) {
		lists, err := from.read(ctx, columns)
		if err == nil {
			s.keep(key, lists.within(room))
		}
		return lists, err
	})
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case read := <-done:
		if read.Err != nil && read.Shared && ctx.Err() == nil {
			return from.read(ctx, columns) // the call that was reading may have been cancelled
		}
		lists, _ = read.Val.(tableLists)
		return lists, read.Err
	}
}

func (s *Service) keyOf(from scan, columns []*meaning.Column) string {
	table, view := from.table, from.model.View
	names := engine.Map(columns, func(c *meaning.Column) string { return c.Name })
	key := fmt.Sprint(view.PolicyHash, " ", table.ID, "\x00", strings.Join(names, "\x00"))
	for _, read := range append([]*access.Table{table.Table}, table.Parents...) {
		key += "\x00" + read.Version.Number.String()
		// A table that is queried in place changes without a new version.
		if read.Version.Live != "" {
			key += s.now().Truncate(liveFor).String()
		}
	}
	return key
}

// within drops the largest lists until the rest fit.
func (lists tableLists) within(room int) tableLists {
	for lists.bytes() > max(room, 0) {
		largest := slices.MaxFunc(lists, func(a, b *List) int { return a.bytes() - b.bytes() })
		lists[slices.Index(lists, largest)] = nil
	}
	return lists
}

func (s *Service) keep(key string, lists tableLists) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.kept.Remove(key)
	s.kept.Add(key, lists)
	s.bytes += lists.bytes()
	for s.bytes > keptBytes {
		s.kept.RemoveOldest()
	}
}
