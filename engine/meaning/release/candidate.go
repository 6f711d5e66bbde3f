package release

import (
	"fmt"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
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
	boundModel
	issues []catalog.Issue
}

// note makes an issue of an error, if there is one.
func (r *resolver) note(path string, err error) {
	if err != nil {
		r.issues = append(r.issues, message.IssueAt(path, err))
	}
}

// resolve binds a candidate and its dependencies to a view, without reading any data.
//
//  1. Copy in the published elements that it depends on.
//  2. Bind its objects to tables.
//  3. Add its links, and then its measures, each checked against what is there before it.
//
// A step with issues ends the work, since the later ones would only repeat them.
func (s *Service) resolve(view *access.View, c Candidate) (*resolver, error) {
	r := &resolver{boundModel: boundModel{view: view, Model: store.Model{Name: c.Name, Description: c.Description}}}
	own := len(c.Objects) + len(c.Links) + len(c.Measures)
	if own+len(c.Dependencies) <= maxElements {
		if err := s.addDependencies(r, c); err != nil || len(r.issues) > 0 {
			return r, err
		}
	}
	tooLarge := len(r.elements())+own > maxElements || len(c.Dependencies) > maxElements
	if tooLarge || len(r.Objects)+len(c.Objects) == 0 {
		r.note("candidate", message.Error(engine.CodeInvalidArgument, "release/model_size", maxElements))
		return r, nil
	}
	for i, object := range c.Objects {
		r.addObject(fmt.Sprintf("candidate.objects[%d]", i), object)
	}
	if len(r.issues) > 0 {
		return r, nil
	}
	for i, link := range c.Links {
		r.note(fmt.Sprintf("candidate.links[%d]", i), r.addLink(link))
	}
	for i, measure := range c.Measures {
		r.note(fmt.Sprintf("candidate.measures[%d]", i), r.addMeasure(measure))
	}
	return r, nil
}

func (r *resolver) checkNew(e store.Element) error {
	if e.Ref != nil {
		return message.Error(engine.CodeInvalidArgument, "release/copy_of_published", e.Name)
	}
	return checkName(e.Name, engine.Map(r.elements(), elementName))
}

func checkName(name string, taken []string) error {
	if problem := catalog.NameProblem(name); !problem.IsZero() {
		return message.Error(engine.CodeInvalidArgument, "release/bad_name", problem)
	}
	if engine.IndexFold(taken, name) >= 0 {
		return message.Error(engine.CodeInvalidArgument, "release/name_used_twice", name)
	}
	return nil
}

// checkSource holds a table to one object, since links between objects become links between tables.
func (r *resolver) checkSource(source string) error {
	if i := slices.IndexFunc(r.Objects, func(o store.ModelObject) bool { return o.Source == source }); i >= 0 {
		return message.Error(engine.CodeInvalidArgument, "release/source_taken", source, r.Objects[i].Name)
	}
	return nil
}

func (r *resolver) addObject(path string, object store.ModelObject) {
	if err := r.checkNew(object.Element); err != nil {
		r.note(path, err)
		return
	}
	table, err := sourceOf(r.view, object.Source)
	if err == nil {
		err = r.checkSource(SourceRef(table.ID))
	}
	if err != nil {
		r.note(path+".sourceAssetRef", err)
		return
	}
	if len(object.Key) == 0 || len(object.Key) > typed.MaxDimensions || len(object.Properties) > maxProperties {
		r.note(path,
			message.Error(engine.CodeInvalidArgument, "release/object_size", typed.MaxDimensions, maxProperties))
		return
	}
	object.Source = SourceRef(table.ID)
	object.Properties = r.bindProperties(path, table, object.Properties)
	for _, name := range object.Key {
		_, err := propertyOf(object, name)
		r.note(path+".key", err)
	}
	// An author may have asked for the fingerprint of just these fields, or of all the table's.
	ofFields := fingerprint(object.Source, fieldsOf(object))
	ofTable := fingerprint(object.Source, engine.Map(table.Columns, detect))
	if !slices.Contains([]string{"", ofFields, ofTable}, object.Fingerprint) {
		err := message.Error(engine.CodeInvalidArgument, "release/fingerprint_differs", table.Name)
		r.note(path+".bindingFingerprint", err)
	}
	object.Fingerprint = ofFields
	r.Objects = append(r.Objects, object)
}

