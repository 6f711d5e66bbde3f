package question

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/guess"
	"github.com/otflash/flash/store/catalog"
)

// listElements names all that the model has.
func (r *Reader) listElements() (all []element) {
	for _, table := range r.tables {
		own := r.nameOf(table.Name)
		var things []element
		for _, column := range table.Columns {
			things = append(things, r.thingsOf(column)...)
			all = append(all, r.namesOf(column, own)...)
		}
		all = append(append(all, things...), r.namesOfTable(table, things)...)
	}
	for _, metric := range r.model.Metrics() {
		if metric.Problem == nil && r.hasAll(metric.Tables()) {
			spellings := slices.Concat([]string{metric.ID, metric.Label}, metric.Synonyms)
			all = append(all, r.named(sense{kind: kindMetric, metric: metric}, spellings, true)...)
		}
	}
	for _, filter := range r.model.Filters() {
		if slices.Contains(r.tables, filter.Table) {
			spellings := append([]string{filter.ID}, filter.Synonyms...)
			all = append(all, r.named(sense{kind: kindFilter, filter: filter}, spellings, true)...)
		}
	}
	return all
}

func (r *Reader) listTableStems() map[string]bool {
	stems := map[string]bool{}
	for _, table := range r.tables {
		if own := r.nameOf(r.withoutSharedStart(table.Name)).words; len(own) == 1 {
			stems[own[0].stem] = true
		}
	}
	return stems
}

func (r *Reader) hasAll(tables []*meaning.Table) bool {
	return !slices.ContainsFunc(tables, func(t *meaning.Table) bool { return !slices.Contains(r.tables, t) })
}

// named makes an element for each spelling. The first is its own name, and wins over another's synonym.
func (r *Reader) named(s sense, spellings []string, isWholeOnly bool) (all []element) {
	s.cost += viewCost(s.table())
	for i, spelling := range spellings {
		if i == 1 && s.kind == kindMetric {
			s.cost += margin
		}
		if spelling != "" {
			all = append(all, element{name: r.nameOf(spelling), sense: s, isWholeOnly: isWholeOnly})
		}
	}
	return all
}

// viewCost lets a table win over a view of it that the question does not name.
func viewCost(table *meaning.Table) float64 {
	if table.IsView {
		return costView
	}
	return 0
}

func (r *Reader) namesOf(column *meaning.Column, table *name) []element {
	s := sense{kind: kindColumn, column: column, cost: costColumn}
	all := r.named(s, slices.Concat([]string{column.Name, column.Label}, column.Synonyms), false)
	for i := range all {
		all[i].table = table
	}
	for value, spellings := range column.Values {
		if known := r.spellingsOf(column, value); known != nil {
			all = append(all, r.named(sense{kind: kindValue, column: column, values: known}, spellings, true)...)
		}
	}
	path := &name{squashed: table.squashed + r.nameOf(column.Name).squashed}
	return append(all, element{name: path, sense: s, isPath: true})
}

// namesOfTable names a table's rows, unless the name is that of a thing which takes several rows: a table of the
// lines of orders may well be called "orders".
func (r *Reader) namesOfTable(table *meaning.Table, things []element) []element {
	spellings := slices.Concat([]string{r.withoutSharedStart(table.Name), table.Name, table.Label}, table.Synonyms)
	all := r.named(sense{kind: kindThing, thing: rowsOf(table)}, spellings, false)
	return slices.DeleteFunc(all, func(e element) bool {
		return slices.ContainsFunc(things, func(other element) bool {
			return other.thing.isEntity && other.name.plain == e.name.plain
		})
	})
}

// withoutSharedStart cuts from a table's name a prefix that all tables have, as in shop_orders and shop_items.
func (r *Reader) withoutSharedStart(table string) string {
	lastGap := func(text string) int { return strings.LastIndexByte(text, '_') }
	for at := lastGap(table); at > 0 && len(r.tables) > 1; at = lastGap(table[:at]) {
		lacksIt := func(other *meaning.Table) bool { return !strings.HasPrefix(other.Name, table[:at+1]) }
		if !slices.ContainsFunc(r.tables, lacksIt) {
			return table[at+1:]
		}
	}
	return table
}

