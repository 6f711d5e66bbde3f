package typed

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

// A term is a value as it is seen from a branch's table: an expression of a row at the end of a way.
type term struct {
	way   meaning.Way
	value sql.Expr
	typ   sql.Type
	// column is set if the value is just that.
	column *meaning.Column
}

func columnTerm(way meaning.Way, column *meaning.Column) term {
	return term{way: way, value: &meaning.Value{Column: column}, typ: column.Type, column: column}
}

// A dimension is a term, or the period that it falls in.
type dimension struct {
	term
	grain string
}

// A viewpoint finds a query's fields from the table whose rows are aggregated.
type viewpoint struct {
	*planner
	home *meaning.Table
	// time is what catalog.OwnTime stands for, and usual the table of a field that names none. Both may be empty.
	time  *meaning.Column
	usual string
	// strict refuses a bare name that two linked tables of the query both have.
	// Processors' metrics each take their own.
	strict bool
}

func (v viewpoint) dimension(d catalog.Dimension) (dimension, error) {
	if d.Grain != "" && !slices.Contains(catalog.Grains, d.Grain) {
		return dimension{}, invalid("typed/unknown_grain", d.Grain, message.Commas(catalog.Grains))
	}
	found, err := v.term(d.Table, d.Field, d.Via)
	if err == nil && d.Grain != "" && !found.typ.IsTemporal() {
		err = invalid("typed/grain_needs_date", d.Field, found.typ, d.Grain)
	}
	return dimension{term: found, grain: d.Grain}, err
}

// term finds a field. In this order, it is a column of its table, the measure's own time, a named filter,
// a column that is written with its table, or a column of another table that the query measures.
func (v viewpoint) term(tableName, field, via string) (term, error) {
	table, isNamed := v.home, cmp.Or(tableName, v.usual) != ""
	if isNamed {
		named, err := v.model.FindTable(cmp.Or(tableName, v.usual))
		if err != nil {
			return term{}, err
		}
		table = named
	}
	if column := table.Column(field); column != nil {
		if !isNamed {
			if err := v.checkOnlyOne(column); err != nil {
				return term{}, err
			}
		}
		if own := v.home.Column(field); own != nil && via == "" && v.standsBeside(table) {
			column = own
		}
		return v.reach(column, via)
	}
	if field == catalog.OwnTime {
		return v.ownTime()
	}
	if filter := v.model.Filter(field); filter != nil {
		way, err := v.model.Way(v.home, filter.Table, via)
		holds := operation("IS TRUE", filter.Test)
		return term{way: way, value: holds, typ: sql.Type{Kind: sql.Boolean}}, err
	}
	if column, through := v.columnAt(field); column != nil {
		return v.reach(column, cmp.Or(through, via))
	}
	if column := v.onlyMeasured(field); column != nil && !isNamed && !v.model.Hides(table, field) {
		return v.reach(column, via)
	}
	if before, rest, isPath := strings.Cut(field, "."); isPath && v.model.Table(before) != nil {
		table, field = v.model.Table(before), rest
	}
	_, err := v.model.FindColumn(table, field)
	return term{}, err
}

// standsBeside reports whether the query measures another table beside the viewpoint's, as targets beside sales, so
// that each takes its own column of a name that they share. Either nothing links them, or they make up one metric and
// neither belongs to the other.
func (v viewpoint) standsBeside(other *meaning.Table) bool {
	if other == v.home || !slices.Contains(v.homes, other) || !slices.Contains(v.homes, v.home) {
		return false
	}
	hasBoth := func(m catalog.Measure) bool {
		metric, err := v.model.Metric(m.Metric)
		return err == nil && metric.Publication == nil &&
			slices.Contains(metric.Tables(), other) && slices.Contains(metric.Tables(), v.home)
	}
	areLinked, oneBelongs := v.model.Kinship(v.home, other)
	return !areLinked || !oneBelongs && slices.ContainsFunc(v.Measures, hasBoth)
}

func (v viewpoint) reach(column *meaning.Column, via string) (term, error) {
	way, err := v.model.Way(v.home, column.Table, via)
	return columnTerm(way, column), err
}

func (v viewpoint) ownTime() (term, error) {
	if v.time == nil {
		return term{}, message.Error(meaning.CodeNoTime, "typed/no_own_time", v.home.Name)
	}
	if !slices.Contains(v.defaultDates, v.time.Path()) {
		v.defaultDates = append(v.defaultDates, v.time.Path())
	}
	return v.reach(v.time, "")
}

// columnAt finds a column that is written table.column or via.table.column.
func (p *planner) columnAt(path string) (column *meaning.Column, via string) {
	column = p.model.Column(path)
	for i := 0; i < len(path) && column == nil; i++ {
		if path[i] == '.' {
			column, via = p.model.Column(path[i+1:]), path[:i]
		}
	}
	return column, via
}

// namesakes lists the columns of a name in the tables that the query measures.
func (p *planner) namesakes(field string) (columns []*meaning.Column) {
	for _, table := range p.homes {
		if column := table.Column(field); column != nil {
			columns = append(columns, column)
		}
	}
	return columns
}

// onlyMeasured finds a column that just one of the measured tables has, if the viewpoint's rows belong to its rows.
func (v viewpoint) onlyMeasured(field string) *meaning.Column {
	if found := v.namesakes(field); len(found) == 1 && v.model.Reaches(v.home, found[0].Table) {
		return found[0]
	}
	return nil
}

// checkOnlyOne refuses a bare name where a table has it and so has the one that its rows belong to, as a line and its
// order may each have a status. Tables that are not so linked, such as sales and targets, each take their own.
func (v viewpoint) checkOnlyOne(own *meaning.Column) error {
	if !v.strict {
		return nil
	}
	for _, other := range v.namesakes(own.Name) {
		isLinkedByIt := slices.ContainsFunc(v.model.Links, meaning.Link{From: own, To: other}.Joins)
		areLinked := v.model.Reaches(own.Table, other.Table) || v.model.Reaches(other.Table, own.Table)
		if other != own && areLinked && !isLinkedByIt {
			paths := engine.Map(v.namesakes(own.Name), (*meaning.Column).Path)
			return message.Error(sql.CodeAmbiguous, "typed/ambiguous_field", own.Name,
				message.Either(message.Quoted(paths)))
		}
	}
	return nil
}

// grained cuts a date to the start of its period. A period of whole days is a DATE.
func grained(value sql.Expr, grain string) sql.Expr {
	switch grain {
	case "":
		return value
	case "hour":
		return cast(call("DATE_TRUNC", value, text(grain)), sql.Type{Kind: sql.DateTime})
	}
	return cast(call("DATE_TRUNC", value, text(grain)), sql.Type{Kind: sql.Date})
}
