package artifact

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/dashboard"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/meaning/release"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// Capabilities say what a Grant can author.
type Capabilities struct {
	Types       []TypeInfo     `json:"artifactTypes"`
	Actions     []string       `json:"actions"`
	Permissions []string       `json:"permissions"`
	Ontologies  []OntologyInfo `json:"ontologies"`
	MaxBytes    int            `json:"maxCandidateBytes"`
}

// A TypeInfo names a type's contract.
type TypeInfo struct {
	Type     string `json:"artifactType"`
	Contract string `json:"contractVersion"`
}

// An OntologyInfo says who approves in an ontology. A projectId is an ontology's id.
type OntologyInfo struct {
	ID        store.ID      `json:"ontologyId"`
	ProjectID store.ID      `json:"projectId"`
	Name      string        `json:"name"`
	Mode      approval.Mode `json:"approvalMode"`
}

// Capabilities returns what the caller can do now.
func (s *Service) Capabilities(caller engine.Caller) (Capabilities, error) {
	rights, err := s.Access.Rights(caller, engine.ScopeArtifactRead)
	if err != nil {
		return Capabilities{}, err
	}
	c := Capabilities{Permissions: []string{"MODEL_AUTHOR"}, MaxBytes: maxCandidateBytes}
	c.Types = engine.Map(Types, func(name string) TypeInfo { return TypeInfo{name, formats[name].contract} })
	if rights.User.Role == store.RoleAdmin {
		c.Permissions = append(c.Permissions, "MODEL_PUBLISH")
	}
	if rights.Has(ReadScopes...) {
		c.Actions = append(c.Actions, "context", "preview", "status")
	}
	if rights.Has(WriteScopes...) {
		c.Actions = append(c.Actions, "submit", "plan", "apply")
	}
	for _, ontology := range rights.Ontologies() {
		mode, err := s.modeOf(ontology.ID)
		if err != nil {
			return Capabilities{}, err
		}
		c.Ontologies = append(c.Ontologies, OntologyInfo{
			ID: ontology.ID, ProjectID: ontology.ID, Name: ontology.Name, Mode: mode,
		})
	}
	return c, nil
}

func (s *Service) modeOf(ontology store.ID) (mode approval.Mode, err error) {
	err = s.DB.View(func(tx *store.Tx) error {
		mode, err = approval.ModeOf(tx, ontology)
		return err
	})
	return mode, err
}

// A Brief says what is to be drafted.
type Brief struct {
	Type        string   `json:"artifactType" required:"true" enum:"CONTROL_PANEL_SPEC,VIEW_SPEC,ONTOLOGY_MODEL"`
	Instruction string   `json:"instruction" required:"true" maxLength:"16000"`
	OntologyID  store.ID `json:"ontologyId"`
	ProjectID   store.ID `json:"projectId" doc:"The same as ontologyId."`
	ArtifactID  store.ID `json:"artifactId" doc:"To change an existing one."`
}

func (b Brief) ontology() (engine.OntologyRef, error) {
	if b.OntologyID != 0 && b.ProjectID != 0 && b.OntologyID != b.ProjectID {
		return engine.OntologyRef{}, message.Error(engine.CodeInvalidArgument, "artifact/project_differs")
	}
	return engine.OntologyRef{ID: max(b.OntologyID, b.ProjectID)}, nil
}

// A Context is all that drafting a candidate takes.
type Context struct {
	TypeInfo
	OntologyID  store.ID        `json:"ontologyId"`
	Hash        string          `json:"contextHash"`
	ArtifactID  store.ID        `json:"artifactId,omitzero"`
	BaseHash    string          `json:"baseArtifactHash"`
	BaseVersion store.ID        `json:"baseArtifactVersion"`
	Base        json.RawMessage `json:"baseArtifact,omitzero"`
	Versions    []Edition       `json:"versions,omitempty"`
	Mode        approval.Mode   `json:"approvalMode"`
	// Artifacts are those of the type that can be changed.
	Artifacts []engine.Resource `json:"artifacts"`
	Tables    []Table           `json:"tables"`
	Links     []access.Link     `json:"links"`
	Metrics   []string          `json:"metrics"`
	// Example is absent in an ontology without tables.
	Example       any          `json:"example,omitzero"`
	CandidateType reflect.Type `json:"-"`
}

// A Table is a source as a candidate may use it.
type Table struct {
	Name    string   `json:"name"`
	Source  string   `json:"sourceAssetRef"`
	Columns []Column `json:"columns"`
}

// A Column is a readable column.
type Column struct {
	Name string `json:"name"`
	Type string `json:"sqlDataType"`
}

func describe(table access.Table) Table {
	columns := engine.Map(table.Columns, func(c access.Column) Column { return Column{c.Name, c.Type} })
	return Table{Name: table.Name, Source: release.SourceRef(table.ID), Columns: columns}
}