// thingsOf names what a key stands for: its table's rows, the rows that it leads to, or a thing without a table.
func (r *Reader) thingsOf(column *meaning.Column) []element {
	stem, identifies := r.nameOf(column.Name).beforeAny(r.names.ids)
	target := r.targetOf(column)
	var found *thing
	switch {
	case target != nil:
		if !identifies {
			stem = column.Name
		}
		found = &thing{table: target}
		if !r.isPlainReference(column, target, stem) {
			found.via = column.Name
		}
	case slices.Equal(column.Table.Key, []*meaning.Column{column}):
		found = rowsOf(column.Table)
	case column.Entity != "" || identifies && column.Role == catalog.RoleKey:
		if column.Entity != "" {
			stem = column.Entity
		}
		found = &thing{table: column.Table, key: column, title: r.titleOf(column, stem), isEntity: true}
	}
	if found == nil {
		return r.thingsNamedBy(column)
	}
	isOwnTables := target != nil && r.nameOf(stem).plain == r.nameOf(column.Table.Name).plain
	if stem == "" || isOwnTables || target == nil && !identifies && column.Entity == "" {
		return nil
	}
	s := sense{kind: kindThing, thing: found}
	if !found.isEntity {
		s.cost = margin // a table of that name comes first
	}
	all := r.named(s, []string{stem}, false)
	// "Played as white" names the part of white_player_id.
	part, endsSo := r.nameOf(stem).before(r.nameOf(found.table.Name).plain)
	if endsSo && part != "" && found.via != "" {
		s.cost, s.isRole = costUnusual, true
		all = append(all, r.named(s, []string{part}, true)...)
	}
	return all
}

// thingsNamedBy makes things of a column such as product_name, where no key or table stands for them.
func (r *Reader) thingsNamedBy(column *meaning.Column) []element {
	stem, isName := r.nameOf(column.Name).beforeAny(r.names.titles)
	hasKey := slices.ContainsFunc(column.Table.Columns, func(key *meaning.Column) bool {
		own, identifies := r.nameOf(key.Name).beforeAny(r.names.ids)
		return identifies && own == stem || key.Title == column.Name
	})
	if !isName || stem == "" || !isText(column) || hasKey || slices.Contains(r.titles(rowsOf(column.Table)), column) {
		return nil
	}
	found := &thing{table: column.Table, key: column, title: column, isEntity: true}
	return r.named(sense{kind: kindThing, thing: found, cost: costTitleWord}, []string{stem}, false)
}

// eventsOf finds what a table's rows are parts of, as lines are of orders, or else returns the rows.
func (r *Reader) eventsOf(table *meaning.Table) *thing {
	for _, column := range table.Columns[:min(len(table.Columns), 2)] {
		isNameless := column.Entity != "" && column.Title == "" && !guess.NamesPeople(column.Entity)
		if isNameless && !slices.Contains(table.Key, column) {
			return &thing{table: table, key: column, isEntity: true}
		}
	}
	return rowsOf(table)
}

// isPlainReference is false where a column names the part that its target plays, as manager_id does.
func (r *Reader) isPlainReference(column *meaning.Column, target *meaning.Table, stem string) bool {
	isAlone := len(r.linksBetween(column.Table, target)) == 1 && target != column.Table
	return isAlone || r.nameOf(stem).plain == r.nameOf(target.Name).plain
}

// titleOf finds the column that names an entity, also where some of its keys have several names.
func (r *Reader) titleOf(key *meaning.Column, entity string) *meaning.Column {
	if key.Title != "" || key.DeclaredNote().Title != "" {
		return key.Table.Column(key.Title)
	}
	wanted := r.nameOf(entity).plain
	for _, column := range key.Table.Columns {
		n := r.nameOf(column.Name)
		rest, isName := n.beforeAny(r.names.titles)
		if isText(column) && (isName && rest == wanted || n.plain == wanted) {
			return column
		}
	}
	return nil
}
