package authoring

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// addBaseline makes the request's source read the sample, declaring whatever that needs, and returns the source's id.
func addBaseline(c *catalog.Catalog, req CreateRequest, reader catalog.Reader) (id string, err error) {
	id, ontology := cmp.Or(req.SourceID, "sample"), req.Ontology
	existing := c.Source(id)
	if existing != nil {
		id, ontology = existing.ID, cmp.Or(ontology, existing.OntologyName())
	} else if all := c.Ontologies.Ontologies; len(all) == 1 {
		ontology = cmp.Or(ontology, all[0].ID)
	}
	ontology = cmp.Or(ontology, catalog.DefaultOntology)
	if problem := catalog.NameProblem(id, overviewID(id), ontology); !problem.IsZero() {
		return "", message.Error(engine.CodeInvalidArgument, "authoring/bad_source_name", problem)
	}
	if c.Ontology(ontology) == nil {
		c.Ontologies.Ontologies = append(c.Ontologies.Ontologies, catalog.Ontology{ID: ontology})
	}
	ontology = c.Ontology(ontology).ID // as the catalog spells it
	switch {
	case existing == nil:
		added := catalog.Source{ID: id, Ontology: ontology, Reader: reader, Retain: catalog.RetainAggregates}
		c.Pipelines.Sources = append(c.Pipelines.Sources, added)
	case !req.Replace:
		return "", message.Error(CodeSourceExists, "authoring/source_exists", id)
	default:
		existing.Reader = reader
		if !strings.EqualFold(existing.OntologyName(), ontology) {
			existing.Ontology = ontology
		}
	}
	readsIt := func(m catalog.Metric) bool { return strings.EqualFold(m.Source, id) }
	if existing == nil || len(c.ProcessorsOf(id)) == 0 && !slices.ContainsFunc(c.Metrics.Metrics, readsIt) {
		addRecordCount(c, id, cmp.Or(req.Titles, englishTitles))
	}
	return id, nil
}

// Titles are the words that a baseline puts into the catalog. Overview follows the source's id.
type Titles struct{ Overview, Records, RecordCount string }

var englishTitles = Titles{Overview: "overview", Records: "Records", RecordCount: "The number of records"}

// addRecordCount declares a count of a source's records, and a dashboard that shows it.
func addRecordCount(c *catalog.Catalog, sourceID string, titles Titles) {
	states := map[string]catalog.State{"records": {Type: "count"}}
	processor := catalog.Processor{ID: sourceID + "_records", Source: sourceID, GroupBy: []string{}, States: states}
	metric := catalog.Metric{
		ID:          sourceID + "_Rows",
		Processor:   processor.ID,
		Expression:  "records",
		Description: titles.RecordCount,
	}
	overview := newOverview(sourceID, titles)
	overview.Pages[0].Tiles = []catalog.Tile{{ID: "rows", Title: titles.Records, Chart: "kpi", Metric: metric.ID}}

	c.Processors.Processors = append(c.Processors.Processors, processor)
	c.Metrics.Metrics = append(c.Metrics.Metrics, metric)
	c.Dashboards.Dashboards = append(c.Dashboards.Dashboards, overview)
}

func overviewID(sourceID string) string { return sourceID + "_overview" }

// newOverview returns a source's dashboard, with one empty page.
func newOverview(sourceID string, titles Titles) catalog.Dashboard {
	return catalog.Dashboard{
		ID:    overviewID(sourceID),
		Title: sourceID + " " + titles.Overview,
		Pages: []catalog.Page{{ID: "main"}},
	}
}

const generationPrompt = "Extend this draft for source %q, whose fields are %s. The user's goals: %q. " +
	"Read catalog_help for transforms, processors, metrics and dashboards. " +
	"Keep the reader, and assume no meaning that the goals or the user do not give. " +
	"Update, validate and preview, and have the user approve the preview before you apply it."

// prompt tells an agent how to go on from the baseline.
func prompt(sourceID, goals string, profile ingest.Profile) string {
	const listed = 60
	var fields []string
	for _, field := range profile.Fields[:min(len(profile.Fields), listed)] {
		fields = append(fields, fmt.Sprintf("%q %s", field.Name, field.SQLDataType))
	}
	if len(profile.Fields) > listed {
		fields = append(fields, "and more")
	}
	return fmt.Sprintf(generationPrompt, sourceID, strings.Join(fields, ", "), goals)
}
