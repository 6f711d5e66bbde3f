package business

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// sieveBytes bounds the values that one statement carries.
const sieveBytes = 1 << 20

// A sieve finds the records that meet a condition.
//
//  1. Group the records by their values in the fields that the condition reads.
//  2. Send each different set of those values to the engine once, as a row of a table.
//  3. Return the ids whose values passed, in the order in which they were added.
type sieve struct {
	systemView
	object    Object
	condition sql.Expr
	// fields are those that the condition reads.
	fields []Field
	*grouping
}

// A grouping is records by their values in some fields. It depends on no user, so all share it once it is whole.
type grouping struct {
	// sets holds the different values, and places finds one among them.
	sets   [][]any
	places map[string]int
	added  []grouped
	// writes is the count of the object's tally when it was made.
	writes int
}

type grouped struct {
	id  string
	set int
}

func (d systemView) sieve(objectKey string, condition Expression) (*sieve, error) {
	expr, err := sql.ParseExpr(string(condition))
	if err != nil {
		return nil, err
	}
	var names []string
	sql.Rewrite(expr, func(part sql.Expr) sql.Expr {
		if name, isName := part.(*sql.Name); isName {
			names = append(names, name.Column)
		}
		return nil
	})
	s := &sieve{systemView: d, grouping: &grouping{places: map[string]int{}}}
	s.object, _ = d.Definition.object(objectKey) // a condition comes from one of its queries
	s.fields = filter(s.object.Fields, func(f Field) bool { return engine.IndexFold(names, f.Name) >= 0 })
	s.condition, err = sql.BindUser(expr, d.who)
	return s, err
}

// meets reports whether one record meets a condition.
func (d systemView) meets(record Record, condition Expression) (bool, error) {
	if condition == always || condition == never {
		return condition == always, nil
	}
	s, err := d.sieve(record.Object, condition)
	if err != nil {
		return false, err
	}
	s.add(record)
	ids, err := s.passed()
	return len(ids) > 0, err
}

// idsMeeting finds the records of an object, in a state or in any, that meet a condition.
// It reads them all, unless none has been written since it last did.
func (d systemView) idsMeeting(tx *store.Tx, object, state string, condition Expression) ([]string, error) {
	s, err := d.sieve(object, condition)
	if err != nil {
		return nil, err
	}
	counts, _, err := tallies.Get(tx, prefix(d.Definition.ID, object))
	if err != nil {
		return nil, err
	}
	key := prefix(d.ReleaseID, object, state) + fmt.Sprint(s.fields)
	if known, found := d.service.groupings.Get(key); found && known.writes == counts.Writes {
		s.grouping = known
		return s.passed()
	}
	if err := s.addAll(tx, state); err != nil {
		return nil, err
	}
	s.writes = counts.Writes
	d.service.groupings.Add(key, s.grouping)
	return s.passed()
}

func (s *sieve) addAll(tx *store.Tx, state string) error {
	system := s.Definition.ID
	if state == "" {
		return records.Each(tx, prefix(system, s.object.Key), func(_ string, record Record) error {
			s.add(record)
			return nil
		})
	}
	return byState.Each(tx, prefix(system, s.object.Key, state), func(_, id string) error {
		record, _, err := records.Get(tx, recordKey(system, id))
		s.add(record)
		return err
	})
}

func (s *sieve) add(record Record) {
	values := engine.Map(s.fields, func(f Field) any { return record.Fields[f.Name] })
	key := fmt.Sprintf("%#v", values)
	place, isKnown := s.places[key]
	if !isKnown {
		place = len(s.sets)
		s.places[key], s.sets = place, append(s.sets, values)
	}
	s.added = append(s.added, grouped{record.ID, place})
}

func (s *sieve) passed() (ids []string, err error) {
	passes := make([]bool, len(s.sets))
	for next := 0; next < len(s.sets); {
		table := s.tableFrom(next)
		count := int(table.Version.Rows)
		stmt, err := sql.Resolve(s.query(table), &access.View{Tables: []access.Table{table}}, s.now)
		if err != nil {
			return nil, err
		}
		rows, err := s.service.run(context.Background(), stmt, count) // sieveBytes bounds it
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			place, _ := strconv.Atoi(fmt.Sprint(row[0])) // it was written from a number
			passes[place] = true
		}
		next += count
	}
	ids = make([]string, 0, len(s.added))
	for _, record := range s.added {
		if passes[record.set] {
			ids = append(ids, record.id)
		}
	}
	return ids, nil
}

// placeColumn numbers the sets. No field can have its name.
const placeColumn = "set number"

// tableFrom makes a table of as many sets as fit in one statement. Its last column is placeColumn.
func (s *sieve) tableFrom(first int) access.Table {
	table := access.Table{Name: "sets", Cells: make([][]string, len(s.fields)+1)}
	for i, field := range append(slices.Clone(s.fields), Field{Name: placeColumn, Type: "BIGINT"}) {
		column := store.Column{Name: field.Name, Type: field.Type, Stored: fmt.Sprint("c", i)}
		table.Version.Columns = append(table.Version.Columns, column)
		table.Columns = append(table.Columns, access.Column{Column: column})
	}
	types := engine.Map(s.fields, Field.sqlType)
	for place, size := first, 0; place < len(s.sets) && size < sieveBytes; place++ {
		cells := make([]string, 0, len(table.Cells))
		for i, value := range s.sets[place] {
			cells = append(cells, cellOf(value, types[i]))
		}
		for i, cell := range append(cells, strconv.Itoa(place)) {
			table.Cells[i] = append(table.Cells[i], cell)
			size += len(cell) + 1
		}
		table.Version.Rows++
	}
	table.Version.Parts = []store.Part{{File: table.Name, Rows: table.Version.Rows}} // it is never opened
	return table
}

// cellOf writes a value as a cell, which is one line, and is empty only for NULL. So a text gets a first
// character, and is encoded. A value that no longer fits, as in a plan of an earlier release, is NULL.
func cellOf(value any, typ sql.Type) string {
	value, err := conform(value, typ)
	switch {
	case err != nil || value == nil:
		return ""
	case typ.Kind == sql.Varchar:
		return base64.StdEncoding.EncodeToString(fmt.Append([]byte("x"), value))
	}
	return fmt.Sprint(value)
}

// query selects the places of the sets that meet the condition.
func (s *sieve) query(table access.Table) *sql.Query {
	place := sql.SelectItem{Expr: &sql.Name{Column: placeColumn}, Alias: placeColumn}
	decoded := &sql.Select{From: &sql.TableRef{Name: table.Name}, Items: []sql.SelectItem{place}}
	for _, field := range s.fields {
		var value sql.Expr = &sql.Name{Column: field.Name}
		if field.sqlType().Kind == sql.Varchar {
			text := &sql.Call{Name: "FROM_BASE64", Args: []sql.Expr{value}}
			second := &sql.Literal{Kind: sql.NumberLiteral, Text: "2"}
			value = &sql.Call{Name: "SUBSTRING", Args: []sql.Expr{text, second}}
		}
		decoded.Items = append(decoded.Items, sql.SelectItem{Expr: value, Alias: field.Name})
	}
	return &sql.Query{Body: &sql.Select{
		Items: []sql.SelectItem{place},
		From:  &sql.Derived{Query: &sql.Query{Body: decoded}, Alias: s.object.Key},
		Where: s.condition,
	}}
}
