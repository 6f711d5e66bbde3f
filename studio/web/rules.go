package web

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
)

// A rulesPart is what the pages of a user and of a group share: the rules, and the forms that give more.
type rulesPart struct {
	Permissions []access.Permission
	Ontologies  []ontologyForms
	// SeesAll marks an admin, and HasGroups a user whose groups' rules would hold without their own.
	SeesAll, HasGroups bool
	// holder has only a User or a Group.
	holder access.Permission
}

// Holds is false for a rule that a user has through a group.
func (r rulesPart) Holds(p access.Permission) bool { return p.Group == r.holder.Group }

type ontologyForms struct {
	*access.View
	Forms []ruleForm
}

// A ruleForm offers one table, with the holder's rule on it or else what was typed.
type ruleForm struct {
	Table   access.Table
	Rule    access.Permission
	Refused bool
}

// Permits reports whether the form's rule names a column.
func (f ruleForm) Permits(column string) bool {
	return slices.ContainsFunc(f.Rule.Columns, func(name string) bool { return strings.EqualFold(name, column) })
}

func (s *Studio) rulesOf(v *visit, holder access.Permission, held []access.Permission) (rulesPart, error) {
	rules := rulesPart{Permissions: held, holder: holder}
	for _, ontology := range v.Frame.Ontologies {
		view, err := s.Access.View(v.caller, engine.OntologyRef{ID: ontology.ID})
		if err != nil {
			return rules, err
		}
		forms := ontologyForms{View: view}
		for _, table := range slices.Concat(view.Tables, view.Aggregated) {
			forms.Forms = append(forms.Forms, v.ruleForm(rules, ontology.Name, table))
		}
		rules.Ontologies = append(rules.Ontologies, forms)
	}
	return rules, nil
}

func (v *visit) ruleForm(rules rulesPart, ontology string, table access.Table) ruleForm {
	form := ruleForm{Table: table}
	isOnTable := func(p access.Permission) bool {
		return rules.Holds(p) && p.Ontology == ontology && p.Table == table.Name
	}
	if typed := v.permission(rules.holder); v.Failure != nil && isOnTable(typed) {
		form.Rule, form.Refused = typed, true
	} else if at := slices.IndexFunc(rules.Permissions, isOnTable); at >= 0 {
		form.Rule = rules.Permissions[at]
	}
	return form
}

func (v *visit) permission(holder access.Permission) access.Permission {
	return access.Permission{
		User:          holder.User,
		Group:         holder.Group,
		By:            v.User.ID,
		Ontology:      v.Value("ontology"),
		Table:         v.Value("table"),
		KnowledgeBase: v.Value("base"),
		// A tick counts even beside "all columns", as the narrower reading is the safe one.
		Columns:     v.values("column"),
		Rows:        strings.TrimSpace(v.text("rows")),
		FollowLinks: v.Value("follow") != "",
		System:      v.Value("system"),
		Role:        v.Value("role"),
	}
}

func isRuleChange(do string) bool { return do == "allow" || do == "disallow" || do == "inherit" }

// changeRule takes a form of the template "permissions", "ontology-rules" or "system-roles" from the holder's page.
func (s *Studio) changeRule(v *visit, holder access.Permission, held []access.Permission, show page) error {
	p, do := v.permission(holder), v.Value("do")
	if do == "allow" && p.System != "" { // it may make an approver
		if err := s.vouch(v); err != nil {
			return v.again(show, err)
		}
	}
	if do == "allow" && v.Value("columns") == "some" && len(p.Columns) == 0 {
		return v.again(show, v.mistake("user.no_columns"))
	}
	if question := v.takingAway(p, held); question != nil && do != "allow" {
		return v.page("takeaway", question)
	}
	change := s.Access.Allow
	if do == "disallow" {
		change = s.Access.Disallow
	}
	p.Inherit = do == "inherit"
	changed, err := s.Access.WithOpenings(change, p)
	if err != nil {
		return v.again(show, err)
	}
	return v.doneOrWarn(changed.Opened, show, v.Path(), "saved")
}

// doneOrWarn is done, but a change that opened linked tables shows the next page at once, with that warning.
func (v *visit) doneOrWarn(opened []access.Opening, show page, path, what string) error {
	if len(opened) == 0 {
		return v.done(path, what)
	}
	v.Opened, v.address = opened, path
	return show(v)
}

// Holders words the users and groups of an Opening.
func (v *visit) Holders(names []string) string {
	return strings.Join(engine.Map(names, func(name string) string {
		if group, isGroup := strings.CutPrefix(name, "group "); isGroup {
			return v.Say("holder", "group") + " " + group
		}
		return name
	}), ", ")
}
