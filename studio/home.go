package studio

import (
	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/metric"
)

type freshSource struct {
	Ontology string
	metric.Freshness
}

func (s *Studio) home(v *visit) (err error) {
	var home struct {
		Waiting waiting
		Sources []freshSource
		Grants  []engine.GrantInfo
	}
	if home.Waiting, err = s.waitingFor(v); err != nil {
		return err
	}
	if home.Grants, err = s.clientGrants(v.User.Name); err != nil {
		return err
	}
	if home.Sources, err = s.freshness(v); err != nil {
		return err
	}
	return v.page("home", home)
}

func (s *Studio) freshness(v *visit) (sources []freshSource, err error) {
	ontologies, err := s.Access.Delegable(v.User, engine.EndpointOntology)
	if err != nil || len(ontologies) == 0 {
		return nil, err
	}
	caller, err := s.caller(v, engine.EndpointOntology)
	if err != nil {
		return nil, err
	}
	for _, ontology := range ontologies {
		list, err := s.Metrics.Freshness(caller, engine.OntologyRef{ID: ontology.ID}, engine.Paging{PageSize: engine.MaxPageSize})
		v.failed(err)
		for _, source := range list.Items {
			sources = append(sources, freshSource{ontology.Name, source})
		}
	}
	return sources, nil
}

func (s *Studio) revokeGrant(v *visit) error {
	if _, err := s.Access.Revoke(v.r.PathValue("id"), v.User.ID); err != nil {
		return err
	}
	return v.redirect("/")
}
