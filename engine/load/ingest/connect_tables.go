package ingest

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// importTables declares a database's tables with their keys and links, and copies them, all in one snapshot.
func (j *connecting) importTables(ctx context.Context) error {
	db, err := j.openDatabase(ctx, j.connection, j.req.Secret)
	if err != nil {
		return err
	}
	defer db.Close()
	chosen, err := j.chooseTables(db)
	if err != nil {
		return err
	}
	ids, err := j.declareTables(db, chosen)
	if err != nil {
		return err
	}
	j.declareConnection()
	db.connection = j.connection
	if err := db.begin(ctx, j.snapshot.Pipelines.Sources); err != nil {
		return err
	}
	if err := j.checkNamedColumns(db); err != nil {
		return err
	}
	for _, id := range ids {
		if err := j.declareColumns(j.snapshot.Source(id), db.tables[id]); err != nil {
			return err
		}
	}
	ids = j.dropTablesWithoutColumns(db, ids)
	j.dropBrokenLinks(db, ids)
	if err := j.runTogether(ctx, db, j.connection, false); err != nil {
		return err
	}
	j.noteWhatIsStillKept(db)
	return j.declareLinks(ctx, db, ids)
}

// dropTablesWithoutColumns keeps one table of pictures from failing the import of all the others.
func (j *connecting) dropTablesWithoutColumns(db *database, ids []string) []string {
	return slices.DeleteFunc(ids, func(id string) bool {
		declared, table := *j.snapshot.Source(id), db.tables[id]
		isCopied := func(column source.Column) bool { return j.isCopied(declared, column) }
		version, _, _ := j.nextVersionOf(id)
		if len(j.req.Tables) > 0 || len(ids) == 1 || version.Number != 0 || slices.ContainsFunc(table.Columns, isCopied) {
			return false
		}
		j.report.Notes = append(j.report.Notes, phrase.Of("connection/table_without_columns", declared.TableName()))
		j.snapshot.Pipelines.Sources = slices.DeleteFunc(j.snapshot.Pipelines.Sources, func(s catalog.Source) bool {
			return s.ID == id
		})
		return true
	})
}

// noteWhatIsStillKept says where a column that is left out may be all the same.
func (j *connecting) noteWhatIsStillKept(db *database) {
	var views []string
	revealing := revealingViews(db.listed, j.connection.LeaveOut)
	for _, declared := range j.snapshot.Pipelines.Sources {
		if revealing[db.tables[declared.ID].TableName] {
			views = append(views, declared.TableName())
		}
	}
	if len(views) > 0 {
		j.report.Notes = append(j.report.Notes, phrase.Of("connection/views_may_reveal", someOf(views)))
	}
	_, isInData := j.insideData(source.Resolve(j.Root, j.connection.Path()))
	if j.connection.Driver() == catalog.SQLite && isInData && len(j.connection.LeaveOut) > 0 {
		j.report.Notes = append(j.report.Notes, phrase.Of("connection/file_is_backed_up"))
	}
}

