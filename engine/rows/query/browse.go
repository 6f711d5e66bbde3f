package query

import (
	"cmp"
	"context"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// SelectAll writes the query for all that can be seen of a table at once.
func SelectAll(table access.Table) string {
	names := engine.Map(table.WidestColumns(), sql.QuoteName)
	return "SELECT " + strings.Join(names, ", ") + "\nFROM " + sql.QuoteName(table.Name)
}

// A Glimpse is an ontology as another user sees it, with the first rows of one of its tables if it has any.
type Glimpse struct {
	View  *access.View
	Table *access.Table
	Rows  engine.TableResult
}

// ViewAs shows an admin what a user can see: by default the first table. It is audited in the admin's name.
func (s *Service) ViewAs(ctx context.Context, caller engine.Caller, user, ontology, table store.ID) (Glimpse, error) {
	if _, err := s.Access.Admin(caller); err != nil {
		return Glimpse{}, err
	}
	view, err := s.Access.ViewAt(user, ontology, nil)
	if err != nil {
		return Glimpse{}, err
	}
	seen := Glimpse{View: view}
	entry := caller.Audit(s.Now(), "access.view_as", view.User.Name+" in "+view.Ontology.Name)
	if err := s.Audit.Record(entry); err != nil || len(view.Tables) == 0 {
		return seen, err
	}
	seen.Table, err = view.Table(cmp.Or(table, view.Tables[0].ID))
	if err != nil {
		return seen, err
	}
	query, err := s.parse(queryText{text: SelectAll(*seen.Table)})
	if err != nil {
		return seen, err
	}
	admitted := s.admit(caller.UserID)
	defer admitted.leave()
	seen.Rows, err = s.run(ctx, admitted, caller, view, query, DefaultMaxRows, Remarks{})
	return seen, err
}
