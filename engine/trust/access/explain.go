package access

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
)

// An ExplainRequest asks what a user sees, in one ontology or in all.
type ExplainRequest struct {
	User     string `json:"user"`
	Ontology string `json:"ontology,omitempty"`
}

// An Explanation says what a user sees, and through which rules. It names what is hidden: it is for admins.
type Explanation struct {
	UserInfo
	// Resources are the tables and knowledge bases that one of the user's rules speaks of.
	Resources []ExplainedResource `json:"resources"`
}

// An ExplainedResource is a table or a knowledge base, with the rules that decide it.
type ExplainedResource struct {
	Ontology      string `json:"ontology"`
	Table         string `json:"table,omitempty"`
	KnowledgeBase string `json:"knowledgeBase,omitempty"`
	// KeepsNoRows marks a table that only its rollups can answer for.
	KeepsNoRows bool `json:"keepsNoRows,omitzero"`
	// Sees is empty where DeniedBy says why.
	Sees     []Sight      `json:"sees"`
	DeniedBy []Permission `json:"deniedBy,omitempty"`
}

// A Sight is what one rule gives of a resource.
type Sight struct {
	Through Permission `json:"through"`
	// LimitedBy are the other rules that limit its rows, mostly along links.
	LimitedBy []Permission `json:"limitedBy,omitempty"`
	// Problem says why it gives nothing at present.
	Problem phrase.Phrase `json:"problem,omitzero"`
}

// Explain says what a user sees, by the same steps that compute their view.
func (a *Service) Explain(req ExplainRequest) (Explanation, error) {
	dir, err := a.db.Directory()
	if err != nil {
		return Explanation{}, err
	}
	user, err := UserNamed(dir, req.User)
	if err != nil {
		return Explanation{}, err
	}
	ontologies := dir.Ontologies
	if req.Ontology != "" {
		only, err := pickOntology(ontologies, engine.OntologyRef{Name: req.Ontology})
		if err != nil {
			return Explanation{}, err
		}
		ontologies = []store.Ontology{only}
	}
	isOff := func(b store.KnowledgeBase) bool { return !b.Enabled }
	enabled := slices.DeleteFunc(slices.Clone(dir.KnowledgeBases), isOff)
	resources := slices.Concat(tableResources(dir), engine.Map(enabled, knowledgeResource))
	found := Explanation{Resources: []ExplainedResource{}}
	for _, ontology := range ontologies {
		p := a.policyOf(dir, holder{user: user}, ontology, dir.Tables)
		for _, r := range resources {
			if r.ontology != ontology.ID {
				continue
			}
			if explained := p.explain(r); len(explained.Sees)+len(explained.DeniedBy) > 0 {
				found.Resources = append(found.Resources, explained)
			}
		}
	}
	found.UserInfo, err = a.describeUser(dir, user, a.permissionsWithOpen(dir, holder{user: user}))
	return found, err
}

func (p *policy) explain(r resource) ExplainedResource {
	describe := func(rule store.Rule) Permission { return p.access.describeRule(p.dir, rule) }
	explained := ExplainedResource{Ontology: p.ontology.Name, Table: r.name}
	if r.table == 0 {
		explained.Table, explained.KnowledgeBase = "", r.name
	}
	if table := p.table(r.table); table != nil {
		explained.KeepsNoRows = !table.Current.HasRows()
	}
	explained.Sees = engine.Map(p.offersOn(r), func(o offer) Sight {
		sight := Sight{Through: describe(o.rule), LimitedBy: engine.Map(o.limitedBy, describe)}
		if o.problem != nil {
			sight.Problem = phrase.From(o.problem)
		}
		return sight
	})
	if len(explained.Sees) > 0 {
		return explained
	}
	for _, h := range append([]holding{p.own}, p.groups...) {
		if rule, speaks := ruleOn(p.dir, h.rules, r); speaks && rule.Denied {
			explained.DeniedBy = append(explained.DeniedBy, describe(rule))
		}
	}
	return explained
}
