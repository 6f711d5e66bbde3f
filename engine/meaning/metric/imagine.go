package metric

import (
	"math"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// An imagined is an admin's model of an ontology as it would be after a run.
type imagined struct {
	model *meaning.Model
	// incomplete says that the columns of one of its sources are not known, and unguessed that one has never been run.
	incomplete, unguessed bool
}

// imaginedOntologies holds them by their names in lower case.
type imaginedOntologies map[string]*imagined

func (all imaginedOntologies) named(name string) *imagined { return all[strings.ToLower(name)] }

// imagineIngested returns the catalog's ontologies, and the issues of their rollups.
func imagineIngested(
	c *catalog.Catalog, columns map[string][]store.Column, stored []store.Table,
) (ontologies imaginedOntologies, issues []catalog.Issue) {
	ontologies = imaginedOntologies{}
	for _, declared := range c.Ontologies.Ontologies {
		own := c.Within(func(name string) bool { return strings.EqualFold(name, declared.ID) })
		view := &access.View{
			User: store.User{Role: store.RoleAdmin},
			Ontology: store.Ontology{
				Name: declared.ID, Links: declared.Links, Analytics: store.Analytics{Catalog: own},
			},
		}
		ontology := &imagined{}
		for i, source := range own.Pipelines.Sources {
			if columns[source.ID] == nil {
				ontology.incomplete = true
				continue
			}
			table, problems := imagineTable(c, source, columns[source.ID])
			issues = append(issues, problems...)
			at := slices.IndexFunc(stored, func(t store.Table) bool { return strings.EqualFold(t.SourceID, source.ID) })
			if at >= 0 {
				table.ID, table.Guess = stored[at].ID, stored[at].Guess
			} else {
				table.ID, ontology.unguessed = store.ID(math.MaxInt64-i), true // an id that no stored table has
			}
			if table.Version.HasRows() {
				view.Tables = append(view.Tables, table)
			} else {
				view.Aggregated = append(view.Aggregated, table)
			}
		}
		ontology.model = meaning.Of(view)
		ontologies[strings.ToLower(declared.ID)] = ontology
	}
	return ontologies, issues
}

func imagineTable(c *catalog.Catalog, source catalog.Source, columns []store.Column) (access.Table, []catalog.Issue) {
	rollups, issues := Rollups(c, source, columns)
	table := InputView(columns, "rows").Tables[0]
	table.Name = source.TableName()
	table.Version.Rollups = engine.Map(rollups, func(r Rollup) store.Rollup { return r.Rollup })
	if source.Retain == catalog.RetainAggregates {
		table.Version.Parts = nil
	}
	for name, note := range source.Columns {
		if column := table.Column(name); column != nil {
			column.ColumnNote = note
		}
	}
	return table, issues
}

// certain returns a failure unless a source that cannot be read, or a guess that has not been made, may be its cause.
func (o *imagined) certain(err error) error {
	lacksTable := engine.HasCode(err, meaning.CodeRunRequired) || engine.HasCode(err, sql.CodeUnknownTable)
	lacksGuess := engine.HasCode(err, meaning.CodeNoLink) || engine.HasCode(err, meaning.CodeNoTime) && o.hasDates()
	if o.incomplete && (lacksTable || lacksGuess) || o.unguessed && lacksGuess {
		return nil
	}
	return err
}

func (o *imagined) hasDates() bool {
	isDate := func(c *meaning.Column) bool { return c.Type.IsTemporal() }
	return slices.ContainsFunc(o.model.Tables, func(t *meaning.Table) bool {
		return slices.ContainsFunc(t.Columns, isDate)
	})
}
