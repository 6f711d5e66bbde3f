package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) allowCommand() *cobra.Command {
	cmd := a.ruleCommand("allow",
		"Let a user read an ontology, or one table or knowledge base in it; or give them a business role", daemon.Allow)
	cmd.Example = `  flash allow ana --ontology retail
  flash allow ana --ontology retail --table sales --columns day,amount --rows "region = 'East'"
  flash allow ana --system returns --role clerk`
	return cmd
}

func (a *app) disallowCommand() *cobra.Command {
	cmd := a.ruleCommand("disallow",
		"Take an ontology, table, knowledge base or business role away from a user", daemon.Disallow)
	cmd.Long = cmd.Short + ".\nA table is taken away whole, with or without --columns and --rows; " +
		"to narrow it, use `flash allow` again.\nWithout --role, --system takes every role in it."
	return cmd
}

func (a *app) ruleCommand(name, short string, op daemon.Op[access.Permission, []access.Permission]) *cobra.Command {
	var req access.Permission
	cmd := &cobra.Command{
		Use: name + " USER (--ontology O | --system S --role R)", Short: short, Args: cobra.ExactArgs(1),
	}
	flags := cmd.Flags()
	flags.StringVar(&req.Ontology, "ontology", "", "the ontology")
	flags.StringVar(&req.Table, "table", "", "only this table")
	flags.StringSliceVar(&req.Columns, "columns", nil, "only these columns of the table, such as a,b")
	flags.StringVar(&req.Rows, "rows", "", "only the table's rows that meet this SQL condition")
	flags.StringVar(&req.KnowledgeBase, "knowledge-base", "", "only this knowledge base")
	flags.StringVar(&req.System, "system", "", "the business system")
	flags.StringVar(&req.Role, "role", "", "the role in that system")
	cmd.MarkFlagsOneRequired("ontology", "system")
	cmd.MarkFlagsMutuallyExclusive("ontology", "role")
	for _, flag := range []string{"ontology", "table", "knowledge-base"} {
		cmd.MarkFlagsMutuallyExclusive("system", flag)
	}
	cmd.RunE = does(func(ctx context.Context, args []string) error {
		// An unset shell variable must not turn a narrow rule into a wide one.
		for _, flag := range []string{"ontology", "table", "columns", "rows", "knowledge-base", "system", "role"} {
			if flags.Changed(flag) && strings.Trim(flags.Lookup(flag).Value.String(), "[] \t\n") == "" {
				return usageError("--" + flag + " is empty")
			}
		}
		if req.Table == "" && (req.Rows != "" || len(req.Columns) > 0) {
			return usageError("--columns and --rows need --table")
		}
		req.User = args[0]
		permissions, err := ask(ctx, a, op, req)
		if err != nil {
			return err
		}
		return a.show(wholeList(permissions), func() {
			if len(permissions) == 0 {
				a.say("%s may now read nothing.", req.User)
				return
			}
			a.say("%s may now read:\n  %s", req.User,
				strings.Join(engine.Map(permissions, access.Permission.String), "\n  "))
		})
	})
	return cmd
}

func (a *app) showBrokenRules(rules []access.Permission) {
	if len(rules) == 0 {
		return
	}
	a.printf("\nRules that no longer fit, and so deny access:\n")
	for _, rule := range rules {
		a.printf("  %s, %s: %s\n", rule.User, rule.Resource(), message.Terminal.Say(rule.Problem))
	}
	a.say("Renew each with `flash allow`, or drop it with `flash disallow`.")
}
