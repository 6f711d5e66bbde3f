package query

import (
	"context"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// SelectAll writes the query for all that can be seen of a table.
func SelectAll(table access.Table) string {
	names := engine.Map(table.Columns, func(c access.Column) string { return sql.QuoteName(c.Name) })
	return "SELECT " + strings.Join(names, ", ") + "\nFROM " + sql.QuoteName(table.Name)
}

// A Glimpse is an ontology as another user sees it, with the first rows of one of its tables if it has any.
type Glimpse struct {
	View  *access.View
	Table *access.Table
	Rows  engine.TableResult
}

// ViewAs shows an admin what a user can see: by default the first table. It is audited in the admin's name.
func (s *Service) ViewAs(ctx context.Context, caller engine.Caller, user, ontology, table store.ID) (seen Glimpse, err error) {
	if _, err := s.Access.Admin(caller); err != nil {
		return seen, err
	}
	if seen.View, err = s.Access.ViewAt(user, ontology, nil); err != nil {
		return seen, err
	}
	entry := caller.Audit(s.Now(), "access.view_as", seen.View.User.Name+" in "+seen.View.Ontology.Name)
	if err := s.Audit.Record(entry); err != nil || len(seen.View.Tables) == 0 {
		return seen, err
	}
	if table == 0 {
		table = seen.View.Tables[0].ID
	}
	if seen.Table, err = seen.View.Table(table); err != nil {
		return seen, err
	}
	query, err := s.parse(SelectAll(*seen.Table))
	if err == nil {
		seen.Rows, err = s.run(ctx, caller, seen.View, query, DefaultMaxRows, Remarks{})
	}
	return seen, err
}
