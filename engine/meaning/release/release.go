package release

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// A DomainRef names one release of a domain.
type DomainRef struct {
	RID        string `json:"domainRid"`
	RevisionID string `json:"domainRevisionId"`
}

// Coordinates say which release is meant.
type Coordinates struct {
	Selection
	Domain *DomainRef `json:"domainRef,omitempty"`
}

func coordinates(release store.Release) Coordinates {
	return Coordinates{Selection{release.ID, release.Hash}, &DomainRef{RID: domainRID(release), RevisionID: release.ID}}
}

func domainRID(release store.Release) string { return "domain_" + release.DomainID.String() }

// Publish stores a validated model as its domain's current release, giving the release and its own elements their ids.
func Publish(tx *store.Tx, release store.Release) (_ Coordinates, err error) {
	release.ID = engine.NewID("release")
	identify := func(kind string, e *store.Element) {
		if e.Ref == nil {
			// An element keeps its id from one release to the next.
			hash := engine.SHA256([]byte(domainRID(release) + "/" + strings.ToLower(e.Name)))
			e.Ref = &store.Ref{Kind: persisted, RID: kind + "_" + hash[:20], RevisionID: release.ID}
		}
	}
	for i := range release.Model.Objects {
		identify("object", &release.Model.Objects[i].Element)
	}
	for i := range release.Model.Links {
		identify("link", &release.Model.Links[i].Element)
	}
	for i := range release.Model.Measures {
		identify("measure", &release.Model.Measures[i].Element)
	}
	release.Hash, err = engine.CanonicalSHA256(release)
	if err != nil {
		return Coordinates{}, fmt.Errorf("hash a release: %w", err)
	}
	return coordinates(release), errors.Join(
		store.Releases.Put(tx, release.ID, release), store.CurrentReleases.Put(tx, release.DomainID.Key(), release),
	)
}

// Retire leaves a domain without a current release. Its releases still answer by their ids, since other models
// are built on them.
func Retire(tx *store.Tx, domain store.ID) error {
	return store.CurrentReleases.Delete(tx, domain.Key())
}

// IsVisible reports whether a view can read all of a model.
func IsVisible(view *access.View, whole store.Model) bool {
	return size(visible(view, whole).Model) == size(whole)
}

func size(m store.Model) int {
	n := len(m.Objects) + len(m.Links) + len(m.Measures)
	for _, object := range m.Objects {
		n += len(object.Properties)
	}
	return n
}

// release finds a release, and the part of it that a view can read.
// One with no such part does not exist, except to admins.
func (s *Service) release(view *access.View, id string) (store.Release, boundModel, error) {
	release, _, err := store.Releases.Load(s.DB, id)
	if err != nil {
		return release, boundModel{}, err
	}
	b := visible(view, release.Model)
	if release.OntologyID != view.Ontology.ID || len(b.Objects) == 0 && view.User.Role != store.RoleAdmin {
		return store.Release{}, boundModel{}, message.Error(CodeReleaseNotFound, "release/no_release", id)
	}
	return release, b, nil
}

// A Heading tells of a release.
type Heading struct {
	Coordinates
	Name        string    `json:"name"`
	Description string    `json:"description,omitempty"`
	Number      store.ID  `json:"releaseNumber"`
	PublishedAt time.Time `json:"publishedAt"`
}

func heading(release store.Release) Heading {
	return Heading{
		Coordinates: coordinates(release),
		Name:        release.Model.Name,
		Description: release.Model.Description,
		Number:      release.Number,
		PublishedAt: release.PublishedAt,
	}
}

// Releases lists each domain's current release.
func (s *Service) Releases(
	caller engine.Caller, ontology engine.OntologyRef, paging engine.Paging,
) (engine.List[Heading], error) {
	view, err := s.Access.View(caller, ontology, engine.ScopeTableQuery)
	if err != nil {
		return engine.List[Heading]{}, err
	}
	readable := slices.DeleteFunc(slices.Clone(view.Releases), func(r store.Release) bool {
		return len(visible(view, r.Model).Objects) == 0
	})
	return engine.Paginate(engine.Map(readable, heading), paging), nil
}

// A Description is the part of a release that a caller can read. It is no evidence of any fact.
type Description struct {
	ContractVersion string `json:"contractVersion"`
	Heading
	Objects   []store.ModelObject `json:"objects"`
	Links     []store.ModelLink   `json:"links"`
	Measures  []store.Measure     `json:"measures"`
	Templates []Query             `json:"queryTemplates"`
	// Selections are there from v2, and Dependencies in v3.
	Selections       []Selection `json:"releaseSelections,omitzero"`
	Dependencies     []store.Ref `json:"dependencies,omitzero"`
	CitationEligible bool        `json:"citationEligible"`
}

// The contracts of a Description. Between them lies v2, which has exact references but no bindings.
const (
	namesOnly    = "v1"
	withBindings = "v3"
)

// Describe returns a release under a contract, by default the fullest.
func (s *Service) Describe(
	caller engine.Caller, ontology engine.OntologyRef, id, contract string,
) (Description, error) {
	view, err := s.Access.View(caller, ontology, engine.ScopeTableQuery)
	if err != nil {
		return Description{}, err
	}
	release, b, err := s.release(view, id)
	if err != nil {
		return Description{}, err
	}
	d := Description{
		ContractVersion: cmp.Or(contract, withBindings),
		Heading:         heading(release),
		Objects:         b.Objects,
		Links:           b.Links,
		Measures:        b.Measures,
		Dependencies:    []store.Ref{},
	}
	for _, e := range b.elements() {
		if e.Ref.RevisionID != release.ID {
			d.Dependencies = append(d.Dependencies, *e.Ref)
		}
	}
	d.Selections, err = s.selections(b)
	if d.ContractVersion != withBindings {
		d.dropBindings()
	}
	if d.ContractVersion == namesOnly {
		d.dropRefs()
	}
	d.Templates = engine.Map(d.Measures, func(m store.Measure) Query {
		if m.Ref == nil {
			return Query{Version: 1, Measures: []Reference{{Name: m.Name}}}
		}
		return Query{Version: 2, Measures: []Reference{{Ref: *m.Ref}}}
	})
	return d, err
}

func (d *Description) dropBindings() {
	d.Domain, d.Dependencies = nil, nil
	for i := range d.Objects {
		object := &d.Objects[i]
		object.Source, object.Fingerprint = "", ""
		for j := range object.Properties {
			object.Properties[j].SourceField = ""
		}
	}
}

func (d *Description) dropRefs() {
	d.Selections = nil
	for i := range d.Objects {
		d.Objects[i].Ref = nil
	}
	for i := range d.Links {
		d.Links[i].Ref = nil
	}
	for i := range d.Measures {
		d.Measures[i].Ref = nil
	}
}
