package business

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// A window is the part of a list that one page still has to skip and to take.
type window struct{ skip, room, total int }

func windowOf(paging engine.Paging) *window {
	size := min(max(cmp.Or(paging.PageSize, engine.DefaultPageSize), 1), engine.MaxPageSize)
	return &window{skip: max(paging.Page-1, 0) * size, room: size}
}

// pass moves over the list's next count items, and returns which of them are on the page.
func (w *window) pass(count int) (skip, take int) {
	skip = min(w.skip, count)
	take = min(w.room, count-skip)
	w.skip -= skip
	w.room -= take
	w.total += count
	return skip, take
}

func pageOf[T any](items []T, paging engine.Paging, total int) engine.List[T] {
	return engine.List[T]{
		Items:   append([]T{}, items...),
		Total:   total,
		HasMore: windowOf(paging).skip+len(items) < total,
	}
}

// list returns the window's part of the records of an object that meet a condition, oldest first:
// those in a state, through the index, or else all.
func (d systemView) list(tx *store.Tx, object, state string, condition Expression, w *window) ([]Record, error) {
	if condition != always {
		ids, err := d.idsMeeting(tx, object, state, condition)
		if err != nil {
			return nil, err
		}
		skip, take := w.pass(len(ids))
		return d.recordsWith(tx, ids[skip:skip+take])
	}
	system := d.Definition.ID
	counts, _, err := tallies.Get(tx, prefix(system, object))
	if err != nil {
		return nil, err
	}
	if state == "" {
		skip, take := w.pass(counts.Total)
		found, err := records.Page(tx, prefix(system, object), skip, take)
		return engine.Map(found, d.complete), err
	}
	skip, take := w.pass(counts.ByState[state])
	ids, err := byState.Page(tx, prefix(system, object, state), skip, take)
	if err != nil {
		return nil, err
	}
	return d.recordsWith(tx, ids)
}

func (d systemView) recordsWith(tx *store.Tx, ids []string) (found []Record, err error) {
	found = make([]Record, len(ids))
	for i := 0; i < len(ids) && err == nil; i++ {
		found[i], _, err = records.Get(tx, recordKey(d.Definition.ID, ids[i]))
	}
	return engine.Map(found, d.complete), err
}

// A QueryRequest asks for a page of a published query.
type QueryRequest struct {
	SystemID string `json:"systemId" required:"true"`
	Query    string `json:"queryKey" required:"true"`
	Object   string `json:"objectKey"`
	State    string `json:"state"`
	engine.Paging
}

// Query lists records, oldest first. A query that names its states lists them one after another.
func (s *Service) Query(caller engine.Caller, req QueryRequest) (page engine.List[Record], err error) {
	err = s.read(caller, req.SystemID, engine.ScopeBusinessRead, func(tx *store.Tx, d systemView) error {
		query, states, err := d.query(req)
		if err != nil {
			return err
		}
		var items []Record
		w := windowOf(req.Paging)
		for _, state := range states {
			found, err := d.list(tx, query.Object, state, query.condition(), w)
			if err != nil {
				return err
			}
			items = append(items, found...)
		}
		page = pageOf(items, req.Paging, w.total)
		return nil
	})
	return page, s.auditRead(caller, "business.query", fmt.Sprintf("%.80s: %.80s", req.SystemID, req.Query), err)
}

// query finds the request's query, and the states to list, where "" stands for all.
func (d systemView) query(req QueryRequest) (query Query, states []string, err error) {
	visible := filter(d.Definition.Queries, d.seesQuery)
	query, found := find(visible, func(q Query) bool { return q.Key == req.Query })
	if !found {
		keys := engine.Map(visible, func(q Query) string { return q.Key })
		return query, nil, message.Error(CodeQueryNotFound, "business/no_query",
			req.Query, message.Suggest(req.Query, keys))
	}
	object, _ := d.Definition.object(query.Object)
	covered := filter(object.States, query.covers)
	switch {
	case req.Object != "" && req.Object != query.Object:
		err = message.Error(engine.CodeInvalidArgument, "business/query_of_other_object",
			query.Key, query.Object, req.Object)
	case req.State != "" && !slices.Contains(covered, req.State):
		err = message.Error(
			engine.CodeInvalidArgument,
			"business/query_lacks_state",
			query.Key,
			req.State,
			message.Suggest(req.State, covered),
		)
	case req.State == "" && len(query.States) > 0:
		return query, query.States, nil
	}
	return query, []string{req.State}, err
}

// A RecordRequest asks for a record with a page of its history.
type RecordRequest struct {
	SystemID string `json:"systemId" required:"true"`
	RecordID string `json:"recordId" required:"true"`
	engine.Paging
}

// A Detail is a record with the commands that the caller may run on it, and its history from the oldest version.
type Detail struct {
	Record
	Commands       []string `json:"commands"`
	History        []Event  `json:"history"`
	HasMoreHistory bool     `json:"hasMoreHistory"`
}

// Record reads one record.
func (s *Service) Record(caller engine.Caller, req RecordRequest) (detail Detail, err error) {
	err = s.read(caller, req.SystemID, engine.ScopeBusinessRead, func(tx *store.Tx, d systemView) error {
		record, err := d.record(tx, req.RecordID)
		if err != nil {
			return err
		}
		skip, take := windowOf(req.Paging).pass(record.Version)
		detail = Detail{Record: record, HasMoreHistory: skip+take < record.Version}
		if detail.Commands, err = d.commandsOn(record); err != nil {
			return err
		}
		detail.History, err = history.Page(tx, prefix(recordKey(d.Definition.ID, record.ID)), skip, take)
		return err
	})
	return detail, s.auditRead(caller, "business.record", fmt.Sprintf("%.80s: %.80s", req.SystemID, req.RecordID), err)
}
