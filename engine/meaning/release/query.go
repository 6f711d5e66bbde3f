package release

import (
	"cmp"
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// A Query asks a model for measures by properties. Version 1 refers to elements by name, and 2 also by typed coordinates.
type Query struct {
	Version int `json:"version"`
	// Object is the default for dimensions and filters, and is itself by default that of the first measure.
	Object     Reference   `json:"object,omitzero"`
	Measures   []Reference `json:"measures,omitempty"`
	Dimensions []Dimension `json:"dimensions,omitempty"`
	Filters    []Filter    `json:"filters,omitempty"`
	// Having, Order and Top name outputs.
	Having []catalog.Filter `json:"having,omitempty"`
	Order  []catalog.Order  `json:"order,omitempty"`
	Top    *catalog.Top     `json:"top,omitempty"`
}

// A Dimension groups by a property.
type Dimension struct {
	Object   Reference `json:"object,omitzero"`
	Property string    `json:"property"`
	Grain    string    `json:"grain,omitempty"`
	Name     string    `json:"name,omitempty"`
}

// A Filter is a condition on an object's property.
type Filter struct {
	Object Reference `json:"object,omitzero"`
	store.Condition
}

// A Reference is an element's name, a candidate's own element (LOCAL) or a published one (PERSISTED).
type Reference struct {
	Name string
	store.Ref
}

// MarshalJSON implements json.Marshaler.
func (r Reference) MarshalJSON() ([]byte, error) {
	if r.Kind == persisted {
		return json.Marshal(r.Ref)
	}
	return json.Marshal(r.Name)
}

// UnmarshalJSON implements json.Unmarshaler.
func (r *Reference) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &r.Name)
	}
	var translated struct {
		store.Ref
		LocalRef string `json:"localRef"`
	}
	err := json.Unmarshal(data, &translated, json.RejectUnknownMembers(true))
	r.Name, r.Ref = translated.LocalRef, translated.Ref
	return err
}

// nameOf returns the name of the element that a reference means.
func (b bound) nameOf(r Reference, version int) (string, error) {
	isLocal := r.Ref == store.Ref{Kind: "LOCAL"}
	switch {
	case r.Ref == store.Ref{}:
		return r.Name, nil
	case version < 2 || !isLocal && (r.Kind != persisted || r.Name != ""):
		return "", message.Error(engine.CodeInvalidArgument, "release/reference_name_query")
	case isLocal:
		own := slices.DeleteFunc(b.elements(), func(e store.Element) bool { return e.Ref != nil })
		e, err := named(own, func(e store.Element) string { return e.Name }, r.Name, "LOCAL element")
		return e.Name, err
	}
	e, err := b.element(r.Ref)
	return e.Name, err
}

// translate returns the typed query, and the units of its measures.
func (b bound) translate(q Query) (catalog.Query, map[string]string, error) {
	translated, units := catalog.Query{Having: q.Having, Order: q.Order, Top: q.Top}, map[string]string{}
	if q.Version != 1 && q.Version != 2 || len(q.Measures)+len(q.Dimensions)+len(q.Filters) > typed.MaxMeasures {
		return translated, nil, message.Error(engine.CodeInvalidArgument, "release/typedquery_needs_version", typed.MaxMeasures)
	}
	usual, err := b.nameOf(q.Object, q.Version)
	var homes []string
	nameOf := func(r Reference, usual string) string {
		name, nameErr := b.nameOf(r, q.Version)
		err = cmp.Or(err, nameErr)
		return cmp.Or(name, usual)
	}
	for _, ref := range q.Measures {
		measure, findErr := b.measure(nameOf(ref, ""))
		if err = cmp.Or(err, findErr); err != nil {
			return translated, nil, err
		}
		parts, _ := b.parts(measure) // a bound's measures all translate
		if translated.Measures, homes = append(translated.Measures, parts...), append(homes, b.homesOf(measure)...); measure.Unit != "" {
			units[measure.Name] = measure.Unit
		}
		usual = cmp.Or(usual, homes[0])
	}
	reach := func(r Reference) string {
		object := nameOf(r, usual)
		if len(homes) == 0 {
			homes = []string{object} // without measures, the first dimension's rows are listed
		}
		for _, home := range homes {
			err = cmp.Or(err, b.checkRoute(home, object))
		}
		return object
	}
	homes = slices.Compact(slices.Sorted(slices.Values(homes)))
	for _, d := range q.Dimensions {
		end, findErr := b.column(store.PropertyOf{Object: reach(d.Object), Property: d.Property})
		translated.Dimensions, err = append(translated.Dimensions, catalog.Dimension{Table: end.Table, Field: end.Column, Grain: d.Grain, Name: cmp.Or(d.Name, d.Property)}), cmp.Or(err, findErr)
	}
	for _, f := range q.Filters {
		filter, findErr := b.filter(reach(f.Object), f.Condition)
		translated.Filters, err = append(translated.Filters, filter), cmp.Or(err, findErr)
	}
	return translated, units, err
}

