package release

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

const (
	maxExamples = 3
	// keyTries bounds the columns that are tried as the key of an example.
	keyTries = 4
)

// rowCount is the measure of every check. No column's name starts with a space.
var rowCount = catalog.Measure{Name: " rows", Aggregate: "count"}

// Findings are what a candidate's validation found. With neither Issues nor Unproven, Model can be published.
type Findings struct {
	Model  store.Model
	Issues []catalog.Issue
	// Unproven lists what the caller's row filters keep from being checked.
	Unproven []catalog.Issue
	Previews []approval.Preview
}

// Validate checks a candidate against the data, as the caller. A check that could not be run is an error.
func (s *Service) Validate(ctx context.Context, caller engine.Caller, view *access.View, c Candidate) (Findings, error) {
	r, err := s.resolve(view, c)
	if err != nil || len(r.issues) > 0 {
		return Findings{Issues: r.issues}, err
	}
	v := &validator{Service: s, bound: r.bound, caller: caller}
	found := Findings{Model: r.Model}
	for _, object := range r.Objects {
		if table := r.table(object); table.RowFilter != "" {
			found.Unproven = append(found.Unproven, catalog.NewIssue(pathOf("objects", c.Objects, objectElement, object.Name), "release/read_only_some", table.Name))
		}
	}
	for i := 0; i < len(r.Objects) && found.Unproven == nil; i++ {
		v.checkKey(ctx, pathOf("objects", c.Objects, objectElement, r.Objects[i].Name), r.Objects[i])
	}
	for i := 0; i < len(r.Links) && found.Unproven == nil; i++ {
		v.checkLink(ctx, pathOf("links", c.Links, linkElement, r.Links[i].Name), r.links()[i])
	}
	for _, measure := range r.Measures {
		parts, _ := r.parts(measure) // resolve has checked it
		title := strings.TrimSuffix(measure.Name+" ("+measure.Unit+")", " ()")
		found.Previews = append(found.Previews, approval.Preview{Title: title, Chart: "kpi", Result: v.ask(ctx, r.links(), catalog.Query{Measures: parts})})
	}
	found.Issues = v.issues
	return found, v.err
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
	bound
	caller engine.Caller
	issues []catalog.Issue
	err    error
}

func (v *validator) ask(ctx context.Context, links []access.Link, q catalog.Query) (result engine.TableResult) {
	if v.err == nil {
		result, v.err = v.run(ctx, v.caller, v.view, links, q, maxExamples, query.Remarks{})
	}
	return result
}

// refute makes an issue of the groups that a query finds, if it finds any. Their first shown columns serve as examples.
func (v *validator) refute(ctx context.Context, path, problem string, links []access.Link, q catalog.Query, shown int) {
	q.Measures = []catalog.Measure{rowCount}
	examples := engine.Map(v.ask(ctx, links, q).Rows, func(row engine.Row) string {
		cells := engine.Map(row[:shown], func(cell any) string { return strings.Replace(fmt.Sprintf("%.60v", cell), "<nil>", "NULL", 1) })
		return fmt.Sprintf("%s (%v rows)", strings.Join(cells, ", "), row[len(row)-1])
	})
	if len(examples) > 0 {
		v.issues = append(v.issues, catalog.NewIssue(path, "release/such", problem, strings.Join(examples, "; ")))
	}
}

func grouped(table string, columns ...string) catalog.Query {
	return catalog.Query{Table: table, Dimensions: engine.Map(columns, func(name string) catalog.Dimension { return catalog.Dimension{Field: name} })}
}

func repeated(table string, columns ...string) catalog.Query {
	q := grouped(table, columns...)
	q.Filters = engine.Map(columns, func(name string) catalog.Filter { return catalog.Filter{Field: name, Op: catalog.OpNotNull} })
	q.Having = []catalog.Filter{{Field: rowCount.Name, Op: catalog.OpGreater, Value: new(catalog.Scalar("1"))}}
	return q
}

func (v *validator) checkKey(ctx context.Context, path string, object store.ModelObject) {
	table := v.table(object).Name
	columns := engine.Map(object.Key, func(name string) string {
		property, _ := propertyOf(object, name) // resolve has found it
		return property.SourceField
	})
	v.refute(ctx, path, fmt.Sprintf("The key of %q is not unique: values repeat", object.Name), nil, repeated(table, columns...), len(columns))
	for _, column := range columns {
		empty := grouped(table, column)
		empty.Filters = []catalog.Filter{{Field: column, Op: catalog.OpIsNull}}
		v.refute(ctx, path, fmt.Sprintf("The key of %q has gaps in %q", object.Name, column), nil, empty, 1)
	}
}

func (v *validator) checkLink(ctx context.Context, path string, link access.Link) {
	fromSide, toSide, _ := strings.Cut(link.Cardinality, "_to_")
	for i, end := range []access.LinkEnd{link.From, link.To} {
		if []string{fromSide, toSide}[i] == "one" {
			v.refute(ctx, path, fmt.Sprintf("The link is not %s: values of %q repeat in %q", link.Cardinality, end.Column, end.Table), nil, repeated(end.Table, end.Column), 1)
		}
	}
	referring, target := link.From, link.To
	if link.Cardinality == "one_to_many" {
		referring, target = target, referring
	}
	orphans := grouped(referring.Table, referring.Column)
	orphans.Dimensions = append(orphans.Dimensions, catalog.Dimension{Table: target.Table, Field: target.Column, Name: " target"})
	orphans.Filters, orphans.Having = []catalog.Filter{{Field: referring.Column, Op: catalog.OpNotNull}}, []catalog.Filter{{Field: " target", Op: catalog.OpIsNull}}
	v.refute(ctx, path, fmt.Sprintf("The link does not resolve: values of %q in %q are not in %q", referring.Column, referring.Table, target.Table), []access.Link{link}, orphans, 1)
}

// Example returns a small candidate over the first table with a column that can be its key, or else over the first table.
func (s *Service) Example(ctx context.Context, caller engine.Caller, view *access.View) (Candidate, error) {
	for _, table := range view.Tables {
		for i := 0; i < min(len(table.Columns), keyTries) && table.RowFilter == ""; i++ {
			example := example(table, table.Columns[i].Name)
			if found, err := s.Validate(ctx, caller, view, example); err != nil || len(found.Issues) == 0 {
				return example, err
			}
		}
	}
	return example(view.Tables[0], view.Tables[0].Columns[0].Name), nil
}