func (r *resolver) bindProperties(path string, table *access.Table, declared []store.Property) []store.Property {
	properties := slices.Clone(declared)
	var names []string
	for i, property := range declared {
		at := fmt.Sprintf("%s.properties[%d]", path, i)
		r.note(at, checkName(property.Name, names))
		field, err := bindField(table, property.Field)
		r.note(at, err)
		properties[i].Field = field
		names = append(names, property.Name)
	}
	return properties
}

func (r *resolver) addLink(declared store.ModelLink) error {
	if err := r.checkNew(declared.Element); err != nil {
		return err
	}
	link, err := r.link(declared)
	if err != nil {
		return err
	}
	from, to := r.familyAt(link.From), r.familyAt(link.To)
	switch {
	case !slices.Contains(catalog.Cardinalities, link.Cardinality):
		return message.Error(engine.CodeInvalidArgument, "release/unknown_cardinality",
			message.Commas(catalog.Cardinalities))
	case link.From.TableID == link.To.TableID:
		return message.Error(engine.CodeInvalidArgument, "release/link_to_itself")
	case from != to:
		return message.Error(
			engine.CodeInvalidArgument,
			"release/link_types_differ",
			declared.From.Property,
			phrase.Of(from),
			declared.To.Property,
			phrase.Of(to),
		)
	}
	r.Links = append(r.Links, declared)
	return nil
}

func (r *resolver) familyAt(end access.LinkEnd) phrase.ID {
	return family(r.view.TableNamed(end.Table).Column(end.Column).Type)
}

func (r *resolver) addMeasure(m store.Measure) error {
	if err := r.checkNew(m.Element); err != nil {
		return err
	}
	if !isFormulaOrAggregate(m) {
		return message.Error(engine.CodeInvalidArgument, "release/measure_form")
	}
	if err := r.checkNames(m); err != nil {
		return err
	}
	if size := r.formulaSize(m); size == 0 || size > maxFormulaParts {
		return message.Error(engine.CodeInvalidArgument, "release/formula_size", maxFormulaParts)
	}
	if err := typed.Check(r.with(m).model(), catalog.Query{Measures: []catalog.Measure{asked(m)}}); err != nil {
		return err
	}
	r.Measures = append(r.Measures, m)
	return nil
}

func isFormulaOrAggregate(m store.Measure) bool {
	if m.Formula == "" {
		return m.Aggregate != ""
	}
	return m.Object == "" && m.Aggregate == "" && m.Property == "" && m.Expression == "" && len(m.Filters) == 0
}

// formulaSize counts the aggregates that a measure reads, each as often as it is read.
func (b boundModel) formulaSize(m store.Measure) (size int) {
	if m.Formula == "" {
		return 1
	}
	used, _ := meaning.NamesIn(m.Formula) // checkNames has parsed it, and found each
	for _, name := range used {
		inner, _ := b.measure(name)
		size += b.formulaSize(inner)
	}
	return size
}

func example(table access.Table, key string) Candidate {
	object := store.ModelObject{
		Element: store.Element{Name: table.Name}, Source: SourceRef(table.ID), Key: []string{key},
	}
	for _, column := range table.Columns[:min(len(table.Columns), maxProperties)] {
		object.Properties = append(object.Properties, store.Property{
			Name: column.Name, Field: store.Field{SourceField: column.Name},
		})
	}
	rows := store.Measure{
		Element:   store.Element{Name: "count of " + table.Name},
		Object:    object.Name,
		Aggregate: "count",
	}
	return Candidate{Model: store.Model{Objects: []store.ModelObject{object}, Measures: []store.Measure{rows}}}
}
