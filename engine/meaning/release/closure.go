package release

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

const persisted = "PERSISTED"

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
		if !r.note(path, err) {
			continue
		}
		if root, err := source.element(ref); r.note(path, err) {
			r.note(path, r.take(source, root.Name))
		}
	}
	if len(r.issues) > 0 {
		return nil
	}
	needed, err := s.selections(r.bound)
	r.note("candidate.releaseSelections", checkSelections(c.Selections, needed))
	return err
}

func (b bound) element(ref store.Ref) (store.Element, error) {
	for _, e := range b.elements() {
		if e.Ref != nil && *e.Ref == ref {
			return e, nil
		}
	}
	return store.Element{}, message.Error(CodeReferenceNotFound, "release/no_element_revision", ref.RID, ref.RevisionID)
}

// take copies an element of source, after the elements that it needs.
func (r *resolver) take(source bound, name string) error {
	nameOf := func(e store.Element) string { return e.Name }
	element, err := named(source.elements(), nameOf, name, "element")
	if err != nil {
		return err
	}
	if have, err := named(r.elements(), nameOf, name, "element"); err == nil && *have.Ref == *element.Ref {
		return nil
	} else if err == nil {
		return message.Error(engine.CodeInvalidArgument, "release/dependencies_need_two", name)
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
	r.Links = append(r.Links, source.Links[slices.IndexFunc(source.Links, func(l store.ModelLink) bool { return l.Name == element.Name })])
	return nil
}

// needs names the elements that one refers to.
func (b bound) needs(name string) (names []string) {
	if i := slices.IndexFunc(b.Links, func(l store.ModelLink) bool { return l.Name == name }); i >= 0 {
		return []string{b.Links[i].From.Object, b.Links[i].To.Object}
	}
	measure, err := b.measure(name)
	switch {
	case err != nil:
	case measure.Formula != "":
		_, _ = typed.Bind(measure.Formula, func(used string) (string, error) { // a published formula parses
			names = append(names, used)
			return "0", nil
		})
	default:
		names = []string{measure.Object}
		for _, filter := range measure.Filters {
			names = append(names, route(b.Links, measure.Object, cmp.Or(filter.Object, measure.Object))...)
		}
	}
	return names
}

// route names the links of the shortest way between two objects.
func route(links []store.ModelLink, from, to string) []string {
	ways := map[string][]string{strings.ToLower(from): nil}
	for queue := []string{strings.ToLower(from)}; len(queue) > 0; queue = queue[1:] {
		for _, link := range links {
			ends := []string{strings.ToLower(link.From.Object), strings.ToLower(link.To.Object)}
			if at := slices.Index(ends, queue[0]); at >= 0 {
				if _, seen := ways[ends[1-at]]; !seen {
					ways[ends[1-at]], queue = append(slices.Clone(ways[queue[0]]), link.Name), append(queue, ends[1-at])
				}
			}
		}
	}
	return ways[strings.ToLower(to)]
}

// selections lists the releases that define a model's published elements.
func (s *Service) selections(b bound) ([]Selection, error) {
	selections := []Selection{}
	for _, e := range b.elements() {
		if e.Ref == nil || slices.ContainsFunc(selections, func(s Selection) bool { return s.ReleaseID == e.Ref.RevisionID }) {
			continue
		}
		release, _, err := store.Releases.Load(s.DB, e.Ref.RevisionID)
		if err != nil {
			return nil, err
		}
		selections = append(selections, Selection{ReleaseID: release.ID, ReleaseHash: release.Hash})
	}
	return selections, nil
}

func checkSelections(given, needed []Selection) error {
	if len(given) == len(needed) && !slices.ContainsFunc(needed, func(s Selection) bool { return !slices.Contains(given, s) }) {
		return nil
	}
	exact, _ := json.Marshal(needed) // plain data always marshals
	return message.Error(CodeSelectionInvalid, "release/releaseselections_must_exactly", exact)
}
