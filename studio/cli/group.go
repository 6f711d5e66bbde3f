package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) groupCommand() *cobra.Command {
	change := func(op daemon.Op[access.GroupChange, access.GroupInfo], tell func(access.GroupInfo)) cobraRun {
		return does(func(ctx context.Context, args []string) error {
			info, err := ask(ctx, a, op, access.GroupChange{Name: args[0], Users: args[1:]})
			if err != nil {
				return err
			}
			return a.show(info, func() {
				tell(info)
				a.sayOpened(info.Opened)
			})
		})
	}
	tellMembers := func(g access.GroupInfo) { a.say("The group %s now has: %s.", g.Name, memberNames(g)) }
	return group("group", "Manage groups of users", &cobra.Command{
		Use: "add NAME", Short: "Add a group, which gives nothing until `flash allow --group`",
		Args: cobra.ExactArgs(1),
		RunE: change(daemon.AddGroup, func(g access.GroupInfo) { a.say("Added the group %s.", g.Name) }),
	}, &cobra.Command{
		Use: "remove NAME", Short: "Remove a group with its rules; its members stay users", Args: cobra.ExactArgs(1),
		RunE: change(daemon.RemoveGroup, func(g access.GroupInfo) { a.say("Removed the group %s.", g.Name) }),
	}, &cobra.Command{
		Use: "join GROUP USER...", Short: "Put users in a group", Args: cobra.MinimumNArgs(2),
		RunE: change(daemon.JoinGroup, tellMembers),
	}, &cobra.Command{
		Use: "leave GROUP USER...", Short: "Take users out of a group", Args: cobra.MinimumNArgs(2),
		Long: "Take users out of a group.\n" +
			"If the sign-in provider still lists the group, their next sign-in puts them back.",
		RunE: change(daemon.LeaveGroup, tellMembers),
	}, &cobra.Command{
		Use: "list", Short: "List the groups, with their members and rules",
		Args: cobra.NoArgs, RunE: does(a.listGroups),
	})
}

type cobraRun = func(*cobra.Command, []string) error

func (a *app) listGroups(ctx context.Context, _ []string) error {
	groups, err := ask(ctx, a, daemon.Groups, daemon.None{})
	if err != nil {
		return err
	}
	return a.show(wholeList(groups), func() {
		if len(groups) == 0 {
			a.say("There are no groups. Add one with `flash group add NAME`.")
		}
		for _, g := range groups {
			a.printLine("%s: %s", g.Name, memberNames(g))
			for _, permission := range g.Permissions {
				a.printLine("  %s", permission)
			}
		}
	})
}

func memberNames(g access.GroupInfo) string {
	if len(g.Members) == 0 {
		return "no members"
	}
	names := engine.Map(g.Members, func(m access.Member) string { return withOrigin(m.User, m.Origin) })
	return strings.Join(names, ", ")
}

func withOrigin(text string, origin store.Assigner) string {
	if origin == store.AssignedByProvider {
		return text + " (from the sign-in provider)"
	}
	return text
}
