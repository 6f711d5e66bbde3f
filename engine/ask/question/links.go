package question

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
)

// A route is two tables, with the column or the table that the way between them passes.
type route struct {
	from, to *meaning.Table
	via      string
}

type wayFound struct {
	way meaning.Way
	err error
}

func (r *Reader) way(from, to *meaning.Table, via string) (meaning.Way, error) {
	found, isKnown := r.ways[route{from, to, via}]
	if !isKnown {
		found.way, found.err = r.model.Way(from, to, via)
		r.ways[route{from, to, via}] = found
	}
	return found.way, found.err
}

// anyWay is the way between two tables, or one of several. isFound is false where there is none.
func (r *Reader) anyWay(from, to *meaning.Table) (way meaning.Way, isFound bool) {
	if from == nil || to == nil || r.distance(from, to) == maxDistance {
		return nil, false
	}
	way, err := r.way(from, to, "")
	if vias := r.viasBetween(from, to); len(vias) > 0 {
		way, err = r.way(from, to, vias[0].Name)
	}
	return way, err == nil
}

// viasBetween lists the columns that tell apart the shortest ways between two tables, if there are several.
func (r *Reader) viasBetween(from, to *meaning.Table) (vias []*meaning.Column) {
	if _, err := r.way(from, to, ""); !engine.HasCode(err, meaning.CodeAmbiguousLink) {
		return nil
	}
	var ways []meaning.Way
	for _, link := range r.model.Links {
		isOnTheWay := min(r.distance(from, link.From.Table)+r.distance(link.To.Table, to),
			r.distance(from, link.To.Table)+r.distance(link.From.Table, to)) <= r.distance(from, to)
		if !isOnTheWay {
			continue
		}
		way, err := r.way(from, to, link.From.Name)
		if err == nil && !slices.ContainsFunc(ways, func(other meaning.Way) bool { return slices.Equal(other, way) }) {
			ways, vias = append(ways, way), append(vias, link.From)
		}
	}
	return vias
}

// belongsTo reports whether each row of a table has at most one row of another, or is that.
func (r *Reader) belongsTo(table, owner *meaning.Table) bool {
	way, isFound := r.anyWay(table, owner)
	return isFound && way.LeadsToOne()
}

// isFiner reports whether one of some things can have several rows of a table.
func (r *Reader) isFiner(table *meaning.Table, than *thing) bool {
	return !than.isRows() || !r.belongsTo(than.table, table)
}

// targetOf returns the table whose rows a column refers to, or nil.
func (r *Reader) targetOf(column *meaning.Column) *meaning.Table {
	for _, link := range r.hops[column.Table] {
		isKey := slices.Equal(column.Table.Key, []*meaning.Column{column}) && link.Cardinality != "many_to_one"
		if link.From == column && link.LeadsToOne() && !isKey {
			return link.To.Table
		}
	}
	return nil
}

func (r *Reader) linksBetween(from, to *meaning.Table) []meaning.Link {
	return slices.DeleteFunc(slices.Clone(r.hops[from]), func(link meaning.Link) bool { return link.To.Table != to })
}

// viaFor says how the way from one table to another goes, for an item. It counts the tables on that way as used.
func (b *builder) viaFor(from, to *meaning.Table, said string, it item) string {
	if from == nil || to == nil {
		b.fail(it)
		return ""
	}
	via := said

	if vias := b.viasBetween(from, to); via == "" && len(vias) > 0 {
		via = b.chooseVia(vias, it)
	}
	way, err := b.way(from, to, via)
	if err != nil {
		b.fail(it)
	}
	for _, link := range way {
		if !b.used[link.To.Table] && !link.LeadsToOne() {
			b.cost += costToMany
		}
		b.used[link.To.Table] = true
	}
	b.used[from], b.used[to] = true, true
	return via
}

// chooseVia picks one of several links: the one that was named or picked before, or that fits "from" or "to".
func (b *builder) chooseVia(vias []*meaning.Column, it item) string {
	isSettled := func(via *meaning.Column) bool { return slices.Contains(b.vias, via.Name) }
	settled := slices.DeleteFunc(slices.Clone(vias), func(via *meaning.Column) bool { return !isSettled(via) })
	if len(settled) == 1 && !it.lead.has(glueFrom|glueTo) {
		return settled[0].Name
	}
	options := engine.Map(vias, func(via *meaning.Column) option {
		own := b.nameOf(via.Name)
		cost := b.directionCost(via, it.lead)
		// In a table of friends, friend_id is the friend, and the other link is whose friend that is.
		if own.hasStem(b.nameOf(via.Table.Name).words[0].stem) && len(own.words) <= 2 {
			cost += costElsewhere
		}
		return option{"link:" + via.Path(), cost}
	})
	via := vias[b.choose(it.text, options...)].Name
	b.vias = append(b.vias, via)
	return via
}

// completeVias names the link for each field that some measure's table has several ways to.
func (b *builder) completeVias() {
	complete := func(tableName string, via *string) {
		for _, m := range b.Measures {
			from, to := b.model.Table(m.Table), b.model.Table(tableName)
			if *via == "" && from != nil && to != nil && len(b.viasBetween(from, to)) > 0 {
				*via = b.viaFor(from, to, "", item{text: m.Table})
			}
		}
	}
	for i := range b.Dimensions {
		complete(b.Dimensions[i].Table, &b.Dimensions[i].Via)
	}
	for i := range b.Filters {
		complete(b.Filters[i].Table, &b.Filters[i].Via)
	}
}

// directionCost is for a column of destinations after "from", or one of origins after "to".
func (r *Reader) directionCost(column *meaning.Column, lead glue) float64 {
	own := r.nameOf(column.Name)
	if lead.has(glueFrom) && own.hasAny(r.names.destinations) || lead.has(glueTo) && own.hasAny(r.names.origins) {
		return costUnusual
	}
	return 0
}

// dealTable finds where the trade in some things is recorded: a table with amounts whose rows belong to theirs.
func (b *builder) dealTable(of *meaning.Table, it item) *meaning.Table {
	var tables []*meaning.Table
	var options []option
	for _, table := range b.tables {
		hasAmounts := b.columnsOf(qualityMoney, table) != nil || b.columnsOf(qualityQuantity, table) != nil
		if table != of && b.belongsTo(table, of) && (hasAmounts || table.Time != nil) {
			cost := costLink * float64(b.distance(table, of)-1)
			if !hasAmounts || table.Time == nil {
				cost += 2 * costLink
			}
			tables, options = append(tables, table), append(options, option{"table:" + table.Name, cost})
		}
	}
	if tables == nil || len(tables) > maxSenses {
		return nil
	}
	return tables[b.choose(it.text, options...)]
}

// passes reports whether the way between two tables enters a third.
func (r *Reader) passes(from, to, table *meaning.Table) bool {
	way, _ := r.anyWay(from, to)
	return slices.ContainsFunc(way, func(link meaning.Link) bool { return link.To.Table == table })
}
