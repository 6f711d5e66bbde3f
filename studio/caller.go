package studio

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

const (
	// clientName names the local Grant under which the pages act for their user.
	clientName     = "studio"
	ontologyCookie = "flash-ontology"
)

func (s *Studio) caller(v *visit, endpoint engine.Endpoint) (engine.Caller, error) {
	caller, err := s.Access.Local(engine.LocalClient{User: v.User.Name, Name: clientName, Endpoint: endpoint})
	caller.Authoring = v.IsAdmin()
	return caller, err
}

// A standpoint is the signed-in user in one ontology.
type standpoint struct {
	caller engine.Caller
	ref    engine.OntologyRef
	view   *engine.View
}

// inOntology serves a page about the ontology that the parameter o names, or else about the last one visited.
func (s *Studio) inOntology(handle func(*visit, standpoint) error) page {
	return signedIn(func(v *visit) error {
		caller, err := s.caller(v, engine.EndpointOntology)
		if err != nil {
			return err
		}
		rights, err := s.Access.Rights(caller)
		if err != nil {
			return err
		}
		if v.Ontologies = rights.Ontologies(); len(v.Ontologies) == 0 {
			return v.page("empty", nil)
		}
		ref := engine.OntologyRef{Name: v.Value("o")}
		if ref.Name == "" {
			last := idOf(v.cookie(ontologyCookie))
			if !slices.ContainsFunc(v.Ontologies, func(o store.Ontology) bool { return o.ID == last }) {
				usual, _ := s.Access.UsualOntology(caller) // without one, the first will do
				last = cmp.Or(usual.ID, v.Ontologies[0].ID)
			}
			ref.ID = last
		}
		view, err := rights.View(ref)
		if err != nil {
			return err
		}
		v.Ontology = view.Ontology.Name
		v.setCookie(ontologyCookie, view.Ontology.ID.String(), 0)
		return handle(v, standpoint{caller, engine.OntologyRef{ID: view.Ontology.ID}, view})
	})
}

// idOf reads an id. Anything else is zero, which is nothing's id.
func idOf(text string) store.ID {
	id, _ := strconv.ParseUint(text, 10, 64)
	return store.ID(id)
}

// pageNumber counts from 1.
func (v *visit) pageNumber() int {
	number, _ := strconv.Atoi(v.Value("page")) // anything else is the first
	return max(number, 1)
}

// A pager holds the links to a page's neighbours, where it has them.
type pager struct{ Previous, Next string }

func (v *visit) pager(hasMore bool) (p pager) {
	link := func(number int) string {
		parameters := v.r.URL.Query()
		parameters.Set("page", strconv.Itoa(number))
		return (&url.URL{Path: v.r.URL.Path, RawQuery: parameters.Encode()}).String()
	}
	if v.pageNumber() > 1 {
		p.Previous = link(v.pageNumber() - 1)
	}
	if hasMore {
		p.Next = link(v.pageNumber() + 1)
	}
	return p
}

// clientGrants lists Grants, less those of the pages themselves.
func (s *Studio) clientGrants(user string) ([]engine.GrantInfo, error) {
	grants, err := s.Access.Grants(engine.GrantFilter{User: user})
	return slices.DeleteFunc(grants, func(g engine.GrantInfo) bool { return g.Local && g.Client == clientName }), err
}
