package metric

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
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
	build, merge *sql.Query
}

// Build returns DuckDB SQL for the rollup of the rows in a Parquet file.
func (r Rollup) Build(file string) (string, error) { return emitTree(r.build, r.rows, file) }

// Merge returns DuckDB SQL for one rollup from a Parquet file that holds several.
func (r Rollup) Merge(file string) (string, error) { return emitTree(r.merge, r.Columns, file) }

// InputName is what composed SQL calls the one table that it reads.
const InputName = "source"

// InputView is a view of nothing but a Parquet file.
func InputView(columns []store.Column, file string) *access.View {
	return &access.View{Tables: []access.Table{{
		Name: InputName, Version: store.TableVersion{Columns: columns, Parts: []store.Part{{File: file}}},
		Columns: engine.Map(columns, func(c store.Column) access.Column { return access.Column{Column: c} }),
	}}}
}

// Emit turns composed SQL over InputName, a file at an absolute path, into DuckDB's.
func Emit(text string, columns []store.Column, file string) (string, error) {
	tree, err := sql.ParseCanonical(text)
	if err != nil {
		return "", message.WithoutPosition(err)
	}
	return emitTree(tree, columns, file)
}

func emitTree(tree *sql.Query, columns []store.Column, file string) (string, error) {
	stmt, err := typed.ResolveFixed(tree, InputView(columns, file))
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

// Rollups defines the rollups of a source whose rows have these columns.
func Rollups(
	c *catalog.Catalog, source catalog.Source, columns []store.Column,
) (rollups []Rollup, issues []catalog.Issue) {
	view := InputView(columns, "")
	view.Tables[0].Name = source.TableName()
	model := meaning.Of(view)
	for i, processor := range c.Processors.Processors {
		if !strings.EqualFold(processor.Source, source.ID) {
			continue
		}
		path, set := fmt.Sprintf("processors.processors[%d]", i), typed.NewRollupSet()
		own := slices.Concat(addKeys(set, path, processor, model), addStates(set, path, processor, model))
		if own != nil {
			issues = append(issues, own...)
			continue
		}
		for _, defined := range set.Rollups(processor.ID, InputName) {
			rollup, err := resolve(defined, columns)
			if err != nil {
				issues = append(issues, message.IssueAt(path, err))
			}
			rollups = append(rollups, rollup)
		}
	}
	return rollups, issues
}

func addKeys(set *typed.RollupSet, path string, processor catalog.Processor, model *meaning.Model) []catalog.Issue {
	var issues []catalog.Issue
	for i, name := range processor.GroupBy {
		if column, err := model.FindColumn(model.Tables[0], name); err != nil {
			issues = append(issues, message.IssueAt(fmt.Sprintf("%s.group_by[%d]", path, i), err))
		} else {
			set.GroupBy(column, "")
		}
	}
	if processor.Time == nil {
		return issues
	}
	switch date, err := model.FindColumn(model.Tables[0], processor.Time.Column); {
	case err != nil:
		issues = append(issues, message.IssueAt(path+".time.column", err))
	case !date.Type.IsTemporal():
		issues = append(issues, catalog.NewIssue(path+".time.column", "metric/time_needs_date", date.Name, date.Type))
	default:
		set.GroupBy(date, processor.Time.Finest())
	}
	return issues
}

func addStates(set *typed.RollupSet, path string, processor catalog.Processor, model *meaning.Model) []catalog.Issue {
	var issues []catalog.Issue
	table := model.Tables[0]
	for _, name := range slices.Sorted(maps.Keys(processor.States)) {
		state, err := model.State(table, processor.States[name])
		if err == nil {
			values := &sql.Select{
				Items: []sql.SelectItem{{Expr: set.Keep(state)}}, From: &sql.TableRef{Name: table.Name},
			}
			_, err = typed.ResolveFixed(&sql.Query{Body: values}, model.View)
		}
		if err != nil {
			issues = append(issues, message.IssueAt(path+".states."+name, err))
		}
	}
	return issues
}

func resolve(defined typed.Rollup, columns []store.Column) (Rollup, error) {
	r := Rollup{rows: columns, build: defined.Build, merge: defined.Merge}
	stmt, err := typed.ResolveFixed(r.build, InputView(columns, ""))
	if err != nil {
		return r, err
	}
	r.Name = defined.Name
	r.Recipe = engine.SHA256([]byte(r.build.String()))
	r.Columns = StoredColumns(stmt, defined.Columns)
	return r, nil
}

// HasRollups reports whether a version holds just the rollups that the catalog declares for its source.
// The names of a rollup's columns say all that it computes, whichever build of Flash wrote it.
func HasRollups(c *catalog.Catalog, source catalog.Source, version store.TableVersion) bool {
	wanted, issues := Rollups(c, source, version.Columns)
	same := func(a Rollup, b store.Rollup) bool { return a.Name == b.Name && slices.Equal(a.Columns, b.Columns) }
	return issues == nil && slices.EqualFunc(wanted, version.Rollups, same)
}
