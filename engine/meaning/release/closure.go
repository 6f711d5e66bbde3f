package release

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// The kinds of reference: to a published element, and to a candidate's own.
const (
	persisted = "PERSISTED"
	local     = "LOCAL"
)

// A Selection names one release exactly.
type Selection struct {
	ReleaseID   string `json:"releaseId" required:"true"`
	ReleaseHash string `json:"releaseHash" required:"true"`
}

// addDependencies copies in the published elements that a candidate names, and all that those need.
func (s *Service) addDependencies(r *resolver, c Candidate) error {
	for i, ref := range c.Dependencies {
		path := fmt.Sprintf("candidate.dependencies[%d]", i)
		_, source, err := s.release(r.view, ref.RevisionID)
		if err != nil && !engine.HasCode(err, CodeReleaseNotFound) {
			return err
		}
		if err == nil {
			err = r.takeRef(source, ref)
		}
		r.note(path, err)
	}
	if len(r.issues) > 0 {
		return nil
	}
	needed, err := s.selections(r.boundModel)
	r.note("candidate.releaseSelections", checkSelections(c.Selections, needed))
	return err
}

func (b boundModel) element(ref store.Ref) (store.Element, error) {
	for _, e := range b.elements() {
		if e.Ref != nil && *e.Ref == ref {
			return e, nil
		}
	}
	return store.Element{}, message.Error(CodeReferenceNotFound, "release/no_published_element",
		ref.RID, ref.RevisionID)
}

// take copies an element of source, after the elements that it needs.
func (r *resolver) take(source boundModel, name string) error {
	element, err := named(source.elements(), elementName, name, noElement)
	if err != nil {
		return err
	}
	if have, err := named(r.elements(), elementName, name, noElement); err == nil {
		if *have.Ref == *element.Ref {
			return nil
		}
		return message.Error(engine.CodeInvalidArgument, "release/dependencies_clash", name)
	}
	for _, need := range source.needs(element.Name) {
		if err := r.take(source, need); err != nil {
			return err
		}
	}
	if object, err := source.object(name); err == nil {
		err = r.checkSource(object.Source)
		r.Objects = append(r.Objects, object)
		return err
	}
	if measure, err := source.measure(name); err == nil {
		r.Measures = append(r.Measures, measure)
		return nil
	}
	at := slices.IndexFunc(source.Links, func(l store.ModelLink) bool { return l.Name == element.Name })
	r.Links = append(r.Links, source.Links[at])
	return nil
}

func (r *resolver) takeRef(source boundModel, ref store.Ref) error {
	root, err := source.element(ref)
	if err != nil {
		return err
	}
	return r.take(source, root.Name)
}

// needs names the elements that one refers to.
func (b boundModel) needs(name string) (names []string) {
	if i := slices.IndexFunc(b.Links, func(l store.ModelLink) bool { return l.Name == name }); i >= 0 {
		return []string{b.Links[i].From.Object, b.Links[i].To.Object}
	}
	measure, err := b.measure(name)
	switch {
	case err != nil:
	case measure.Formula != "":
		names, _ = meaning.NamesIn(measure.Formula) // a published formula parses
	default:
		names = []string{measure.Object}
		for _, filter := range measure.Filters {
			names = append(names, route(b.Links, measure.Object, cmp.Or(filter.Object, measure.Object))...)
		}
	}
	return names
}

// route names the links of the shortest way between two objects. It searches breadth first, along links either way.
func route(links []store.ModelLink, from, to string) []string {
	start := strings.ToLower(from)
	ways := map[string][]string{start: nil}
	for queue := []string{start}; len(queue) > 0; queue = queue[1:] {
		here := queue[0]
		for _, link := range links {
			there, touches := otherEnd(link, here)
			if _, seen := ways[there]; touches && !seen {
				ways[there] = append(slices.Clone(ways[here]), link.Name)
				queue = append(queue, there)
			}
		}
	}
	return ways[strings.ToLower(to)]
}

// otherEnd takes and returns an object's name in lower case.
func otherEnd(link store.ModelLink, object string) (other string, touches bool) {
	from, to := strings.ToLower(link.From.Object), strings.ToLower(link.To.Object)
	if object == from {
		return to, true
	}
	return from, object == to
}

// selections lists the releases that define a model's published elements.
func (s *Service) selections(b boundModel) ([]Selection, error) {
	selections, seen := []Selection{}, map[string]bool{}
	for _, e := range b.elements() {
		if e.Ref == nil || seen[e.Ref.RevisionID] {
			continue
		}
		seen[e.Ref.RevisionID] = true
		release, _, err := store.Releases.Load(s.DB, e.Ref.RevisionID)
		if err != nil {
			return nil, fmt.Errorf("load %s: %w", e.Ref.RevisionID, err)
		}
		selections = append(selections, Selection{ReleaseID: release.ID, ReleaseHash: release.Hash})
	}
	return selections, nil
}

func checkSelections(given, needed []Selection) error {
	isMissing := func(s Selection) bool { return !slices.Contains(given, s) }
	if len(given) == len(needed) && !slices.ContainsFunc(needed, isMissing) {
		return nil
	}
	exact, _ := json.Marshal(needed) // plain data always marshals
	return message.Error(CodeSelectionInvalid, "release/selections_differ", exact)
}
