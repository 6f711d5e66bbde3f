package web

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/store"
)

// ontologyCookie remembers the last ontology, for the links on pages that belong to none.
const ontologyCookie = "flash-ontology"

// A frame is the navigation: what the user can reach, and where they are.
type frame struct {
	Section    string
	Ontologies []store.Ontology
	// Ontology is zero if the user has none.
	Ontology store.Ontology
	Waiting  inbox
	Systems  []store.System
	Features workspace.Features
}

func (s *Studio) frameFor(v *visit, section string) (*frame, error) {
	rights, err := s.Access.Rights(v.caller)
	if err != nil {
		return nil, err
	}
	usual, err := s.Access.UsualOntology(v.caller)
	if err != nil {
		return nil, err
	}
	f := &frame{Section: section, Ontologies: rights.Ontologies(), Features: s.Features}
	if len(f.Ontologies) > 0 {
		f.Ontology = f.Ontologies[0]
	}
	for _, id := range []store.ID{usual.ID, idOf(v.cookie(ontologyCookie)), v.ontology().ID} {
		if i := slices.IndexFunc(f.Ontologies, func(o store.Ontology) bool { return o.ID == id }); i >= 0 {
			f.Ontology = f.Ontologies[i]
		}
	}
	if f.Ontology.ID != 0 && f.Ontology.ID == v.ontology().ID {
		v.setCookie(ontologyCookie, f.Ontology.ID.String(), preferenceSeconds)
	}
	if f.Systems, err = s.Access.DelegableSystems(v.User, engine.EndpointBusiness); err != nil {
		return nil, err
	}
	f.Waiting, err = s.inboxOf(v.User)
	return f, err
}

// In is the path of a page of the current ontology.
func (v *visit) In(page string) string { return pathIn(v.Frame.Ontology.ID, page) }

func pathIn(ontology store.ID, page string) string { return "/o/" + ontology.String() + "/" + page }

// IsAdmin reports whether the user is one.
func (v *visit) IsAdmin() bool { return v.User.Role == admin }

// A link is an entry of the navigation or of a row of tabs.
type link struct {
	Key, Path string
	Current   bool
	Count     int
}

// Sections lists the parts of the Studio that the user can use, in groups.
func (v *visit) Sections() [][]link {
	var groups [][]link
	add := func(shown bool, key, path string, count int) {
		if last := len(groups) - 1; shown {
			groups[last] = append(groups[last], link{Key: key, Path: path, Current: key == v.Frame.Section, Count: count})
		}
	}
	hasOntology := v.Frame.Ontology.ID != 0
	groups = append(groups, nil)
	add(true, "home", "/", 0)
	add(hasOntology, "ask", v.In("ask"), 0)
	add(hasOntology, "dashboards", v.In("dashboards"), 0)
	add(hasOntology, "data", v.In("data"), 0)
	add(true, "approvals", "/approvals", v.Frame.Waiting.Count())
	add(len(v.Frame.Systems) > 0, "business", "/business", 0)
	if v.IsAdmin() {
		groups = append(groups, nil)
		for _, key := range []string{"upload", "configure", "access", "audit"} {
			add(true, key, "/"+key, 0)
		}
	}
	return groups
}

// Tabs lists the pages of the current section, with the one that has the key marked.
func (v *visit) Tabs(current string) []link {
	tabs := map[string][]link{
		"data":   {{Key: "contents", Path: v.In("data")}, {Key: "sql", Path: v.In("sql")}, {Key: "search", Path: v.In("search")}, {Key: "graph", Path: v.In("graph")}},
		"access": {{Key: "users", Path: "/access"}, {Key: "grants", Path: "/access/grants"}, {Key: "policy", Path: "/access/policy"}},
		"audit":  {{Key: "log", Path: "/audit"}, {Key: "checks", Path: "/audit/checks"}},
	}[v.Frame.Section]
	for i := range tabs {
		tabs[i].Current = tabs[i].Key == current
	}
	return tabs
}

// Switched is the page that choosing another ontology leads to.
func (v *visit) Switched(ontology store.ID) string {
	if section := v.Frame.Section; section == "ask" || section == "dashboards" {
		return pathIn(ontology, section)
	}
	return pathIn(ontology, "data")
}
