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
func bucketName(column, grain string) string {
	return internalName(grain + " " + sql.QuoteName(column))
}

// Rollups defines the rollups of a source whose rows have these columns. A processor has one
// for its states that merge, and one more for each value whose distinct count or quantile it keeps.
func Rollups(
	c *catalog.Catalog, source catalog.Source, columns []store.Column,
) (rollups []Rollup, issues []catalog.Issue) {
	table := &InputView(columns, "").Tables[0]
	table.Name = source.TableName()
	for i, processor := range c.Processors.Processors {
		if !strings.EqualFold(processor.Source, source.ID) {
			continue
		}
		path := fmt.Sprintf("processors.processors[%d]", i)
		keys, keyIssues := keysOf(path, processor, table)
		parts, stateIssues := partsOf(path, processor, table)
		if keyIssues != nil || stateIssues != nil {
			issues = slices.Concat(issues, keyIssues, stateIssues)
			continue
		}
		for _, suffix := range slices.Sorted(maps.Keys(parts)) {
			rollup, err := define(internalName(processor.ID+suffix), keys, parts[suffix], columns)
			if err != nil {
				issues = append(issues, message.IssueAt(path, err))
			}
			rollups = append(rollups, rollup)
		}
	}
	return rollups, issues
}

// partsOf lists what each of a processor's rollups keeps, by the end of the rollup's name.
// That is empty for the one whose parts merge.
func partsOf(path string, processor catalog.Processor, table *access.Table) (map[string][]part, []catalog.Issue) {
	parts := map[string][]part{}
	var issues []catalog.Issue
	for _, name := range slices.Sorted(maps.Keys(processor.States)) {
		s, err := bindState(processor.States[name], table)
		if err == nil {
			_, err = typed.ResolveFixed("SELECT "+s.value+" FROM "+InputName, InputView(table.Version.Columns, ""))
		}
		if err != nil {
			issues = append(issues, message.IssueAt(path+".states."+name, err))
			continue
		}
		suffix := ""
		if s.keepsEach() {
			suffix = s.parts()[0].name()
		}
		for _, p := range s.parts() {
			if !slices.Contains(parts[suffix], p) {
				parts[suffix] = append(parts[suffix], p)
			}
		}
	}
	return parts, issues
}

// HasRollups reports whether a version holds just the rollups that the catalog declares for its source.
func HasRollups(c *catalog.Catalog, source catalog.Source, version store.TableVersion) bool {
	wanted, issues := Rollups(c, source, version.Columns)
	same := func(a Rollup, b store.Rollup) bool { return a.Name == b.Name && a.Recipe == b.Recipe }
	return issues == nil && slices.EqualFunc(wanted, version.Rollups, same)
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
		issues = append(issues, catalog.NewIssue(path+".time.column", "metric/time_needs_date", found.Name, found.Type))
	case found.Type.Kind == sql.Date && (grain == "day" || grain == "hour"):
		add(key{found.Name, sql.QuoteName(found.Name)})
	default:
		add(key{bucketName(found.Name, grain), typed.Grained(sql.QuoteName(found.Name), grain)})
	}
	return keys, issues
}

// define writes a rollup's two queries. The one that builds it is hashed as its recipe, so its text must not change.
func define(name string, keys []key, parts []part, columns []store.Column) (Rollup, error) {
	if parts[0].kind == partEach {
		keys = append(slices.Clone(keys), key{parts[0].name(), parts[0].value})
		parts = parts[1:]
	}
	build := typed.Branch{From: InputName, Aggregates: map[int]typed.Aggregate{}}
	merge := typed.Branch{From: InputName, Aggregates: map[int]typed.Aggregate{}}
	var names []string
	var places []int
	for i, k := range keys {
		names = append(names, k.name)
		places = append(places, i)
		build.Dimensions = append(build.Dimensions, k.value)
		merge.Dimensions = append(merge.Dimensions, sql.QuoteName(k.name))
	}
	for i, p := range parts {
		names = append(names, p.name())
		build.Aggregates[i] = p.fromRows()
		merge.Aggregates[i] = p.fromRollup()
	}
	r := Rollup{
		rows:  columns,
		build: typed.Combine([]typed.Branch{build}, places),
		merge: typed.Combine([]typed.Branch{merge}, places),
	}
	stmt, err := typed.ResolveFixed(r.build, InputView(columns, ""))
	if err != nil {
		return r, err
	}
	r.Name = name
	r.Recipe = engine.SHA256([]byte(r.build))
	r.Columns = StoredColumns(stmt, names)
	return r, nil
}

// internalName keeps the name of a rollup, or of one of its columns, apart from every name that a user can give,
// none of which starts with a space. These names are stored with each table version.
func internalName(name string) string { return " " + name }
