package business

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// maxImport bounds one import, which is one transaction.
const maxImport = 250_000

// stateColumn is the column that gives imported records their state.
const stateColumn = "state"

// An ImportRequest asks to make a record of each row of a table.
type ImportRequest struct {
	SystemID string `json:"systemId"`
	// Object may be left out where the system has one.
	Object string `json:"objectKey,omitempty"`
	Table  string `json:"table"`
	Where  string `json:"where,omitempty"`
	// Columns maps a field, or "state", to a column of another name.
	Columns map[string]string `json:"columns,omitempty"`
	// State, if set, is that of every record.
	State  string `json:"state,omitempty"`
	Append bool   `json:"append,omitzero"`
}

// Imported tells what an import made.
type Imported struct {
	SystemID string `json:"systemId"`
	Object   string `json:"objectKey"`
	Records  int    `json:"records"`
	// Unfilled names the fields that no column matched, and Unused the columns that no field did.
	Unfilled []string `json:"unfilledFields"`
	Unused   []string `json:"unusedColumns"`
}

// Import is the operator's. It reads a table as caller, and stores all of its rows as records or none.
func (s *Service) Import(
	ctx context.Context, caller engine.Caller, ontology engine.OntologyRef, req ImportRequest,
) (Imported, error) {
	current, object, err := s.importTarget(req)
	if err != nil {
		return Imported{}, err
	}
	view, err := s.Access.View(caller, ontology, query.Scopes...)
	if err != nil {
		return Imported{}, err
	}
	source, err := matchColumns(view, object, req)
	if err != nil {
		return Imported{}, err
	}
	made, err := s.readRecords(ctx, caller, view, source, req)
	if err != nil {
		return Imported{}, err
	}
	system := current.Definition.ID
	err = s.DB.Update(func(tx *store.Tx) error {
		latest, err := currentRelease(tx, system)
		counts, _, countErr := tallies.Get(tx, prefix(system, object.Key))
		err = errors.Join(err, countErr)
		switch {
		case err != nil:
			return err
		case latest.Pin != current.Pin:
			return message.Error(CodeStaleRelease, "business/published_during_import", system)
		case counts.Total > 0 && !req.Append:
			return message.Error(CodeHasRecords, "business/has_records", system, object.Key)
		}
		if err := checkUniqueRows(tx, system, source, made); err != nil {
			return err
		}
		cause := Event{At: s.Now().UTC(), Source: source.table, User: view.User.Name, ReleaseID: current.ReleaseID}
		subject := fmt.Sprintf("%s: %d %s records from %s", system, len(made), object.Key, source.table)
		return errors.Join(
			save(tx, system, object, cause, made), tx.Audit(caller.Audit(cause.At, "system.import", subject)))
	})
	return Imported{
		SystemID: system,
		Object:   object.Key,
		Records:  len(made),
		Unfilled: source.unfilled,
		Unused:   source.unused,
	}, err
}

func (s *Service) importTarget(req ImportRequest) (current release, object Object, err error) {
	err = s.DB.View(func(tx *store.Tx) error {
		system, err := access.SystemNamed(tx, req.SystemID)
		if err == nil {
			current, err = currentRelease(tx, system.ID)
		}
		return err
	})
	objects := filter(current.Definition.Objects, func(o Object) bool {
		return req.Object == "" || strings.EqualFold(o.Key, req.Object)
	})
	if err == nil && len(objects) != 1 {
		err = message.Error(
			engine.CodeInvalidArgument,
			"business/which_object",
			req.SystemID,
			message.Commas(message.Quoted(current.Definition.objectKeys())),
		)
	}
	if err != nil {
		return current, object, err
	}
	return current, objects[0], nil
}

// A source says which of a table's columns fills which field. The state is read as one more field.
type source struct {
	table            string
	object           Object
	fields           []Field
	columns          []string
	unfilled, unused []string
}

