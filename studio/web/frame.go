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
	// Of these, the last that the user can read wins.
	for _, id := range []store.ID{usual.ID, idOf(v.cookie(ontologyCookie)), v.ontology().ID} {
		if i := slices.IndexFunc(f.Ontologies, func(o store.Ontology) bool { return o.ID == id }); i >= 0 {
			f.Ontology = f.Ontologies[i]
		}
	}
	if f.Ontology.ID != 0 && f.Ontology.ID == v.ontology().ID {
		v.setCookie(ontologyCookie, f.Ontology.ID.String(), preferenceSeconds)
	}
	f.Systems, err = s.Access.DelegableSystems(v.User, engine.EndpointBusiness)
	if err != nil {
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

// CanPublish reports whether the user is an author or an admin, and the settings let them publish.
func (v *visit) CanPublish() bool { return v.checkPublishing() == nil }

func (v *visit) checkPublishing() error {
	switch {
	case !engine.HasRole(v.User, author):
		return &problem{class: engine.Forbidden, Key: "problem.role.author"}
	case v.neverPublishes:
		return errSwitchedOff
	}
	return nil
}

// A link is an entry of the navigation or of a row of tabs.
type link struct {
	Key, Path string
	Current   bool
	Count     int
}

// Sections lists the parts of the Studio that the user can use, in groups.
func (v *visit) Sections() [][]link {
	work := []link{{Key: "home", Path: "/"}}
	if v.Frame.Ontology.ID != 0 {
		for _, key := range []string{"ask", "explore", "dashboards", "data"} {
			work = append(work, link{Key: key, Path: v.In(key)})
		}
	}
	work = append(work, link{Key: "approvals", Path: "/approvals", Count: v.Frame.Waiting.Count()})
	if len(v.Frame.Systems) > 0 {
		work = append(work, link{Key: "business", Path: "/business"})
	}
	if !v.IsAdmin() {
		return [][]link{marked(work, v.Frame.Section)}
	}
	var manage []link
	for _, key := range []string{"upload", "sources", "configure", "access", "audit"} {
		manage = append(manage, link{Key: key, Path: "/" + key})
	}
	return [][]link{marked(work, v.Frame.Section), marked(manage, v.Frame.Section)}
}

func marked(links []link, current string) []link {
	for i := range links {
		links[i].Current = links[i].Key == current
	}
	return links
}

// Tabs lists the pages of the current section, with the one that has the key marked.
func (v *visit) Tabs(current string) []link {
	tabs := map[string][]link{
		"data": {
			{Key: "contents", Path: v.In("data")},
			{Key: "sql", Path: v.In("sql")},
			{Key: "search", Path: v.In("search")},
			{Key: "graph", Path: v.In("graph")},
		},
		"approvals": {{Key: "waiting", Path: "/approvals"}, {Key: "decided", Path: "/approvals/decided"}},
		"access": {
			{Key: "users", Path: "/access"},
			{Key: "groups", Path: "/access/groups"},
			{Key: "grants", Path: "/access/grants"},
			{Key: "policy", Path: "/access/policy"},
		},
		"audit": {{Key: "log", Path: "/audit"}, {Key: "checks", Path: "/audit/checks"}},
	}
	if v.IsAdmin() {
		tabs["data"] = append(tabs["data"],
			link{Key: "meaning", Path: v.In("meaning")}, link{Key: "metrics", Path: v.In("metrics")})
	}
	return marked(tabs[v.Frame.Section], current)
}

// Switched is the page that choosing another ontology leads to.
func (v *visit) Switched(ontology store.ID) string {
	if section := v.Frame.Section; section == "ask" || section == "explore" || section == "dashboards" {
		return pathIn(ontology, section)
	}
	return pathIn(ontology, "data")
}
