package metric

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// A Rollup says how to compute one of a processor's rollups.
type Rollup struct {
	// The File and Rows are not set.
	store.Rollup
	rows []store.Column
	// build reads the source's rows, and merge reads several results of build.
	build, merge string
}

// Build returns DuckDB SQL for the rollup of the rows in a Parquet file.
func (r Rollup) Build(file string) (string, error) { return Emit(r.build, r.rows, file) }

// Merge returns DuckDB SQL for one rollup from a Parquet file that holds several.
func (r Rollup) Merge(file string) (string, error) { return Emit(r.merge, r.Columns, file) }

// InputName is what composed SQL calls the one table that it reads.
const InputName = "source"

// InputView is a view of nothing but a Parquet file.
func InputView(columns []store.Column, file string) *access.View {
	return &access.View{Tables: []access.Table{{
		Name: InputName, Version: store.TableVersion{Columns: columns, File: file},
		Columns: engine.Map(columns, func(c store.Column) access.Column { return access.Column{Column: c} }),
	}}}
}

// Emit turns composed SQL over InputName, a file at an absolute path, into DuckDB's.
func Emit(text string, columns []store.Column, file string) (string, error) {
	stmt, err := typed.ResolveFixed(text, InputView(columns, file))
	if err != nil {
		return "", err
	}
	return stmt.DuckDB("/", sql.NoLimit)
}

// StoredColumns describes the file that a statement's result makes.
func StoredColumns(stmt *sql.Statement, names []string) []store.Column {
	columns := make([]store.Column, len(stmt.Columns))
	for i, column := range stmt.Columns {
		columns[i] = store.Column{Name: names[i], Stored: fmt.Sprint("c", i+1), Type: column.Type.String()}
	}
	return columns
}

// bucketName names a rollup's column of periods.
func bucketName(column, grain string) string { return " " + grain + " " + sql.QuoteName(column) }

// Rollups defines the rollups of a source whose rows have these columns. A processor has one
// for its states that merge, and one more for each value whose distinct count or quantile it keeps.
func Rollups(c *catalog.Catalog, source catalog.Source, columns []store.Column) (rollups []Rollup, issues []catalog.Issue) {
	table := &InputView(columns, "").Tables[0]
	table.Name = source.TableName()
	for i, processor := range c.Processors.Processors {
		if !strings.EqualFold(processor.Source, source.ID) {
			continue
		}
		path := fmt.Sprintf("processors.processors[%d]", i)
		keys, problems := keysOf(path, processor, table)
		parts := map[string][]part{}
		for _, name := range slices.Sorted(maps.Keys(processor.States)) {
			s, err := bindState(processor.States[name], table)
			if err == nil {
				_, err = typed.ResolveFixed("SELECT "+s.value+" FROM "+InputName, InputView(columns, ""))
			}
			if err != nil {
				problems = append(problems, message.IssueAt(path+".states."+name, err))
				continue
			}
			suffix := ""
			if s.keepsEach() {
				suffix = s.parts()[0].name()
			}
			parts[suffix] = append(parts[suffix], slices.DeleteFunc(s.parts(), func(p part) bool { return slices.Contains(parts[suffix], p) })...)
		}
		if issues = append(issues, problems...); problems != nil {
			continue
		}
		for _, suffix := range slices.Sorted(maps.Keys(parts)) {
			rollup, err := define(" "+processor.ID+suffix, keys, parts[suffix], columns)
			if err != nil {
				issues = append(issues, message.IssueAt(path, err))
			}
			rollups = append(rollups, rollup)
		}
	}
	return rollups, issues
}

// HasRollups reports whether a version holds just the rollups that the catalog declares for its source.
func HasRollups(c *catalog.Catalog, source catalog.Source, version store.TableVersion) bool {
	wanted, issues := Rollups(c, source, version.Columns)
	return issues == nil && slices.EqualFunc(wanted, version.Rollups, func(a Rollup, b store.Rollup) bool { return a.Name == b.Name && a.Recipe == b.Recipe })
}

// A key is a column that a rollup groups by, and its SQL over the source's columns.
type key struct{ name, value string }

func keysOf(path string, processor catalog.Processor, table *access.Table) (keys []key, issues []catalog.Issue) {
	add := func(k key) {
		if !slices.Contains(keys, k) {
			keys = append(keys, k)
		}
	}
	for i, name := range processor.GroupBy {
		found, err := typed.FieldOf(table, name)
		if err != nil {
			issues = append(issues, message.IssueAt(fmt.Sprintf("%s.group_by[%d]", path, i), err))
		}
		add(key{found.Name, sql.QuoteName(found.Name)})
	}
	if processor.Time == nil {
		return keys, issues
	}
	found, err := typed.FieldOf(table, processor.Time.Column)
	switch grain := processor.Time.Finest(); {
	case err != nil:
		issues = append(issues, message.IssueAt(path+".time.column", err))
	case !found.Type.IsTemporal():
		issues = append(issues, catalog.NewIssue(path+".time.column", "metric/not_date_add", found.Name, found.Type))
	case found.Type.Kind == sql.Date && (grain == "day" || grain == "hour"):
		add(key{found.Name, sql.QuoteName(found.Name)})
	default:
		add(key{bucketName(found.Name, grain), typed.Grained(sql.QuoteName(found.Name), grain)})
	}
	return keys, issues
}

func define(name string, keys []key, parts []part, columns []store.Column) (Rollup, error) {
	if parts[0].kind == each {
		keys, parts = append(slices.Clone(keys), key{parts[0].name(), parts[0].value}), parts[1:]
	}
	build, merge := typed.Branch{From: InputName, Aggregates: map[int]typed.Aggregate{}}, typed.Branch{From: InputName, Aggregates: map[int]typed.Aggregate{}}
	var names []string
	var places []int
	for i, k := range keys {
		names, places = append(names, k.name), append(places, i)
		build.Dimensions, merge.Dimensions = append(build.Dimensions, k.value), append(merge.Dimensions, sql.QuoteName(k.name))
	}
	for i, p := range parts {
		names, build.Aggregates[i], merge.Aggregates[i] = append(names, p.name()), p.fromRows(), p.fromRollup()
	}
	r := Rollup{rows: columns, build: typed.Combine([]typed.Branch{build}, places), merge: typed.Combine([]typed.Branch{merge}, places)}
	stmt, err := typed.ResolveFixed(r.build, InputView(columns, ""))
	if err != nil {
		return r, err
	}
	r.Name, r.Recipe, r.Columns = name, engine.SHA256([]byte(r.build)), StoredColumns(stmt, names)
	return r, nil
}