func matchColumns(view *access.View, object Object, req ImportRequest) (source, error) {
	table, found := find(view.Tables, func(t access.Table) bool { return strings.EqualFold(t.Name, req.Table) })
	if !found {
		names := engine.Map(view.Tables, func(t access.Table) string { return t.Name })
		return source{}, message.Error(
			engine.CodeTableNotFound,
			"business/no_table",
			req.Table,
			view.Ontology.Name,
			message.Suggest(req.Table, names),
		)
	}
	columns := engine.Map(table.Columns, func(c access.Column) string { return c.Name })
	fields := slices.Clone(object.Fields)
	if req.State == "" {
		fields = append(fields, Field{Name: stateColumn, Type: "VARCHAR"})
	}
	names := Object{Fields: fields}.fieldNames()
	for _, name := range slices.Sorted(maps.Keys(req.Columns)) {
		if !slices.Contains(names, name) {
			return source{}, message.Error(engine.CodeInvalidArgument, "business/no_field_to_fill",
				object.Key, name, message.Suggest(name, names))
		}
	}
	matched := source{table: table.Name, object: object}
	for _, field := range fields {
		wanted := cmp.Or(req.Columns[field.Name], field.Name)
		at := engine.IndexFold(columns, wanted)
		switch {
		case at >= 0:
			matched.fields = append(matched.fields, field)
			matched.columns = append(matched.columns, columns[at])
		case wanted != field.Name || field.Name == stateColumn:
			return source{}, message.Error(
				engine.CodeInvalidArgument,
				"business/no_column",
				table.Name,
				wanted,
				message.Suggest(wanted, columns),
				field.Name,
			)
		default:
			matched.unfilled = append(matched.unfilled, field.Name)
		}
	}
	if len(matched.unfilled) == len(object.Fields) {
		return source{}, message.Error(
			engine.CodeInvalidArgument,
			"business/no_column_matches",
			table.Name,
			object.Key,
			message.Commas(message.Quoted(matched.unfilled)),
		)
	}
	matched.unused = filter(columns, func(c string) bool { return !slices.Contains(matched.columns, c) })
	return matched, nil
}

func (s *Service) readRecords(
	ctx context.Context, caller engine.Caller, view *access.View, from source, req ImportRequest,
) (made []Record, err error) {
	selection := &sql.Select{From: &sql.TableRef{Name: from.table}}
	for i, column := range from.columns {
		selection.Items = append(selection.Items, sql.SelectItem{
			Expr: &sql.Name{Column: column}, Alias: fmt.Sprint("field ", i),
		})
	}
	if req.Where != "" {
		selection.Where, err = sql.ParseExpr(req.Where)
		if err != nil {
			return nil, err
		}
	}
	var badRow error
	complete, err := s.queries.Scan(ctx, caller, view, &sql.Query{Body: selection}, maxImport, func(row engine.Row) {
		if badRow == nil {
			made = append(made, Record{Object: from.object.Key, Version: 1, State: req.State, Fields: Fields{}})
			badRow = from.fill(&made[len(made)-1], row)
		}
	})
	switch {
	case err != nil:
		return nil, err
	case badRow != nil:
		return nil, message.Error(engine.CodeInvalidArgument, "business/row_misfit", len(made), from.table, badRow)
	case !complete:
		return nil, message.Error(engine.CodeInvalidArgument, "business/too_many_rows", from.table, maxImport)
	case len(made) == 0:
		return nil, message.Error(engine.CodeInvalidArgument, "business/no_rows", from.table)
	}
	return made, nil
}

func (from source) fill(record *Record, row engine.Row) error {
	for i, field := range from.fields {
		value, err := conform(row[i], field.sqlType())
		if err != nil {
			return misfit("business/cell_misfit", row[i], from.columns[i], err)
		}
		if field.Name == stateColumn {
			record.State, _ = value.(string)
		} else {
			record.Fields[field.Name] = value
		}
	}
	states := from.object.States
	at := engine.IndexFold(states, strings.TrimSpace(record.State))
	if at < 0 {
		return misfit("business/unknown_state", record.State, message.Commas(message.Quoted(states)))
	}
	record.State = states[at]
	return nil
}
