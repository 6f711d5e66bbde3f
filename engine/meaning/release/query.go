package release

import (
	"cmp"
	"context"

	"github.com/go-json-experiment/json"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// A Query asks a model for measures by properties.
// Version 1 refers to elements by name, and 2 also by typed coordinates.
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

// A Question is a typed query with the releases that it rests on.
type Question struct {
	Query      Query
	Selections []Selection
	MaxRows    int
}

func (s *Service) run(
	ctx context.Context, caller engine.Caller, model *meaning.Model, q catalog.Query, maxRows int,
	remarks query.Remarks,
) (engine.TableResult, error) {
	plan, err := typed.Compile(model, q, s.Now())
	if err != nil {
		return engine.TableResult{}, err
	}
	return plan.Run(ctx, s.query, caller, maxRows, remarks)
}

func (s *Service) answer(
	ctx context.Context, caller engine.Caller, b boundModel, q Question, remarks query.Remarks,
) (engine.TableResult, error) {
	translated, units, err := b.translate(q.Query)
	if err != nil {
		return engine.TableResult{}, err
	}
	remarks.Model.Units = units
	if remarks.Model.Provisional || len(q.Selections) > 0 {
		needed, err := s.selections(b)
		if err := cmp.Or(err, checkSelections(q.Selections, needed)); err != nil {
			return engine.TableResult{}, err
		}
	}
	return s.run(ctx, caller, b.model(), translated, q.MaxRows, remarks)
}

// QueryRelease answers from one exact release, within the caller's table permissions.
func (s *Service) QueryRelease(
	ctx context.Context, caller engine.Caller, ontology engine.OntologyRef, id string, q Question,
) (engine.TableResult, error) {
	view, err := s.Access.View(caller, ontology, engine.ScopeTableQuery)
	if err != nil {
		return engine.TableResult{}, err
	}
	release, b, err := s.release(view, id)
	if err != nil {
		return engine.TableResult{}, err
	}
	use := &engine.ModelUse{Published: true, ReleaseID: release.ID}
	result, err := s.answer(ctx, caller, b, q, query.Remarks{Model: use})
	// Nothing is hidden from an admin, so what they miss has gone from its table.
	hasLostParts := view.User.Role == store.RoleAdmin && size(b.Model) < size(release.Model)
	if hasLostParts && engine.HasCode(err, CodeReferenceNotFound) {
		return result, message.Error(CodeSchemaChanged, "release/sources_changed", err)
	}
	return result, err
}

// QueryCandidate answers, provisionally, from the current revision of the caller's working copy.
func (s *Service) QueryCandidate(
	ctx context.Context, caller engine.Caller, ontology engine.OntologyRef, at Revision, hash string, q Question,
) (engine.TableResult, error) {
	view, err := s.Access.View(caller, ontology, AuthorScopes...)
	if err != nil {
		return engine.TableResult{}, err
	}
	var w workingCopy
	err = s.DB.View(func(tx *store.Tx) error {
		w, err = currentWorkingCopy(tx, caller, view.Ontology.ID, at)
		return err
	})
	if err == nil && hash != w.CandidateHash {
		err = message.Error(engine.CodeRevisionConflict, "release/hash_differs")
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
	return s.answer(ctx, caller, r.boundModel, q, query.Remarks{
		Model:    &engine.ModelUse{Provisional: true, CandidateHash: hash},
		Warnings: []engine.Warning{message.Warning("PROVISIONAL", "release/provisional")},
	})
}

// ReviseCandidate is the nextAction of a candidate with issues.
const ReviseCandidate = "REVISE_CANDIDATE"

// Unsatisfied is the refusal of a candidate with issues.
func Unsatisfied(issues []catalog.Issue) error {
	err := message.Error(CodeUnsatisfied, "release/unsatisfied", issues[0].Path, issues[0].Message)
	err.Issues = issues
	return err.Next(ReviseCandidate)
}
