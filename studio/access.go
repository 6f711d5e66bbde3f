package studio

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/business"
	"github.com/otflash/flash/engine/metric"
	"github.com/otflash/flash/engine/plan"
	"github.com/otflash/flash/engine/query"
	"github.com/otflash/flash/store"
)

const viewAsRows = 10

func (s *Studio) access(v *visit) (err error) {
	var shown struct {
		Users    []engine.UserInfo
		Grants   []engine.GrantInfo
		Policies []plan.Policy
	}
	if shown.Users, err = s.Access.Users(); err != nil {
		return err
	}
	if shown.Grants, err = s.clientGrants(""); err != nil {
		return err
	}
	ontologies, err := s.Access.Delegable(v.User, engine.EndpointOntology)
	if err != nil {
		return err
	}
	for _, ontology := range ontologies {
		policy, err := s.Plans.SetPolicy(plan.Policy{Ontology: ontology.Name})
		if err != nil {
			return err
		}
		shown.Policies = append(shown.Policies, policy)
	}
	return v.page("access", shown)
}

func (s *Studio) addUser(v *visit) error {
	_, err := s.Access.AddUser(engine.UserChange{Name: v.Value("name"), Role: store.Role(v.Value("role")), Password: v.r.PostFormValue("theirs")})
	return err
}

func (s *Studio) setPolicy(v *visit) error {
	policy := plan.Policy{Ontology: v.Value("ontology"), Mode: plan.HumanRequired}
	if v.Value("mode") == string(plan.PolicyAuto) {
		policy.Mode = plan.PolicyAuto
	}
	_, err := s.Plans.SetPolicy(policy)
	return err
}

func (s *Studio) revokeAnyGrant(v *visit) error {
	_, err := s.Access.Revoke(v.r.PathValue("id"), 0)
	return err
}

// subject is the user that the page's path names.
func (s *Studio) subject(v *visit) (engine.UserInfo, error) {
	users, err := s.Access.Users()
	if i := slices.IndexFunc(users, func(u engine.UserInfo) bool { return u.ID == idOf(v.r.PathValue("id")) }); i >= 0 {
		return users[i], nil
	}
	return engine.UserInfo{}, engine.Errorf(engine.CodeUserNotFound, "There is no such user.").Because(err).Remedy("Choose one on the Access page.")
}

// A tableRule is the form of one table's rule, as it stands.
type tableRule struct {
	Name, Rows string
	Columns    []choice
}

type ontologyRules struct {
	*engine.View
	Rules []tableRule
}

func (s *Studio) user(v *visit) (err error) {
	var shown struct {
		engine.UserInfo
		Ontologies []ontologyRules
		Systems    []business.Summary
	}
	if shown.UserInfo, err = s.subject(v); err != nil {
		return err
	}
	if shown.Systems, err = s.Business.Published(); err != nil {
		return err
	}
	caller, err := s.caller(v, engine.EndpointOntology)
	if err != nil {
		return err
	}
	views, err := s.views(caller)
	if err != nil {
		return err
	}
	for _, view := range views {
		shown.Ontologies = append(shown.Ontologies, ontologyRules{view, engine.Map(slices.Concat(view.Tables, view.Aggregated), func(table engine.Table) tableRule {
			return ruleForm(v, shown.Permissions, view.Ontology.Name, table)
		})})
	}
	return v.page("user", shown)
}

// ruleForm shows the rule that was just refused, else the stored one.
func ruleForm(v *visit, permissions []engine.Permission, ontology string, table engine.Table) tableRule {
	var rule engine.Permission
	permissions = append([]engine.Permission{v.permission()}, permissions...)
	if i := slices.IndexFunc(permissions, func(p engine.Permission) bool { return p.Ontology == ontology && p.Table == table.Name }); i >= 0 {
		rule = permissions[i]
	}
	return tableRule{table.Name, rule.Rows, engine.Map(table.Columns, func(c engine.Column) choice {
		return choice{Value: c.Name, Ticked: len(rule.Columns) == 0 || slices.Contains(rule.Columns, c.Name)}
	})}
}

