package doctable

import (
	"slices"

	"github.com/otflash/flash/engine/message"
)

// An Order sorts by an output column.
type Order struct {
	Column     string `json:"column" required:"true"`
	Descending bool   `json:"descending,omitzero"`
}

// run filters, then groups, then sorts.
func (g grid) run(c Computation) (_ grid, err error) {
	for _, filter := range c.Filters {
		if err := g.filter(filter); err != nil {
			return g, err
		}
	}
	if len(c.GroupBy)+len(c.Aggregates) > 0 {
		g, err = g.group(c.GroupBy, c.Aggregates)
		if err != nil {
			return g, err
		}
	}
	// Each sort is stable, so the first order, which is applied last, counts most.
	for _, order := range slices.Backward(c.OrderBy) {
		if err := g.sort(order); err != nil {
			return g, err
		}
	}
	return g, nil
}

func (g *grid) sort(order Order) error {
	i, err := g.column(order.Column)
	if err != nil {
		return err
	}
	// As text, 9 would come after 10.
	hasFigure := func(row []value) bool { return figure.MatchString(row[i].text) }
	if column := g.columns[i]; !column.numeric && slices.ContainsFunc(g.rows, hasFigure) {
		g.warn("SORTED_AS_TEXT", "doctable/sorted_as_text", column.Name, column.obstacle)
	}
	slices.SortStableFunc(g.rows, func(a, b []value) int {
		if order.Descending {
			return b[i].compare(a[i])
		}
		return a[i].compare(b[i])
	})
	return nil
}

func (c Column) isOrdered() bool { return c.numeric || c.SQLDataType == dateType }

func (c Column) refuse(op string) error {
	return message.Error(CodeInvalid, "doctable/needs_numbers", op, c.Name, c.obstacle)
}
