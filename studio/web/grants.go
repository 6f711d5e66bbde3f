package web

import (
	"time"

	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/trust/access"
)

// maxTokenDays keeps a lifetime within what a duration holds.
const maxTokenDays = 3650

type grantsPage struct {
	Grants []access.GrantInfo
	Users  []access.UserInfo
	Issued access.IssuedToken
}

func (s *Studio) showGrants(v *visit) error { return s.showGrantsWith(v, access.IssuedToken{}) }

func (s *Studio) showGrantsWith(v *visit, issued access.IssuedToken) (err error) {
	p := grantsPage{Issued: issued}
	p.Grants, err = s.Access.Connections("")
	if err != nil {
		return err
	}
	p.Users, err = s.Access.Users()
	if err != nil {
		return err
	}
	return v.page("grants", p)
}

func (s *Studio) createToken(v *visit) error {
	days := v.number("days")
	if days < 1 || days > maxTokenDays {
		return v.again(s.showGrants, v.mistake("grants.days_range", maxTokenDays))
	}
	req := access.TokenRequest{
		User: v.Value("user"), Name: v.Value("name"), TTL: time.Duration(days) * 24 * time.Hour, By: v.User.ID,
	}
	issued, err := s.Access.CreateToken(req)
	if err != nil {
		return v.again(s.showGrants, err)
	}
	if err := s.Audit.Record(v.caller.Audit(s.Now(), "token.create", v.Value("user")+": "+issued.GrantID)); err != nil {
		return err
	}
	return s.showGrantsWith(v, issued)
}

func (s *Studio) showPolicies(v *visit) error {
	var policies []approval.Policy
	for _, ontology := range v.Frame.Ontologies {
		policy, err := s.Plans.SetPolicy(approval.Policy{Ontology: ontology.Name}) // without a mode it reads
		if err != nil {
			return err
		}
		policies = append(policies, policy)
	}
	return v.page("policy", policies)
}

func (s *Studio) setPolicy(v *visit) error {
	policy := approval.Policy{Ontology: v.Value("ontology"), Mode: approval.HumanRequired, By: v.User.ID}
	if v.Value("mode") == string(approval.PolicyAuto) {
		policy.Mode = approval.PolicyAuto
	}
	if _, err := s.Plans.SetPolicy(policy); err != nil {
		return v.again(s.showPolicies, err)
	}
	return v.done("/access/policy", "saved")
}