func (s *Studio) views(caller engine.Caller) (views []*engine.View, err error) {
	rights, err := s.Access.Rights(caller)
	if err != nil {
		return nil, err
	}
	for _, ontology := range rights.Ontologies() {
		view, err := rights.View(engine.OntologyRef{ID: ontology.ID})
		if err != nil {
			return nil, err
		}
		views = append(views, view)
	}
	return views, nil
}

func (s *Studio) changeUser(v *visit) error {
	user, err := s.subject(v)
	if err != nil {
		return err
	}
	req := engine.UserChange{Name: user.Name, Role: store.Role(v.Value("role")), Password: v.r.PostFormValue("theirs")}
	if v.Value("action") == "remove" {
		_, err = s.Access.RemoveUser(req)
		return err
	}
	if req.Role != user.Role {
		_, err = s.Access.SetRole(req)
	}
	if err == nil && req.Password != "" {
		_, err = s.Access.SetPassword(req)
	}
	return err
}

func (v *visit) permission() engine.Permission {
	return engine.Permission{Ontology: v.Value("ontology"), Table: v.Value("table"), KnowledgeBase: v.Value("base"), Columns: v.Values("column"), Rows: v.Value("rows")}
}

func (s *Studio) changeRule(v *visit) error {
	user, err := s.subject(v)
	if err != nil {
		return err
	}
	rule := v.permission()
	rule.User = user.Name
	switch {
	case v.Value("action") == "disallow":
		rule.System, rule.Role = v.Value("system"), v.Value("role")
		_, err = s.Access.Disallow(rule)
	case rule.Table != "" && len(rule.Columns) == 0:
		// To the engine, no columns means all of them.
		err = engine.Errorf(engine.CodeInvalidArgument, "No column is ticked.").Remedy("Tick at least one, or hide the table.")
	default:
		_, err = s.Access.Allow(rule)
	}
	return err
}

func (s *Studio) giveSystemRole(v *visit) error {
	user, err := s.subject(v)
	if err == nil {
		_, err = s.Access.Allow(engine.Permission{User: user.Name, System: v.Value("system"), Role: v.Value("role")})
	}
	return err
}

// viewAs reads each table as another user, under a Grant that names the admin and ends with the request.
func (s *Studio) viewAs(v *visit) error {
	user, err := s.subject(v)
	if err != nil {
		return err
	}
	caller, err := s.Access.Local(engine.LocalClient{User: user.Name, Name: "studio preview by " + v.User.Name, Endpoint: engine.EndpointOntology, Scopes: query.Scopes})
	if err != nil {
		return err
	}
	shown := struct {
		engine.UserInfo
		Tables []metric.TileResult
		Others []string
	}{UserInfo: user}
	views, err := s.views(caller)
	v.failed(err)
	for _, view := range views {
		for _, table := range view.Tables {
			tile := metric.TileResult{Title: view.Ontology.Name + " / " + table.Name}
			if result, err := s.Query.Run(v.r.Context(), caller, query.Request{Ontology: engine.OntologyRef{ID: view.Ontology.ID}, SQL: selectAll(table), MaxRows: viewAsRows}); err != nil {
				tile.Error = engine.Public(err)
			} else {
				tile.Result = &result
			}
			shown.Tables = append(shown.Tables, tile)
		}
		for _, table := range view.Aggregated {
			shown.Others = append(shown.Others, view.Ontology.Name+" / "+table.Name)
		}
		for _, base := range view.KnowledgeBases {
			shown.Others = append(shown.Others, view.Ontology.Name+" / "+base.Name)
		}
	}
	if _, err := s.Access.Revoke(caller.GrantID, 0); err != nil {
		return err
	}
	return v.page("viewas", shown)
}
