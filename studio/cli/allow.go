package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) allowCommand() *cobra.Command {
	cmd := a.ruleCommand("allow",
		"Let a user or group read an ontology, or one table or knowledge base in it; or give them a business role",
		daemon.Allow)
	cmd.Example = `  flash allow ana --ontology retail
  flash allow ana --ontology retail --table sales --columns day,amount --rows "region = 'East'"
  flash allow --group sales --ontology retail --table orders --rows "HAS_ATTR('region', region)" --follow-links
  flash allow ana --system returns --role clerk`
	return cmd
}

func (a *app) disallowCommand() *cobra.Command {
	cmd := a.ruleCommand("disallow",
		"Take an ontology, table, knowledge base or business role away from a user or group", daemon.Disallow)
	cmd.Long = cmd.Short + ".\nA table is taken away whole, with or without --columns and --rows; " +
		"to narrow it, use `flash allow` again.\nWithout --role, --system takes every role in it."
	return cmd
}

func (a *app) ruleCommand(name, short string, op daemon.Op[access.Permission, access.RulesChanged]) *cobra.Command {
	var req access.Permission
	cmd := &cobra.Command{
		Use:   name + " (USER | --group G) (--ontology O | --system S --role R)",
		Short: short, Args: cobra.MaximumNArgs(1),
	}
	flags := cmd.Flags()
	flags.StringVar(&req.Group, "group", "", "the group, in place of a user")
	flags.StringVar(&req.Ontology, "ontology", "", "the ontology")
	flags.StringVar(&req.Table, "table", "", "only this table")
	flags.StringSliceVar(&req.Columns, "columns", nil, "only these columns of the table, such as a,b")
	flags.StringVar(&req.Rows, "rows", "", "only the table's rows that meet this SQL condition")
	flags.BoolVar(&req.FollowLinks, "follow-links", false,
		"--rows also limits the tables whose rows belong to this one's")
	flags.StringVar(&req.KnowledgeBase, "knowledge-base", "", "only this knowledge base")
	flags.StringVar(&req.System, "system", "", "the business system")
	flags.StringVar(&req.Role, "role", "", "the role in that system")
	if name == "allow" {
		flags.BoolVar(&req.Inherit, "inherit", false,
			"drop the own rule, so that wider ones and the groups' hold again")
		for _, flag := range []string{"columns", "rows", "follow-links", "system"} {
			cmd.MarkFlagsMutuallyExclusive("inherit", flag)
		}
	}
	cmd.MarkFlagsOneRequired("ontology", "system")
	cmd.MarkFlagsMutuallyExclusive("ontology", "role")
	for _, flag := range []string{"ontology", "table", "knowledge-base"} {
		cmd.MarkFlagsMutuallyExclusive("system", flag)
	}
	cmd.RunE = does(func(ctx context.Context, args []string) error {
		// An unset shell variable must not turn a narrow rule into a wide one.
		for flag := range strings.FieldsSeq("group ontology table columns rows knowledge-base system role") {
			if flags.Changed(flag) && strings.Trim(flags.Lookup(flag).Value.String(), "[] \t\n") == "" {
				return usageError("--" + flag + " is empty")
			}
		}
		if req.Table == "" && (req.Rows != "" || len(req.Columns) > 0) {
			return usageError("--columns and --rows need --table")
		}
		if req.FollowLinks && req.Rows == "" && name == "allow" {
			return usageError("--follow-links needs --table and --rows")
		}
		if (len(args) == 1) == (req.Group != "") {
			return usageError("name either a user or, with --group, a group")
		}
		if req.Group == "" {
			req.User = args[0]
		}
		changed, err := ask(ctx, a, op, req)
		if err != nil {
			return err
		}
		listed := struct {
			engine.List[access.Permission]
			Opened []access.Opening `json:"opened,omitempty"`
		}{wholeList(changed.Permissions), changed.Opened}
		return a.show(listed, func() {
			a.sayPermissions(req, changed.Permissions)
			a.sayOpened(changed.Opened)
		})
	})
	return cmd
}

func (a *app) sayPermissions(req access.Permission, permissions []access.Permission) {
	who, describe := req.User, usersPermission
	if req.Group != "" {
		who, describe = "The group "+req.Group, access.Permission.String
	}
	gives := func(p access.Permission) bool { return !p.Denied && !p.Overridden }
	if !slices.ContainsFunc(permissions, gives) {
		a.say("%s may now read nothing.", who)
		return
	}
	a.say("%s may now read:\n  %s", who, strings.Join(engine.Map(permissions, describe), "\n  "))
	a.sayOpenTables(permissions)
}

// usersPermission words one of a user's permissions, which may be a group's.
func usersPermission(p access.Permission) string {
	switch {
	case p.Overridden && len(p.Linked) > 0:
		return "(only for the linked tables) " + p.Holder() + ": " + p.String()
	case p.Overridden:
		return "(not in force, as the user's own rule wins) " + p.Holder() + ": " + p.String()
	case p.Group != "":
		return "through " + p.Holder() + ": " + p.String()
	}
	return p.String()
}

func (a *app) sayOpenTables(permissions []access.Permission) {
	for _, p := range permissions {
		if len(p.Open) == 0 {
			continue
		}
		a.say("The row rule on %s leaves open every row of these tables that belong to it: %s.",
			p.Table, strings.Join(p.Open, ", "))
		switch {
		case len(p.OpenByGuess) > 0:
			a.say("Flash only guessed the links of %s. Declare them (`flash describe --write`), "+
				"and use --follow-links.",
				strings.Join(p.OpenByGuess, ", "))
		case p.FollowLinks:
			a.say("Another rule gives them whole; `flash explain USER` shows which.")
		default:
			a.say("To limit them too, allow %s again with --follow-links.", p.Table)
		}
	}
}

func (a *app) sayOpened(opened []access.Opening) {
	if len(opened) == 0 {
		return
	}
	a.say("This opens rows that a rule with --follow-links had withheld:")
	for _, o := range opened {
		a.printLine("  %s in %s, for %s", o.Table, o.Ontology, strings.Join(o.For, ", "))
	}
	a.say("`flash explain USER` shows which rules hold now.")
}

func (a *app) showBrokenRules(rules []access.Permission) {
	if len(rules) == 0 {
		return
	}
	a.printf("\nRules that no longer fit, and so deny access:\n")
	for _, rule := range rules {
		a.printf("  %s, %s: %s\n", rule.Holder(), rule.Resource(), message.Terminal.Say(rule.Problem))
	}
	a.say("Renew each with `flash allow`, or drop it with `flash disallow`.")
}
