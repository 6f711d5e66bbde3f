package meaning

import "github.com/otflash/flash/store/catalog"

// settleLinkedColumns corrects what was guessed of a column by itself, now that it is known to lead to a table:
// a number that refers is no measure, and a thing that has a table is no entity.
func (m *Model) settleLinkedColumns() {
	for _, link := range m.Links {
		if !link.LeadsToOne() {
			link = link.Reversed()
		}
		c := link.From
		if !link.LeadsToOne() {
			continue
		}
		if c.Guessed.Entity != "" {
			c.Entity, c.Guessed.Entity = "", ""
			c.Title, c.Guessed.Title = "", ""
		}
		if c.Guessed.Role != "" && c.Type.IsNumeric() {
			c.Role, c.Guessed.Role = catalog.RoleKey, catalog.RoleKey
			c.Aggregate, c.Guessed.Aggregate = "", ""
		}
	}
}
