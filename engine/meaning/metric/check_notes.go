package metric

import (
	"fmt"
	"maps"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// checkNotes finds the declarations of meaning that do not fit their tables. The model would pass over them in silence.
func checkNotes(c *catalog.Catalog, ontologies imaginedOntologies) []catalog.Issue {
	var issues issueList
	for i, source := range c.Pipelines.Sources {
		ontology := ontologies.named(source.OntologyName())
		if table := ontology.model.Table(source.TableName()); table != nil {
			notesOf{ontology, table, &issues}.checkSource(fmt.Sprintf("pipelines.sources[%d]", i), source)
		}
	}
	for i, metric := range c.Metrics.Metrics {
		ontology := ontologies.named(c.OntologyOfMetric(metric))
		if table := ontology.model.Table(c.SourceOfMetric(metric).TableName()); table != nil {
			notesOf{ontology, table, &issues}.checkTime(metricPath(i)+".time", metric.Time)
		}
	}
	return issues
}

// notesOf checks what is said of one table.
type notesOf struct {
	*imagined
	table  *meaning.Table
	issues *issueList
}

func (n notesOf) checkSource(path string, source catalog.Source) {
	for _, name := range source.Key {
		n.checkColumn(path+".key", name)
	}
	n.checkColumn(path+".title", source.Title)
	n.checkTime(path+".time", source.Time)
	for _, name := range slices.Sorted(maps.Keys(source.Columns)) {
		note, at := source.Columns[name], path+".columns."+name
		n.checkColumn(at+".currency", note.Currency)
		n.checkColumn(at+".title", note.Title)
		column := n.table.Column(name)
		computes := note.Role == catalog.RoleMeasure || note.Aggregate == "sum" || note.Aggregate == "avg"
		if column != nil && computes && !column.Type.IsNumeric() {
			*n.issues = append(*n.issues, catalog.NewIssue(at, "metric/measure_needs_number", column.Name, column.Type))
		}
	}
}

func isNamed(name string) bool { return name != "" && !catalog.IsNone(name) }

func (n notesOf) checkColumn(path, name string) {
	if isNamed(name) {
		_, err := n.model.FindColumn(n.table, name)
		n.issues.note(path, err)
	}
}

func (n notesOf) checkTime(path, name string) {
	linked := n.model.Column(name)
	if !isNamed(name) || n.incomplete && n.table.Column(name) == nil {
		return
	}
	date, err := n.model.FindColumn(n.table, name)
	if err != nil && linked != nil {
		var way meaning.Way
		way, err = n.model.Way(n.table, linked.Table, "")
		date = linked
		if err == nil && !way.LeadsToOne() {
			err = message.Error(engine.CodeInvalidArgument, "meaning/value_of_many", linked.Path(), n.table.Name)
		}
	}
	if err == nil && !date.Type.IsTemporal() {
		*n.issues = append(*n.issues, catalog.NewIssue(path, "metric/time_needs_date", date.Name, date.Type))
	}
	n.issues.note(path, n.certain(err))
}