// contextHashes returns the hash of the context for changing a base, or for a new artifact where that is zero.
func contextHashes(caller engine.Caller, view *access.View, brief Brief) func(base artifact) string {
	tables := engine.Map(view.Tables, describe)
	// A new guess or release changes no query that worked, so it leaves a context as it is.
	links := slices.DeleteFunc(meaning.Of(view).Links, func(l meaning.Link) bool {
		return l.Origin != meaning.Declared
	})
	facts := []any{
		caller.GrantID, brief.Type, brief.Instruction, view.Ontology.ID, view.PolicyHash, tables,
		engine.Map(links, meaning.Link.Ends),
	}
	shared, _ := engine.CanonicalSHA256(facts) // plain data always marshals
	return func(base artifact) string { return engine.SHA256([]byte(shared + base.ID.Key() + base.Version.Key())) }
}

// Context describes what the caller may draft on.
func (s *Service) Context(ctx context.Context, caller engine.Caller, brief Brief) (Context, error) {
	ontology, err := brief.ontology()
	if err != nil {
		return Context{}, err
	}
	view, err := s.Access.View(caller, ontology, ReadScopes...)
	if err != nil {
		return Context{}, err
	}
	existing, err := s.readable(view, brief.Type)
	var base artifact
	if err == nil && brief.ArtifactID != 0 {
		base, err = pick(existing, brief.ArtifactID.String())
	}
	if err != nil {
		return Context{}, err
	}
	history, err := s.list(base.ID.Key(), editions)
	if err != nil {
		return Context{}, err
	}
	format := formats[brief.Type]
	c := Context{
		TypeInfo:      TypeInfo{brief.Type, format.contract},
		OntologyID:    view.Ontology.ID,
		Hash:          contextHashes(caller, view, brief)(base),
		CandidateType: format.candidate,
		ArtifactID:    base.ID,
		BaseHash:      base.Hash,
		BaseVersion:   base.Version,
		Base:          base.Candidate,
		Versions:      engine.Map(history, func(a artifact) Edition { return a.Edition }),
		Artifacts:     engine.Map(existing, artifact.resource),
		Tables:        engine.Map(view.Tables, describe),
		Links:         meaning.Of(view).LinkEnds(),
		Metrics:       engine.Map(metric.Visible(view), func(m metric.Info) string { return m.ID }),
	}
	c.Mode, err = s.modeOf(view.Ontology.ID)
	if err != nil || len(view.Tables) == 0 {
		return c, err
	}
	taken, err := s.takenNames(view, brief.Type, 0)
	if err == nil {
		c.Example, err = format.example(s.examiner(caller, view), ctx, engine.UniqueName("example", taken))
	}
	return c, err
}

// takenNames holds, in lower case, the names that the user sees on others of a type.
func (s *Service) takenNames(view *access.View, typeName string, self store.ID) (map[string]bool, error) {
	others, err := s.readable(view, typeName)
	if typeName == Panel && err == nil {
		var boards []dashboard.Board
		boards, err = s.dashboards.Boards(view)
		others = engine.Map(boards, func(b dashboard.Board) artifact {
			return artifact{ID: b.ID, Name: b.Dashboard.ID}
		})
	}
	taken := map[string]bool{}
	for _, other := range slices.DeleteFunc(others, func(a artifact) bool { return a.ID == self }) {
		taken[strings.ToLower(other.Name)] = true
	}
	return taken, err
}

// locate finds the ontology and the base that a context was given for, as a submission need not repeat them.
func (s *Service) locate(caller engine.Caller, brief Brief, hash string) (*access.View, artifact, error) {
	rights, err := s.Access.Rights(caller, WriteScopes...)
	if err != nil {
		return nil, artifact{}, err
	}
	wanted, err := brief.ontology()
	if err != nil {
		return nil, artifact{}, err
	}
	refs := []engine.OntologyRef{wanted}
	if wanted.ID == 0 {
		refs = engine.Map(rights.Ontologies(), func(o store.Ontology) engine.OntologyRef {
			return engine.OntologyRef{ID: o.ID}
		})
	}
	for _, ref := range refs {
		view, err := rights.View(ref)
		if err != nil {
			return nil, artifact{}, err
		}
		existing, err := s.readable(view, brief.Type)
		if err != nil {
			return nil, artifact{}, err
		}
		hashOf := contextHashes(caller, view, brief)
		for _, base := range append(existing, artifact{}) {
			if hashOf(base) == hash && (brief.ArtifactID == 0 || brief.ArtifactID == base.ID) {
				return view, base, nil
			}
		}
	}
	return nil, artifact{}, message.Error(CodeContextStale, "artifact/context_stale").Next(readContext)
}