// chooseTables returns those that the request names, or else all that can be read in its schemas.
func (j *connecting) chooseTables(db *database) (chosen []source.TableName, err error) {
	for _, name := range j.req.Tables {
		table, err := j.tableNamed(db, name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(chosen, table) {
			chosen = append(chosen, table)
		}
	}
	if len(chosen) == 0 {
		chosen, err = j.everyTable(db)
	}
	if err == nil && j.req.Name != "" && len(chosen) > 1 {
		err = message.Error(engine.CodeInvalidArgument, "connection/one_name_for_many", len(chosen))
	}
	return chosen, err
}

func (j *connecting) tableNamed(db *database, name string) (source.TableName, error) {
	meant := engine.Map(j.req.Schemas, func(schema string) source.TableName {
		return source.TableName{Schema: schema, Name: name}
	})
	if len(meant) == 0 {
		meant = append(meant, source.TableName{Name: name})
	}
	if schema, table, isQualified := strings.Cut(name, "."); isQualified {
		meant = append(meant, source.TableName{Schema: schema, Name: table})
	}
	for _, candidate := range meant {
		if listed, exists := db.find(candidate); exists && listed.IsReadable {
			return listed.TableName, nil
		}
	}
	var known []string
	for _, listed := range db.listed {
		if listed.IsReadable && listed.IsUsual {
			known = append(known, listed.Name)
		} else if listed.IsReadable {
			known = append(known, listed.String())
		}
	}
	return source.TableName{}, message.Error(CodeNoSource, "connection/no_table", name, message.Suggest(name, known))
}

func (j *connecting) everyTable(db *database) (chosen []source.TableName, err error) {
	var unreadable, withheld, otherSchemas []string
	found, revealing := map[string]bool{}, revealingViews(db.listed, j.connection.LeaveOut)
	for _, listed := range db.listed {
		isAsked := engine.IndexFold(j.req.Schemas, listed.Schema) >= 0 || len(j.req.Schemas) == 0 && listed.IsUsual
		switch {
		case isAsked && revealing[listed.TableName] && !j.isDeclared(db, listed):
			withheld = append(withheld, listed.Name)
		case isAsked && listed.IsReadable:
			chosen, found[strings.ToLower(listed.Schema)] = append(chosen, listed.TableName), true
		case isAsked:
			unreadable = append(unreadable, listed.Name)
		case listed.Schema == "" || slices.Contains(otherSchemas, listed.Schema):
		case listed.IsReadable && !j.isDeclared(db, listed):
			otherSchemas = append(otherSchemas, listed.Schema)
		}
	}
	var notes []phrase.Phrase
	if len(unreadable) > 0 {
		notes = append(notes, phrase.Of("connection/tables_left_out", someOf(unreadable)))
	}
	if len(withheld) > 0 {
		notes = append(notes, phrase.Of("connection/views_left_out", someOf(withheld)))
	}
	if len(otherSchemas) > 0 {
		notes = append(notes, phrase.Of("connection/other_schemas", someOf(otherSchemas)))
	}
	j.report.Notes = append(j.report.Notes, notes...)
	for _, schema := range j.req.Schemas {
		if !found[strings.ToLower(schema)] {
			notes = slices.Insert(notes, 0, phrase.Of("connection/no_schema", schema))
			return nil, message.Error(CodeNoSource, "connection/nothing_to_copy", message.Sentences(notes...))
		}
	}
	if len(chosen) == 0 {
		notes = slices.Insert(notes, 0, phrase.Of("connection/no_tables", j.connection.ID))
		return nil, message.Error(CodeNoSource, "connection/nothing_to_copy", message.Sentences(notes...))
	}
	return chosen, nil
}

func (j *connecting) isDeclared(db *database, listed source.Listed) bool {
	return slices.ContainsFunc(j.snapshot.Pipelines.Sources, func(declared catalog.Source) bool {
		if !j.connection.Feeds(declared) || !strings.EqualFold(declared.Reader.Table, listed.Name) {
			return false
		}
		own, _ := db.find(source.TableName{Schema: declared.Reader.Schema, Name: declared.Reader.Table})
		return own.TableName == listed.TableName
	})
}

// declareTables gives each table a source, unless it has one, and returns the sources' ids.
func (j *connecting) declareTables(db *database, tables []source.TableName) (ids []string, err error) {
	declaredAs, isOwn := map[source.TableName]string{}, map[string]bool{}
	for _, declared := range j.snapshot.Pipelines.Sources {
		listed, exists := db.find(source.TableName{Schema: declared.Reader.Schema, Name: declared.Reader.Table})
		if exists && j.connection.Feeds(declared) {
			isOwn[strings.ToLower(declared.TableName())] = true
			if j.req.Name == "" || strings.EqualFold(j.req.Name, declared.TableName()) {
				declaredAs[listed.TableName] = declared.ID
			}
		}
	}
	for _, table := range tables {
		if id := declaredAs[table]; id != "" {
			ids = append(ids, id)
			continue
		}
		name := cmp.Or(j.req.Name, strings.TrimSpace(table.Name))
		if j.req.Name == "" && isOwn[strings.ToLower(name)] { // two schemas have a table of that name
			name = engine.UniqueName(strings.ReplaceAll(table.String(), ".", "_"), maps.Clone(isOwn))
			j.report.Notes = append(j.report.Notes, phrase.Of("connection/table_renamed", table, name))
		}
		declared, err := j.takeName(name)
		if err != nil {
			return nil, err
		}
		declared.Reader = catalog.Reader{
			Kind: catalog.KindDatabase, Connection: j.connection.ID, Schema: table.Schema, Table: table.Name,
		}
		j.declareSource(declared)
		ids, isOwn[strings.ToLower(name)] = append(ids, declared.ID), true
	}
	return ids, nil
}

// checkNamedColumns refuses a name that means no column. Mistyped, one that was to be left out would be copied.
func (j *connecting) checkNamedColumns(db *database) error {
	named := slices.Concat(j.req.Connection.LeaveOut, j.req.Cursors, slices.Sorted(maps.Keys(j.req.Options.Types)))
	for _, name := range named {
		var known []string
		isMeant := false
		for id, table := range db.tables {
			declared := *j.snapshot.Source(id)
			for _, column := range table.Columns {
				known = append(known, column.Name, declared.TableName()+"."+column.Name)
				isMeant = isMeant || namesColumn(name, declared, column.Name)
			}
		}
		if !isMeant {
			known = slices.Compact(slices.Sorted(slices.Values(known)))
			return message.Error(engine.CodeInvalidArgument, "connection/no_column", name, message.Suggest(name, known))
		}
	}
	return nil
}

// arrives reports whether a table's column is copied under its own name.
func (j *connecting) arrives(declared catalog.Source, table source.Table, name string) bool {
	at := slices.IndexFunc(table.Columns, func(c source.Column) bool { return strings.EqualFold(c.Name, name) })
	return at >= 0 && name == strings.Join(strings.Fields(name), " ") && j.isCopied(declared, table.Columns[at])
}

func (j *connecting) isCopied(declared catalog.Source, column source.Column) bool {
	if column.Arrival == source.Forbidden || isLeftOut(j.connection, declared, column.Name) {
		return false
	}
	isBinary := column.Arrival == source.Binary || strings.EqualFold(column.Native, "BLOB")
	return !isBinary || isWantedAsText(declared, column.Name)
}

// declareColumns gives a source its types, its key and its cursor. A key that a person has declared stays.
func (j *connecting) declareColumns(declared *catalog.Source, table source.Table) error {
	cursor := ""
	for _, column := range table.Columns {
		means := func(name string) bool { return namesColumn(name, *declared, column.Name) }
		for name, typ := range j.req.Options.Types {
			if means(name) {
				fixed := catalog.ReadOptions{Types: map[string]string{column.Name: typ}}
				declared.Reader.ReadOptions = overlay(declared.Reader.ReadOptions, fixed)
			}
		}
		// One that is named with its table wins.
		at := slices.IndexFunc(j.req.Cursors, means)
		if at >= 0 && (cursor == "" || !strings.EqualFold(j.req.Cursors[at], column.Name)) {
			cursor = column.Name
		}
	}
	last, err := j.lastCopyOf(declared.ID)
	if err != nil {
		return err
	}
	isLost := func(column string) bool { return !j.arrives(*declared, table, column) }
	if len(declared.Transforms) == 0 && (len(declared.Key) == 0 || sameNames(declared.Key, last.Key)) {
		declared.Key = table.Key
		if slices.ContainsFunc(table.Key, isLost) {
			declared.Key = nil
		}
	}
	if cursor != "" || isLost(declared.Reader.Cursor) {
		declared.Reader.Cursor, declared.Reader.Overlap = cursor, ""
	}
	hasOwnKey := len(table.Key) > 0 && !slices.ContainsFunc(table.Key, isLost)
	hasDeclaredKey := len(declared.Key) > 0 && !declared.Key.IsNone()
	if !hasOwnKey && !hasDeclaredKey && declared.Reader.Cursor != "" {
		declared.Reader.Cursor, declared.Reader.Overlap = "", ""
		j.report.Notes = append(j.report.Notes, phrase.Of("connection/no_key_for_cursor", declared.TableName()))
	}
	return nil
}
