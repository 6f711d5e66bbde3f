package release

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

const (
	maxExamples = 3
	// keyTries bounds the columns that are tried as the key of an example.
	keyTries = 4
)

// rowCount is the measure of every check.
var rowCount = catalog.Measure{Name: internalName("rows"), Aggregate: "count"}

// Findings are what a candidate's validation found. With neither Issues nor Unproven, Model can be published.
type Findings struct {
	Model  store.Model
	Issues []catalog.Issue
	// Unproven lists what the caller's row filters keep from being checked.
	Unproven []catalog.Issue
	Previews []approval.Preview
}

// Validate checks a candidate against the data, as the caller. A check that could not be run is an error.
//
//  1. Bind the candidate to the caller's tables.
//  2. If the caller reads every row, look for rows that refute each key and each link.
//  3. Compute each measure, as a preview.
func (s *Service) Validate(
	ctx context.Context, caller engine.Caller, view *access.View, c Candidate,
) (Findings, error) {
	r, err := s.resolve(view, c)
	if err != nil || len(r.issues) > 0 {
		return Findings{Issues: r.issues}, err
	}
	v := &validator{Service: s, boundModel: r.boundModel, caller: caller}
	found := Findings{Model: r.Model}
	for _, object := range r.Objects {
		if table := r.table(object); table.LimitsRows() {
			path := pathOf("objects", c.Objects, objectElement, object.Name)
			found.Unproven = append(found.Unproven, catalog.NewIssue(path, "release/rows_filtered", table.Name))
		}
	}
	if len(found.Unproven) == 0 {
		for _, object := range r.Objects {
			v.checkKey(ctx, pathOf("objects", c.Objects, objectElement, object.Name), object)
		}
		for _, link := range r.Links {
			v.checkLink(ctx, pathOf("links", c.Links, linkElement, link.Name), link)
		}
	}
	for _, measure := range r.Measures {
		found.Previews = append(found.Previews, v.preview(ctx, measure))
	}
	found.Issues = v.issues
	return found, v.err
}

func (v *validator) preview(ctx context.Context, measure store.Measure) approval.Preview {
	title := measure.Name
	if measure.Unit != "" {
		title += " (" + measure.Unit + ")"
	}
	total := catalog.Query{Measures: []catalog.Measure{asked(measure)}}
	return approval.Preview{Title: title, Chart: "kpi", Result: v.ask(ctx, v.Links, total)}
}

// A refutation is a query for the groups of rows that would show a claim to be false.
type refutation struct {
	problem phrase.Phrase
	query   catalog.Query
	links   []store.ModelLink
	// shown is how many of the query's dimensions an example shows.
	shown int
}

func pathOf[T any](list string, own []T, element func(T) store.Element, name string) string {
	if i := slices.IndexFunc(own, func(item T) bool { return element(item).Name == name }); i >= 0 {
		return fmt.Sprintf("candidate.%s[%d]", list, i)
	}
	return "candidate.dependencies"
}

// A validator stops asking after its first error.
type validator struct {
	*Service
	boundModel
	caller engine.Caller
	issues []catalog.Issue
	err    error
}

// ask runs a query along just the given links.
func (v *validator) ask(ctx context.Context, links []store.ModelLink, q catalog.Query) (result engine.TableResult) {
	along := v.boundModel
	along.Links = links
	if v.err == nil {
		result, v.err = v.run(ctx, v.caller, along.model(), q, maxExamples, query.Remarks{})
	}
	return result
}

// refute makes an issue of the groups that a refutation finds, if it finds any.
func (v *validator) refute(ctx context.Context, path string, r refutation) {
	r.query.Measures = []catalog.Measure{rowCount}
	var examples []phrase.Phrase
	for _, row := range v.ask(ctx, r.links, r.query).Rows {
		values := message.Commas(engine.Map(row[:r.shown], spellCell))
		examples = append(examples, phrase.Of("release/example", values, row[len(row)-1]))
	}
	if len(examples) > 0 {
		listed := phrase.List("release/between_examples", examples)
		v.issues = append(v.issues, catalog.NewIssue(path, "release/with_examples", r.problem, listed))
	}
}

