package access

import (
	"encoding/json"
	"fmt"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

// keptViewParts bounds the views, tables and columns that are kept. Each takes about half a kilobyte.
const keptViewParts = 250_000

// A viewCache keeps the views of the latest Directory, so that a call costs the same however many users, groups and
// tables there are. It also keeps what views share. The type of a key decides that of its value.
type viewCache = store.Derived[any, any]

type (
	// A viewKey leads to a *View.
	viewKey struct{ user, ontology store.ID }
	// A layoutKey leads to the tableLists of all the users who are given the same.
	layoutKey string
	// A tableKey leads to a whole *Table.
	tableKey store.ID
)

// currentView returns a user's view of an ontology, for the caller to complete.
func (a *Service) currentView(dir *store.Directory, user store.User, ontology store.Ontology) (*View, error) {
	key := viewKey{user.ID, ontology.ID}
	if kept, found := a.views.Get(dir.Generation(), key); found {
		return new(*kept.(*View)), nil
	}
	l := a.policyOf(dir, holder{user: user}, ontology, dir.Tables).layOut()
	lists, err := a.sharedLists(l)
	if err != nil {
		return nil, err
	}
	view, err := l.view(lists)
	if err != nil {
		return nil, err
	}
	a.views.Put(dir.Generation(), key, view, 2+len(view.unfit)+len(view.Releases)+len(view.KnowledgeBases))
	return new(*view), nil
}

func (a *Service) sharedLists(l layout) (tableLists, error) {
	text, err := json.Marshal(l.given)
	if err != nil {
		return tableLists{}, fmt.Errorf("hash the tables of a view: %w", err)
	}
	generation, key := l.dir.Generation(), layoutKey(engine.SHA256(text))
	if kept, found := a.views.Get(generation, key); found {
		return kept.(tableLists), nil
	}
	lists := l.build(func(table *store.Table) *Table {
		if kept, found := a.views.Get(generation, tableKey(table.ID)); found {
			return kept.(*Table)
		}
		whole := wholeTable(table)
		a.views.Put(generation, tableKey(table.ID), whole, 1+len(whole.Columns))
		return whole
	})
	size := len(l.given)
	for _, given := range l.given {
		if len(given.Permits[0].Columns) > 0 {
			size += len(l.table(given.ID).Current.Columns)
		}
	}
	a.views.Put(generation, key, lists, size)
	return lists, nil
}
