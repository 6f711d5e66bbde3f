package access

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

// UsersLosing names the users and groups whose rules fit a table now, and would not if it had these columns.
func (a *Service) UsersLosing(dir *store.Directory, table store.Table, columns []store.Column) (users []string) {
	names := engine.Map(columns, func(c store.Column) string { return c.Name })
	isGone := func(name string) bool { return engine.IndexFold(names, name) < 0 }
	for _, rule := range dir.Rules {
		isInForce := rule.TableID == table.ID && (!rule.Denied || rule.FollowLinks)
		if !isInForce || a.misfit(rule, &table) != nil {
			continue
		}
		var err error
		if rule.Rows != "" && a.checkFilter != nil {
			// The verdict is not kept, as no version may ever have these columns.
			_, err = a.checkFilter(rule.Rows, table.Name, columns)
		}
		if err != nil || slices.ContainsFunc(rule.Columns, isGone) {
			users = append(users, holderWithID(dir, rule.Holder()).String())
		}
	}
	return users
}
