package release

import (
	"fmt"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// The limits on a model, dependencies included.
const (
	maxElements     = 200
	maxProperties   = 500
	maxFormulaParts = 64
)

// A Candidate is a model as an author writes it.
type Candidate struct {
	store.Model
	Dependencies []store.Ref `json:"dependencies,omitempty" doc:"Published elements to use by name. What they need comes along."`
	Selections   []Selection `json:"releaseSelections,omitempty" doc:"Exactly the releases that define those."`
}

// A resolver builds a model from a candidate, and notes what it has to leave out.
type resolver struct {
	bound
	issues []catalog.Issue
}

func (r *resolver) note(path string, err error) bool {
	if err != nil {
		r.issues = append(r.issues, message.IssueAt(path, err))
	}
	return err == nil
}

// resolve binds a candidate and its dependencies to a view, without reading any data.
func (s *Service) resolve(view *access.View, c Candidate) (*resolver, error) {
	r := &resolver{bound: bound{view: view, Model: store.Model{Name: c.Name, Description: c.Description}}}
	if len(c.Objects)+len(c.Links)+len(c.Measures)+len(c.Dependencies) <= maxElements {
		if err := s.addDependencies(r, c); err != nil || len(r.issues) > 0 {
			return r, err
		}
	}
	if n := len(r.elements()) + len(c.Objects) + len(c.Links) + len(c.Measures); n > maxElements || len(c.Dependencies) > maxElements || len(r.Objects)+len(c.Objects) == 0 {
		r.note("candidate", message.Error(engine.CodeInvalidArgument, "release/model_size", maxElements))
		return r, nil
	}
	for i, object := range c.Objects {
		if path := fmt.Sprintf("candidate.objects[%d]", i); r.note(path, r.checkNew(object.Element)) {
			r.addObject(path, object)
		}
	}
	if len(r.issues) > 0 {
		return r, nil // links and measures would only repeat them
	}
	for i, link := range c.Links {
		if path := fmt.Sprintf("candidate.links[%d]", i); r.note(path, r.checkNew(link.Element)) && r.note(path, r.checkLink(link)) {
			r.Links = append(r.Links, link)
		}
	}
	for i, measure := range c.Measures {
		if path := fmt.Sprintf("candidate.measures[%d]", i); r.note(path, r.checkNew(measure.Element)) && r.note(path, r.checkOwnMeasure(measure)) {
			r.Measures = append(r.Measures, measure)
		}
	}
	return r, nil
}

func (r *resolver) checkNew(e store.Element) error {
	if e.Ref != nil {
		return message.Error(engine.CodeInvalidArgument, "release/copy_published_element", e.Name)
	}
	return checkName(e.Name, engine.Map(r.elements(), func(e store.Element) string { return e.Name }))
}

func checkName(name string, taken []string) error {
	if problem := catalog.NameProblem(name); !problem.IsZero() {
		return message.Error(engine.CodeInvalidArgument, "release/bad_name", problem)
	}
	if slices.ContainsFunc(taken, func(other string) bool { return strings.EqualFold(other, name) }) {
		return message.Error(engine.CodeInvalidArgument, "release/name_used_twice", name)
	}
	return nil
}

// checkSource holds a table to one object, since links between objects become links between tables.
func (r *resolver) checkSource(source string) error {
	if i := slices.IndexFunc(r.Objects, func(o store.ModelObject) bool { return o.Source == source }); i >= 0 {
		return message.Error(engine.CodeInvalidArgument, "release/source_already", source, r.Objects[i].Name)
	}
	return nil
}

func (r *resolver) addObject(path string, object store.ModelObject) {
	table, err := sourceOf(r.view, object.Source)
	if !r.note(path+".sourceAssetRef", err) || !r.note(path+".sourceAssetRef", r.checkSource(SourceRef(table.ID))) {
		return
	}
	if len(object.Key) == 0 || len(object.Key) > typed.MaxDimensions || len(object.Properties) > maxProperties {
		r.note(path, message.Error(engine.CodeInvalidArgument, "release/object_size", typed.MaxDimensions, maxProperties))
		return
	}
	object.Source, object.Properties = SourceRef(table.ID), slices.Clone(object.Properties)
	var names []string
	for i, property := range object.Properties {
		at := fmt.Sprintf("%s.properties[%d]", path, i)
		r.note(at, checkName(property.Name, names))
		object.Properties[i].Field, err = bindField(table, property.Field)
		r.note(at, err)
		names = append(names, property.Name)
	}
	for _, name := range object.Key {
		_, err := propertyOf(object, name)
		r.note(path+".key", err)
	}
	current := fingerprint(object.Source, fieldsOf(object))
	if !slices.Contains([]string{"", current, fingerprint(object.Source, engine.Map(table.Columns, detect))}, object.Fingerprint) {
		r.note(path+".bindingFingerprint", message.Error(engine.CodeInvalidArgument, "release/not_fingerprint_these", table.Name))
	}
	object.Fingerprint = current
	r.Objects = append(r.Objects, object)
}

func (r *resolver) checkLink(declared store.ModelLink) error {
	link, err := r.link(declared)
	if err != nil {
		return err
	}
	familyOf := func(end access.LinkEnd) string { return family(r.view.TableNamed(end.Table).Column(end.Column).Type) }
	switch from, to := familyOf(link.From), familyOf(link.To); {
	case !slices.Contains(catalog.Cardinalities, link.Cardinality):
		return message.Error(engine.CodeInvalidArgument, "release/unknown_cardinality", strings.Join(catalog.Cardinalities, ", "))
	case link.From.TableID == link.To.TableID:
		return message.Error(engine.CodeInvalidArgument, "release/link_to_itself")
	case from != to:
		return message.Error(engine.CodeInvalidArgument, "release/types_do_not", declared.From.Property, from, declared.To.Property, to)
	}
	return nil
}

func (r *resolver) checkOwnMeasure(m store.Measure) error {
	if m.Formula != "" && (m.Object+m.Aggregate+m.Property+m.Expression != "" || len(m.Filters) > 0) || m.Formula == "" && m.Aggregate == "" {
		return message.Error(engine.CodeInvalidArgument, "release/measure_form")
	}
	parts, err := r.parts(m)
	if err != nil {
		return err
	}
	if m.Formula != "" && len(parts) == 1 || r.formulaSize(m) > maxFormulaParts {
		return message.Error(engine.CodeInvalidArgument, "release/formula_size", maxFormulaParts)
	}
	tree, err := typed.Compile(r.view, r.links(), catalog.Query{Measures: parts})
	if err == nil {
		_, err = typed.ResolveFixed(tree.String(), r.view)
	}
	return err
}

// formulaSize counts the aggregates that a measure reads, each as often as it is read.
func (b bound) formulaSize(m store.Measure) (size int) {
	if m.Formula == "" {
		return 1
	}
	_, _ = typed.Bind(m.Formula, func(name string) (string, error) { // the formula has been bound before
		inner, err := b.measure(name)
		size += b.formulaSize(inner)
		return "0", err
	})
	return size
}

func example(table access.Table, key string) Candidate {
	object := store.ModelObject{Element: store.Element{Name: table.Name}, Source: SourceRef(table.ID), Key: []string{key}}
	for _, column := range table.Columns[:min(len(table.Columns), maxProperties)] {
		object.Properties = append(object.Properties, store.Property{Name: column.Name, Field: store.Field{SourceField: column.Name}})
	}
	rows := store.Measure{Element: store.Element{Name: "count of " + table.Name}, Object: object.Name, Aggregate: "count"}
	return Candidate{Model: store.Model{Objects: []store.ModelObject{object}, Measures: []store.Measure{rows}}}
}
