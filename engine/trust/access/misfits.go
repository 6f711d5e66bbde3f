package access

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

// UsersLosing names the users whose rules fit a table now, and would not if it had these columns.
func (a *Service) UsersLosing(dir *store.Directory, table store.Table, columns []store.Column) (users []string) {
	names := engine.Map(columns, func(c store.Column) string { return c.Name })
	isGone := func(name string) bool { return engine.IndexFold(names, name) < 0 }
	for _, rule := range dir.Rules {
		if rule.TableID != table.ID || rule.Denied || a.misfit(rule, table) != nil {
			continue
		}
		// The verdict is not kept, as no version may ever have these columns.
		breaksFilter := rule.Rows != "" && a.checkFilter != nil && a.checkFilter(rule.Rows, table.Name, columns) != nil
		if breaksFilter || slices.ContainsFunc(rule.Columns, isGone) {
			user, _ := dir.User(rule.UserID)
			users = append(users, user.Name)
		}
	}
	return users
}
