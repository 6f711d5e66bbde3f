package doctable

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// An Order sorts by an output column.
type Order struct {
	Column     string `json:"column" required:"true"`
	Descending bool   `json:"descending,omitzero"`
}

// placeColumn names the column that numbers the rows. Rows and groups that no order tells apart keep the document's.
func (g *grid) placeColumn() string {
	name := "row_number"
	for _, err := columnNamed(g.columns, name); err == nil; _, err = columnNamed(g.columns, name) {
		name += "_"
	}
	return name
}

// viewOf is the caller's view with the grid for its only table, and none of what the catalog says of other tables.
func (g *grid) viewOf(caller *access.View, doc knowledge.Document, tableIndex int) *access.View {
	table := access.Table{
		ID:   doc.ID,
		Name: fmt.Sprintf("table_%d", tableIndex),
		Version: store.TableVersion{
			TableID: doc.ID, Number: doc.Version, Rows: int64(len(g.rows)),
			// The part is never opened: the cells go into the query.
			Parts: []store.Part{{File: doc.File.Path, Rows: int64(len(g.rows))}},
		},
	}
	add := func(name, sqlType string, cells []string) {
		column := store.Column{Name: name, Type: sqlType, Stored: fmt.Sprintf("c%d", len(table.Columns))}
		table.Version.Columns = append(table.Version.Columns, column)
		table.Columns, table.Cells = append(table.Columns, access.Column{Column: column}), append(table.Cells, cells)
	}
	for i, column := range g.columns {
		add(column.Name, column.SQLDataType, engine.Map(g.rows, func(row []value) string { return row[i].text }))
	}
	places := make([]string, len(g.rows))
	for i := range places {
		places[i] = strconv.Itoa(i + 1)
	}
	add(g.placeColumn(), "BIGINT", places)
	return &access.View{
		User:       caller.User,
		Ontology:   store.Ontology{ID: caller.Ontology.ID, Name: caller.Ontology.Name},
		Tables:     []access.Table{table},
		PolicyHash: caller.PolicyHash,
		Generation: caller.Generation,
	}
}

// outputName is the typed query's name for an output. A plan's own names may be any text, and may repeat.
func outputName(place int) string { return fmt.Sprintf("output_%d", place) }

// plan translates a computation into the typed query, and plans that.
func (g *grid) plan(c Computation, view *access.View) (*typed.Plan, error) {
	q := catalog.Query{List: len(c.GroupBy)+len(c.Aggregates) == 0}
	for _, f := range c.Filters {
		filter, err := g.typedFilter(f)
		if err != nil {
			return nil, err
		}
		q.Filters = append(q.Filters, filter)
	}
	outputs, err := g.addOutputs(&q, c)
	if err != nil {
		return nil, err
	}
	for _, order := range c.OrderBy {
		by, err := g.typedOrder(order, outputs)
		if err != nil {
			return nil, err
		}
		q.Order = append(q.Order, by)
	}
	place := outputName(len(outputs))
	q.Order = append(q.Order, catalog.Order{Field: place})
	if q.List {
		q.Dimensions = append(q.Dimensions, catalog.Dimension{Field: g.placeColumn(), Name: place})
	} else {
		q.Measures = append(q.Measures, catalog.Measure{Aggregate: string(Min), Field: g.placeColumn(), Name: place})
	}
	plan, err := typed.Compile(meaning.Of(view), q, typed.AnyTime)
	if err != nil {
		return nil, err
	}
	shown := plan.Tree.Body.(*sql.Select)
	shown.Items = shown.Items[:len(outputs)]
	for i, output := range outputs {
		shown.Items[i].Alias = output.Name
	}
	return plan, nil
}

// addOutputs adds the groups' keys and then their aggregates, or for a list every column.
func (g *grid) addOutputs(q *catalog.Query, c Computation) (outputs []Column, err error) {
	keys := c.GroupBy
	if q.List {
		keys = engine.Map(g.columns, func(column Column) string { return column.Name })
	}
	for i, key := range keys {
		column, err := columnNamed(g.columns, key)
		if err != nil {
			return nil, err
		}
		outputs = append(outputs, column)
		q.Dimensions = append(q.Dimensions, catalog.Dimension{Field: column.Name, Name: outputName(i)})
	}
	for _, a := range c.Aggregates {
		column, measures, err := g.measures(a, outputName(len(outputs)))
		if err != nil {
			return nil, err
		}
		if _, err := columnNamed(outputs, column.Name); err == nil {
			return nil, message.Error(CodeInvalid, "doctable/output_name_taken", column.Name)
		}
		outputs, q.Measures = append(outputs, column), append(q.Measures, measures...)
	}
	return outputs, nil
}

func (g *grid) typedOrder(order Order, outputs []Column) (catalog.Order, error) {
	column, err := columnNamed(outputs, order.Column)
	if err != nil {
		return catalog.Order{}, err
	}
	isThat := func(c Column) bool { return c.Name == column.Name }
	// As text, 9 would come after 10.
	hasFigure := func(row []value) bool { return figure.MatchString(row[slices.IndexFunc(g.columns, isThat)].text) }
	if !column.numeric && slices.ContainsFunc(g.rows, hasFigure) {
		g.warn("SORTED_AS_TEXT", "doctable/sorted_as_text", column.Name, column.obstacle)
	}
	by := catalog.Order{Field: outputName(slices.IndexFunc(outputs, isThat))}
	if order.Descending {
		by.Direction = "desc"
	}
	return by, nil
}