func spellCell(cell any) string {
	if cell == nil {
		return "NULL"
	}
	return fmt.Sprintf("%.60v", cell)
}

func grouped(table string, columns ...string) catalog.Query {
	q := catalog.Query{Table: table}
	for _, name := range columns {
		q.Dimensions = append(q.Dimensions, catalog.Dimension{Field: name})
	}
	return q
}

// repeated asks for the values of columns that more than one row has.
func repeated(table string, columns ...string) catalog.Query {
	q := grouped(table, columns...)
	for _, name := range columns {
		q.Filters = append(q.Filters, catalog.Filter{Field: name, Op: catalog.OpNotNull})
	}
	q.Having = []catalog.Filter{{Field: rowCount.Name, Op: catalog.OpGreater, Value: new(catalog.Scalar("1"))}}
	return q
}

// orphans asks for the values at one end of a link that the other end lacks.
func orphans(referring, target access.LinkEnd) catalog.Query {
	matched := catalog.Dimension{Table: target.Table, Field: target.Column, Name: internalName("target")}
	q := grouped(referring.Table, referring.Column)
	q.Dimensions = append(q.Dimensions, matched)
	q.Filters = []catalog.Filter{{Field: referring.Column, Op: catalog.OpNotNull}}
	q.Having = []catalog.Filter{{Field: matched.Name, Op: catalog.OpIsNull}}
	return q
}

func (v *validator) checkKey(ctx context.Context, path string, object store.ModelObject) {
	table := v.table(object).Name
	columns := engine.Map(object.Key, func(name string) string {
		property, _ := propertyOf(object, name) // resolve has found it
		return property.SourceField
	})
	problem := phrase.Of("release/key_repeats", object.Name)
	v.refute(ctx, path, refutation{problem: problem, query: repeated(table, columns...), shown: len(columns)})
	for _, column := range columns {
		empty := grouped(table, column)
		empty.Filters = []catalog.Filter{{Field: column, Op: catalog.OpIsNull}}
		problem := phrase.Of("release/key_has_gaps", object.Name, column)
		v.refute(ctx, path, refutation{problem: problem, query: empty, shown: 1})
	}
}

func (v *validator) checkLink(ctx context.Context, path string, declared store.ModelLink) {
	link, _ := v.link(declared) // resolve has found its ends
	checkUnique := func(end access.LinkEnd) {
		problem := phrase.Of("release/link_end_repeats", link.Cardinality, end.Column, end.Table)
		v.refute(ctx, path, refutation{problem: problem, query: repeated(end.Table, end.Column), shown: 1})
	}
	if strings.HasPrefix(link.Cardinality, "one_to_") {
		checkUnique(link.From)
	}
	if strings.HasSuffix(link.Cardinality, "_to_one") {
		checkUnique(link.To)
	}
	referring, target := link.From, link.To
	if link.Cardinality == "one_to_many" {
		referring, target = target, referring
	}
	v.refute(ctx, path, refutation{
		problem: phrase.Of("release/link_has_orphans", referring.Column, referring.Table, target.Table),
		query:   orphans(referring, target),
		links:   []store.ModelLink{declared},
		shown:   1,
	})
}

// Example returns a small candidate over the first table that has a column fit to be its key,
// or else over the first table.
func (s *Service) Example(ctx context.Context, caller engine.Caller, view *access.View) (Candidate, error) {
	for _, table := range view.Tables {
		if table.LimitsRows() {
			continue
		}
		for _, column := range table.Columns[:min(len(table.Columns), keyTries)] {
			candidate := example(table, column.Name)
			found, err := s.Validate(ctx, caller, view, candidate)
			if err != nil || len(found.Issues) == 0 {
				return candidate, err
			}
		}
	}
	return example(view.Tables[0], view.Tables[0].Columns[0].Name), nil
}
