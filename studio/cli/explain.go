package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) explainCommand() *cobra.Command {
	var req access.ExplainRequest
	cmd := &cobra.Command{
		Use:   "explain USER",
		Short: "Show what a user sees, and through which rule",
		Args:  cobra.ExactArgs(1),
		RunE: does(func(ctx context.Context, args []string) error {
			req.User = args[0]
			found, err := ask(ctx, a, daemon.Explain, req)
			if err != nil {
				return err
			}
			return a.show(found, func() { a.showExplanation(found) })
		}),
	}
	cmd.Flags().StringVar(&req.Ontology, "ontology", "", "only this ontology")
	return cmd
}

func (a *app) showExplanation(found access.Explanation) {
	a.printLine("%s (%s)", found.Name, found.Role)
	if found.Disabled {
		a.printLine("Disabled: none of this holds until `flash user enable %s`.", found.Name)
	} else if found.Suspended {
		a.printLine("Suspended: none of this holds until they next sign in at the provider.")
	}
	groups := engine.Map(found.Groups, func(m access.Member) string { return withOrigin(m.Group, m.Origin) })
	a.printLine("Groups: %s", cmp.Or(strings.Join(groups, ", "), "none"))
	a.printLine("Attributes: %s", attributesOf(found.UserInfo))
	a.printLine("")
	for _, resource := range found.Resources {
		a.showResource(resource, found.Role == store.RoleAdmin)
	}
	if len(found.Resources) == 0 {
		a.printLine("Sees no table and no knowledge base.")
	}
	for _, p := range found.Permissions {
		if p.System != "" {
			a.printLine("%s, through %s", p.Resource(), ruleName(p))
		} else if p.Overridden && len(p.Linked) == 0 {
			a.printLine("Not in force, as the user's own rule wins: %s: %s", p.Holder(), p)
		}
	}
	a.sayOpenTables(found.Permissions)
}

func (a *app) showResource(resource access.ExplainedResource, isAdmin bool) {
	named := access.Permission{
		Ontology: resource.Ontology, Table: resource.Table, KnowledgeBase: resource.KnowledgeBase,
	}
	a.printLine("%s", named.Resource())
	for _, denial := range resource.DeniedBy {
		a.printLine("  nothing: withheld by %s", ruleName(denial))
	}
	for _, sight := range resource.Sees {
		switch {
		case isAdmin:
			a.printLine("  all of it, as an admin")
		case !sight.Problem.IsZero():
			a.printLine("  nothing for now, through %s: %s",
				ruleName(sight.Through), message.Terminal.Say(sight.Problem))
		default:
			a.printLine("  %s, through %s", extentOf(sight), ruleName(sight.Through))
		}
		for _, limit := range sight.LimitedBy {
			a.printLine("    only rows that belong to %s where %s, by %s", limit.Table, limit.Rows, ruleName(limit))
		}
		if resource.KeepsNoRows && (sight.Through.Rows != "" || len(sight.LimitedBy) > 0) {
			a.printLine("    it keeps no rows, so only rollups that group by what these rules read can answer")
		}
	}
}

func extentOf(sight access.Sight) string {
	rule, columns := sight.Through, "all columns"
	if len(rule.Columns) > 0 {
		columns = "the columns " + strings.Join(rule.Columns, ", ")
	}
	switch {
	case rule.Rows != "":
		return columns + " of the rows where " + rule.Rows
	case len(rule.Columns) == 0 && len(sight.LimitedBy) == 0:
		return "all of it"
	}
	return columns
}

func ruleName(p access.Permission) string {
	on := cmp.Or(p.Table, p.KnowledgeBase, p.System, "all of "+p.Ontology)
	if p.Group != "" {
		return fmt.Sprintf("the rule of group %s on %s", p.Group, on)
	}
	return "their own rule on " + on
}

func attributesOf(user access.UserInfo) string {
	told := engine.Map(user.Attributes, func(attribute store.Attribute) string {
		return withOrigin(attribute.Name+" = "+strings.Join(message.Quoted(attribute.Values), ", "), attribute.Origin)
	})
	return cmp.Or(strings.Join(told, "; "), "none")
}