// homesOf names the objects that a measure aggregates.
func (b bound) homesOf(m store.Measure) (objects []string) {
	if m.Formula == "" {
		return []string{m.Object}
	}
	for _, name := range b.needs(m.Name) {
		inner, _ := b.measure(name) // a bound's formulas all resolve
		objects = append(objects, b.homesOf(inner)...)
	}
	return objects
}

// A Question is a typed query with the releases that it rests on.
type Question struct {
	Query      Query
	Selections []Selection
	MaxRows    int
}

func (s *Service) run(ctx context.Context, caller engine.Caller, view *access.View, links []access.Link, q catalog.Query, maxRows int, remarks query.Remarks) (engine.TableResult, error) {
	tree, err := typed.Compile(view, links, q)
	if err != nil {
		return engine.TableResult{}, err
	}
	remarks.Typed = true
	return s.query.RunRemarked(ctx, caller, view, tree, maxRows, remarks)
}

func (s *Service) answer(ctx context.Context, caller engine.Caller, b bound, q Question, remarks query.Remarks) (engine.TableResult, error) {
	translated, units, err := b.translate(q.Query)
	if err != nil {
		return engine.TableResult{}, err
	}
	if remarks.Model.Units = units; remarks.Model.Provisional || len(q.Selections) > 0 {
		needed, err := s.selections(b)
		if err := cmp.Or(err, checkSelections(q.Selections, needed)); err != nil {
			return engine.TableResult{}, err
		}
	}
	return s.run(ctx, caller, b.view, b.links(), translated, q.MaxRows, remarks)
}

// QueryRelease answers from one exact release, within the caller's table permissions.
func (s *Service) QueryRelease(ctx context.Context, caller engine.Caller, ontology engine.OntologyRef, id string, q Question) (engine.TableResult, error) {
	view, err := s.Access.View(caller, ontology, engine.ScopeTableQuery)
	if err != nil {
		return engine.TableResult{}, err
	}
	release, b, err := s.release(view, id)
	if err != nil {
		return engine.TableResult{}, err
	}
	result, err := s.answer(ctx, caller, b, q, query.Remarks{Model: &engine.ModelUse{Published: true, ReleaseID: release.ID}})
	// Nothing is hidden from an admin, so what they miss has gone from its table.
	if engine.HasCode(err, CodeReferenceNotFound) && view.User.Role == store.RoleAdmin && size(b.Model) < size(release.Model) {
		return result, message.Error(CodeSchemaChanged, "release/tables_columns_release", err)
	}
	return result, err
}

// QueryCandidate answers, provisionally, from the current revision of the caller's workspace.
func (s *Service) QueryCandidate(ctx context.Context, caller engine.Caller, ontology engine.OntologyRef, at Revision, hash string, q Question) (engine.TableResult, error) {
	view, err := s.Access.View(caller, ontology, AuthorScopes...)
	if err != nil {
		return engine.TableResult{}, err
	}
	var w workspace
	err = s.DB.View(func(tx *store.Tx) error {
		w, err = currentWorkspace(tx, caller, view.Ontology.ID, at)
		return err
	})
	if err == nil && hash != w.CandidateHash {
		err = message.Error(engine.CodeRevisionConflict, "release/candidatehash_not_revision")
	}
	if err != nil {
		return engine.TableResult{}, err
	}
	r, err := s.resolve(view, w.Candidate)
	if err == nil && len(r.issues) > 0 {
		err = Unsatisfied(r.issues)
	}
	if err != nil {
		return engine.TableResult{}, err
	}
	return s.answer(ctx, caller, r.bound, q, query.Remarks{
		Model:    &engine.ModelUse{Provisional: true, CandidateHash: hash},
		Warnings: []engine.Warning{message.Warning("PROVISIONAL", "release/follows_candidate_nobody")},
	})
}

// ReviseCandidate is the nextAction of a candidate with issues.
const ReviseCandidate = "REVISE_CANDIDATE"

// Unsatisfied is the refusal of a candidate with issues.
func Unsatisfied(issues []catalog.Issue) error {
	err := message.Error(CodeUnsatisfied, "release/candidate_does_not", issues[0].Path, issues[0].Message).Next(ReviseCandidate)
	err.Issues = issues
	return err
}
